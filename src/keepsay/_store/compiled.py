"""Runs the frequent statements on the driver's own cursor. SQLAlchemy writes their SQL, once.

Its own `execute` takes several times as long as most of these statements do. A statement that comes here must be built
only once too, as a constant of its module.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from sqlalchemy import (
    ARRAY,
    BinaryExpression,
    BindParameter,
    Boolean,
    Connection,
    Dialect,
    Executable,
    TypeDecorator,
    any_,
    bindparam,
    func,
    select,
)
from sqlalchemy.sql import operators, visitors

from keepsay._store.tables import Json, Key

Convert = Callable[[Any], Any]


@dataclass(frozen=True)
class _Compiled:
    sql: str
    constants: Mapping[str, Any]
    # For the parameters, by name, and the result's columns, by place, whose types the driver does not know.
    to_driver: Mapping[str, Convert]
    from_driver: Mapping[int, Convert]
    # For the driver's `execute`.
    options: Mapping[str, Any]

    def parameters(self, values: Mapping[str, Any]) -> dict[str, Any]:
        bound = {**self.constants, **values}
        for name, convert in self.to_driver.items():
            bound[name] = convert(bound[name])
        return bound


def rows(connection: Connection, statement: Executable, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    compiled = _compile(statement, _kind(connection), ())
    cursor = _driver(connection).execute(compiled.sql, compiled.parameters(values), **compiled.options)
    found: list[tuple[Any, ...]] = cursor.fetchall()
    if not (found and compiled.from_driver):
        return found
    columns: list[Any] = list(zip(*found, strict=True))
    for place, convert in compiled.from_driver.items():
        columns[place] = map(convert, columns[place])
    return list(zip(*columns, strict=True))


def run(connection: Connection, statement: Executable, each: Sequence[Mapping[str, Any]]) -> None:
    """Runs a write once for each set of values. All of them have the same names."""
    compiled = _compile(statement, _kind(connection), tuple(each[0]))
    if len(each) == 1:
        _driver(connection).execute(compiled.sql, compiled.parameters(each[0]))
    else:
        _driver(connection).cursor().executemany(compiled.sql, map(compiled.parameters, each))


def _driver(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


def _kind(connection: Connection) -> Any:
    """Its dialect's class, so that all stores of one kind share what is compiled."""
    return type(connection.dialect)


@lru_cache(maxsize=1024)
def _compile(statement: Any, kind: Any, names: tuple[str, ...]) -> _Compiled:
    dialect: Dialect = kind(paramstyle="named" if kind.name == "sqlite" else "pyformat")
    rewrite: Any = partial(_with_one_parameter, dialect=dialect)
    statement = visitors.replacement_traverse(statement, {}, rewrite)
    compiled = statement.compile(dialect=dialect, column_keys=list(names))
    assert not compiled.post_compile_params, "only `in_` takes a list here"
    bound = compiled.bind_names.items()
    to_driver = {name: each.type.dialect_impl(dialect).bind_processor(dialect) for each, name in bound}
    from_driver = {
        place: column.type.dialect_impl(dialect).result_processor(dialect, None)
        for place, column in enumerate(getattr(statement, "exported_columns", ()))
        if isinstance(column.type, TypeDecorator | Boolean)
    }
    # PostgreSQL plans a prepared statement for the average user. Where most users are small, it would look for a list
    # by walking all of a user's rows, which is slow for a large one. Keys are safe, as their indexes have no user.
    lists = (each.type.item_type for each, _ in bound if isinstance(each.type, ARRAY))
    return _Compiled(
        sql=compiled.string,
        constants={name: each.value for each, name in bound if not each.required},
        to_driver={name: convert for name, convert in to_driver.items() if convert},
        from_driver={place: convert for place, convert in from_driver.items() if convert},
        options={} if all(each is Key for each in lists) else {"prepare": False},
    )


def _with_one_parameter(part: Any, dialect: Dialect) -> Any:
    """`IN` with its list as a single parameter, so that the database prepares one statement for lists of any length."""
    is_in = isinstance(part, BinaryExpression) and part.operator is operators.in_op
    if not (is_in and isinstance(listed := part.right, BindParameter)):
        return None
    whole = partial(bindparam, listed.key, listed.value, required=listed.required)
    if dialect.name == "sqlite":
        return part.left.in_(select(func.json_each(whole(type_=Json)).table_valued("value").c.value))
    return part.left == any_(whole(type_=ARRAY(part.left.type)))
