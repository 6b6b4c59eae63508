"""The sessions of chats, and an index from each event to the replies that drew on it."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Column, Index, Table, func, insert, select

from keepsay._store.log import Id, events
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


def sessions(tx: Tx, prefix: str, limit: int, skip: int) -> list[tuple[str, datetime, int]]:
    """Those whose names start so, each with its last time and its count of events. Only an index is read."""
    last = func.max(events.c.at)
    found = select(events.c.session, last, func.count()).group_by(events.c.session)
    found = found.where(events.c.user_id == tx.user_id, events.c.session.startswith(prefix))
    rows = tx.connection.execute(found.order_by(last.desc(), events.c.session).limit(limit).offset(skip))
    return [(session, at, count) for session, at, count in rows]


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
