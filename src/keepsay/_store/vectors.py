"""Passages' vectors: int8 bytes on SQLite, and the same values in pgvector on PostgreSQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    Column,
    Dialect,
    LargeBinary,
    Table,
    bindparam,
    delete,
    func,
    insert,
    select,
)
from sqlalchemy.types import UserDefinedType

from keepsay._store import index_files
from keepsay._store.database import is_sqlite
from keepsay._store.keyed import KEYS, rows_for
from keepsay._store.passages import ROWS_PER_BATCH, Passage, passages
from keepsay._store.tables import chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx

Vectors = NDArray[np.int8]

# pgvector's binary form is two 16-bit counts, then big-endian half floats.
_HALFVEC_HEADER = 2


class HalfVector(UserDefinedType[bytes]):
    """pgvector's halfvec, which holds every int8 value exactly."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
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

_INSERT = insert(vectors)
_LACKING = {
    column: select(*(passages.c[name] for name in Passage._fields))
    .outerjoin_from(passages, vectors)
    .where(passages.c.user_id == bindparam("user"), vectors.c.key.is_(None))
    .where(passages.c[column].in_(KEYS))
    for column in ("key", "event_key")
}
_PACKED = {"sqlite": vectors.c.vector, "postgresql": func.halfvec_send(vectors.c.vector, type_=LargeBinary)}
_OF_PASSAGES = {
    dialect: select(vectors.c.passage_key, packed).where(vectors.c.passage_key.in_(KEYS))
    for dialect, packed in _PACKED.items()
}
_BETWEEN = {
    dialect: select(vectors.c.key, vectors.c.passage_key, packed)
    .where(vectors.c.user_id == bindparam("user"))
    .where(vectors.c.key > bindparam("after"), vectors.c.key <= bindparam("through"))
    .order_by(vectors.c.key)
    .limit(ROWS_PER_BATCH)
    for dialect, packed in _PACKED.items()
}


def add(tx: Tx, passage_keys: Sequence[int], rows: Vectors) -> None:
    """Stores the vectors of those passages that still exist and still have none."""
    wanted = {passage.key for passage in _lacking(tx, "key", passage_keys)}
    kept = [(key, row) for key, row in zip(passage_keys, rows, strict=True) if key in wanted]
    new = [
        {"key": key, "user_id": tx.user_id, "passage_key": passage_key, "vector": row.tobytes()}
        for key, (passage_key, row) in zip(tx.new_keys(len(kept)), kept, strict=True)
    ]
    tx.run(_INSERT, new)


def lacking_for_events(tx: Tx, event_keys: Iterable[int]) -> list[Passage]:
    return _lacking(tx, "event_key", event_keys)


def between(tx: Tx, after: int, through: int) -> Iterator[tuple[list[int], Vectors]]:
    """The vectors stored in a range of keys, with their passages' keys, in batches."""
    while rows := tx.rows(_BETWEEN[tx.connection.dialect.name], after=after, through=through):
        keys, passage_keys, blobs = zip(*rows, strict=True)
        yield list(passage_keys), _unpacked(tx, blobs)
        if len(rows) < ROWS_PER_BATCH:
            return
        after = keys[-1]


def of_passages(tx: Tx, passage_keys: Iterable[int]) -> Iterator[tuple[Sequence[int], Vectors]]:
    """The vectors that these passages have, with the passages' keys, in batches."""
    for chunk in chunks(passage_keys):
        if rows := tx.rows(_OF_PASSAGES[tx.connection.dialect.name], keys=chunk):
            keys, blobs = zip(*rows, strict=True)
            yield keys, _unpacked(tx, blobs)


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(vectors).where(vectors.c.key.between(tx.base_key, tx.end_key)))
    tx.note_removal()
    index_files.disown(tx)


def _lacking(tx: Tx, column: str, keys: Iterable[int]) -> list[Passage]:
    return sorted(Passage(*row) for row in rows_for(tx, _LACKING[column], keys))


def _unpacked(tx: Tx, blobs: Sequence[bytes]) -> Vectors:
    if is_sqlite(tx.connection):
        return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)
    return np.frombuffer(b"".join(blobs), ">f2").reshape(len(blobs), -1)[:, _HALFVEC_HEADER:].astype(np.int8)
