"""The stores that are measured. Files are built once and kept; PostgreSQL is filled from them."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from sqlalchemy import Column, Table

from benchmarks import recall
from benchmarks.datasets import Conversation
from benchmarks.speed import corpus
from benchmarks.speed.cache import CachedEmbedder
from keepsay import Memory
from keepsay._base.entries import derived_id, stable_hash
from keepsay._runtime.vector_math import quantize
from keepsay._store.database import POSTGRES_SCHEMA
from keepsay._store.log import Id
from keepsay._store.tables import Key, all_tables, chunks

# The trained models read this many messages, and the embedder this many. Larger stores are scaled up.
UNDERSTOOD, EMBEDDED = 10_000, 100_000
# Messages are consolidated so many at a time. The first batch holds all that the questions ask about.
BATCH = 3_000
# Against values that fill the int8 range, this leaves a cosine of about 0.9.
NOISE = 18

_COPIED = (
    "events",
    "passages",
    "vectors",
    "records",
    "borrowings",
    "mentions",
    "similar_passages",
    "causes",
    "topics",
    "filings",
)
_OWNERS = ("key", "event_key", "passage_key", "cause", "effect", "earlier")
_TIMES = ("at", "said_at", "valid_from", "valid_until", "until")
_HASHES = ("fact", "slot", "contests", "replaces", "habit")


def built(data: Path, folder: Path, size: int) -> Path:
    """Each store grows out of the next smaller one."""
    path = folder / f"{size}.db"
    partial = path.with_suffix(".partial")
    if not path.exists():
        if size > EMBEDDED:
            shutil.copy(built(data, folder, EMBEDDED), partial)
            scale_up(partial, size // EMBEDDED, spared=BATCH)
        else:
            if size > UNDERSTOOD and not partial.exists():
                shutil.copy(built(data, folder, UNDERSTOOD), partial)
            with patch.dict(os.environ, {"KEEPSAY_UNDERSTANDING": "none"} if size > UNDERSTOOD else {}):
                _fill(data, partial, size)
        shutil.rmtree(f"{partial}.index", ignore_errors=True)
        partial.rename(path)
    count_as_current(path)
    return path


def alone(conversation: Conversation, folder: Path) -> Path:
    """A store of one conversation."""
    path = folder / f"{conversation.name}.db"
    if not path.exists():
        partial = replace(conversation, name=f"{conversation.name}.partial")
        with recall.remembered(partial, folder, CachedEmbedder(folder)):
            pass
        (folder / f"{partial.name}.db").rename(path)
    count_as_current(path)
    return path


def _fill(data: Path, path: Path, size: int) -> None:
    with Memory(path, "default", "none", embedder=CachedEmbedder(path.parent), background=False) as memory:
        memory.profile(timezone="UTC")
        for batch in chunks(itertools.islice(corpus.messages(data), memory.consolidate().events, size), BATCH):
            memory.add_many(batch)
            memory.consolidate()


def scale_up(path: Path, factor: int, also: tuple[str, ...] = (), spared: int = 0) -> None:
    """Adds copies of a store's rows as earlier years, with their own keys, ids, sessions, facts and topics.

    Words and entities are shared, so each of them grows by the factor. `also` names further tables to copy.
    The first `spared` messages get no copies.
    """
    tables, noise = all_tables().tables, np.random.default_rng(0)

    def perturbed(packed: bytes) -> bytes:
        vector = np.frombuffer(packed, np.int8)
        return quantize(vector + NOISE * noise.standard_normal(len(vector), np.float32)).tobytes()

    with closing(sqlite3.connect(path)) as store:
        store.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-2000000")
        store.create_function("perturbed", 1, perturbed)
        store.create_function("other_id", 2, derived_id)
        store.create_function("other_hash", 2, stable_hash)
        (keys,) = store.execute("SELECT counter FROM users").fetchone()
        (years,) = store.execute("SELECT max(at) - min(at) FROM events").fetchone()
        (first,) = store.execute("SELECT key FROM events ORDER BY key LIMIT 1 OFFSET ?", [spared]).fetchone()
        for table in (tables[name] for name in (*_COPIED, *also)):
            copied = (
                " AND ".join(
                    f'"{name}" >= {first}' for name in _OWNERS if name in table.c and table.c[name].type is Key
                )
                or "true"
            )
            store.execute(f"CREATE TEMP TABLE real AS SELECT * FROM {table.name} WHERE {copied}")
            values = ", ".join(map(_in_a_copy, table.c))
            for copy in range(1, factor):
                shifts = {"copy": copy, "first": first, "keys": copy * keys, "time": copy * years}
                store.execute(f"INSERT INTO {table.name} ({_columns(table)}) SELECT {values} FROM real", shifts)
            store.execute("DROP TABLE real")
        store.execute("INSERT INTO words (words) VALUES ('rebuild')")
        store.execute("UPDATE names SET mentions = (SELECT count(*) FROM mentions WHERE name_key = names.key)")
        store.execute("UPDATE users SET counter = counter * ?, events = (SELECT count(*) FROM events)", [factor])
        store.commit()
        store.execute("PRAGMA journal_mode=WAL")


def _columns(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.c)


def _in_a_copy(column: Column[Any]) -> str:
    name = f'"{column.name}"'
    if column.name in ("name_key", "holder_key"):
        return name
    if column.type is Key or column.name == "sequence":
        return f"iif({name} < :first, {name}, {name} + :keys)" if column.type is Key else f"{name} + :keys"
    if column.name in _TIMES:
        return f"iif({name} > 9e18, {name}, {name} - :time)"
    if column.type is Id or column.name in _HASHES:
        return f"iif({name} IS NULL, NULL, other_{'id' if column.type is Id else 'hash'}({name}, :copy))"
    if column.name in ("session", "title"):
        return f"{name} || ' ' || :copy"
    return "perturbed(vector)" if column.name == "vector" else name


def count_as_current(path: Path) -> None:
    """Keeps its records, even if other trained models made them, or none. Making them anew would take hours."""
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("DELETE FROM extractions")


def copy_to_postgres(path: Path, url: str) -> None:
    import psycopg

    Memory(url, "default", "none", embedder="none", background=False).close()
    with closing(sqlite3.connect(path)) as source, psycopg.connect(url, autocommit=True) as target:
        # The rows have passed their foreign keys once.
        target.execute(f"SET search_path = {POSTGRES_SCHEMA}, public; SET session_replication_role = replica")
        for table in all_tables().sorted_tables:
            target.execute(f"DELETE FROM {table.name}")
            _copy_table(source, target, table)
        target.execute("VACUUM ANALYZE")
        target.execute("CHECKPOINT")


def _copy_table(source: sqlite3.Connection, target: Any, table: Table) -> None:
    columns = _columns(table)
    with target.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for *row, last in source.execute(f"SELECT {columns} FROM {table.name}"):
            copy.write_row([*row, str(np.frombuffer(last, np.int8).tolist()) if table.name == "vectors" else last])
