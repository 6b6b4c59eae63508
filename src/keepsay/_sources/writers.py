"""Where an import's entries go: into the log, or on a dry run only as far as a look at it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from keepsay._entries import Entry, new_id, stable_hash
from keepsay._log import erase, profile
from keepsay._log.append import admit, sealed
from keepsay._log.export import restore
from keepsay._log.forget import forget_entries
from keepsay._sources.files import File
from keepsay._sources.json_records import records
from keepsay._sources.reading import as_dict, as_text
from keepsay._space import Space
from keepsay._store import imports, log
from keepsay._store.tables import chunks
from keepsay._text.secrets import PLACEHOLDER, mask_secrets


class Writer(Protocol):
    """`write` and `restore` give a status of the write path for each entry. `place` is set for a document's parts."""

    id: str | None

    def write(self, entries: Sequence[Entry], place: int | None) -> list[str]: ...
    def restore(self, file: File) -> Iterator[str]: ...
    def finish(self, outdated: Iterable[int]) -> None: ...


class LogWriter:
    """Changes nothing, not even the profile's names, until there is something to write."""

    def __init__(self, space: Space, paths: Sequence[str], names: Sequence[str] | None) -> None:
        self.id: str | None = None
        self._space, self._paths, self._names = space, paths, names
        self._batch = new_id()

    def write(self, entries: Sequence[Entry], place: int | None) -> list[str]:
        space = self._space
        if self._names:
            profile.change(space, names=self._names)
            self._names = None
        arrivals = [sealed(space, replace(entry, batch=self._batch)) for entry in entries]
        with space.write() as tx:
            outcomes = admit(space, tx, arrivals)
            if place is not None:
                imports.place_parts(tx, place, {each.entry.key for each in outcomes if each.status != "forgotten"})
            if not self.id and any(each.status in ("added", "replaced") for each in outcomes):
                imports.begin(tx, self._batch, space.now(), self._paths)
                self.id = self._batch
        space.runtime.wake(space.user)
        return [outcome.status for outcome in outcomes]

    def restore(self, file: File) -> Iterator[str]:
        return (outcome.status for outcome in restore(self._space, file.lines()))

    def finish(self, outdated: Iterable[int]) -> None:
        for keys in chunks(outdated, 100):
            with self._space.write() as tx:
                forget_entries(self._space, tx, log.by_keys(tx, keys).values(), for_good=False)
            self._space.runtime.wake(self._space.user)
        if self.id:
            with self._space.write() as tx:
                imports.finish(tx, self.id)


class DryWriter:
    id: str | None = None

    def __init__(self, space: Space) -> None:
        self._space = space
        self._seen: set[int] = set()

    def write(self, entries: Sequence[Entry], place: int | None) -> list[str]:
        with self._space.read() as tx:
            known = log.by_refs(tx, (entry.ref_hash for entry in entries if entry.ref_hash is not None))
        forgotten = {entry.ref_hash for entry in known if entry.type == "tombstone"}
        current = {entry.ref_hash: entry.text for entry in sorted(known, key=erase.recency)}
        return [
            "forgotten" if each.ref_hash in forgotten else self._status(each, current.get(each.ref_hash))
            for each in entries
        ]

    def restore(self, file: File) -> Iterator[str]:
        for ids in chunks(filter(None, (as_text(as_dict(row).get("id")) for row in records(file)))):
            with self._space.read() as tx:
                held = log.by_ids(tx, ids)
                gone = {each.target for each in log.tombstones_for(tx, ids)}
            yield from ("duplicate" if id in held else "forgotten" if id in gone else "added" for id in ids)

    def finish(self, outdated: Iterable[int]) -> None:
        self._seen.clear()

    def _status(self, entry: Entry, stored: str | None) -> str:
        version = stable_hash(entry.ref_hash, entry.text)
        if version in self._seen or (stored and _without_secrets(stored) == _without_secrets(entry.text)):
            return "duplicate"
        self._seen.add(version)
        return "replaced" if stored else "added"


def _without_secrets(text: str) -> str:
    return PLACEHOLDER.sub("", mask_secrets(text))
