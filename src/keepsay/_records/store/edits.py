"""What corrections and restores act on. A target is the id of an event, or of a statement (see `anchors`)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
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

from keepsay._records.store import anchors, records
from keepsay._records.store.records import Statement
from keepsay._store import log
from keepsay._store.keyed import KEYS, mine, rows_for
from keepsay._store.log import Id
from keepsay._store.tables import chunks, metadata, reference, user_column
from keepsay._store.users import Tx

MAX_SAMPLE = 100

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
_OF_EVENTS = _SELECT.where(mine(edits), edits.c.event_key.in_(KEYS))
_TARGETING = _SELECT.where(_USER, edits.c.target.in_(KEYS))
_ANY = _SELECT.where(_USER).limit(1)
_SINCE = _SELECT.where(_USER, edits.c.said_at >= bindparam("at"))
_AFTER = _SELECT.where(edits.c.event_key > bindparam("after"), edits.c.event_key <= bindparam("through"))
_RESTORES = (
    _SELECT.where(_USER, edits.c.restores, edits.c.said_at <= bindparam("at"))
    .order_by(edits.c.said_at.desc(), edits.c.arrival.desc(), edits.c.target)
    .limit(bindparam("limit"))
)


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


def after(tx: Tx, event_key: int) -> list[Edit]:
    return list(map(Edit._make, tx.rows(_AFTER, after=max(event_key, tx.base_key), through=tx.end_key)))


def naming(tx: Tx, rows: Sequence[Statement], event_ids: Iterable[str]) -> list[Edit]:
    """Those that name these statements, these events, or any anchor in the statements' events."""
    near = anchors.of_events(tx, (row.event_key for row in rows))
    return targeting(tx, [*(row.id for row in rows), *event_ids, *(each.id for each in near)])


def restores(tx: Tx, at: int, limit: int) -> list[Edit]:
    """The last that had been made by a time."""
    return list(map(Edit._make, tx.rows(_RESTORES, at=at, limit=limit)))


def corrections(tx: Tx, event_ids: Iterable[str], at: int = records.FOREVER) -> dict[str, Edit]:
    """For each event that stood corrected as a whole at a time, its correction."""
    made = sorted(targeting(tx, event_ids), key=lambda edit: edit.order)
    last = {edit.target: edit for edit in made if edit.said_at <= at}
    return {target: edit for target, edit in last.items() if not edit.restores}


def sample(members: Sequence[Statement]) -> list[Statement]:
    """The targets for an edit of a record: many of its statements, so that it holds when some are forgotten."""
    return [*members[:1], *members[1:][-MAX_SAMPLE:]]


def edited_anchors(tx: Tx, event_keys: Iterable[int]) -> list[anchors.Anchor]:
    """Those in these events that an edit names."""
    held = anchors.of_events(tx, event_keys) if tx.rows(_ANY) else []
    targets = {edit.target for edit in _matching(tx, _TARGETING, (each.id for each in held))}
    return sorted(each for each in held if each.id in targets)


def unplaced(tx: Tx, made: Iterable[Edit]) -> set[str]:
    """The targets that name nothing known."""
    ids = {edit.target for edit in made}
    ids -= {each.id for each in anchors.by_ids(tx, ids)} | {row.id for row in records.by(tx, "id", ids)}
    return ids - log.by_ids(tx, ids).keys() - {each.target for each in log.tombstones_for(tx, ids)}


def anchored(tx: Tx, made: Sequence[Edit], unsaved: Sequence[Statement] = ()) -> list[tuple[Edit, Statement]]:
    """Each edit with each earlier statement that it acts on."""
    if not made:
        return []
    targets = {edit.target for edit in made}
    named = records.by(tx, "id", targets)
    targets -= {row.id for row in named}
    former = anchors.by_ids(tx, targets)
    event_keys = [*(entry.key for entry in log.by_ids(tx, targets).values()), *(each.event_key for each in former)]
    rows = {row.id: row for row in (*named, *records.by(tx, "event_key", event_keys), *unsaved)}
    found, by_event = {id: [row] for id, row in rows.items()}, defaultdict(list)
    for row in rows.values():
        by_event[row.event_key].append(row)
        if row.maker != "habit":
            found.setdefault(row.event_id, []).append(row)
    found |= {each.id: each.heirs(by_event[each.event_key]) for each in former}
    return [(edit, row) for edit in made for row in found.get(edit.target, ()) if row.order < edit.order]


def remove(tx: Tx, event_keys: Iterable[int]) -> None:
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(edits).where(edits.c.user_id + 0 == tx.user_id, edits.c.event_key.in_(chunk)))


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(edits).where(edits.c.user_id == tx.user_id))


def _matching(tx: Tx, statement: Select[Any], values: Iterable[object]) -> list[Edit]:
    return [Edit._make(row) for row in rows_for(tx, statement, set(values))]
