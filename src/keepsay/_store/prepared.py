"""Runs a statement that is kept and used often. Compiling it once saves several times what the database spends.

A list goes in as one value, so that the database too prepares the statement once, whatever the list's length.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Dialect, make_url

from keepsay._store.database import is_sqlite, sqlite_driver

Values = Mapping[str, Any]
Conversion = Callable[[Any], Any]

_LIST = re.compile(r"IN \(__\[POSTCOMPILE_(\w+)\]\)")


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


def rows(connection: Connection, statement: Any, values: Values) -> Sequence[Sequence[Any]]:
    """The rows, to be read by position. A list for an IN clause must hold plain numbers or text."""
    on_sqlite = is_sqlite(connection)
    plan = _plan(statement, on_sqlite)
    execute = sqlite_driver(connection).execute if on_sqlite else connection.exec_driver_sql
    found = execute(plan.sql, plan.bound(values)).fetchall()
    return list(map(plan.converted, found)) if plan.on_the_way_out else found


def run(connection: Connection, statement: Any, each: Sequence[Values]) -> None:
    """Runs a write once for each set of values. An insert must be given all of its table's columns."""
    if each and is_sqlite(connection):
        plan = _plan(statement, True)
        sqlite_driver(connection).executemany(plan.sql, map(plan.bound, each))
    elif each:
        connection.execute(statement, each)


@lru_cache(maxsize=500)
def _plan(statement: Any, on_sqlite: bool) -> _Plan:
    dialect = _dialect(on_sqlite)
    compiled = statement.compile(dialect=dialect)
    as_one_value = json.dumps if on_sqlite else list
    inward = {
        name: as_one_value if bind.expanding else bind.type.dialect_impl(dialect).bind_processor(dialect)
        for bind, name in compiled.bind_names.items()
    }
    outward = [
        column.type.dialect_impl(dialect).result_processor(dialect, None)
        for column in getattr(statement, "exported_columns", ())
    ]
    return _Plan(
        sql=_LIST.sub(r"IN (SELECT value FROM json_each(:\1))" if on_sqlite else r"= ANY(%(\1)s)", compiled.string),
        constants={name: bind.value for bind, name in compiled.bind_names.items() if not bind.required},
        on_the_way_in={name: convert for name, convert in inward.items() if convert},
        on_the_way_out={place: convert for place, convert in enumerate(outward) if convert},
    )


@cache
def _dialect(on_sqlite: bool) -> Dialect:
    url, style = ("sqlite://", "named") if on_sqlite else ("postgresql+psycopg://", "pyformat")
    return make_url(url).get_dialect()(paramstyle=style)  # type: ignore[call-arg]
