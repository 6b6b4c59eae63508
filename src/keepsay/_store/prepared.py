"""Runs a statement that is kept and used often. On SQLite it is compiled once and handed straight to the driver.

SQLAlchemy's work on each call is small beside a round trip to PostgreSQL, but several times SQLite's own.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import Connection
from sqlalchemy.dialects import sqlite

from keepsay._store.database import is_sqlite, sqlite_driver

Values = Mapping[str, Any]
Conversion = Callable[[Any], Any]

_DIALECT = sqlite.dialect(paramstyle="named")
_LIST = re.compile(r"__\[POSTCOMPILE_(\w+)\]")


class _Plan(NamedTuple):
    sql: str
    constants: Values
    on_the_way_in: Mapping[str, Conversion]
    on_the_way_out: Mapping[int, Conversion]

    def bound(self, values: Values) -> Values:
        bound = {**self.constants, **values}
        for name, convert in self.on_the_way_in.items():
            bound[name] = convert(bound[name])
        return bound

    def converted(self, row: Sequence[Any]) -> tuple[Any, ...]:
        values = list(row)
        for place, convert in self.on_the_way_out.items():
            values[place] = convert(values[place])
        return tuple(values)


_plans: WeakKeyDictionary[Any, _Plan] = WeakKeyDictionary()


def rows(connection: Connection, statement: Any, values: Values) -> Sequence[Sequence[Any]]:
    """The rows, to be read by position. A list for an IN clause must hold plain numbers or text."""
    if not is_sqlite(connection):
        return connection.execute(statement, values).all()
    plan = _plan(statement)
    found = sqlite_driver(connection).execute(plan.sql, plan.bound(values)).fetchall()
    return list(map(plan.converted, found)) if plan.on_the_way_out else found


def run(connection: Connection, statement: Any, each: Sequence[Values]) -> None:
    """Runs a write once for each set of values. An insert must be given all of its table's columns."""
    if each and is_sqlite(connection):
        plan = _plan(statement)
        sqlite_driver(connection).executemany(plan.sql, map(plan.bound, each))
    elif each:
        connection.execute(statement, each)


def _plan(statement: Any) -> _Plan:
    if plan := _plans.get(statement):
        return plan
    compiled = statement.compile(dialect=_DIALECT)
    inward = {
        name: json.dumps if bind.expanding else bind.type.dialect_impl(_DIALECT).bind_processor(_DIALECT)
        for bind, name in compiled.bind_names.items()
    }
    outward = [
        column.type.dialect_impl(_DIALECT).result_processor(_DIALECT, None)
        for column in getattr(statement, "exported_columns", ())
    ]
    plan = _plans[statement] = _Plan(
        # A list goes in as one value, so that SQLite too prepares the statement once, whatever the list's length.
        sql=_LIST.sub(r"SELECT value FROM json_each(:\1)", compiled.string),
        constants={name: bind.value for bind, name in compiled.bind_names.items() if not bind.required},
        on_the_way_in={name: convert for name, convert in inward.items() if convert},
        on_the_way_out={place: convert for place, convert in enumerate(outward) if convert},
    )
    return plan
