"""Where an import's entries go: into the log, or on a dry run only as far as a look at it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from keepsay._base.entries import Entry, new_id, stable_hash
from keepsay._exchange.export import restore
from keepsay._exchange.store import imports as import_store
from keepsay._log import profile
from keepsay._log.append import admit, sealed
from keepsay._runtime.user_store import UserStore
from keepsay._sources.files import File
from keepsay._sources.history import withdraw
from keepsay._sources.json_records import records
from keepsay._sources.reading import as_dict, as_text
from keepsay._sources.revisions import Revisions, stored_texts
from keepsay._store import log
from keepsay._store.tables import chunks
from keepsay._store.users import Tx
from keepsay._text.secrets import mask_secrets, without_vault


class UndoneError(Exception):
    """The import was undone while it ran, in this process or another."""


class Writer(Protocol):
    """`write` and `restore` give a status of the write path for each entry. `finish` counts the parts it removes."""

    id: str | None

    def write(self, entries: Sequence[Entry], place: int) -> list[str]: ...
    def restore(self, file: File, vault_key: str | None, warn: Callable[[str], object]) -> Iterator[str]: ...
    def finish(self, revisions: Revisions) -> int: ...


class LogWriter:
    """Changes nothing, not even the profile's names, until there is something to write."""

    def __init__(self, user_store: UserStore, paths: Sequence[str], names: Sequence[str] | None) -> None:
        self.id: str | None = None
        self._user_store, self._paths, self._names = user_store, paths, names
        self._batch = new_id()

    def write(self, entries: Sequence[Entry], place: int) -> list[str]:
        user_store = self._user_store
        if self._names:
            profile.change(user_store, names=self._names)
            self._names = None
        arrivals = [sealed(user_store, replace(entry, batch=self._batch)) for entry in entries]
        with user_store.write() as tx:
            self._check_not_undone(tx)
            outcomes = admit(user_store, tx, arrivals)
            held = {each.entry.key for each in outcomes if each.status != "forgotten"}
            import_store.hold(tx, self._batch, place, held)
            if held and not self.id:
                import_store.add(tx, self._batch, user_store.now(), [*map(mask_secrets, self._paths)])
                self.id = self._batch
        user_store.runtime.wake(user_store.user)
        return [outcome.status for outcome in outcomes]

    def restore(self, file: File, vault_key: str | None, warn: Callable[[str], object]) -> Iterator[str]:
        with self._user_store.read() as tx:
            self._check_not_undone(tx)
        return (outcome.status for outcome in restore(self._user_store, file.lines(), vault_key=vault_key, warn=warn))

    def finish(self, revisions: Revisions) -> int:
        with self._user_store.write() as tx:
            self._check_not_undone(tx)
            removed = withdraw(self._user_store, tx, revisions.orphans(tx))
            for place, keys in revisions.lost().items():
                import_store.release(tx, place, keys)
            if self.id and not import_store.finish(tx, self.id):
                self.id = None
        self._user_store.runtime.wake(self._user_store.user)
        return removed

    def _check_not_undone(self, tx: Tx) -> None:
        if self.id and not import_store.is_on_record(tx, self.id):
            raise UndoneError


class DryWriter:
    id: str | None = None

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store
        self._seen: set[int] = set()

    def write(self, entries: Sequence[Entry], place: int) -> list[str]:
        with self._user_store.read() as tx:
            stored = stored_texts(tx, entries)
        return [self._status(entry, stored.get(entry.ref_hash, "")) for entry in entries]

    def restore(self, file: File, vault_key: str | None, warn: Callable[[str], object]) -> Iterator[str]:
        for ids in chunks(filter(None, (as_text(as_dict(row).get("id")) for row in records(file)))):
            with self._user_store.read() as tx:
                held = log.by_ids(tx, ids)
                gone = {each.target for each in log.tombstones_for(tx, ids)}
            yield from ("duplicate" if id in held else "forgotten" if id in gone else "added" for id in ids)

    def finish(self, revisions: Revisions) -> int:
        with self._user_store.read() as tx:
            return len(revisions.orphans(tx))

    def _status(self, entry: Entry, stored: str | None) -> str:
        if stored is None:
            return "forgotten"
        version = stable_hash(entry.ref_hash, entry.text)
        if version in self._seen or (stored and without_vault(stored, "") == without_vault(entry.text, "")):
            return "duplicate"
        self._seen.add(version)
        return "replaced" if stored else "added"
