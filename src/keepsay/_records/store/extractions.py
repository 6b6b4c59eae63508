"""For each user, which extractor made the records, and how far the search for the spans of bare ids has come."""

from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Table, Text, bindparam, select, text

from keepsay._store.tables import metadata, user_column
from keepsay._store.users import Tx

# The version of records that more than one extractor has had a hand in.
MIXED = ""

extractions = Table(
    "extractions",
    metadata,
    user_column(primary_key=True),
    Column("version", Text, nullable=False),
    Column("sought_through", BigInteger, nullable=False),
)


class Extraction(NamedTuple):
    """`sought_through` is the key of the last event whose edits' targets have been looked for."""

    version: str
    sought_through: int = 0


_GET = select(*extractions.c[Extraction._fields]).where(extractions.c.user_id == bindparam("user"))
_PUT = text(
    "INSERT INTO extractions (user_id, version, sought_through) VALUES (:user, :version, :sought_through)"
    " ON CONFLICT (user_id) DO UPDATE SET version = excluded.version, sought_through = excluded.sought_through"
)


def get(tx: Tx) -> Extraction | None:
    """None until something has been derived."""
    return next(map(Extraction._make, tx.rows(_GET)), None)


def put(tx: Tx, state: Extraction) -> None:
    tx.connection.execute(_PUT, state._asdict() | {"user": tx.user_id})


def set_version(tx: Tx, version: str) -> None:
    if state := get(tx):
        put(tx, state._replace(version=version))
