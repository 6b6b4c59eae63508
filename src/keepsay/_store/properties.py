"""Facts about the store as a whole: its id, its embedder and language, and whether forgotten bytes await scrubbing."""

from sqlalchemy import Column, Connection, Table, Text, bindparam, delete, select, text

from keepsay._store.tables import metadata

STORE_ID = "id"
EMBEDDER = "embedder"
# Followed by an embedder's name.
SCALE_OF = "scale of "
LANGUAGE = "language"
# Only a shard has this: its name in the store.
SHARD = "shard"
# Followed by a user's number.
SAVED_INDEX_OF = "saved index of "
UNSCRUBBED = "unscrubbed"
RETIRED_USER = "highest retired user"

properties = Table(
    "properties", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False)
)

_GET = select(properties.c.value).where(properties.c.name == bindparam("name"))
_INSERT = "INSERT INTO properties (name, value) VALUES (:name, :value) ON CONFLICT (name) DO "


def get(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(_GET, {"name": name})
    return value


def put(connection: Connection, name: str, value: str) -> None:
    connection.execute(text(_INSERT + "UPDATE SET value = excluded.value"), {"name": name, "value": value})


def settle(connection: Connection, name: str, value: str) -> str:
    """Sets the property unless it is set, and returns what it then is. It stays so until the transaction ends."""
    shared = _GET.with_for_update(read=True)
    while (current := connection.scalar(shared, {"name": name})) is None:
        connection.execute(text(_INSERT + "NOTHING"), {"name": name, "value": value})
    return str(current)


def of_user(connection: Connection, user_id: int) -> dict[str, str]:
    """One that concerns a single user has their number as its name's last word."""
    theirs = select(properties).where(properties.c.name.endswith(f" {user_id}"))
    return {row.name: row.value for row in connection.execute(theirs)}


def drop(connection: Connection, name: str, value: str) -> None:
    connection.execute(delete(properties).where(properties.c.name == name, properties.c.value == value))
