"""What statements that read or write one user's rows by their keys are built from."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Executable, Table, bindparam, text

from keepsay._store.tables import chunks
from keepsay._store.users import Tx

KEYS: Any = bindparam("keys", expanding=True)


def mine(table: Table) -> ColumnElement[bool]:
    """The "+ 0" keeps SQLite on the keys, where it would otherwise walk an index of all the user's rows."""
    return table.c.user_id + 0 == bindparam("user")


def rows_for(tx: Tx, statement: Executable, keys: Iterable[object], **values: Any) -> list[Any]:
    """Runs a statement that has KEYS in it."""
    return [row for chunk in chunks(keys) for row in tx.rows(statement, keys=chunk, **values)]


def add_new(tx: Tx, table: Table, rows: Iterable[Any], **overrides: int) -> None:
    """Inserts named tuples, leaving rows that are already there as they are."""
    tx.run(_insert_if_new(table), (row._asdict() | overrides | {"user_id": tx.user_id} for row in rows))


@cache
def _insert_if_new(table: Table) -> Executable:
    marks = ", ".join(f":{column.name}" for column in table.c)
    return text(f"INSERT INTO {table.name} VALUES ({marks}) ON CONFLICT DO NOTHING")
