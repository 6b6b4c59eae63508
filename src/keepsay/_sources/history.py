"""Lists past imports, and undoes one."""

from collections.abc import Sequence

from keepsay._base import checks
from keepsay._base.errors import InputError, NotFoundError
from keepsay._exchange.store import imports as import_store
from keepsay._log.forget import forget_entries
from keepsay._runtime.user_store import UserStore
from keepsay._sources.report import Import
from keepsay._store import log
from keepsay._store.log import Selection
from keepsay._store.tables import chunks
from keepsay._store.users import Tx

MIN_PREFIX = 4


def list_imports(user_store: UserStore) -> list[Import]:
    zone = user_store.zone()
    with user_store.read() as tx:
        return [
            Import(
                id=row.id,
                at=row.at.astimezone(zone),
                paths=tuple(row.paths),
                events=row.events,
                finished=row.finished,
                shared=row.shared,
            )
            for row in import_store.listing(tx)
        ]


def undo_import(user_store: UserStore, id: str) -> int:
    """Removes what only this import held, brings back what it replaced, and counts the events.

    It is one transaction, so an import that is still running finds itself off the record at its next write, and stops.
    """
    prefix = checks.label("id", id).strip()
    with user_store.write() as tx:
        found = [row.id for row in import_store.listing(tx) if row.id.startswith(prefix)]
        if not found:
            raise NotFoundError(f"There is no import {prefix!r}. `keepsay import --list` shows them.")
        if len(found) > 1 or len(prefix) < MIN_PREFIX:
            raise InputError(f"{prefix!r} is too short to name one import. Give more of its id.")
        import_store.remove(tx, found[0])
        count = withdraw(user_store, tx, log.keys(tx, Selection(batch=found[0])))
    user_store.runtime.wake(user_store.user)
    return count


def withdraw(user_store: UserStore, tx: Tx, keys: Sequence[int]) -> int:
    """Removes events in such a way that they can be imported again."""
    return sum(
        forget_entries(user_store, tx, log.by_keys(tx, chunk).values(), for_good=False)
        for chunk in chunks(reversed(keys))
    )
