"""Past imports, and which file each part of a document came from."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Row, Table, Text, delete, func, insert, select, update

from keepsay._store.log import events
from keepsay._store.tables import Json, Moment, chunks, metadata, reference, user_column
from keepsay._store.users import Tx

imports = Table(
    "imports",
    metadata,
    user_column(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("paths", Json, nullable=False),
    Column("finished", Boolean, nullable=False),
)

# `place` is a hash of the file's path. A part that several files hold belongs to the one imported last.
file_parts = Table(
    "file_parts",
    metadata,
    reference("event_key", "events", primary_key=True),
    user_column(),
    Column("place", BigInteger, nullable=False),
    Index(None, "user_id", "place"),
)


def begin(tx: Tx, id: str, at: datetime, paths: Sequence[str]) -> None:
    tx.connection.execute(insert(imports).values(user_id=tx.user_id, id=id, at=at, paths=paths, finished=False))


def finish(tx: Tx, id: str) -> None:
    tx.connection.execute(
        update(imports).where(imports.c.user_id == tx.user_id, imports.c.id == id).values(finished=True)
    )


def listing(tx: Tx) -> Sequence[Row[Any]]:
    """Rows of id, at, paths, finished and events, newest first, for the imports of which anything is left."""
    left = (
        select(events.c.batch, func.count().label("events"))
        .where(events.c.user_id == tx.user_id, events.c.batch.is_not(None))
        .group_by(events.c.batch)
        .subquery()
    )
    listed = select(imports, left.c.events).join(left, left.c.batch == imports.c.id)
    return tx.connection.execute(listed.where(imports.c.user_id == tx.user_id).order_by(imports.c.at.desc())).all()


def remove(tx: Tx, id: str) -> None:
    tx.connection.execute(delete(imports).where(imports.c.user_id == tx.user_id, imports.c.id == id))


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(imports).where(imports.c.user_id == tx.user_id))


def place_parts(tx: Tx, place: int, event_keys: Collection[int]) -> None:
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(file_parts).where(file_parts.c.event_key.in_(chunk)))
        tx.connection.execute(
            insert(file_parts), [{"event_key": key, "user_id": tx.user_id, "place": place} for key in chunk]
        )


def parts_at(tx: Tx, places: Iterable[int]) -> dict[int, int]:
    """The ref's hash, by event key, of every part that came from these files."""
    parts = select(events.c.key, events.c.ref_hash).join(file_parts).where(file_parts.c.user_id == tx.user_id)
    return {
        key: ref_hash
        for chunk in chunks(places)
        for key, ref_hash in tx.connection.execute(parts.where(file_parts.c.place.in_(chunk)))
    }
