"""Users, and the transaction that is bound to one of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, Connection, Executable, Integer, Table, Text, bindparam, select, text, update

from keepsay._store.tables import KEY_BITS, Json, metadata

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("counter", BigInteger, nullable=False, server_default="0"),
    Column("epoch", BigInteger, nullable=False, server_default="0"),
    Column("profile", Json),
)

_IS_USER = users.c.id == bindparam("user")
_VERSION = select(users.c.counter, users.c.epoch).where(_IS_USER)
_LOCK = {skip: _VERSION.with_for_update(skip_locked=skip) for skip in (False, True)}
_ADVANCE = update(users).where(_IS_USER).values(counter=bindparam("keys"), epoch=bindparam("removals"))
_PROFILE = select(users.c.profile).where(_IS_USER)


class Version(NamedTuple):
    """How far a user's memory has come. `counter` moves when rows are added, and `epoch` when some are removed."""

    counter: int
    epoch: int


@dataclass
class Tx:
    """A transaction on one user's rows. A writing one holds the user's lock, so keys commit in order."""

    connection: Connection
    user_id: int
    locked_at: Version | None = None
    _keys_taken: int = 0
    _removed: bool = False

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

    def rows(self, statement: Executable, **values: Any) -> Sequence[Sequence[Any]]:
        """The rows of a query. Its parameter "user" is filled in."""
        return self.connection.execute(statement, {"user": self.user_id, **values}).all()

    def run(self, statement: Executable, each: Iterable[Mapping[str, Any]]) -> None:
        """Runs a write once for each set of values, and not at all if there are none."""
        if values := list(each):
            self.connection.execute(statement, values)

    def version(self) -> Version:
        return Version(*self.rows(_VERSION)[0])

    def lock(self, *, wait: bool = True) -> bool:
        found = self.rows(_LOCK[not wait])
        self.locked_at = Version(*found[0]) if found else None
        return bool(found)

    def save_version(self) -> None:
        if self.locked_at and (self._keys_taken or self._removed):
            counter, epoch = self.locked_at.counter + self._keys_taken, self.locked_at.epoch + self._removed
            self.run(_ADVANCE, [{"user": self.user_id, "keys": counter, "removals": epoch}])


def find(connection: Connection, name: str) -> int | None:
    user_id: int | None = connection.scalar(select(users.c.id).where(users.c.name == name))
    return user_id


def create(connection: Connection, name: str) -> int:
    connection.execute(text("INSERT INTO users (name) VALUES (:name) ON CONFLICT (name) DO NOTHING"), {"name": name})
    return int(connection.execute(select(users.c.id).where(users.c.name == name)).scalar_one())


def names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(users.c.name).order_by(users.c.id)))


def ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(users.c.id).order_by(users.c.id)))


def profile(tx: Tx) -> dict[str, Any]:
    return tx.rows(_PROFILE)[0][0] or {}


def save_profile(tx: Tx, chosen: dict[str, Any]) -> None:
    tx.connection.execute(update(users).where(users.c.id == tx.user_id).values(profile=chosen))
