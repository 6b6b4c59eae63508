"""Records as their readers want them: whole, listed and counted."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from typing import Any

from sqlalchemy import Row, bindparam, func, select, tuple_

from keepsay._base.types import Record, RecordKind
from keepsay._records.store import verdicts
from keepsay._records.store.records import FOREVER, IS_CURRENT, IS_RECORD, STATEMENTS, Statement, by, records
from keepsay._store.keyed import KEYS, mine, rows_for
from keepsay._store.log import events
from keepsay._store.tables import chunks, moment
from keepsay._store.users import Tx

_USER = records.c.user_id == bindparam("user")
_OF_KIND = (_USER, IS_RECORD, records.c.kind == bindparam("kind"))
_ORDER = records.c["said_at", "arrival", "id"]
_CORE = (
    select(*records.c["key", "maker", "details"])
    .where(_USER, records.c.prominence.is_not(None), func.coalesce(records.c.repeats, "") == "")
    .where(records.c.said_at + 0 <= bindparam("at"), records.c.until + 0 > bindparam("at"))
    .order_by(*(column.desc() for column in records.c["prominence", "said_at", "arrival"]))
    .limit(bindparam("limit"))
)
_REPEATS = (
    select(records.c.repeats, records.c.said_at, records.c.arrival, events.c.id)
    .join_from(records, events)
    .where(_USER, records.c.repeats.in_(KEYS), records.c.said_at <= bindparam("at"))
)
_READ_IN = select(records.c.event_key, records.c.start, func.coalesce(records.c.prominence, -1)).where(
    mine(records),
    records.c.event_key.in_(KEYS),
    records.c.matter.is_not(None) | records.c.prominence.is_not(None),
)
_head = records.alias("head")
_EVENTS_OF_KIND = (
    select(records.c.event_key)
    .where(*_OF_KIND)
    .union_all(
        select(records.c.event_key)
        .join(_head, (_head.c.user_id == records.c.user_id) & (_head.c.id == records.c.repeats))
        .where(_USER, records.c.repeats.is_not(None), _head.c.kind == bindparam("kind"))
    )
)


def heads(tx: Tx, rows: Iterable[Statement]) -> list[Statement]:
    """The records that these rows belong to, each once."""
    listed = list(rows)
    found = {row.id: row for row in listed if not row.repeats}
    found |= {row.id: row for row in by(tx, "id", {row.record_id for row in listed} - found.keys())}
    return [found[id] for id in dict.fromkeys(row.record_id for row in listed) if id in found]


def members(tx: Tx, chosen: Sequence[Statement]) -> list[Statement]:
    """All statements of these records, oldest first."""
    return sorted([*chosen, *by(tx, "repeats", (head.id for head in chosen))], key=lambda row: row.order)


def sources(tx: Tx, chosen: Sequence[Statement], at: int = FOREVER) -> dict[str, tuple[str, ...]]:
    """For each of these records, the ids of the events that had stated it by then, oldest first."""
    said = defaultdict(list, {head.id: [(*head.moment, head.event_id)] for head in chosen if head.said_at <= at})
    for id, *source in rows_for(tx, _REPEATS, {head.id for head in chosen}, at=at):
        said[id].append(tuple(source))
    return {head.id: tuple(dict.fromkeys(source[-1] for source in sorted(said[head.id]))) for head in chosen}


def as_records(tx: Tx, rows: Iterable[Statement], zone: tzinfo) -> list[Record]:
    """The records that these rows belong to, each once."""
    chosen = heads(tx, rows)
    stated_in = sources(tx, chosen)
    successors = {row.id: row for row in by(tx, "id", (head.ended_by for head in chosen if head.ended_by))}
    odds = _replacement_odds(tx, successors.values())
    learned: dict[int, Row[Any, Any, Any]] = {}
    for chunk in chunks(head.event_key for head in chosen):
        arrivals = select(events.c.key, events.c.learned_at, events.c.source).where(events.c.key.in_(chunk))
        learned.update((row.key, row) for row in tx.connection.execute(arrivals))

    def local(microseconds: int) -> datetime:
        return moment(microseconds).astimezone(zone)

    def record(head: Statement) -> Record:
        successor, fields = successors.get(head.ended_by or ""), head.fields
        if (head.id, head.ended_by) in odds:
            fields["replacement_odds"] = round(odds[head.id, head.ended_by], 2)
        since, until = _true_from(head), head.valid_until
        if head.is_outdated() and until is None:
            until = _true_from(successor) if successor and _true_from(successor) >= since else head.ended_at
        return Record(
            id=head.id,
            kind=head.kind,
            text=head.text,
            at=local(head.said_at),
            learned_at=learned[head.event_key].learned_at,
            source=learned[head.event_key].source,
            sources=stated_in[head.id],
            subject=fields.get("name") or fields.get("actor"),
            fields=fields,
            valid_from=local(since),
            valid_until=None if until is None else local(until),
            superseded=head.is_outdated(),
            superseded_by=successor.record_id if successor else None,
        )

    return [record(head) for head in chosen]


def _replacement_odds(tx: Tx, successors: Iterable[Statement]) -> dict[tuple[str, str | None], float]:
    """By a record's id and the id of what ended it. The judge may have seen any of the record's statements."""
    judged = verdicts.by(tx, "later_event_key", (row.event_key for row in successors))
    record_of = {row.id: row.record_id for row in by(tx, "id", (each.earlier for each in judged))}
    return {(record_of.get(each.earlier, ""), each.later): each.replaces for each in sorted(judged)}


def core(tx: Tx, at: int, limit: int) -> list[tuple[int, str, dict[str, Any]]]:
    """The key, maker and fields of the core records that were current at a time. The most prominent and newest lead."""
    rows = tx.rows(_CORE, at=at, limit=limit)
    fields = json.loads(f"[{','.join(details for _, _, details in rows)}]")  # One call is several times quicker.
    return [(key, maker, its) for (key, maker, _), its in zip(rows, fields, strict=True)]


def page(
    tx: Tx, kind: RecordKind, limit: int, beyond: tuple[int, int, str] | None = None, *, outdated: bool = False
) -> list[Statement]:
    """Records of a kind, newest first. `beyond` is the time, arrival and id of the last one on the page before."""
    rest = STATEMENTS.where(*_OF_KIND)
    if beyond:
        rest = rest.where(records.c.said_at <= beyond[0], tuple_(*_ORDER) < beyond)
    if not outdated:
        rest = rest.where(records.c.until + 0 == FOREVER)
    rest = rest.order_by(*(column.desc() for column in _ORDER)).limit(limit)
    return list(map(Statement._make, tx.connection.execute(rest, {"user": tx.user_id, "kind": kind})))


def events_of_kind(tx: Tx, kind: str) -> list[int]:
    """The keys of the events that state a record of this kind."""
    return list(tx.connection.scalars(_EVENTS_OF_KIND, {"user": tx.user_id, "kind": kind}))


def kept_in(tx: Tx, event_keys: Iterable[int]) -> list[tuple[int, int, int]]:
    """Each statement's event key, start and prominence, which is -1 outside core memory."""
    return rows_for(tx, _READ_IN, event_keys)


def types(tx: Tx) -> set[str]:
    """The types that records have, the user's own and the built-in ones. It reads every record."""
    details = tx.connection.scalars(select(records.c.details).where(_USER, IS_RECORD), {"user": tx.user_id})
    return {str(name) for each in details if (name := json.loads(each).get("type"))}


def counts(tx: Tx) -> dict[str, int]:
    """Current records by kind."""
    counted = select(records.c.kind, func.count()).where(_USER, IS_CURRENT).group_by(records.c.kind)
    return dict(tx.connection.execute(counted.order_by(records.c.kind), {"user": tx.user_id}).all())


def _true_from(row: Statement) -> int:
    return row.said_at if row.valid_from is None else row.valid_from
