"""Decides what a file that was imported before may replace or remove. Whenever there is doubt, the old text stays."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from keepsay._base.entries import Entry, stable_hash
from keepsay._exchange.store import imports as import_store
from keepsay._log import erase
from keepsay._runtime.user_store import UserStore
from keepsay._sources.files import File
from keepsay._store import log
from keepsay._store.users import Tx

DAMAGED = "the file is damaged or incomplete, so what was imported before was left as it is"
CUT_SHORT = "the file ends in the middle of its earlier text, which was kept: if you meant that, import with --replace"
SHRUNK = "the file has lost most of its earlier text, which was kept: if you meant that, import with --replace"
NAMESAKE = "an earlier file of this name had other text, and both are kept: to replace it, import with --replace"

# A file that is this many parts shorter, and under half as long, is more likely cut off than edited.
MANY_PARTS = 5


@dataclass
class Reading:
    """What has been read of one file. Only an `editable` file loses the parts that it no longer has."""

    file: File
    editable: bool
    whole: bool = True
    last: Entry | None = None
    parts: set[int | None] = field(default_factory=set)
    # What each earlier import found at this file's place.
    versions: list[dict[int, int]] = field(default_factory=list)
    # New texts for stored messages. They wait until the file has been read to its end.
    edits: list[Entry] = field(default_factory=list)
    _edited: set[int | None] = field(default_factory=set)

    @property
    def place(self) -> int:
        """A chat or a PDF has a place apart, so that a damaged copy that reads as plain text cannot displace it."""
        return stable_hash(self.file.identity) if self.editable else stable_hash(self.file.identity, "fixed")

    def without_edits(self, tx: Tx, entries: Sequence[Entry]) -> list[Entry]:
        """Notes entries as read, and gives those that can be written at once."""
        self.last = entries[-1]
        if self.editable:  # A part's ref is its content, so it never replaces another.
            self.parts.update(entry.ref_hash for entry in entries)
            return list(entries)
        stored, rest = stored_texts(tx, entries), []
        for entry in entries:
            if entry.ref_hash in self._edited or stored.get(entry.ref_hash) not in (None, entry.text):
                self._edited.add(entry.ref_hash)
                self.edits.append(entry)
            else:
                rest.append(entry)
        return rest

    def is_same_file(self, version: dict[int, int]) -> bool:
        """An upload has only a name. Downloads reuse an archive's path, so its files must also share a part."""
        if self.file.lies == "in an archive":
            return not self.parts.isdisjoint(version.values())
        return self.file.lies == "on disk"

    def ends_inside(self, earlier: Iterable[str | None]) -> bool:
        """Whether the file stops dead in the middle of a line that it had before, as a broken download does."""
        text = self.last.text if self.last else ""
        return (
            any(old and old.startswith(text) and old[len(text) :][:1] not in ("", "\n") for old in earlier)
            and not text.endswith((".", "!", "?", "。"))
            and bool(self.file.head)
            and deque(self.file.lines(), maxlen=1)[0].rstrip(" ").endswith(text[-1:])
        )


def stored_texts(tx: Tx, entries: Iterable[Entry]) -> dict[int | None, str | None]:
    """The current text under each of these entries' refs that is in the log, or None if it was forgotten."""
    known = log.by_refs(tx, (entry.ref_hash for entry in entries if entry.ref_hash is not None))
    texts: dict[int | None, str | None] = {entry.ref_hash: entry.text for entry in sorted(known, key=erase.recency)}
    return texts | {entry.ref_hash: None for entry in known if entry.type == "tombstone"}


class Revisions:
    """The changes that one import makes to earlier ones. `replace` is the user's word that its files are newer."""

    def __init__(self, user_store: UserStore, warn: Callable[[str, File], None], *, replace: bool) -> None:
        self._user_store, self._warn, self._replace = user_store, warn, replace
        # The ref's hash by event key, by place.
        self._lost: dict[int, dict[int, int]] = {}
        self._parts: defaultdict[int, set[int | None]] = defaultdict(set)

    def begin(self, file: File, *, editable: bool) -> Reading:
        reading = Reading(file, editable)
        if editable:
            with self._user_store.read() as tx:
                reading.versions = import_store.versions_at(tx, reading.place)
        return reading

    def settle(self, reading: Reading) -> list[Entry]:
        """Notes which parts a file has lost, and gives the edits that it may make."""
        read = self._parts[reading.place]
        read |= reading.parts  # An archive can hold two files under one name.
        changed = [version for version in reading.versions if not read.issuperset(version.values())]
        if not changed and not reading.edits:
            return []
        if not reading.whole or not reading.last:
            self._warn(DAMAGED, reading.file)
            return []
        own = [version for version in changed if self._replace or reading.is_same_file(version)]
        if len(own) < len(changed):
            self._warn(NAMESAKE, reading.file)
        lost = {key: part for version in own for key, part in version.items() if part not in read}
        with self._user_store.read() as tx:
            displaced: list[str | None] = [entry.text for entry in log.by_keys(tx, lost).values()]
            displaced += stored_texts(tx, [each for each in reading.edits[-1:] if each is reading.last]).values()
        if not self._replace and reading.ends_inside(displaced):
            self._warn(CUT_SHORT, reading.file)
            return []
        before = len({part for version in own for part in version.values()})
        if not self._replace and before - len(read) >= max(MANY_PARTS, len(read) + 1):
            self._warn(SHRUNK, reading.file)
            return []
        self._lost[reading.place] = lost
        return reading.edits

    def lost(self) -> dict[int, list[int]]:
        """The keys of the events that each place no longer has."""
        return {
            place: keys
            for place, lost in self._lost.items()
            if (keys := [key for key, part in lost.items() if part not in self._parts[place]])
        }

    def orphans(self, tx: Tx) -> list[int]:
        """The keys of the lost parts that no other file has, whether it was imported now or before."""
        read = set().union(*self._parts.values())
        losers = defaultdict(set)
        for place, lost in self._lost.items():
            for key in (key for key, part in lost.items() if part not in read):
                losers[key].add(place)
        holders = import_store.holders(tx, losers)
        return [key for key, held in holders.items() if all(place in losers[key] for _, place in held)]
