"""A language model's accepted proposals, kept with their event so that a rebuild costs no calls."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Column, Table, bindparam, delete, insert, select, text

from keepsay._store.keyed import KEYS, rows_for
from keepsay._store.tables import Json, chunks, metadata, reference, user_column
from keepsay._store.users import Tx

Proposals = list[dict[str, Any]]

# An event that a model has read has a row, even if nothing came of it.
proposals = Table(
    "proposals",
    metadata,
    reference("event_key", "events", primary_key=True),
    user_column(),
    Column("claims", Json, nullable=False),
)

# "She lives in Porto" takes its name from an earlier event, and must give it up when that event is forgotten.
borrowings = Table(
    "borrowings",
    metadata,
    reference("lender_key", "events", primary_key=True),
    reference("event_key", "events", primary_key=True, index=True),
    user_column(),
    sqlite_with_rowid=False,
)

_BORROW = text(
    "INSERT INTO borrowings (lender_key, event_key, user_id) VALUES (:lender, :event, :user) ON CONFLICT DO NOTHING"
)
_CHOSEN = (proposals.c.user_id == bindparam("user"), proposals.c.event_key.in_(KEYS))
_SELECT = select(proposals.c.event_key, proposals.c.claims).where(*_CHOSEN)


def of_events(tx: Tx, event_keys: Iterable[int]) -> dict[int, Proposals]:
    return dict(rows_for(tx, _SELECT, event_keys))


def save(tx: Tx, by_event: Mapping[int, Proposals]) -> None:
    for chunk in chunks(by_event):
        tx.connection.execute(delete(proposals).where(*_CHOSEN), {"user": tx.user_id, "keys": chunk})
        rows = [{"event_key": key, "user_id": tx.user_id, "claims": by_event[key]} for key in chunk]
        tx.connection.execute(insert(proposals), rows)


def borrow(tx: Tx, pairs: Iterable[tuple[int, int]]) -> None:
    """Notes that what was derived from the first event of each pair holds words of the second."""
    if rows := [{"event": event, "lender": lender, "user": tx.user_id} for event, lender in set(pairs)]:
        tx.connection.execute(_BORROW, rows)


def borrowers(tx: Tx, lender_keys: Iterable[int]) -> set[int]:
    found = select(borrowings.c.event_key).where(borrowings.c.user_id == tx.user_id)
    chosen = (found.where(borrowings.c.lender_key.in_(chunk)) for chunk in chunks(lender_keys))
    return {key for statement in chosen for key in tx.connection.scalars(statement)}
