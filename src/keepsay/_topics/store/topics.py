"""Topic documents. They hold no facts of their own: a filing says in which section of which topic a record sits."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    true,
    update,
)

from keepsay._base.entries import stable_hash
from keepsay._base.types import REFERENCE_LENGTH
from keepsay._records.store.records import FOREVER, IS_RECORD, STATEMENTS, Statement, records
from keepsay._store.keyed import KEYS, mine, rows_for
from keepsay._store.log import Id, starts_with
from keepsay._store.tables import Key, chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx
from keepsay._text.words import fold

topics = Table(
    "topics",
    metadata,
    key_column(),
    user_column(),
    Column("id", Id, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("title", "summary")),
    Column("parent", Key, index=True),
    Column("named", Key, nullable=False),
    *(Column(name, Boolean, nullable=False) for name in ("from_pack", "untidy")),
    Index(None, "user_id", "id", unique=True),
    Index(None, "user_id", "untidy"),
)
# A filing names its record by id, which a rebuild keeps, so that a rebuild asks no model again.
filings = Table(
    "filings",
    metadata,
    user_column(primary_key=True),
    Column("record_id", Id, primary_key=True),
    reference("event_key", "events", index=True),
    reference("topic_key", "topics", index=True),
    Column("heading", Text, nullable=False),
    Column("filed", Key, nullable=False),
    Column("flushed", Key, nullable=False),
    Index(None, "user_id", "flushed"),
)
# Hashes of what leads to a topic: its titles and ids, past and present, and its headings.
links = Table(
    "topic_links",
    metadata,
    user_column(primary_key=True),
    Column("name", BigInteger, primary_key=True, autoincrement=False),
    reference("topic_key", "topics", index=True),
    Column("is_id", Boolean, nullable=False),
)


class TopicRow(NamedTuple):
    """A topic's row. `parent` is the topic that it was split from, and `named` a key taken when it was last renamed.

    An `untidy` one has changed since it was last looked at for a split, a merge and a summary.
    """

    key: int
    id: str
    title: str
    summary: str = ""
    parent: int | None = None
    named: int = 0
    from_pack: bool = False
    untidy: bool = True


class Filing(NamedTuple):
    """`filed` is a key taken when the record came to its topic. `flushed` is the record's key when a flush met it."""

    record_id: str
    event_key: int
    topic_key: int
    heading: str
    filed: int = 0
    flushed: int = 0


class Filed(NamedTuple):
    filing: Filing
    row: Statement


_TOPIC, _FILING = topics.c[TopicRow._fields], filings.c[Filing._fields]
_ITS_RECORD = (records.c.user_id == filings.c.user_id) & (records.c.id == filings.c.record_id)
_USER = bindparam("user", type_=Integer)
_CONTENTS = (
    STATEMENTS.add_columns(*_FILING)
    .join(filings, _ITS_RECORD)
    .where(filings.c.topic_key == bindparam("key"), IS_RECORD)
)
_BY_KEY = select(*_TOPIC).where(mine(topics), topics.c.key.in_(KEYS))
_UNTIDY = select(*_TOPIC).where(topics.c.user_id == _USER, topics.c.untidy == true()).order_by(topics.c.key).limit(1)
_NAMED = select(links.c.name, *_TOPIC).join_from(links, topics).where(links.c.user_id == _USER, links.c.name.in_(KEYS))
_LINKED = select(links.c.name).where(links.c.user_id == _USER, links.c.name.in_(KEYS))
_FILINGS_BY = {
    column: select(*_FILING).where(mine(filings), filings.c[column].in_(KEYS)) for column in ("event_key", "topic_key")
} | {"record_id": select(*_FILING).where(filings.c.user_id == _USER, filings.c.record_id.in_(KEYS))}
_UNFILE = delete(filings).where(filings.c.user_id == _USER, filings.c.record_id.in_(KEYS))
_CHANGE = update(topics).where(topics.c.key == bindparam("topic"))


def by_keys(tx: Tx, keys: Iterable[int]) -> dict[int, TopicRow]:
    return {row[0]: TopicRow(*row) for row in rows_for(tx, _BY_KEY, keys)}


def by_prefix(tx: Tx, prefix: str) -> list[TopicRow]:
    return _topics(tx, (topics.c.user_id == tx.user_id) & starts_with(topics.c.id, prefix), 2)


def named(tx: Tx, names: Iterable[str]) -> dict[str, TopicRow]:
    """The topics that these titles, headings or ids lead to."""
    hashes = {name: _hash(name) for name in names}
    found = {hashed: TopicRow(*topic) for hashed, *topic in rows_for(tx, _NAMED, hashes.values())}
    return {name: found[hashed] for name, hashed in hashes.items() if hashed in found}


def children(tx: Tx, key: int, limit: int) -> list[TopicRow]:
    return _topics(tx, topics.c.parent == key, limit)


