"""Brings a store to the current format, or refuses it untouched."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, exc, inspect

from keepsay._base.errors import StoreError
from keepsay._base.files import written_whole
from keepsay._store import properties
from keepsay._store.database import LOCK_WAIT_SECONDS, POSTGRES_SCHEMA, Database, is_sqlite

MIGRATIONS = Path(__file__).with_name("migrations")
_POSTGRES_UPGRADE_LOCK = int.from_bytes(b"keepsay")


def prepare(database: Database, *, first: Mapping[str, str] | None) -> str:
    """Makes the store ready, and returns its id. A new one gets the `first` properties, or is refused without any."""
    known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        found = _format(database, connection, known)
        if found == known[-1]:
            return str(properties.get(connection, properties.STORE_ID))
    if found is None and first is None:
        raise StoreError(f"{database.name} is empty, where a part of this store should be. Restore it from a backup.")
    if database.path:
        _use_write_ahead_log(database)
    with database.write() as connection:
        if not database.path:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_POSTGRES_UPGRADE_LOCK})")
        # Another process may have done it while this one waited for the lock.
        if (found := _format(database, connection, known)) != known[-1]:
            if found and database.path:
                copy_file(database.path, database.path.with_name(f"{database.path.name}.format-{found}.backup"))
            elif found:
                # Running writers finish first, and further ones wait, so that none can deadlock with a migration.
                connection.exec_driver_sql("LOCK TABLE users IN EXCLUSIVE MODE")
            _migrate(connection)
        for name, value in first.items() if first and found is None else ():
            properties.put(connection, name, value)
        return str(properties.get(connection, properties.STORE_ID))


def migration_backups(path: Path) -> list[Path]:
    return [each for each in path.parent.glob("*.format-*.backup") if each.name.startswith(f"{path.name}.format-")]


def copy_file(source: Path, target: Path) -> None:
    """A consistent, private copy of a SQLite store that may be in use."""
    try:
        with written_whole(target) as draft, _scratch_database(target.parent) as (copy, content):
            with closing(sqlite3.connect(source)) as original:
                original.backup(copy)
            shutil.copyfileobj(content, draft)
    except sqlite3.Error as error:
        raise StoreError(f"The backup {target} cannot be written: {error}.") from error


@contextmanager
def _scratch_database(folder: Path) -> Iterator[tuple[sqlite3.Connection, IO[bytes]]]:
    """SQLite opens only a file that has a name, so this one loses its name while it is still empty."""
    descriptor, name = tempfile.mkstemp(dir=folder)
    try:
        with os.fdopen(descriptor, "rb") as content, closing(sqlite3.connect(name)) as database:
            database.execute("PRAGMA journal_mode=OFF")
            with suppress(PermissionError):  # Windows keeps the name of a file that is open.
                Path(name).unlink()
            yield database, content
    finally:
        Path(name).unlink(missing_ok=True)


def _format(database: Database, connection: Connection, known: list[str]) -> str | None:
    tables = inspect(connection).get_table_names(None if database.path else POSTGRES_SCHEMA)
    if not tables:
        return None
    if not {"alembic_version", "properties"} <= set(tables):
        raise StoreError(f"{database.name} holds another program's tables, so it was left alone. Name another store.")
    found = str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
    if found not in known:
        raise StoreError(
            f"The store {database.name} has format {found}, from a newer Keepsay; this one reads up to {known[-1]}."
            " It was left untouched. Upgrade Keepsay to open it."
        )
    return found


def _use_write_ahead_log(database: Database) -> None:
    # SQLite does not wait for its lock here, so processes that create one file together must retry.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with database.connect() as connection:
        while True:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            except exc.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
            else:
                return


def _migrate(connection: Connection) -> None:
    from keepsay._store.migrations import migrate

    if not is_sqlite(connection):
        connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
        if POSTGRES_SCHEMA not in inspect(connection).get_schema_names():
            connection.exec_driver_sql(f"CREATE SCHEMA {POSTGRES_SCHEMA}")
    migrate(connection, MIGRATIONS)
