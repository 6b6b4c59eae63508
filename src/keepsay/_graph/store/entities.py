"""The entity graph: names, the passages that mention them, and the evidence that two names mean one thing."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    SmallInteger,
    Table,
    Text,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from keepsay._graph.store.edges import in_order
from keepsay._store.keyed import KEYS, add_new, mine, rows_for
from keepsay._store.log import Id, starts_with
from keepsay._store.passages import passages
from keepsay._store.tables import Key, chunks, key_column, metadata, reference, user_column
from keepsay._store.users import Tx

names = Table(
    "names",
    metadata,
    key_column(),
    user_column(),
    Column("id", Id, nullable=False),
    Column("words", Id, nullable=False),
    Column("spelling", Text, nullable=False),
    Column("sort", SmallInteger, nullable=False),
    Column("entity", Key, nullable=False, index=True),
    Column("mentions", Integer, nullable=False),
    Index(None, "user_id", "id", unique=True),
    Index(None, "user_id", "words"),
)
mentions = Table(
    "mentions",
    metadata,
    reference("name_key", "names", primary_key=True),
    Column("at", BigInteger, primary_key=True, autoincrement=False),
    reference("passage_key", "passages", primary_key=True, index=True),
    user_column(),
    Column("sort", SmallInteger, nullable=False),
    sqlite_with_rowid=False,
)
aliases = Table(
    "aliases",
    metadata,
    reference("alias_key", "names", primary_key=True),
    reference("name_key", "names", primary_key=True, index=True),
    reference("event_key", "events", primary_key=True, index=True),
    user_column(),
    sqlite_with_rowid=False,
)


class Sort(IntEnum):
    """What a mention takes its name for. The numbers are stored, and travel in exports.

    An ECHO only repeats a name that is known from elsewhere, and does not keep that name alive.
    """

    ECHO = -1
    THING = 0
    PLACE = 1
    PROJECT = 2
    PERSON = 3
    SPEAKER = 4
    ORGANISATION = 5


class Name(NamedTuple):
    """`words` is the spelling as a key. `entity` is the key of the name that heads all those with the same meaning."""

    key: int
    id: str
    words: str
    spelling: str
    sort: int
    entity: int
    mentions: int


class Mention(NamedTuple):
    """`at` is in microseconds. The sort is SPEAKER if the passage is the entity's own words."""

    name_key: int
    at: int
    passage_key: int
    sort: int


class Alias(NamedTuple):
    alias_key: int
    name_key: int
    event_key: int


_NAME = [names.c[field] for field in Name._fields]
_MENTION = [mentions.c[field] for field in Mention._fields]
_BY = {column: select(*_NAME).where(mine(names), names.c[column].in_(KEYS)) for column in ("key", "entity")} | {
    column: select(*_NAME).where(names.c.user_id == bindparam("user"), names.c[column].in_(KEYS))
    for column in ("id", "words")
}
_IS_NAME = mine(names) & (names.c.key == bindparam("name"))
_COUNT = update(names).where(_IS_NAME).values(mentions=names.c.mentions + bindparam("more"))
_SET_ENTITY = update(names).where(_IS_NAME).values(entity=bindparam("head"))
_OWN = mentions.c.name_key == names.c.key
_SUPPORTS = mentions.c.sort != Sort.ECHO.value
# The reader may be wrong in one sentence, so a name has the sort that most of its mentions give it.
_USUAL_SORT = (
    select(mentions.c.sort)
    .where(_OWN, mentions.c.sort > Sort.THING.value)
    .group_by(mentions.c.sort)
    .order_by((mentions.c.sort == Sort.SPEAKER.value).desc(), func.count().desc(), mentions.c.sort.desc())
    .limit(1)
)
_IN_PASSAGES = select(*_MENTION).where(mine(mentions), mentions.c.passage_key.in_(KEYS))
_HEAD = names.alias("head")
_NAMED_IN = (
    select(mentions.c.passage_key, mentions.c.sort, *(_HEAD.c[field] for field in Name._fields))
    .join_from(mentions, names)
    .join(_HEAD, _HEAD.c.key == names.c.entity)
    .where(mine(mentions), mentions.c.passage_key.in_(KEYS))
)
_ASKED = names.alias("asked")
_MEANT = (
    select(_ASKED.c.words, *_NAME)
    .join_from(_ASKED, names, names.c.entity == _ASKED.c.entity)
    .where(_ASKED.c.user_id == bindparam("user"), _ASKED.c.words.in_(KEYS))
)
_OF_NAMES = select(*_MENTION).where(mine(mentions), mentions.c.name_key.in_(KEYS))
_OF_NAME = select(*_MENTION).where(mine(mentions), mentions.c.name_key == bindparam("name"))
_NEWEST = _OF_NAME.order_by(mentions.c.at.desc(), mentions.c.passage_key.desc()).limit(bindparam("limit"))
_PAIRS = [
    select(aliases.c.alias_key, aliases.c.name_key).where(mine(aliases), side.in_(KEYS)).distinct()
    for side in (aliases.c.alias_key, aliases.c.name_key)
]
_HAS_PAIR = select(
    exists().where(mine(aliases), aliases.c.alias_key == bindparam("alias"), aliases.c.name_key == bindparam("name"))
)
_NAMING = (
    select(passages.c.event_key)
    .join_from(mentions, passages)
    .where(mine(mentions), mentions.c.name_key.in_(KEYS), _SUPPORTS)
    .distinct()
    .limit(bindparam("limit"))
)
_REMOVE_MENTIONS = (
    delete(mentions)
    .where(mine(mentions), mentions.c.passage_key.in_(select(passages.c.key).where(passages.c.event_key.in_(KEYS))))
    .returning(mentions.c.name_key)
)
_REMOVE_ALIASES = (
    delete(aliases).where(mine(aliases), aliases.c.event_key.in_(KEYS)).returning(*aliases.c["alias_key", "name_key"])
)
_THESE = mine(names) & names.c.key.in_(KEYS)
_RECOUNT = (
    update(names)
    .where(_THESE)
    .values(
        mentions=select(func.count()).where(_OWN).scalar_subquery(),
        sort=func.coalesce(_USUAL_SORT.scalar_subquery(), Sort.THING.value),
    )
    .returning(names.c.key)
)
_IS_SUPPORTED = exists().where(_OWN, _SUPPORTS) | exists().where(aliases.c.alias_key == names.c.key)
_REMOVE_UNSUPPORTED = delete(names).where(_THESE, ~_IS_SUPPORTED).returning(names.c.key)


