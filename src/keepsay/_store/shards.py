"""Adds, lists and removes the further PostgreSQL databases of a store."""

import re
from contextlib import closing
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, select, text

from keepsay._base.errors import ConflictError, InputError, NotFoundError, StoreError
from keepsay._store import moving, postgres, properties, size, upgrade
from keepsay._store.database import Database
from keepsay._store.directory import Directory, shards
from keepsay._store.users import MAIN, users

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_PUT = text("INSERT INTO shards (name, url) VALUES (:name, :url) ON CONFLICT (name) DO UPDATE SET url = excluded.url")


@dataclass(frozen=True, kw_only=True)
class Shard:
    """`size` is in bytes, and None while the database cannot be reached."""

    name: str
    url: str
    users: int
    size: int | None


def add(directory: Directory, name: str, location: str) -> None:
    """Takes in an empty database, or notes a new URL for a shard that the store has."""
    if directory.main.url is None:
        raise InputError("Only a PostgreSQL store can have shards. Name its main database with --store.")
    if not _NAME.fullmatch(name) or name == MAIN:
        raise InputError(f"A shard's name is up to 40 small letters, digits, - and _, and is not {MAIN}.")
    if "://" not in location:
        raise InputError("A shard is a postgresql:// URL.")
    url = postgres.parsed(location)
    stored = url._replace(password=None).render_as_string()
    if url.password not in (None, postgres.parsed(directory.location(stored)).password):
        raise InputError(
            "A shard's URL is kept in the main database, so it cannot hold a password of its own."
            " Give the shard the store's role and password, or put its password in every process's PGPASSFILE."
        )
    with closing(Database(directory.location(stored))) as database, directory.main.write() as connection:
        is_known = name in directory.follow_shards(connection)
        ours = {properties.STORE_ID: directory.store_id, properties.SHARD: name}
        shared = {each: properties.get(connection, each) for each in (properties.EMBEDDER, properties.LANGUAGE)}
        upgrade.prepare(database, first=None if is_known else ours | {k: v for k, v in shared.items() if v})
        with database.read() as there:
            if any(properties.get(there, each) != value for each, value in ours.items()):
                raise InputError(f"{database.name} holds a store already, or another shard. Name an empty database.")
        connection.execute(_PUT, {"name": name, "url": stored})


def listed(directory: Directory) -> list[Shard]:
    with directory.main.read() as connection:
        urls = {row.name: postgres.shown(postgres.parsed(row.url)) for row in connection.execute(select(shards))}
        counts = _user_counts(connection)
    return [
        Shard(name=name, url=url, users=counts.get(name, 0), size=_size(directory, name))
        for name, url in [(MAIN, directory.main.name), *sorted(urls.items())]
    ]


def remove(directory: Directory, name: str) -> None:
    """Its database is left as it is."""
    moving.remove_spare_copies(directory)
    with directory.main.write() as connection:
        if not connection.execute(delete(shards).where(shards.c.name == name)).rowcount:
            raise NotFoundError(f"There is no shard {name!r} to remove. `keepsay shards list` shows their names.")
        if count := _user_counts(connection).get(name):
            raise ConflictError(f"Users are still in {name}: {count:,}. Move them first with `keepsay shards move`.")
        if connection.scalar(select(moving.spare_copies.c.owner).where(moving.spare_copies.c.shard == name).limit(1)):
            raise ConflictError(f"A move to or from {name} is unfinished. Try again when that shard can be reached.")


def users_in(directory: Directory, name: str) -> list[str]:
    with directory.main.read() as connection:
        return list(connection.scalars(select(users.c.name).where(users.c.shard == name).order_by(users.c.id)))


def _user_counts(connection: Connection) -> dict[str, int]:
    counts = select(users.c.shard, func.count().label("users")).group_by(users.c.shard)
    return {row.shard: row.users for row in connection.execute(counts)}


def _size(directory: Directory, name: str) -> int | None:
    try:
        with directory.database(name).read() as connection:
            return size.in_bytes(connection)
    except StoreError:
        return None
