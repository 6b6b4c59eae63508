"""Users, and the transaction that is bound to one of them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Executable,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    select,
    text,
    update,
)

from keepsay._store import compiled, properties
from keepsay._store.database import is_sqlite
from keepsay._store.tables import KEY_BITS, Json, Moment, metadata

# The number under which a name with no row is read. No user has it, so every query finds nothing.
NOBODY = 0
# In an address: the store's own database among its shards, and the place of a user who was deleted.
MAIN, GONE = "main", ""

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("counter", BigInteger, nullable=False, server_default="0"),
    Column("epoch", BigInteger, nullable=False, server_default="0"),
    Column("profile", Json),
    # Running totals of the log without its tombstones, so that a listing or a quota scans nothing.
    Column("events", BigInteger, nullable=False, server_default="0"),
    Column("size", BigInteger, nullable=False, server_default="0"),
    Column("last_active", Moment),
    Column("limits", Json),
    Column("shard", Text, nullable=False, server_default=MAIN),
    Column("moves", Integer, nullable=False, server_default="0"),
    # When upkeep is next due, in seconds since 1970, and the settings under which that was worked out.
    Column("upkeep_at", Double, nullable=False, server_default="0"),
    Column("upkeep_terms", Text, nullable=False, server_default=""),
)

_IS_USER = users.c.id == bindparam("user")
_ADDRESS = users.c["name", "id", "shard", "moves"]
_ADVANCE = (
    update(users)
    .where(_IS_USER)
    .values(
        counter=bindparam("keys"),
        epoch=bindparam("removals"),
        events=users.c.events + bindparam("more_events"),
        size=users.c.size + bindparam("more_bytes"),
        last_active=func.coalesce(bindparam("active", type_=Moment), users.c.last_active),
        upkeep_at=0,
    )
)
_FIND = select(*_ADDRESS).where(users.c.name == bindparam("name"))
# SQLite would hand out a deleted user's number again, and other processes may still cache under it.
_CREATE_IN_SQLITE = text(
    "INSERT INTO users (id, name) SELECT max(coalesce(max(id), 0), :retired) + 1, :name FROM users"
)
_CREATE = text("INSERT INTO users (name) VALUES (:name) ON CONFLICT (name) DO NOTHING")
# A time past `latest` was set before the clock stepped back.
_DUE = select(users.c.name).where(
    (users.c.upkeep_at <= bindparam("now"))
    | (users.c.upkeep_at > bindparam("latest"))
    | (users.c.upkeep_terms != bindparam("terms"))
)
_IS_DUE = _DUE.where(_IS_USER)


class Address(NamedTuple):
    """Where a user's rows are. The count of moves tells a return to a shard from the earlier stay there."""

    name: str
    id: int
    shard: str
    moves: int


class UserRow(NamedTuple):
    """`profile` and `limits` are still JSON, and `last_active` is in microseconds."""

    name: str
    id: int
    shard: str
    moves: int
    counter: int
    epoch: int
    profile: str | None
    events: int
    size: int
    limits: str | None
    last_active: int | None


class Schedule(NamedTuple):
    """What decides whose upkeep is due."""

    now: float
    latest: float
    terms: str


class Version(NamedTuple):
    """How far a user's memory has come. `counter` moves when rows are added, and `epoch` when some are removed."""

    counter: int
    epoch: int


class Account(NamedTuple):
    """What a user holds, and the limits that were set for them."""

    events: int = 0
    size: int = 0
    limits: Mapping[str, Any] | None = None


