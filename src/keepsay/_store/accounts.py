"""Lists the store's users, and deletes all that one of them has."""

import logging
from functools import cache

from sqlalchemy import ColumnElement, Table, delete, select

from keepsay._base.errors import StoreError
from keepsay._base.types import User
from keepsay._store import properties, scrub, users
from keepsay._store.directory import Directory
from keepsay._store.tables import all_tables
from keepsay._store.users import MAIN, Tx

_TOTALS = select(*users.users.c["name", "events", "size", "last_active"])


def listed(directory: Directory, after: str | None, limit: int) -> list[User]:
    """The users whose names follow `after`, in the order of the names' code points."""
    name = users.users.c.name if directory.main.path else users.users.c.name.collate("C")
    page = _TOTALS.add_columns(users.users.c.shard).where(name > (after or "")).order_by(name).limit(limit)
    with directory.main.read() as connection:
        rows = connection.execute(page).all()
    totals = {row.name: row for row in rows}
    for shard in {row.shard for row in rows} - {MAIN}:
        theirs = _TOTALS.where(users.users.c.name.in_([row.name for row in rows if row.shard == shard]))
        try:
            with directory.database(shard).read() as connection:
                totals |= {row.name: row for row in connection.execute(theirs)}
        except StoreError as error:
            logging.getLogger("keepsay").warning(
                "The totals of users in the shard %s are out of date. %s", shard, error
            )
    return [
        User(name=row.name, events=row.events, size=row.size, last_active=row.last_active) for row in totals.values()
    ]


def destroy(tx: Tx) -> None:
    """Deletes the user's rows from every table, and then the user."""
    clear(tx)
    users.remove(tx)
    scrub.request(tx)


def clear(tx: Tx) -> None:
    """Deletes all that this database has of the user, but for their own row."""
    for table in tables():
        # The rows of the others always go with a row that they refer to.
        if not any(each.ondelete == "CASCADE" and not each.parent.nullable for each in table.foreign_keys):
            tx.connection.execute(delete(table).where(owned(tx, table)))
    for name, value in properties.of_user(tx.connection, tx.user_id).items():
        properties.drop(tx.connection, name, value)


@cache
def tables() -> list[Table]:
    """The tables of users' rows. Each comes after those that it refers to."""
    return [table for table in all_tables().sorted_tables if "user_id" in table.c]


def owned(tx: Tx, table: Table) -> ColumnElement[bool]:
    """Every primary key starts with the user's number, or with a key that holds it."""
    first = next(iter(table.primary_key))
    return first == tx.user_id if first.name == "user_id" else first.between(tx.base_key, tx.end_key)
