"""Sealed values, the entries whose placeholders stand for them, and who looked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Connection, Index, Table, Text, bindparam, delete, exists, func, insert, select

from keepsay._store.log import Id, events, starts_with
from keepsay._store.tables import Moment, chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx

vault_values = Table(
    "vault_values",
    metadata,
    user_column(primary_key=True),
    Column("id", Id, primary_key=True),
    Column("type", Text, nullable=False),
    Column("sealed", Text, nullable=False),
)
vault_mentions = Table(
    "vault_mentions",
    metadata,
    reference("event_key", "events", primary_key=True),
    Column("id", Id, primary_key=True),
    user_column(),
    Column("caption", Text, nullable=False),
    Column("sensitivity", Text),
    Index(None, "user_id", "id"),
)
vault_audit = Table(
    "vault_audit",
    metadata,
    key_column(),
    user_column(),
    Column("at", Moment, nullable=False),
    Column("action", Text, nullable=False),
    Column("item", Text),
    Column("detail", Text),
)
_STAMP = (
    select(
        vault_mentions.c.event_key,
        vault_mentions.c.id,
        select(func.count()).where(vault_values.c.user_id == bindparam("user")).scalar_subquery(),
    )
    .where(vault_mentions.c.event_key.between(bindparam("first"), bindparam("last")))
    .order_by(vault_mentions.c.event_key.desc(), vault_mentions.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True, kw_only=True)
class SealedValue:
    id: str
    type: str
    sealed: str


@dataclass(frozen=True, kw_only=True)
class Mention:
    """An entry that holds an item's placeholder. Only the vault's own entries set a `sensitivity`."""

    id: str
    event_key: int
    caption: str
    sensitivity: str | None


@dataclass(frozen=True, kw_only=True)
class DatedMention(Mention):
    event_id: str
    at: datetime


def values(tx: Tx, ids: Iterable[str] | None = None) -> list[SealedValue]:
    mine = select(*(column for column in vault_values.c if column.name != "user_id"))
    mine = mine.where(vault_values.c.user_id == tx.user_id)
    queries = [mine] if ids is None else [mine.where(vault_values.c.id.in_(chunk)) for chunk in chunks(ids)]
    return [SealedValue(**row) for query in queries for row in tx.connection.execute(query).mappings()]


def stamp(tx: Tx) -> tuple[Any, ...]:
    """It changes when the user's values do, and is empty if they have none."""
    rows = tx.rows(_STAMP, first=tx.base_key, last=tx.end_key)
    return tuple(rows[0]) if rows and rows[0][-1] else ()


def put(tx: Tx, changed: Sequence[SealedValue]) -> None:
    for chunk in chunks(changed):
        _drop(tx, [value.id for value in chunk])
        tx.connection.execute(insert(vault_values), [vars(value) | {"user_id": tx.user_id} for value in chunk])


def add_missing(tx: Tx, offered: Iterable[SealedValue]) -> int:
    """Keeps the values that an entry here mentions and that are not here yet, and counts them."""
    by_id = {value.id: value for value in offered}
    lacking = ~exists().where(vault_values.c.user_id == tx.user_id, vault_values.c.id == vault_mentions.c.id)
    wanted = select(vault_mentions.c.id).where(vault_mentions.c.user_id == tx.user_id, lacking).distinct()
    missing = [
        by_id[each]
        for chunk in chunks(by_id)
        for each in tx.connection.scalars(wanted.where(vault_mentions.c.id.in_(chunk)))
    ]
    put(tx, missing)
    return len(missing)


def values_by_event(tx: Tx, event_keys: Iterable[int]) -> Iterator[tuple[int, SealedValue]]:
    same = (vault_values.c.user_id == vault_mentions.c.user_id) & (vault_values.c.id == vault_mentions.c.id)
    found = select(vault_mentions.c.event_key, vault_values.c.id, vault_values.c.type, vault_values.c.sealed)
    found = found.join_from(vault_mentions, vault_values, same).where(vault_mentions.c.user_id + 0 == tx.user_id)
    for chunk in chunks(event_keys):
        for key, id_, type_, sealed in tx.connection.execute(found.where(vault_mentions.c.event_key.in_(chunk))).all():
            yield key, SealedValue(id=id_, type=type_, sealed=sealed)


def holds_any_value(connection: Connection) -> bool:
    """For any user: they share the store's key."""
    return connection.scalar(select(vault_values.c.id).limit(1)) is not None


def mentions(tx: Tx, ids: Iterable[str] | None = None) -> list[DatedMention]:
    """Oldest first, in an order that is the same in every store."""
    columns = (column for column in vault_mentions.c if column.name != "user_id")
    mine = select(*columns, events.c.id.label("event_id"), events.c.at).join(events)
    mine = mine.where(vault_mentions.c.user_id == tx.user_id)
    queries = [mine] if ids is None else [mine.where(vault_mentions.c.id.in_(chunk)) for chunk in chunks(ids)]
    found = [DatedMention(**row) for query in queries for row in tx.connection.execute(query).mappings()]
    return sorted(found, key=lambda mention: (mention.at, mention.event_id))


def ids_by_prefix(tx: Tx, prefix: str) -> list[str]:
    found = select(vault_mentions.c.id).where(vault_mentions.c.user_id == tx.user_id)
    return list(tx.connection.scalars(found.where(starts_with(vault_mentions.c.id, prefix)).distinct()))


def add_mentions(tx: Tx, added: Sequence[Mention]) -> None:
    if added:
        tx.connection.execute(insert(vault_mentions), [vars(each) | {"user_id": tx.user_id} for each in added])


def retract(tx: Tx, event_keys: Iterable[int], *, keep: Sequence[Mention] = ()) -> None:
    """Removes these entries' mentions, but for `keep`, and the values that then have none."""
    touched: set[str] = set()
    for chunk in chunks(event_keys):
        theirs = delete(vault_mentions).where(
            vault_mentions.c.event_key.in_(chunk), vault_mentions.c.user_id + 0 == tx.user_id
        )
        touched.update(tx.connection.scalars(theirs.returning(vault_mentions.c.id)))
    add_mentions(tx, keep)
    for orphans in chunks(touched - {mention.id for mention in mentions(tx, touched)}):
        _drop(tx, orphans)


def record_access(tx: Tx, at: datetime, action: str, item: str | None = None, detail: str | None = None) -> None:
    row = {"key": tx.new_keys(1)[0], "user_id": tx.user_id, "at": at, "action": action, "item": item, "detail": detail}
    tx.connection.execute(insert(vault_audit), row)


def accesses(tx: Tx, limit: int) -> list[dict[str, Any]]:
    """Newest first."""
    audit = vault_audit.c
    found = select(audit.at, audit.action, audit.item, audit.detail).where(audit.key.between(tx.base_key, tx.end_key))
    return [dict(row) for row in tx.connection.execute(found.order_by(audit.key.desc()).limit(limit)).mappings()]


def clear_accesses(tx: Tx) -> None:
    tx.connection.execute(delete(vault_audit).where(vault_audit.c.key.between(tx.base_key, tx.end_key)))


def _drop(tx: Tx, ids: list[str]) -> None:
    tx.connection.execute(delete(vault_values).where(vault_values.c.user_id == tx.user_id, vault_values.c.id.in_(ids)))
