"""Connections to PostgreSQL. Nothing outlasts a transaction, so a pooler may give each to another session."""

import re
import selectors
import threading
import time
from typing import Any
from urllib.parse import unquote

from sqlalchemy import URL, Connection, Engine, Select, Table, create_engine, event, exc, make_url

from keepsay._base.errors import InputError, MissingExtraError

SCHEMA = "keepsay"
CONNECTIONS = 20
# A connection that has been idle for longer is tried before it is used.
TRUSTED_SECONDS = 5.0

# Without these, a call to a machine that has vanished would wait for a quarter of an hour.
_PATIENCE = {"connect_timeout": "10", "tcp_user_timeout": "30000", "keepalives_idle": "20", "keepalives_interval": "5"}
_PARTS = re.compile(r"(?P<login>[^:/]*(?::[^@]*)?@)?(?P<hosts>[^/?]*)(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"\[?(?P<host>.*?)\]?(?::(?P<port>\d*))?")
_SESSION = (
    "SELECT pg_backend_pid(), (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')"
)


def parsed(location: str) -> URL:
    """It takes what libpq does: several hosts, or a socket's folder in place of one."""
    scheme, _, address = location.partition("://")
    if scheme not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise InputError(f"A store is a file's path or a postgresql:// URL; {scheme}:// is neither.")
    try:
        parts = _PARTS.fullmatch(address)
        if not parts or "@" in parts["hosts"]:  # The rest of the password would be shown as the host.
            raise ValueError
        if re.search("[,%]", parts["hosts"]):
            url = make_url(f"postgresql://{parts['login'] or ''}{parts['rest']}")
            listed = [match for each in parts["hosts"].split(",") if (match := _HOST.fullmatch(each))]
            hosts, ports = (",".join(unquote(each[part] or "") for each in listed) for part in ("host", "port"))
            url = url.update_query_dict({"host": hosts} | ({"port": ports} if ports.strip(",") else {}))
        else:
            url = make_url(f"postgresql://{address}")
    except (exc.ArgumentError, ValueError):
        raise _malformed() from None
    password = url.normalized_query.get("password", [url.password])[-1]
    return url.difference_update_query(["password"]).set(password=password)


def shown(url: URL) -> str:
    """Where it leads, with no password and no options."""
    place = "&".join(f"{name}={each}" for name in ("host", "port") for each in url.normalized_query.get(name, ()))
    return url.set(query={}).render_as_string() + (f"?{place}" if place else "")


def engine(url: URL) -> Engine:
    hosts = ",".join(url.normalized_query.get("host", ()))
    defaults = _PATIENCE | ({"target_session_attrs": "read-write"} if "," in hosts else {})
    try:
        made = create_engine(
            url.set(drivername="postgresql+psycopg", query=defaults | dict(url.query)),
            isolation_level="AUTOCOMMIT",  # `begin` starts transactions, in one round trip with their settings.
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
    except ImportError as error:
        raise MissingExtraError("postgres", "A PostgreSQL store") from error
    except (exc.ArgumentError, ValueError):
        raise _malformed() from None
    event.listen(made, "do_connect", _Connector().connect)
    event.listen(made, "connect", _learn_about_session)
    event.listen(made, "checkout", _check_alive)
    return made


def begin(connection: Connection, *, writes: bool, query: str = "") -> Any:
    """A read sees the store as of one moment, as it does on SQLite. A write holds its user's lock instead.

    A query goes in the same round trip, and its first row is given back.
    """
    level = "READ COMMITTED" if writes else "REPEATABLE READ"
    opening = f"BEGIN ISOLATION LEVEL {level}; SET LOCAL search_path = {SCHEMA}, {connection.info['vector_schema']}"
    cursor = driver(connection).execute(f"{opening}; {query}", prepare=False)
    while cursor.nextset():
        pass
    return cursor.fetchone() if query else None


def copy(source: Connection, rows: Select[*tuple[Any, ...]], target: Connection, table: Table) -> int:
    """Streams rows from one database into a table of another, and counts them."""
    query = rows.compile(source, compile_kwargs={"literal_binds": True})
    columns = ", ".join(f'"{column.name}"' for column in table.c)
    with driver(source).cursor() as reader, driver(target).cursor() as writer:
        with (
            reader.copy(f"COPY ({query}) TO STDOUT") as out,
            writer.copy(f"COPY {table.name} ({columns}) FROM STDIN") as into,
        ):
            for block in out:
                into.write(block)
        return int(writer.rowcount)


def driver(connection: Connection) -> Any:
    return connection.connection.driver_connection


def driver_error() -> type[Exception]:
    import psycopg

    return psycopg.Error


class _Connector:
    """While a server is away one thread tries it, and the others fail at once, so that they can serve other shards."""

    def __init__(self) -> None:
        self._failure: str | None = None
        self._trying = threading.Lock()

    def connect(self, dialect: Any, _: object, arguments: Any, options: Any) -> Any:
        is_first = self._trying.acquire(blocking=False)
        try:
            if self._failure and not is_first:
                raise dialect.loaded_dbapi.OperationalError(self._failure)
            try:
                connection = dialect.connect(*arguments, **options)
            except dialect.loaded_dbapi.OperationalError as error:
                # A refusal comes at once, so it holds up nobody.
                self._failure = str(error) if "timeout" in str(error) or "route to host" in str(error) else None
                raise
            self._failure = None
            return connection
        finally:
            if is_first:
                self._trying.release()


def _learn_about_session(connection: Any, record: Any) -> None:
    process, vector_schema = connection.execute(_SESSION).fetchone()
    record.info.update(vector_schema=vector_schema or "public", used_at=time.monotonic())
    # A pooler makes up the process id that it tells its client. Behind one, a prepared statement may not be found.
    if process != connection.info.backend_pid:
        connection.prepare_threshold = None


def _check_alive(connection: Any, record: Any, _: object) -> None:
    """A server that closes a connection says so, which can be seen without a round trip."""
    now = time.monotonic()
    last_used, record.info["used_at"] = record.info["used_at"], now
    try:
        with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
            selector.register(connection.fileno(), selectors.EVENT_READ)
            if selector.select(0) or now - last_used > TRUSTED_SECONDS:
                connection.execute(";", prepare=False)
    except driver_error() as error:
        raise exc.InvalidatePoolError from error


def _malformed() -> InputError:
    return InputError(
        "The store's URL must look like postgresql://user:password@host:5432/database. Write a password's @ as %40."
    )
