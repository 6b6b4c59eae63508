"""What corrections and restores act on. A target is the id of an event, or of a statement (an event and a span)."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    BindParameter,
    Boolean,
    Column,
    Index,
    Select,
    Table,
    bindparam,
    delete,
    insert,
    select,
)

from keepsay._store import log, records
from keepsay._store.log import Id
from keepsay._store.records import Statement
from keepsay._store.tables import chunks, metadata, reference, user_column
from keepsay._store.users import Tx

MAX_ANCHORS = 100

edits = Table(
    "edits",
    metadata,
    reference("event_key", "events", primary_key=True),
    Column("target", Id, primary_key=True),
    user_column(),
    Column("restores", Boolean, nullable=False),
    Column("successor", Id),
    Column("said_at", BigInteger, nullable=False),
    Column("arrival", BigInteger, nullable=False),
    Index(None, "user_id", "target"),
    Index(None, "user_id", "said_at"),
    sqlite_with_rowid=False,
)


class Edit(NamedTuple):
    """Ends its target, in favour of the statement `successor` if there is one; or restores it."""

    event_key: int
    target: str
    restores: bool
    successor: str | None
    said_at: int
    arrival: int

    @property
    def order(self) -> tuple[int, int, str, int]:
        """Before the statements of its own event."""
        return self.said_at, self.arrival, "", -1


_SELECT = select(*(edits.c[name] for name in Edit._fields))
_USER = edits.c.user_id == bindparam("user")
_VALUES: BindParameter[Any] = bindparam("values", expanding=True)
_OF_EVENTS = _SELECT.where(edits.c.user_id + 0 == bindparam("user"), edits.c.event_key.in_(_VALUES))
_TARGETING = _SELECT.where(_USER, edits.c.target.in_(_VALUES))
_ANY = _SELECT.where(_USER).limit(1)
_SINCE = _SELECT.where(_USER, edits.c.said_at >= bindparam("at"))


def add(tx: Tx, new: Sequence[Edit]) -> None:
    if new:
        tx.connection.execute(insert(edits), [edit._asdict() | {"user_id": tx.user_id} for edit in new])


def of_events(tx: Tx, event_keys: Iterable[int]) -> list[Edit]:
    return _matching(tx, _OF_EVENTS, event_keys)


def targeting(tx: Tx, ids: Iterable[str]) -> list[Edit]:
    # Every search asks, and most users have no edits: this is cheaper than looking up a hundred ids.
    return _matching(tx, _TARGETING, ids) if tx.rows(_ANY) else []


def since(tx: Tx, at: int) -> list[Edit]:
    return list(map(Edit._make, tx.rows(_SINCE, at=at)))


def corrections(tx: Tx, event_ids: Iterable[str], at: int = records.FOREVER) -> dict[str, Edit]:
    """For each event that stood corrected as a whole at a time, its correction."""
    made = sorted(targeting(tx, event_ids), key=lambda edit: edit.order)
    last = {edit.target: edit for edit in made if edit.said_at <= at}
    return {target: edit for target, edit in last.items() if not edit.restores}


def anchors(members: Sequence[Statement]) -> tuple[str, ...]:
    """The targets for an edit of a record: many of its statements, so that it holds when some are forgotten."""
    return tuple(dict.fromkeys(row.id for row in (*members[:1], *members[-MAX_ANCHORS:])))


def anchored(tx: Tx, made: Sequence[Edit], unsaved: Sequence[Statement] = ()) -> list[tuple[Edit, Statement]]:
    """Each edit with each earlier statement that it acts on."""
    if not made:
        return []
    targets = {edit.target for edit in made}
    whole_events = [entry.key for entry in log.by_ids(tx, targets).values()]
    rows = {
        row.id: row for row in (*records.by(tx, "id", targets), *records.by(tx, "event_key", whole_events), *unsaved)
    }
    found = {id: [row] for id, row in rows.items()}
    for row in rows.values():
        if row.maker != "habit":
            found.setdefault(row.event_id, []).append(row)
    return [(edit, row) for edit in made for row in found.get(edit.target, ()) if row.order < edit.order]


def remove(tx: Tx, event_keys: Iterable[int]) -> None:
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(edits).where(edits.c.user_id + 0 == tx.user_id, edits.c.event_key.in_(chunk)))


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(edits).where(edits.c.user_id == tx.user_id))


def _matching(tx: Tx, statement: Select[Any], values: Iterable[object]) -> list[Edit]:
    return [Edit._make(row) for chunk in chunks(set(values)) for row in tx.rows(statement, values=chunk)]
