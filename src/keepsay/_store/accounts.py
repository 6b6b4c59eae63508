"""Lists the store's users, and deletes all that one of them has."""

from functools import cache

from sqlalchemy import Connection, Table, delete, select

from keepsay._base.types import User
from keepsay._store import scrub, users
from keepsay._store.tables import all_tables
from keepsay._store.users import Tx


def listed(connection: Connection, after: str | None, limit: int) -> list[User]:
    """The users whose names follow `after`, in the order of the names' code points."""
    name = users.users.c.name if connection.dialect.name == "sqlite" else users.users.c.name.collate("C")
    page = select(*users.users.c["name", "events", "size", "last_active"]).where(name > (after or ""))
    return [User(**row._asdict()) for row in connection.execute(page.order_by(name).limit(limit))]


def destroy(tx: Tx) -> None:
    """Deletes the user's rows from every table, and then the user."""
    for table in _roots():
        mine = table.c.key.between(tx.base_key, tx.end_key) if "key" in table.c else table.c.user_id == tx.user_id
        tx.connection.execute(delete(table).where(mine))
    users.remove(tx)
    scrub.request(tx)


@cache
def _roots() -> list[Table]:
    """The tables of users' rows, but for those whose rows always go with a row that they refer to."""
    return [
        table
        for table in all_tables().tables.values()
        if "user_id" in table.c
        and not any(each.ondelete == "CASCADE" and not each.parent.nullable for each in table.foreign_keys)
    ]