def find(tx: Tx, column: str, values: Iterable[object]) -> list[Name]:
    """Names by their key, id, words or entity."""
    return sorted(Name(*row) for row in rows_for(tx, _BY[column], values))


def meant_by(tx: Tx, words: Iterable[str]) -> dict[str, list[Name]]:
    """For those of these words that are a name, all the names of its entity."""
    found: dict[str, list[Name]] = {}
    for asked, *name in sorted(rows_for(tx, _MEANT, words)):
        found.setdefault(asked, []).append(Name(*name))
    return found


def by_prefix(tx: Tx, prefix: str, limit: int) -> list[Name]:
    found = select(*_NAME).where(names.c.user_id == tx.user_id, starts_with(names.c.id, prefix))
    return [Name(*row) for row in tx.connection.execute(found.limit(limit))]


def most_mentioned(tx: Tx, containing: Sequence[str], sorts: Collection[int], limit: int, skip: int) -> list[int]:
    """Entities with a name that contains any of these words, and whose sort is one of these."""
    found = select(names.c.entity).where(names.c.user_id == tx.user_id)
    if all(containing):
        matches = or_(*(names.c.words.contains(words, autoescape=True) for words in containing))
        found = found.where(names.c.entity.in_(found.where(matches).correlate(None)))
    of_head = func.nullif(func.max(case((names.c.key == names.c.entity, names.c.sort))), Sort.THING.value)
    found = found.group_by(names.c.entity).having(func.coalesce(of_head, func.max(names.c.sort)).in_(sorts))
    found = found.order_by(func.sum(names.c.mentions).desc(), func.min(names.c.words), names.c.entity)
    return list(tx.connection.scalars(found.limit(limit).offset(skip)))


def add_names(tx: Tx, new: Sequence[Name]) -> None:
    if new:
        tx.connection.execute(insert(names), [name._asdict() | {"user_id": tx.user_id} for name in new])


def set_entities(tx: Tx, heads: Mapping[int, int]) -> None:
    if heads:
        tx.connection.execute(_SET_ENTITY, [{"user": tx.user_id, "name": key, "head": heads[key]} for key in heads])


def add_mentions(tx: Tx, new: Iterable[Mention]) -> None:
    """To passages that have none. A passage mentions a name once, and as its speaker if it is both."""
    unique = {each[:3]: each for each in sorted(new, key=lambda each: (each.sort == Sort.SPEAKER, each.sort))}
    add_new(tx, mentions, unique.values())
    _count(tx, Counter(mention.name_key for mention in unique.values()))


