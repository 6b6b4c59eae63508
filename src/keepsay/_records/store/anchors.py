"""Where each id that an extractor's statement has had points: to a span of an event.

Another extractor chooses other spans, and so makes other ids. These rows outlast that, and a rebuild, so that an edit
or a caller that holds an old id still finds the words that it meant.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Column, Integer, Table, Text, bindparam, select

from keepsay._records.store.records import Statement
from keepsay._store.keyed import KEYS, add_new, mine, rows_for
from keepsay._store.log import Id, starts_with
from keepsay._store.tables import metadata, reference, user_column
from keepsay._store.users import Tx

anchors = Table(
    "anchors",
    metadata,
    user_column(primary_key=True),
    Column("id", Id, primary_key=True),
    reference("event_key", "events", index=True),
    *(Column(name, Integer, nullable=False) for name in ("start", "stop")),
    Column("kind", Text, nullable=False),
    sqlite_with_rowid=False,
)


class Anchor(NamedTuple):
    """`kind` is that of the statement, or "habit"."""

    id: str
    event_key: int
    start: int
    stop: int
    kind: str

    def overlaps(self, start: int, stop: int) -> bool:
        return self.start < stop and start < self.stop

    def heirs(self, rows: Sequence[Statement]) -> list[Statement]:
        """Among its event's statements, the one with its id, or else those that were read from any of its words."""
        if same := [row for row in rows if row.id == self.id]:
            return same
        return [
            row
            for row in rows
            if (other := of(row)) and self.overlaps(row.start, row.stop) and _sort(other.kind) == _sort(self.kind)
        ]


_USER = anchors.c.user_id == bindparam("user")
_SELECT = select(*anchors.c[Anchor._fields])
_BY_ID = _SELECT.where(_USER, anchors.c.id.in_(KEYS))
_OF_EVENTS = _SELECT.where(mine(anchors), anchors.c.event_key.in_(KEYS))


def of(row: Statement) -> Anchor | None:
    """None for an explicit write and for a language model's proposal, whose ids depend on no extractor."""
    if row.maker in ("write", "model"):
        return None
    return Anchor(row.id, row.event_key, row.start, row.stop, "habit" if row.maker == "habit" else row.kind)


def add(tx: Tx, new: Iterable[Anchor]) -> None:
    add_new(tx, anchors, new)


def by_ids(tx: Tx, ids: Iterable[str]) -> list[Anchor]:
    return [Anchor._make(row) for row in rows_for(tx, _BY_ID, set(ids))]


def of_events(tx: Tx, event_keys: Iterable[int]) -> list[Anchor]:
    return [Anchor._make(row) for row in rows_for(tx, _OF_EVENTS, set(event_keys))]


def by_prefix(tx: Tx, prefix: str, limit: int) -> list[Anchor]:
    found = _SELECT.where(anchors.c.user_id == tx.user_id, starts_with(anchors.c.id, prefix)).limit(limit)
    return list(map(Anchor._make, tx.connection.execute(found)))


def _sort(kind: str) -> str:
    """A resource spans its whole document and a habit its episode, yet neither says what the facts in there say."""
    return kind if kind in ("resource", "habit") else "fact"
