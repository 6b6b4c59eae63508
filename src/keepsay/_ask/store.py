"""An index from each event to the replies that drew on it. The links themselves are in the replies' payloads."""

from collections.abc import Iterable

from sqlalchemy import Column, Index, Table, insert, select

from keepsay._store.log import Id
from keepsay._store.tables import chunks, metadata, reference, user_column
from keepsay._store.users import Tx

reply_sources = Table(
    "reply_sources",
    metadata,
    reference("event_key", "events", primary_key=True),
    Column("source_id", Id, primary_key=True),
    user_column(),
    Index(None, "user_id", "source_id"),
)


def add(tx: Tx, reply_key: int, source_ids: Iterable[str]) -> None:
    if rows := [{"event_key": reply_key, "source_id": each, "user_id": tx.user_id} for each in set(source_ids)]:
        tx.connection.execute(insert(reply_sources), rows)


def drawing_on(tx: Tx, source_ids: Iterable[str]) -> set[int]:
    """The keys of the replies that drew on any of these events."""
    found = select(reply_sources.c.event_key).where(reply_sources.c.user_id == tx.user_id)
    return {
        key
        for chunk in chunks(source_ids)
        for key in tx.connection.scalars(found.where(reply_sources.c.source_id.in_(chunk)))
    }