def _count(tx: Tx, more: Mapping[int, int]) -> None:
    if more:
        tx.connection.execute(_COUNT, [{"user": tx.user_id, "name": key, "more": more[key]} for key in more])


def add_aliases(tx: Tx, new: Collection[Alias]) -> set[int]:
    """Gives the aliases that now point to a name for the first time."""
    pairs = [{"user": tx.user_id, "alias": alias, "name": name} for alias, name in {each[:2] for each in new}]
    changed = {pair["alias"] for pair in pairs if not tx.connection.scalar(_HAS_PAIR, pair)}
    add_new(tx, aliases, new)
    return changed


def alias_pairs(tx: Tx, name_keys: Collection[int]) -> set[tuple[int, int]]:
    """Each alias and the name that it points to, where either is one of these."""
    return {(alias, name) for statement in _PAIRS for alias, name in rows_for(tx, statement, name_keys)}


def in_passages(tx: Tx, passage_keys: Iterable[int]) -> list[Mention]:
    return [Mention(*row) for row in rows_for(tx, _IN_PASSAGES, passage_keys)]


def named_in(tx: Tx, passage_keys: Iterable[int]) -> list[tuple[int, bool, Name]]:
    """Each passage with the head name of an entity in it, and whether that entity is its speaker."""
    found = rows_for(tx, _NAMED_IN, passage_keys)
    return sorted((row[0], row[1] == Sort.SPEAKER, Name(*row[2:])) for row in found)


def newest_mentions(tx: Tx, wanted: Collection[Name], limit: int) -> list[Mention]:
    """At most `limit` for each name."""
    found = rows_for(tx, _OF_NAMES, [name.key for name in wanted if 0 < name.mentions <= limit])
    for name in (name for name in wanted if name.mentions > limit):
        found += tx.rows(_NEWEST, name=name.key, limit=limit)
    return sorted(Mention(*row) for row in found)


def events_in_order(
    tx: Tx, name_key: int, after: tuple[int, int], before: tuple[int, int], limit: int, *, newest_first: bool
) -> list[tuple[int, int]]:
    """The time and key of the events that mention a name, between two such pairs."""
    found = select(mentions.c.at, passages.c.event_key).join_from(mentions, passages).distinct()
    found = found.where(mine(mentions), mentions.c.name_key == name_key)
    return in_order(tx, found, after, before, limit, newest_first=newest_first)


def events_naming(tx: Tx, name_keys: Collection[int], limit: int) -> set[int]:
    """Some of the events that keep these names alive."""
    return {key for chunk in chunks(name_keys) for (key,) in tx.rows(_NAMING, keys=chunk, limit=limit)}


def move(tx: Tx, source: int, target: int, event_keys: Collection[int]) -> None:
    """Gives one name what these events say of another. Recount both afterwards."""
    for chunk in chunks(event_keys):
        of_events = select(passages.c.key).where(passages.c.event_key.in_(chunk))
        for table, chosen in (
            (mentions, mentions.c.passage_key.in_(of_events)),
            (aliases, aliases.c.event_key.in_(chunk)),
        ):
            taken = delete(table).where(mine(table), table.c.name_key == source, chosen).returning(table)
            moved = tx.connection.execute(taken, {"user": tx.user_id}).all()
            add_new(tx, table, moved, name_key=target)
    # The user has said that the name is meant there.
    confirmed = update(mentions).where(mine(mentions), mentions.c.name_key == target, ~_SUPPORTS)
    tx.connection.execute(confirmed.values(sort=Sort.THING.value), {"user": tx.user_id})


def remove_of_events(tx: Tx, event_keys: Collection[int]) -> set[int]:
    """Gives the names that lost a mention or an alias."""
    lost = Counter(key for (key,) in rows_for(tx, _REMOVE_MENTIONS, event_keys))
    _count(tx, {key: -count for key, count in lost.items()})
    pairs = rows_for(tx, _REMOVE_ALIASES, event_keys)
    return {*lost, *(key for pair in pairs for key in pair)}


def recount(tx: Tx, name_keys: Collection[int]) -> None:
    """Sets these names' counts and sorts from their mentions."""
    rows_for(tx, _RECOUNT, name_keys)


def remove_unsupported(tx: Tx, name_keys: Collection[int]) -> None:
    # A name that goes takes the aliases to it along, which may have been all that supported another.
    while rows_for(tx, _REMOVE_UNSUPPORTED, name_keys):
        pass


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(names).where(names.c.key.between(tx.base_key, tx.end_key)))
