"""How far this store has read each other store's log."""

from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Table, Text, delete, insert, select

from keepsay._store.tables import metadata, user_column
from keepsay._store.users import Tx

sync_cursors = Table(
    "sync_cursors",
    metadata,
    user_column(primary_key=True),
    Column("peer", Text, primary_key=True),
    Column("last_key", BigInteger, nullable=False),
    Column("last_id", Text, nullable=False),
)


class Cursor(NamedTuple):
    """The last entry that was read: its key in the other store, and its id."""

    last_key: int
    last_id: str


def cursor(tx: Tx, peer: str) -> Cursor | None:
    found = select(sync_cursors.c.last_key, sync_cursors.c.last_id)
    row = tx.connection.execute(found.where(sync_cursors.c.user_id == tx.user_id, sync_cursors.c.peer == peer)).first()
    return Cursor(*row) if row else None


def save_cursor(tx: Tx, peer: str, reached: Cursor) -> None:
    tx.connection.execute(delete(sync_cursors).where(sync_cursors.c.user_id == tx.user_id, sync_cursors.c.peer == peer))
    tx.connection.execute(insert(sync_cursors), {"user_id": tx.user_id, "peer": peer, **reached._asdict()})
