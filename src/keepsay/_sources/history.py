"""Lists past imports, and undoes one."""

from collections.abc import Sequence

from keepsay import _checks as checks
from keepsay._errors import InputError, NotFoundError
from keepsay._log.forget import forget_entries
from keepsay._sources.report import Import
from keepsay._space import Space
from keepsay._store import imports, log
from keepsay._store.log import Selection
from keepsay._store.tables import chunks
from keepsay._store.users import Tx

MIN_PREFIX = 4


def list_imports(space: Space) -> list[Import]:
    zone = space.zone()
    with space.read() as tx:
        return [
            Import(
                id=row.id,
                at=row.at.astimezone(zone),
                paths=tuple(row.paths),
                events=row.events,
                finished=row.finished,
                shared=row.shared,
            )
            for row in imports.listing(tx)
        ]


def undo_import(space: Space, id: str) -> int:
    """Removes what only this import held, brings back what it replaced, and counts the events.

    It is one transaction, so an import that is still running finds itself off the record at its next write, and stops.
    """
    prefix = checks.label("id", id).strip()
    with space.write() as tx:
        found = [row.id for row in imports.listing(tx) if row.id.startswith(prefix)]
        if not found:
            raise NotFoundError(f"There is no import {prefix!r}. `keepsay import --list` shows them.")
        if len(found) > 1 or len(prefix) < MIN_PREFIX:
            raise InputError(f"{prefix!r} is too short to name one import. Give more of its id.")
        imports.remove(tx, found[0])
        count = withdraw(space, tx, log.keys(tx, Selection(batch=found[0])))
    space.runtime.wake(space.user)
    return count


def withdraw(space: Space, tx: Tx, keys: Sequence[int]) -> int:
    """Removes events in such a way that they can be imported again."""
    return sum(
        forget_entries(space, tx, log.by_keys(tx, chunk).values(), for_good=False) for chunk in chunks(reversed(keys))
    )