@dataclass
class Tx:
    """A transaction on one user's rows. A writing one holds the user's lock, so keys commit in order."""

    connection: Connection
    user_id: int
    locked_at: Version | None = None
    _keys_taken: int = 0
    _removed: bool = False
    _more_events: int = 0
    _more_bytes: int = 0
    _added: bool = False
    _row: UserRow | None = None
    # Whether this transaction made the user's row.
    is_new: bool = False
    # By the monotonic clock. It sees all that had been committed by then.
    began_at: float = 0.0

    @property
    def base_key(self) -> int:
        """Below all of this user's keys, and above those of the users before."""
        return self.user_id << KEY_BITS

    @property
    def end_key(self) -> int:
        return (self.user_id + 1 << KEY_BITS) - 1

    def new_keys(self, count: int) -> range:
        assert self.locked_at, "only a writing transaction takes keys"
        first = self.base_key + self.locked_at.counter + self._keys_taken + 1
        self._keys_taken += count
        return range(first, first + count)

    def note_removal(self) -> None:
        """Tells every process's cache, and any job under way, that something they hold may be gone."""
        self._removed = True

    def note_growth(self, events: int, size: int) -> None:
        """The log has gained this many entries and bytes, or lost them if they are negative."""
        self._more_events += events
        self._more_bytes += size
        self._added |= events > 0

    def keep_user(self) -> None:
        """For a write that is reason enough for a new user to exist, though it needs no key."""
        if self.locked_at == (0, 0):
            self.new_keys(1)

    def account(self) -> Account:
        """It counts what this transaction has added so far."""
        row = self.user_row()
        held = Account(row.events, row.size, json.loads(row.limits or "null")) if row else Account()
        return held._replace(events=held.events + self._more_events, size=held.size + self._more_bytes)

    def rows(self, statement: Executable, **values: Any) -> Sequence[Sequence[Any]]:
        """The rows of a query that is built once, as a constant. Its parameter "user" is filled in."""
        return compiled.rows(self.connection, statement, {"user": self.user_id, **values})

    def run(self, statement: Executable, each: Iterable[Mapping[str, Any]]) -> None:
        """Runs a write once for each set of values, and not at all if there are none."""
        if values := list(each):
            compiled.run(self.connection, statement, values)

    def user_row(self) -> UserRow | None:
        """It is read once: a read sees one moment, and a write holds the lock."""
        if self._row is None and self.user_id != NOBODY:
            self.take_row(self.connection.exec_driver_sql(row_query(self.user_id)).first(), is_locked=False)
        return self._row

    def take_row(self, found: Sequence[Any] | None, *, is_locked: bool) -> None:
        """Takes what `row_query` found."""
        self._row = UserRow(*found) if found else None
        if is_locked and found:
            self.locked_at = self.version()

    def address(self) -> Address | None:
        """Where this database takes the user to be."""
        return Address(row.name, row.id, row.shard, row.moves) if (row := self.user_row()) else None

    def version(self) -> Version:
        return Version(row.counter, row.epoch) if (row := self.user_row()) else Version(0, 0)

    def last_active(self) -> int | None:
        return row.last_active if (row := self.user_row()) else None

    def lock(self, *, wait: bool = True) -> bool:
        query = row_query(self.user_id, locks=not is_sqlite(self.connection), wait=wait)
        self.take_row(self.connection.exec_driver_sql(query).first(), is_locked=True)
        return self.locked_at is not None

    def change_user(self, **values: Any) -> None:
        self.connection.execute(update(users).where(users.c.id == self.user_id).values({"upkeep_at": 0} | values))
        self._row = None

    def save_version(self, now: datetime | None = None) -> None:
        if self.locked_at and (self._keys_taken or self._removed):
            counter, epoch = self.locked_at.counter + self._keys_taken, self.locked_at.epoch + self._removed
            growth = {"more_events": self._more_events, "more_bytes": self._more_bytes}
            active = now if self._added else None
            self.run(_ADVANCE, [{"user": self.user_id, "keys": counter, "removals": epoch, "active": active, **growth}])
            self._row = None


def row_query(user_id: int, *, locks: bool = False, wait: bool = True) -> str:
    """It has no parameter, so that it can go with the statement that begins a transaction."""
    lock = "" if not locks else " FOR UPDATE" if wait else " FOR UPDATE SKIP LOCKED"
    return f"SELECT {', '.join(UserRow._fields)} FROM users WHERE id = {user_id:d}{lock}"


def find(connection: Connection, name: str) -> Address | None:
    row = connection.execute(_FIND, {"name": name}).first()
    return Address(*row) if row else None


def name_of(connection: Connection, user_id: int) -> str | None:
    name: str | None = connection.scalar(select(users.c.name).where(users.c.id == user_id))
    return name


def create(connection: Connection, name: str) -> bool:
    """False if another process was quicker."""
    if is_sqlite(connection):
        created = connection.execute(_CREATE_IN_SQLITE, {"name": name, "retired": _highest_retired(connection)})
    else:
        created = connection.execute(_CREATE, {"name": name})
    return created.rowcount == 1


def copy(source: Tx, target: Tx, address: Address) -> None:
    """Gives the user the same row in another database, but for its address, and holds its lock there."""
    row = source.connection.execute(select(users).where(_IS_USER), {"user": source.user_id}).one()
    values = row._asdict() | address._asdict()
    if target.lock():
        target.change_user(**values)
    else:
        # A deleted user of that name may have left a row, if the deletion was cut short.
        target.connection.execute(delete(users).where(users.c.name == address.name))
        target.connection.execute(insert(users).values(values))


def forward(connection: Connection, address: Address) -> None:
    """Notes a user's new address, unless a still newer one is noted."""
    behind = update(users).where(users.c.id == address.id, users.c.moves < address.moves)
    connection.execute(behind.values(shard=address.shard, moves=address.moves))


def due_for_upkeep(connection: Connection, shard: str, schedule: Schedule) -> list[str]:
    return list(connection.scalars(_DUE.where(users.c.shard == shard), schedule._asdict()))


def is_due_for_upkeep(tx: Tx, schedule: Schedule) -> bool:
    return bool(tx.rows(_IS_DUE, **schedule._asdict()))


def is_blank(tx: Tx) -> bool:
    return tx.version().counter == 0


def remove(tx: Tx) -> None:
    """Removes the user's own row. Their number is never used again."""
    tx.connection.execute(delete(users).where(users.c.id == tx.user_id))
    if is_sqlite(tx.connection) and tx.user_id > _highest_retired(tx.connection):
        properties.put(tx.connection, properties.RETIRED_USER, str(tx.user_id))


def _highest_retired(connection: Connection) -> int:
    return int(properties.get(connection, properties.RETIRED_USER) or 0)


def names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(users.c.name).order_by(users.c.id)))


def ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(users.c.id).order_by(users.c.id)))


# The part of a profile that holds the instructions and record types with which the user's memory was last opened.
OPENED_WITH = "opened_with"


def profile(tx: Tx) -> dict[str, Any]:
    return json.loads(row.profile) if (row := tx.user_row()) and row.profile else {}


def save_profile(tx: Tx, chosen: dict[str, Any]) -> None:
    tx.change_user(profile=chosen)
    if chosen:
        tx.keep_user()


def save_limits(tx: Tx, chosen: dict[str, Any]) -> None:
    tx.change_user(limits=chosen or None)
    if chosen:
        tx.keep_user()
