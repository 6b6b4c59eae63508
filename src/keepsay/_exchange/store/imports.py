"""Past imports, and which events each of their files held."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Index,
    Row,
    Table,
    Text,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from keepsay._store.log import events
from keepsay._store.tables import Json, Moment, chunks, metadata, reference, user_column
from keepsay._store.users import Tx

imports = Table(
    "imports",
    metadata,
    user_column(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("paths", Json, nullable=False),
    Column("finished", Boolean, nullable=False),
)

# An import found this event in the file whose path hashes to `place`, whether or not the event was new.
# The event's own `batch` names the one import that it is counted under.
holdings = Table(
    "holdings",
    metadata,
    reference("event_key", "events", primary_key=True),
    Column("import_id", Text, primary_key=True),
    Column("place", BigInteger, primary_key=True, autoincrement=False),
    user_column(),
    Index(None, "user_id", "place"),
    Index(None, "user_id", "import_id"),
)

_HOLD = insert(holdings)
_others = holdings.alias()


def add(tx: Tx, id: str, at: datetime, paths: Sequence[str], finished: bool = False) -> None:
    """Puts an import on record, unless it already is."""
    if not is_on_record(tx, id):
        tx.connection.execute(insert(imports).values(user_id=tx.user_id, id=id, at=at, paths=paths, finished=finished))


def is_on_record(tx: Tx, id: str) -> bool:
    return tx.connection.scalar(select(imports.c.id).where(_is(tx, id))) is not None


def finish(tx: Tx, id: str) -> bool:
    """Says whether the import stays on record. One that only repeated another of the same paths is merged into it."""
    rows = {row.id: row for row in listing(tx)}
    if (this := rows.pop(id, None)) and not this.events:
        alike = (row for row in rows.values() if (row.paths, row.events + row.shared) == (this.paths, this.shared))
        if twin := next((row.id for row in alike if _holds_all(tx, row.id, of=id)), None):
            same = (_others.c.event_key == holdings.c.event_key) & (_others.c.place == holdings.c.place)
            new = ~exists().where(same, _others.c.import_id == twin)
            tx.connection.execute(update(holdings).where(_held_by(tx, id), new).values(import_id=twin))
            this = None
    if this:
        tx.connection.execute(update(imports).where(_is(tx, id)).values(finished=True))
    else:
        remove(tx, id)
    return this is not None


def listing(tx: Tx) -> Sequence[Row[Any]]:
    """Rows of id, at, paths, finished, events and shared, newest first, for the imports of which anything is left."""
    own = (
        select(events.c.batch, func.count().label("events"))
        .where(events.c.user_id == tx.user_id, events.c.batch.is_not(None))
        .group_by(events.c.batch)
        .subquery()
    )
    shared = (
        select(holdings.c.import_id, func.count(holdings.c.event_key.distinct()).label("events"))
        .select_from(holdings.join(events))
        .where(holdings.c.user_id == tx.user_id, events.c.batch != holdings.c.import_id)
        .group_by(holdings.c.import_id)
        .subquery()
    )
    listed = (
        select(
            imports, func.coalesce(own.c.events, 0).label("events"), func.coalesce(shared.c.events, 0).label("shared")
        )
        .outerjoin(own, own.c.batch == imports.c.id)
        .outerjoin(shared, shared.c.import_id == imports.c.id)
        .where(imports.c.user_id == tx.user_id, own.c.events.is_not(None) | shared.c.events.is_not(None))
    )
    return tx.connection.execute(listed.order_by(imports.c.at.desc())).all()


def remove(tx: Tx, id: str) -> None:
    """Takes an import off the record. Each of its events that other imports held passes to the earliest of them."""
    tx.connection.execute(delete(imports).where(_is(tx, id)))
    tx.connection.execute(delete(holdings).where(_held_by(tx, id)))
    heir = (
        select(imports.c.id)
        .where(holdings.c.event_key == events.c.key, _is(tx, holdings.c.import_id))
        .order_by(imports.c.at, imports.c.id)
        .limit(1)
        .scalar_subquery()
    )
    own = (events.c.user_id == tx.user_id) & (events.c.batch == id)
    tx.connection.execute(update(events).where(own, heir.is_not(None)).values(batch=heir))


def remove_emptied(tx: Tx, leaving: set[int]) -> None:
    """Takes off the record the finished imports that hold nothing but these events, which are about to go."""
    for id in {id for held in holders(tx, leaving).values() for id, _ in held}:
        held = select(holdings.c.event_key).where(_held_by(tx, id)).distinct()
        own = select(events.c.key).where(events.c.user_id == tx.user_id, events.c.batch == id)
        if all(leaving.issuperset(tx.connection.scalars(each.limit(len(leaving) + 1)).all()) for each in (held, own)):
            tx.connection.execute(delete(imports).where(_is(tx, id), imports.c.finished))


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(imports).where(imports.c.user_id == tx.user_id))


def hold(tx: Tx, id: str, place: int, event_keys: Collection[int]) -> None:
    for chunk in chunks(event_keys):
        # Only the keys are in the query, so that SQLite looks them up rather than walking the file's rows.
        held = select(*holdings.c["event_key", "import_id", "place"]).where(holdings.c.event_key.in_(chunk))
        before = {key for key, *holder in tx.connection.execute(held) if holder == [id, place]}
        row = {"import_id": id, "place": place, "user_id": tx.user_id}
        tx.run(_HOLD, ({"event_key": key, **row} for key in chunk if key not in before))


def holders(tx: Tx, event_keys: Iterable[int]) -> dict[int, list[tuple[str, int]]]:
    """For each of these events, the imports that held it and the places where they found it."""
    found = defaultdict(list)
    for chunk in chunks(event_keys):
        for row in tx.connection.execute(select(holdings).where(holdings.c.event_key.in_(chunk))):
            found[row.event_key].append((row.import_id, row.place))
    return found


def release(tx: Tx, place: int, event_keys: Iterable[int]) -> None:
    """Notes that a file no longer has these events."""
    for chunk in chunks(event_keys):
        tx.connection.execute(delete(holdings).where(holdings.c.place == place, holdings.c.event_key.in_(chunk)))


def versions_at(tx: Tx, place: int) -> list[dict[int, int]]:
    """For each import that read a file at this place, the refs' hashes of what it held, by event key."""
    parts = select(holdings.c.import_id, events.c.key, events.c.ref_hash).select_from(holdings.join(events))
    versions: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for row in tx.connection.execute(parts.where(holdings.c.user_id == tx.user_id, holdings.c.place == place)):
        versions[row.import_id][row.key] = row.ref_hash
    return list(versions.values())


def _is(tx: Tx, id: str | ColumnElement[str]) -> ColumnElement[bool]:
    return (imports.c.user_id == tx.user_id) & (imports.c.id == id)


def _held_by(tx: Tx, id: str) -> ColumnElement[bool]:
    return (holdings.c.user_id == tx.user_id) & (holdings.c.import_id == id)


def _holds_all(tx: Tx, id: str, *, of: str) -> bool:
    shares = exists().where(_others.c.event_key == events.c.key, _others.c.import_id == id)
    missing = select(events.c.key).join(holdings).where(_held_by(tx, of), events.c.batch != id, ~shares)
    return tx.connection.scalar(missing.limit(1)) is None