def next_untidy(tx: Tx) -> TopicRow | None:
    row = tx.connection.execute(_UNTIDY, {"user": tx.user_id}).first()
    return TopicRow(*row) if row else None


def counted(tx: Tx, kind: str | None = None) -> list[tuple[TopicRow, int, int, int]]:
    """Each topic that holds a record, with how many are current, how many outdated, and when the last was said."""
    current = func.sum(case((records.c.until == FOREVER, 1), else_=0))
    rows = tx.connection.execute(
        select(current, func.count() - current, func.max(records.c.said_at), *_TOPIC)
        .join_from(topics, filings)
        .join(records, _ITS_RECORD)
        .where(topics.c.user_id == tx.user_id, IS_RECORD, *([records.c.kind == kind] if kind else []))
        .group_by(*_TOPIC)
    )
    return [(TopicRow(*topic), facts, outdated, said_at) for facts, outdated, said_at, *topic in rows]


def contents(tx: Tx, key: int) -> list[Filed]:
    """A topic's records, in the order in which they were said."""
    rows, width = tx.connection.execute(_CONTENTS, {"key": key}).all(), len(Statement._fields)
    found = (Filed(Filing(*row[width:]), Statement(*row[:width])) for row in rows)
    return sorted(found, key=lambda each: (each.row.order, each.row.id))


def filings_by(tx: Tx, column: str, values: Iterable[object]) -> list[Filing]:
    """By record_id, event_key or topic_key."""
    return list(map(Filing._make, rows_for(tx, _FILINGS_BY[column], set(values))))


def flushed_through(tx: Tx) -> int:
    """Records with higher keys are the buffer."""
    return tx.connection.scalar(select(func.max(filings.c.flushed)).where(filings.c.user_id == tx.user_id)) or 0


def latest_filings(tx: Tx, limit: int) -> list[Filing]:
    """Of the last records that were flushed, the latest first."""
    latest = select(*_FILING).where(filings.c.user_id == tx.user_id).order_by(filings.c.flushed.desc())
    return list(map(Filing._make, tx.connection.execute(latest.limit(limit))))


def add(tx: Tx, topic: TopicRow) -> None:
    tx.connection.execute(insert(topics), topic._asdict() | {"user_id": tx.user_id})
    # Listings show only the start of an id, so that too must outlive a merge.
    link(tx, topic.key, [topic.id, topic.id[:REFERENCE_LENGTH]], is_id=True)
    link(tx, topic.key, [topic.title], take=True)


def change(tx: Tx, keys: Iterable[int], **values: Any) -> None:
    tx.connection.execute(_CHANGE, [{"topic": key, **values} for key in set(keys)])


def remove(tx: Tx, key: int, heir: int | None = None) -> None:
    """Removes a topic with its filings. What led to it then leads to the heir."""
    if heir:
        tx.connection.execute(update(links).where(links.c.topic_key == key).values(topic_key=heir))
    orphans = update(topics).where(topics.c.parent == key)
    tx.connection.execute(orphans.where(topics.c.key == heir).values(parent=None))
    tx.connection.execute(orphans.values(parent=heir))
    tx.connection.execute(delete(topics).where(topics.c.key == key))


def link(tx: Tx, key: int, names: Iterable[str], *, take: bool = False, is_id: bool = False) -> None:
    """Makes names lead to a topic. One that leads elsewhere stays so, unless it is taken."""
    wanted = set(map(_hash, names))
    held = {name for (name,) in rows_for(tx, _LINKED, wanted)}
    if held and take:
        taken = update(links).where(links.c.user_id == tx.user_id, links.c.name.in_(held), ~links.c.is_id)
        tx.connection.execute(taken.values(topic_key=key))
    if rows := [{"user_id": tx.user_id, "name": name, "topic_key": key, "is_id": is_id} for name in wanted - held]:
        tx.connection.execute(insert(links), rows)


def unlink_words(tx: Tx, key: int, kept: Iterable[str]) -> None:
    words = delete(links).where(links.c.topic_key == key, ~links.c.is_id)
    tx.connection.execute(words.where(links.c.name.not_in([_hash(name) for name in kept])))


def file(tx: Tx, new: Sequence[Filing]) -> None:
    """Stores filings in place of those that their records had."""
    unfile(tx, (each.record_id for each in new))
    if new:
        tx.connection.execute(insert(filings), [each._asdict() | {"user_id": tx.user_id} for each in new])


def unfile(tx: Tx, record_ids: Iterable[str]) -> None:
    for chunk in chunks(record_ids):
        tx.connection.execute(_UNFILE, {"user": tx.user_id, "keys": chunk})


def _topics(tx: Tx, condition: ColumnElement[bool], limit: int) -> list[TopicRow]:
    chosen = select(*_TOPIC).where(topics.c.user_id + 0 == tx.user_id, condition)
    return [TopicRow(*row) for row in tx.connection.execute(chosen.order_by(topics.c.key + 0).limit(limit))]


def _hash(name: str) -> int:
    return stable_hash(" ".join(fold(name).split()))
