"""What every table is built from. Each area of the store defines its own tables beside its queries."""

import importlib
import json
import pkgutil
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import BigInteger, Column, Dialect, ForeignKey, Integer, MetaData, Text, TypeDecorator

T = TypeVar("T")

# A key is its user's number above these bits and that user's counter below them.
KEY_BITS = 36
# SQLite makes a primary key the row's own id only if it is declared INTEGER.
Key = BigInteger().with_variant(Integer(), "sqlite")

metadata = MetaData(
    naming_convention={
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s_reference",
        "pk": "%(table_name)s_primary",
    }
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Moment(TypeDecorator[datetime]):
    """An instant as microseconds since 1970, which both databases store and order alike. It is read as UTC."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else moment(value)


class Json(TypeDecorator[Any]):
    """JSON as ASCII text, since PostgreSQL's own JSON types refuse NUL and lone surrogates."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else compact_json(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def key_column() -> Column[int]:
    return Column("key", Key, primary_key=True, autoincrement=False)


def user_column(*, primary_key: bool = False) -> Column[int]:
    return Column("user_id", Integer, nullable=False, primary_key=primary_key, autoincrement=False)


def reference(name: str, table: str, **options: Any) -> Column[int]:
    """A key of another table's row, with which this row is deleted. Index it, or each such delete scans."""
    options.setdefault("nullable", False)
    return Column(name, Key, ForeignKey(f"{table}.key", ondelete="CASCADE"), autoincrement=False, **options)


def microseconds(instant: datetime) -> int:
    return (instant - _EPOCH) // _MICROSECOND


def moment(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


def compact_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for an IN clause."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def all_tables() -> MetaData:
    """The metadata, with the tables of this package and of every feature's `store` in it."""
    for module in pkgutil.walk_packages(importlib.import_module("keepsay").__path__, "keepsay."):
        if {"_store", "store"} & set(module.name.split(".")[1:3]) and "migrations" not in module.name:
            importlib.import_module(module.name)
    # A partial index is declared for SQLite alone, since naming PostgreSQL's dialect imports all of it.
    for index in (index for table in metadata.tables.values() for index in table.indexes):
        index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]
    return metadata
