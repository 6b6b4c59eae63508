"""Passages' vectors: int8 bytes on SQLite, and the same values in pgvector on PostgreSQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    Column,
    ColumnElement,
    Dialect,
    Float,
    LargeBinary,
    Table,
    bindparam,
    delete,
    func,
    insert,
    select,
)
from sqlalchemy.types import UserDefinedType

from keepsay._store.database import is_sqlite
from keepsay._store.passages import Passage, passages
from keepsay._store.tables import chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx

Vectors = NDArray[np.int8]

# pgvector's binary form is two 16-bit counts, then big-endian half floats.
_HALFVEC_HEADER = 2


class HalfVector(UserDefinedType[bytes]):
    """pgvector's halfvec, which holds every int8 value exactly."""

    cache_ok = True

    def get_col_spec(self) -> str:
        return "halfvec"

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return lambda packed: str(np.frombuffer(packed, np.int8).tolist())


vectors = Table(
    "vectors",
    metadata,
    key_column(),
    user_column(),
    reference("passage_key", "passages", unique=True),
    Column("vector", LargeBinary().with_variant(HalfVector(), "postgresql"), nullable=False),
)


def add(tx: Tx, passage_keys: Sequence[int], rows: Vectors) -> None:
    """Stores the vectors of those passages that still exist and still have none."""
    wanted = {passage.key for passage in _lacking(tx, passages.c.key.in_(passage_keys))}
    kept = [(key, row) for key, row in zip(passage_keys, rows, strict=True) if key in wanted]
    new = [
        {"key": key, "user_id": tx.user_id, "passage_key": passage_key, "vector": row.tobytes()}
        for key, (passage_key, row) in zip(tx.new_keys(len(kept)), kept, strict=True)
    ]
    if new:
        tx.connection.execute(insert(vectors), new)


def lacking_for_events(tx: Tx, event_keys: Iterable[int]) -> list[Passage]:
    return [passage for chunk in chunks(event_keys) for passage in _lacking(tx, passages.c.event_key.in_(chunk))]


def between(tx: Tx, after: int, through: int) -> Iterator[tuple[list[int], Vectors]]:
    """The vectors stored in a range of keys, with their passages' keys, in batches."""
    while rows := tx.connection.execute(
        select(vectors.c.key, vectors.c.passage_key, _packed(tx))
        .where(vectors.c.user_id == tx.user_id, vectors.c.key > after, vectors.c.key <= through)
        .order_by(vectors.c.key)
        .limit(20_000)
    ).all():
        keys, passage_keys, blobs = zip(*rows, strict=True)
        yield list(passage_keys), _unpacked(tx, blobs)
        after = keys[-1]


def of_passages(tx: Tx, passage_keys: Iterable[int]) -> dict[int, Vectors]:
    stored = select(vectors.c.passage_key, _packed(tx))
    found = (tx.connection.execute(stored.where(vectors.c.passage_key.in_(chunk))) for chunk in chunks(passage_keys))
    return {key: _unpacked(tx, [blob])[0] for rows in found for key, blob in rows}


def nearest(tx: Tx, query: Vectors, through: int, limit: int) -> list[tuple[int, float]]:
    """Passage keys with their cosines, by pgvector's exact scan of the user's rows up to a key."""
    distance = vectors.c.vector.op("<=>", return_type=Float)(bindparam("query", query.tobytes(), HalfVector()))
    mine = select(vectors.c.passage_key, distance).where(vectors.c.key.between(tx.base_key, through))
    return [(key, 1 - apart) for key, apart in tx.connection.execute(mine.order_by(distance).limit(limit))]


def key_before_newest(tx: Tx, count: int) -> int:
    """The key after which only the user's newest `count` vectors follow."""
    mine = select(vectors.c.key).where(vectors.c.key.between(tx.base_key, tx.end_key))
    return tx.connection.scalar(mine.order_by(vectors.c.key.desc()).offset(count).limit(1)) or tx.base_key


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(vectors).where(vectors.c.key.between(tx.base_key, tx.end_key)))
    tx.note_removal()


def _lacking(tx: Tx, condition: ColumnElement[bool]) -> list[Passage]:
    found = (
        select(*(passages.c[name] for name in Passage._fields))
        .outerjoin_from(passages, vectors)
        .where(passages.c.user_id == tx.user_id, condition, vectors.c.key.is_(None))
    )
    return sorted(Passage(*row) for row in tx.connection.execute(found))


def _packed(tx: Tx) -> ColumnElement[bytes]:
    return vectors.c.vector if is_sqlite(tx.connection) else func.halfvec_send(vectors.c.vector, type_=LargeBinary)


def _unpacked(tx: Tx, blobs: Sequence[bytes]) -> Vectors:
    if is_sqlite(tx.connection):
        return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)
    return np.frombuffer(b"".join(blobs), ">f2").reshape(len(blobs), -1)[:, _HALFVEC_HEADER:].astype(np.int8)
