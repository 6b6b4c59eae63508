"""Removes the bytes of forgotten rows from a SQLite store's files."""

import time

from sqlalchemy import Connection

from keepsay._base.entries import new_id
from keepsay._base.errors import ExplainedStoreError, StoreError, for_clients
from keepsay._store import index_files, properties
from keepsay._store.database import LOCK_WAIT_SECONDS, Database, is_sqlite
from keepsay._store.upgrade import migration_backups
from keepsay._store.users import Tx


def request(tx: Tx) -> None:
    """Notes, with the deletion itself, that a scrub is due: a crash cannot skip it."""
    if is_sqlite(tx.connection):
        properties.put(tx.connection, properties.UNSCRUBBED, new_id())


def is_due(database: Database) -> bool:
    return _request(database) is not None


def run_if_due(database: Database) -> None:
    if database.path is None or (due := _request(database)) is None:
        return
    try:
        emptied = _rewrite(database)
    except StoreError as error:
        raise ExplainedStoreError(_unscrubbed(str(error)), explanation=_unscrubbed(for_clients(error))) from error
    if not emptied:
        message = _unscrubbed("Wait for another process to finish reading the store.")
        raise ExplainedStoreError(message, explanation=message)
    for backup in migration_backups(database.path):
        backup.unlink(missing_ok=True)
    with database.write() as connection:
        try:
            index_files.remove_outdated(database.path, connection)
        except OSError as error:
            cause = f"A saved index beside the store cannot be deleted: {error.strerror}."
            raise ExplainedStoreError(_unscrubbed(cause), explanation=_unscrubbed(cause)) from error
        properties.drop(connection, properties.UNSCRUBBED, due)


def _request(database: Database) -> str | None:
    with database.read() as connection:
        return properties.get(connection, properties.UNSCRUBBED)


def _unscrubbed(cause: str) -> str:
    return f"What was forgotten is hidden, but its bytes remain. {cause} Then `keepsay consolidate` removes them."


def _rewrite(database: Database) -> bool:
    with database.exclusive() as connection:
        # Deleted words stay in the index until it is merged, and moved rows leave copies until the file is rewritten.
        connection.exec_driver_sql("INSERT INTO words (words) VALUES ('optimize')")
        connection.exec_driver_sql("VACUUM")
        return _empty_write_ahead_log(connection)


def _empty_write_ahead_log(connection: Connection) -> bool:
    # SQLite waits for readers and writers here, but not for another process's checkpoint.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
