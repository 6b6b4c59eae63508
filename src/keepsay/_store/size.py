"""How much room a store takes."""

from sqlalchemy import Connection

from keepsay._store.database import POSTGRES_SCHEMA, is_sqlite

_SQLITE = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
_POSTGRES = (
    "SELECT sum(pg_total_relation_size(oid)) FROM pg_class"
    f" WHERE relkind = 'r' AND relnamespace = '{POSTGRES_SCHEMA}'::regnamespace"
)


def in_bytes(connection: Connection) -> int:
    return int(connection.exec_driver_sql(_SQLITE if is_sqlite(connection) else _POSTGRES).scalar_one())
