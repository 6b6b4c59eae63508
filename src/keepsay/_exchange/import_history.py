"""The list of imports in an export: the header has the imports, and each entry says which of them held it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from keepsay._base.entries import ID_LENGTH, Entry
from keepsay._base.errors import InputError
from keepsay._exchange.store import imports as import_store
from keepsay._store.users import Tx

_Id = Annotated[str, Field(pattern=rf"^[a-z]{{{ID_LENGTH}}}$")]
# An import's id, and the hash of the path at which it found the entry.
Holder = tuple[_Id, Annotated[int, Field(ge=-(2**63), lt=2**63)]]


class _Import(BaseModel):
    id: _Id
    at: AwareDatetime
    paths: list[str]
    finished: bool


_IMPORTS, _HOLDERS = TypeAdapter(list[_Import]), TypeAdapter(list[Holder])


def listed(tx: Tx) -> list[dict[str, Any]]:
    return [
        {"id": row.id, "at": row.at.isoformat(), "paths": row.paths, "finished": row.finished}
        for row in import_store.listing(tx)
    ]


def checked_holders(given: Any) -> list[Holder]:
    try:
        return _HOLDERS.validate_python(given)
    except ValidationError as error:
        raise InputError('An entry\'s "held_by" is not as Keepsay wrote it.') from error


class History:
    """An import goes on record with the first of its entries that is stored, so forgotten ones leave no paths."""

    def __init__(self, given: Any) -> None:
        try:
            self._imports = {each.id: each for each in _IMPORTS.validate_python(given)}
        except ValidationError as error:
            raise InputError("The list of imports on the export's first line is not as Keepsay wrote it.") from error

    def restore(self, tx: Tx, stored: Iterable[tuple[Entry, list[Holder]]]) -> None:
        held, named = defaultdict(set), set()
        for entry, holders in stored:
            named |= {entry.batch or "", *(id for id, _ in holders)}
            for holder in holders:
                held[holder].add(entry.key)
        for id in named & self._imports.keys():
            import_store.add(tx, **vars(self._imports[id]))
        for (id, place), keys in held.items():
            if id in self._imports:
                import_store.hold(tx, id, place, keys)
