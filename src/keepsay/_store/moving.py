"""Moves a user to another database, so that a kill at any point loses nothing.

Under the user's lock their rows are copied and committed there. Changing the address in the database that they
leave then decides the move. Until that commits, the new copy is the spare one; afterwards, the old one is.
Both are noted first, so that whichever is spare gets removed.
"""

import logging
from contextlib import suppress

from sqlalchemy import Column, Connection, Integer, Table, Text, delete, exists, select, text

from keepsay._base.errors import ConflictError, NotFoundError, StoreError
from keepsay._store import accounts, postgres, properties, users
from keepsay._store.directory import Directory
from keepsay._store.tables import metadata
from keepsay._store.users import GONE, MAIN, Address, Tx

spare_copies = Table(
    "spare_copies",
    metadata,
    Column("owner", Integer, primary_key=True, autoincrement=False),
    Column("shard", Text, primary_key=True),
)

_NOTE = text("INSERT INTO spare_copies (owner, shard) VALUES (:owner, :shard) ON CONFLICT DO NOTHING")

logger = logging.getLogger("keepsay")


def move(directory: Directory, user: str, shard: str) -> int:
    """Counts the rows that it copied. The user's reads go on throughout, and their writes wait."""
    target, copied = directory.database(shard), 0
    with directory.moves, directory.transaction(user, writes=True) as tx:
        if (old := tx.address()) is None:
            raise NotFoundError(f"There is no user {user!r}. `keepsay users list` shows their names.")
        if old.shard != shard:
            new = old._replace(shard=shard, moves=old.moves + 1)
            _note_copies(directory, tx, [old.shard, shard])
            with target.write() as connection:
                # The main database's row is also the directory's entry, which changes only once the move is decided.
                copied = _copy(tx, connection, old if shard == MAIN else new)
            users.forward(tx.connection, new)
    _remove_spares_of(directory, old.id)
    return copied


def place(directory: Directory, user: str, user_id: int) -> None:
    """A new user starts in the main database. They go on to each shard in turn, or stay if that one is away."""
    try:
        names = directory.shard_names()
        if (shard := names[user_id % len(names)]) != MAIN:
            move(directory, user, shard)
    except (StoreError, ConflictError, NotFoundError) as error:
        logger.warning("A new user was not placed in a shard. %s", error)


def destroy(directory: Directory, tx: Tx) -> None:
    """Deletes a user. Call `remove_spare_copies` once it has committed."""
    address = tx.address()
    if address is None or address.shard == MAIN:
        accounts.destroy(tx)
    else:
        _note_copies(directory, tx, [address.shard])
        accounts.clear(tx)
        users.forward(tx.connection, address._replace(shard=GONE, moves=address.moves + 1))


def remove_spare_copies(directory: Directory, *, of: int | None = None) -> None:
    """Finishes what interrupted moves and deletions left. What is in a shard that is away waits for the next time."""
    with directory.main.read() as connection:
        owners = set(connection.scalars(select(spare_copies.c.owner)))
    for owner in owners if of is None else owners & {of}:
        with suppress(StoreError):
            _remove_spares_of(directory, owner, wait=of is not None)


def _note_copies(directory: Directory, tx: Tx, shards: list[str]) -> None:
    with directory.main.write() as connection:
        # A shard that is listed here cannot be removed from the store.
        if missing := set(shards) - set(directory.follow_shards(connection, hold=True)):
            raise ConflictError(f"The shard {missing.pop()} has just been removed.")
        connection.execute(_NOTE, [{"owner": tx.user_id, "shard": shard} for shard in shards])


def _copy(source: Tx, connection: Connection, address: Address) -> int:
    target = Tx(connection, source.user_id)
    users.copy(source, target, address)
    accounts.clear(target)
    embedder = properties.get(source.connection, properties.EMBEDDER)
    if embedder and properties.settle(connection, properties.EMBEDDER, embedder) != embedder:
        raise ConflictError("The two databases hold vectors of different embedders. Run `keepsay rebuild --reembed`.")
    for name, value in properties.of_user(source.connection, source.user_id).items():
        properties.put(connection, name, value)
    tables = accounts.tables()
    held = source.connection.execute(select(*(exists().where(accounts.owned(source, each)) for each in tables))).one()
    return sum(
        postgres.copy(source.connection, select(table).where(accounts.owned(source, table)), connection, table)
        for table, has_rows in zip(tables, held, strict=True)
        if has_rows
    )


def _remove_spares_of(directory: Directory, owner: int, *, wait: bool = True) -> None:
    noted = spare_copies.c.owner == owner
    with directory.main.read() as connection:
        name = users.name_of(connection, owner)
    # The user's lock keeps a move from making a spare copy the real one meanwhile.
    with directory.moves, directory.transaction(name or "", writes=True, wait=wait) as tx:
        home = address.shard if (address := tx.address()) and address.id == owner else None
        if home and not tx.locked_at:
            return
        with directory.main.read() as connection:
            shards = list(connection.scalars(select(spare_copies.c.shard).where(noted)))
        for shard in set(shards) - {home}:
            with directory.database(shard).write() as connection:
                spare = Tx(connection, owner)
                spare.lock()
                accounts.clear(spare)
                if shard == MAIN:
                    spare.change_user(profile=None)
                else:
                    users.remove(spare)
                tx.connection.execute(select(1))  # It fails if the lock was lost with its connection.
        with directory.main.write() as connection:
            connection.execute(delete(spare_copies).where(noted))
