"""The latest proposals of a language model that failed a check, for users to look through."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Column, Index, Table, Text, delete, insert, select

from keepsay._base.checks import storable
from keepsay._base.types import DroppedProposal, DropReason, RecordKind
from keepsay._store.log import events
from keepsay._store.tables import metadata, reference, user_column
from keepsay._store.users import Tx
from keepsay._text.secrets import mask_secrets

KEPT_EVENTS = 200
MAX_CHARACTERS = 600

dropped_proposals = Table(
    "dropped_proposals",
    metadata,
    reference("event_key", "events", primary_key=True),
    Column("text", Text, primary_key=True),
    user_column(),
    *(Column(name, Text, nullable=False) for name in ("kind", "quote", "reason", "detail")),
    Index(None, "user_id", "event_key"),
)
_ROWS = dropped_proposals.c


class Row(NamedTuple):
    event_key: int
    kind: RecordKind
    text: str
    quote: str
    reason: DropReason
    detail: str


def add(tx: Tx, rows: Sequence[Row]) -> None:
    if not rows:
        return
    mine = _ROWS.user_id == tx.user_id
    tx.connection.execute(delete(dropped_proposals).where(mine, _ROWS.event_key.in_({row.event_key for row in rows})))
    clean = (row._replace(text=_clean(row.text), quote=_clean(row.quote), detail=_clean(row.detail)) for row in rows)
    distinct = {(row.event_key, row.text): row._asdict() | {"user_id": tx.user_id} for row in clean}
    tx.connection.execute(insert(dropped_proposals), list(distinct.values()))
    newest = select(_ROWS.event_key).where(mine).distinct().order_by(_ROWS.event_key.desc())
    if too_old := tx.connection.scalar(newest.offset(KEPT_EVENTS).limit(1)):
        tx.connection.execute(delete(dropped_proposals).where(mine, _ROWS.event_key <= too_old))


def latest(tx: Tx, limit: int) -> list[DroppedProposal]:
    shown = select(events.c.id.label("event"), *_ROWS["kind", "text", "quote", "reason", "detail"])
    shown = shown.join_from(dropped_proposals, events).where(_ROWS.user_id == tx.user_id)
    rows = tx.connection.execute(shown.order_by(_ROWS.event_key.desc(), _ROWS.text).limit(limit))
    return [DroppedProposal(**row._asdict()) for row in rows]


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(dropped_proposals).where(_ROWS.user_id == tx.user_id))


def _clean(text: str) -> str:
    return storable(mask_secrets(text[: 4 * MAX_CHARACTERS])[:MAX_CHARACTERS])
