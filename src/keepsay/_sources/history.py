"""Lists past imports, and undoes one."""

from keepsay import _checks as checks
from keepsay._errors import InputError, NotFoundError
from keepsay._log.forget import forget_selection
from keepsay._sources.report import Import
from keepsay._space import Space
from keepsay._store import imports
from keepsay._store.log import Selection

MIN_PREFIX = 4


def list_imports(space: Space) -> list[Import]:
    zone = space.zone()
    with space.read() as tx:
        return [
            Import(
                id=row.id, at=row.at.astimezone(zone), paths=tuple(row.paths), events=row.events, finished=row.finished
            )
            for row in imports.listing(tx)
        ]


def undo_import(space: Space, id: str) -> int:
    """Removes what an import added, brings back what it replaced, and counts the events. It can be imported again."""
    prefix = checks.label("id", id).strip()
    found = [each.id for each in list_imports(space) if each.id.startswith(prefix)]
    if not found:
        raise NotFoundError(f"There is no import {prefix!r}. `keepsay import --list` shows them.")
    if len(found) > 1 or len(prefix) < MIN_PREFIX:
        raise InputError(f"{prefix!r} is too short to name one import. Give more of its id.")
    count = forget_selection(space, Selection(batch=found[0]), for_good=False)
    with space.write() as tx:
        imports.remove(tx, found[0])
    return count
