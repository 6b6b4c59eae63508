"""Opens a store, gives transactions on it, and turns the drivers' errors into ours."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, exc

from keepsay._base.errors import ExplainedStoreError, InputError, StoreError
from keepsay._store import postgres

LOCK_WAIT_SECONDS = 60
POSTGRES_SCHEMA = postgres.SCHEMA
# The first with RETURNING.
OLDEST_SQLITE = (3, 35)

_MAKE_ROOM = "Free some disk space and try again; what was acknowledged is safe."
_SQLITE_SETTINGS = (
    "foreign_keys=ON",
    "synchronous=FULL",
    "secure_delete=ON",
    "journal_size_limit=16777216",
    "cache_size=-16384",
)


class Database:
    """A SQLite file or a PostgreSQL database. `name` is safe to show: it holds no password."""

    def __init__(self, location: str) -> None:
        self.path: Path | None = None
        self.url: URL | None = None
        # Threads queue here, which is fairer and quicker than SQLite's sleeping and retrying.
        self._writers: AbstractContextManager[Any] = nullcontext()
        self._closed = False
        if "://" in location:
            self.url = postgres.parsed(location)
            self._engine = postgres.engine(self.url)
            self._driver_error = postgres.driver_error()
            self.name = postgres.shown(self.url)
        else:
            _require_recent_sqlite()
            self.path = _private_file(location)
            self._engine = _sqlite_engine(self.path)
            self._driver_error = sqlite3.Error
            self._writers = threading.RLock()
            self.name = str(self.path)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection with no transaction begun."""
        if self._closed:
            raise StoreError("This memory is closed. Open a new Memory to use the store again.")
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError, self._driver_error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            advice = _advice(cause)
            explanation = advice and f"The store cannot be used.{advice}"
            message = f"The store {self.name} cannot be used: {cause}.{advice}"
            raise ExplainedStoreError(message, explanation=explanation) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.transaction(writes=False) as (connection, _):
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is durable when the block ends, and undone if the block raises."""
        with self.transaction(writes=True) as (connection, _):
            yield connection

    @contextmanager
    def transaction(self, *, writes: bool, query: str = "") -> Iterator[tuple[Connection, Any]]:
        """With the first row of a query that it begins with, which saves a round trip."""
        with self.exclusive() if writes else self.connect() as connection:
            connection.begin()
            if self.path:
                sqlite_driver(connection).execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                row = next(iter(sqlite_driver(connection).execute(query).fetchall()), None)
            else:
                row = postgres.begin(connection, writes=writes, query=query)
            yield connection, row
            # A read commits too, since a rollback would make the PostgreSQL driver drop its prepared statements.
            connection.commit()

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A connection with no transaction begun, while this process's other writers to a file wait."""
        with self._writers, self.connect() as connection:
            yield connection

    def disconnect(self) -> None:
        """Closes the idle connections. The next transaction opens a new one."""
        self._engine.dispose()

    def close(self) -> None:
        self._closed = True
        self.disconnect()


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def sqlite_driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise StoreError(
            f"This Python has SQLite {found}, and Keepsay needs {needed} or later."
            " Use a Python from python.org, uv or conda, or a PostgreSQL store."
        )


def _private_file(location: str) -> Path:
    if location == ":memory:":
        raise InputError("A store lives in a file. For a throwaway memory, name a file in a temporary folder.")
    try:
        path = Path(location).expanduser().resolve()
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing a descriptor drops the process's locks on that file, so an existing one is never opened here.
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError as error:
        if not path.is_file():
            raise StoreError(f"The store {location} cannot be created: {error.filename} is not a folder.") from error
    except (OSError, ValueError) as error:
        raise StoreError(f"The store {location} cannot be created: {error}.") from error
    if path.is_dir():
        raise InputError(f"The store {path} is a folder. Name a file, such as {path / 'memory.db'}.")
    return path


def _sqlite_engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            for setting in _SQLITE_SETTINGS:
                connection.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1, pool_use_lifo=True, hide_parameters=True
    )


def _advice(cause: str) -> str:
    remedies = {
        "is locked": "Another process has been writing for too long; try again when it has finished.",
        "is full": _MAKE_ROOM,
        "No space left": _MAKE_ROOM,
        "disk I/O error": f"The disk may be full. {_MAKE_ROOM}",
        "readonly": "The file and its folder must both be writable.",
        "unable to open": "The file and its folder must both be writable.",
        "not a database": "It is not a Keepsay store; name another file.",
        "json_each": "This Python's SQLite was built without JSON. Use a Python from python.org, uv or conda.",
        "malformed": "The file is damaged; restore it from a backup.",
        'extension "vector"': "Install pgvector on the server, and run CREATE EXTENSION vector as its administrator.",
    }
    return next((f" {remedy}" for sign, remedy in remedies.items() if sign in cause), "")
