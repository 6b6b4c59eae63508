"""Looks for damage in a store."""

from sqlalchemy import Connection, exc, exists, func, select

from keepsay._base.entries import SAID
from keepsay._store.database import is_sqlite
from keepsay._store.log import events
from keepsay._store.passages import passages

MOST_REPORTED = 3


def damage(connection: Connection) -> list[str]:
    """Faults in the file itself. PostgreSQL enforces its own consistency."""
    if not is_sqlite(connection):
        return []
    found = connection.exec_driver_sql(f"PRAGMA integrity_check({MOST_REPORTED})").scalars()
    return [line for line in found if line != "ok"]


def stale_derivations(connection: Connection) -> list[str]:
    """Faults that a rebuild mends. It needs a writing transaction, but changes nothing."""
    found = []
    indexed = exists().where(passages.c.event_key == events.c.key)
    # A correction may have no words to index, as when it restores a record or retires a line.
    worded = events.c.type.in_(SAID) & (events.c.type != "correction")
    if count := connection.scalar(select(func.count()).where(worded, ~events.c.superseded, ~indexed)):
        found.append(f"{count} events are not indexed")
    if is_sqlite(connection):
        orphaned = sorted({row[0] for row in connection.exec_driver_sql("PRAGMA foreign_key_check")})
        found += [f"{table} has rows whose source is gone" for table in orphaned]
        try:
            connection.exec_driver_sql("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")
        except exc.DatabaseError:
            found.append("the word index does not match the passages")
    return found


def rebuild_word_index(connection: Connection) -> None:
    if is_sqlite(connection):
        connection.exec_driver_sql("INSERT INTO words (words) VALUES ('rebuild')")
