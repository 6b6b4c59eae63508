"""Which database holds each user, and transactions that follow a user who has moved.

The main database lists every user and shard. A user's row in a shard repeats their address, and every transaction
checks it first, so a process that remembers an old address can neither read nor write there.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Column, Connection, Table, Text, select

from keepsay._base.entries import new_id
from keepsay._base.errors import ExplainedStoreError, StoreError
from keepsay._store import postgres, properties, upgrade, users
from keepsay._store.database import Database
from keepsay._store.tables import metadata
from keepsay._store.users import GONE, MAIN, NOBODY, Address, Tx

REMEMBERED_ADDRESSES = 20_000
MAX_HOPS = 5

shards = Table("shards", metadata, Column("name", Text, primary_key=True), Column("url", Text, nullable=False))


class Directory:
    def __init__(self, main: Database) -> None:
        self.main = main
        self.store_id = upgrade.prepare(main, first={properties.STORE_ID: new_id()[:10]})
        # A move holds two connections at once, so many at a time would leave each other none.
        self.moves = threading.Semaphore(2)
        self._lock = threading.Lock()
        self._addresses: OrderedDict[str, Address] = OrderedDict()
        self._shards: dict[str, _Shard] = {}
        if not main.path:
            with main.read() as connection:
                if name := properties.get(connection, properties.SHARD):
                    raise StoreError(f"{main.name} is the shard {name} of a store. Name that store's main database.")

    def shard_names(self) -> list[str]:
        if self.main.path:
            return [MAIN]
        with self.main.read() as connection:
            return self.follow_shards(connection)

    def database(self, shard: str) -> Database:
        if shard == MAIN:
            return self.main
        if shard not in self._shards and shard not in self.shard_names():
            raise StoreError(f"The store has no shard {shard} any more.")
        return self._shards[shard].prepared(self.store_id)

    def databases(self) -> Iterator[Database]:
        """For what concerns the whole store. The main one comes first."""
        return map(self.database, self.shard_names())

    @contextmanager
    def transaction(self, user: str, *, writes: bool, wait: bool = True, creates: bool = False) -> Iterator[Tx]:
        """In the database that holds the user. If there is no such user, it is NOBODY's, unless it `creates` one."""
        address, began_at = self._remembered(user), time.monotonic()
        for _ in range(MAX_HOPS):
            shard, is_here = address.shard if address else MAIN, False
            try:
                database = self.database(shard)
                query = users.row_query(address.id, locks=writes and not database.path, wait=wait) if address else ""
                with database.transaction(writes=writes, query=query) as (connection, row):
                    if address:
                        tx = Tx(connection, address.id)
                        tx.take_row(row, is_locked=writes)
                    else:
                        tx, address = self._find(connection, user, creates)
                        if address and address.shard == MAIN and writes:
                            tx.lock(wait=wait)
                    found, tx.began_at = tx.address(), began_at
                    if is_here := address is None or (found == address and address.shard == shard):
                        yield tx
                        return
            except StoreError:
                # The user may have left a shard before it was taken away.
                if is_here or shard == MAIN or address == (address := self._look_up(user)):
                    raise
            else:
                address = self._look_up(user, tried=address, found=found)
        message = "This user's shard does not hold their memory. Restore it and the main database to the same time."
        raise ExplainedStoreError(f"{message} The shard is {shard}.", explanation=message)

    def location(self, url: str) -> str:
        """A shard's stored URL has no password. It gets the store's own, if it names the same role."""
        theirs, ours = postgres.parsed(url), self.main.url
        if ours and theirs.password is None and ours.username == theirs.username:
            theirs = theirs.set(password=ours.password)
        return theirs.render_as_string(hide_password=False)

    def close(self) -> None:
        self.main.close()
        for shard in list(self._shards.values()):
            shard.database.close()

    def _remembered(self, user: str) -> Address | None:
        with self._lock:
            if user in self._addresses:
                self._addresses.move_to_end(user)
            return self._addresses.get(user)

    def _remember(self, user: str, address: Address | None) -> Address | None:
        with self._lock:
            self._addresses.pop(user, None)
            if address:
                self._addresses[user] = address
            if len(self._addresses) > REMEMBERED_ADDRESSES:
                self._addresses.popitem(last=False)
        return address

    def _find(self, connection: Connection, user: str, creates: bool) -> tuple[Tx, Address | None]:
        is_new = False
        while (address := users.find(connection, user)) is None and creates:
            is_new = users.create(connection, user)
        if not is_new:  # The row of a new user may yet be rolled back.
            self._remember(user, address)
        return Tx(connection, address.id if address else NOBODY, is_new=is_new), address

    def _look_up(self, user: str, *, tried: Address | None = None, found: Address | None = None) -> Address | None:
        """`found` is what the database at the address that was `tried` says of the user."""
        with self.main.read() as connection:
            listed = users.find(connection, user)
            if listed and listed.shard != MAIN:
                self.follow_shards(connection)
        if listed and listed == tried and found and found.moves > listed.moves:
            # A move is decided in the shard that is left. Whoever comes there next tells the directory.
            with self.main.write() as connection:
                if found.shard == GONE:
                    users.remove(Tx(connection, found.id))
                else:
                    users.forward(connection, found)
            return self._look_up(user)
        return self._remember(user, listed)

    def follow_shards(self, connection: Connection, *, hold: bool = False) -> list[str]:
        """Takes up the shards as they are listed now. With `hold`, none is removed until the transaction ends."""
        listing = select(shards).order_by(shards.c.name)
        urls = {
            row.name: row.url for row in connection.execute(listing.with_for_update(read=True) if hold else listing)
        }
        with self._lock:
            for name, url in urls.items():
                if (known := self._shards.get(name)) is None or known.url != url:
                    self._shards[name] = _Shard(name, url, Database(self.location(url)))
                    if known:
                        known.database.close()
        return [MAIN, *urls]


class _Shard:
    """It is checked and migrated when first used, so a process can start while a shard is away."""

    def __init__(self, name: str, url: str, database: Database) -> None:
        self.name, self.url, self.database = name, url, database
        self._is_prepared = False

    def prepared(self, store_id: str) -> Database:
        if not self._is_prepared:
            if upgrade.prepare(self.database, first=None) != store_id:
                raise StoreError(f"{self.database.name} is not the shard {self.name} of this store.")
            self._is_prepared = True
        return self.database
