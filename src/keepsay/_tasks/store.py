"""An index of the log's task entries: their order in each task, and which of them were abandoned.

Operations are numbered within their task. A revise abandons everything from a number up to its own, so the active
path is whatever no revise has claimed, and each part of a state is one short range of one index.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    literal_column,
    select,
    update,
)

from keepsay._base.entries import Entry, stable_hash
from keepsay._store.log import Id, events, starts_with
from keepsay._store.tables import metadata, reference, user_column
from keepsay._store.users import Tx

Op = Literal["open", "step", "summary", "fold", "verdict", "revise", "finish", "experience"]

ALL = 2**31 - 1
_ACTIVE = 0

# `lane` is a hash of task and op. `flagged_lane` repeats it for a step with side effects or a verdict with problems.
# No two indexes start with the same column: given a choice, both planners may walk all of a task's rows.
nodes = Table(
    "task_nodes",
    metadata,
    reference("key", "events", primary_key=True),
    user_column(),
    Column("task", Id, nullable=False),
    Column("op", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("abandoned_by", Integer, nullable=False),
    Column("since", Integer),
    Column("lane", BigInteger, nullable=False),
    Column("flagged_lane", BigInteger),
    Column("action_hash", BigInteger),
    Index(None, "task", "number"),
    Index(None, "lane", "abandoned_by", "number"),
    Index(None, "flagged_lane", "abandoned_by", "number"),
    Index(None, "action_hash", "abandoned_by"),
)
# A task's goal, procedure and lessons all have number 0.
_UNNUMBERED = nodes.c.number == literal_column("0")
Index(None, *nodes.c["user_id", "op", "key"], sqlite_where=_UNNUMBERED)


class Node(NamedTuple):
    """A task entry with its place in the task. `abandoned_by` is the number of a revise, or 0."""

    id: str
    text: str
    payload: Mapping[str, Any]
    at: datetime
    key: int
    task: str
    op: Op
    number: int
    abandoned_by: int


_MINE = nodes.c.user_id == bindparam("user")
_OF_TASK = _MINE & (nodes.c.task == bindparam("of"))
_OF_OP = _MINE & (nodes.c.lane == bindparam("kind"))
_FLAGGED = _MINE & (nodes.c.flagged_lane == bindparam("kind"))
_ON_PATH = _OF_OP & (nodes.c.abandoned_by == _ACTIVE)
_SELECT = select(*(events.c[name] for name in Node._fields[:4]), *(nodes.c[name] for name in Node._fields[4:]))
_SELECT = _SELECT.join_from(nodes, events)
_LATEST = _SELECT.limit(bindparam("most"))
_IN_RANGE = nodes.c.number.between(bindparam("first"), bindparam("last"))

_ACTIVE_NODES = _LATEST.where(_ON_PATH, _IN_RANGE).order_by(nodes.c.number.desc())
_SPAN = select(func.min(nodes.c.number), func.count()).where(_ON_PATH, _IN_RANGE)
_DOUBTS = _LATEST.where(_FLAGGED, nodes.c.abandoned_by == _ACTIVE).order_by(nodes.c.number.desc())
_EFFECTS = _LATEST.where(_FLAGGED, nodes.c.abandoned_by > _ACTIVE)
_EFFECTS = _EFFECTS.order_by(nodes.c.abandoned_by.desc(), nodes.c.number.desc())
_BY_IDS = _SELECT.where(events.c.user_id == bindparam("user"), events.c.id.in_(bindparam("ids", expanding=True)))
_AT_NUMBER = _SELECT.where(_OF_TASK, nodes.c.number == bindparam("place"))
_HEAD = _LATEST.where(_OF_TASK).order_by(nodes.c.number.desc())
_GIVEN_UP = select(func.max(nodes.c.abandoned_by)).where(_MINE, nodes.c.action_hash == bindparam("action"))
_LATER_REVISE = select(func.min(nodes.c.number)).where(
    _OF_TASK, nodes.c.number > bindparam("place"), nodes.c.since <= bindparam("place")
)
_ABANDON = update(nodes).where(_OF_TASK, _IN_RANGE, nodes.c.abandoned_by == _ACTIVE)
_INDEXED = select(nodes.c.key).where(nodes.c.key == bindparam("key"))
_INSERT = insert(nodes)


def add(tx: Tx, entries: Iterable[Entry]) -> None:
    """Indexes the entries that belong to tasks. They may arrive in any order, as they do in a sync."""
    for entry in entries:
        payload = entry.payload
        if entry.type not in ("task", "write") or "op" not in payload:
            continue
        if tx.rows(_INDEXED, key=entry.key):  # A step keeps its place when a secret in it is blanked.
            continue
        task, op, number = payload.get("task") or entry.target or entry.id, payload["op"], payload["number"]
        revise = tx.connection.scalar(_LATER_REVISE, {"user": tx.user_id, "of": task, "place": number})
        row = {
            "key": entry.key,
            "user_id": tx.user_id,
            "task": task,
            "op": op,
            "number": number,
            "abandoned_by": revise or _ACTIVE,
            "since": payload.get("since"),
            "lane": stable_hash(task, op),
            "flagged_lane": stable_hash(task, op) if payload.get("side_effects") or payload.get("problems") else None,
            "action_hash": _action_hash(task, entry.text) if op == "step" else None,
        }
        tx.connection.execute(_INSERT, row)
        if op == "revise":
            claimed = {"first": payload["since"], "last": number - 1, "abandoned_by": number}
            tx.connection.execute(_ABANDON, {"user": tx.user_id, "of": task, **claimed})


def clear(tx: Tx) -> None:
    tx.connection.execute(delete(nodes).where(nodes.c.user_id == tx.user_id))


def keys_of(tx: Tx, task: str) -> list[int]:
    """The keys of a task's entries, with those of its procedure and lessons."""
    return list(tx.connection.scalars(select(nodes.c.key).where(_OF_TASK), {"user": tx.user_id, "of": task}))


def head(tx: Tx, task: str) -> Node | None:
    """The task's latest operation."""
    return next(iter(_run(tx, _HEAD, of=task, most=1)), None)


def active(tx: Tx, task: str, op: Op, *, first: int = 0, last: int = ALL, most: int = ALL) -> list[Node]:
    """The latest nodes of one kind on the active path, oldest first."""
    return _in_order(_run(tx, _ACTIVE_NODES, kind=stable_hash(task, op), first=first, last=last, most=most))


def span_of_steps(tx: Tx, task: str, *, first: int = 0) -> tuple[int, int]:
    """Of the active steps from a number on: the number of the earliest (0 if there are none), and how many."""
    given = {"user": tx.user_id, "kind": stable_hash(task, "step"), "first": first, "last": ALL}
    earliest, count = tx.connection.execute(_SPAN, given).one()
    return earliest or 0, count


def steps_under(tx: Tx, summary: Node) -> list[Node]:
    """The steps that a summary stands for, whether or not it has since been abandoned."""
    standing = (nodes.c.abandoned_by == _ACTIVE) | (nodes.c.abandoned_by > summary.number)
    found = _SELECT.where(_OF_TASK, _IN_RANGE, nodes.c.op == "step", standing)
    return _in_order(_run(tx, found, of=summary.task, first=summary.payload["first"], last=summary.payload["last"]))


def doubts(tx: Tx, task: str, most: int) -> list[Node]:
    """The latest verdicts against summaries that are still on the active path."""
    return _in_order(_run(tx, _DOUBTS, kind=stable_hash(task, "verdict"), most=most))


def abandoned_effects(tx: Tx, task: str, most: int) -> list[Node]:
    return _in_order(_run(tx, _EFFECTS, kind=stable_hash(task, "step"), most=most))


def effects_of(tx: Tx, revise: Node) -> list[Node]:
    """The steps with side effects that one revise abandoned."""
    return _in_order(
        _run(tx, _EFFECTS.where(nodes.c.abandoned_by == revise.number), kind=stable_hash(revise.task, "step"), most=ALL)
    )


def revisions(tx: Tx, task: str, most: int) -> list[Node]:
    """The latest revises, also those on branches that were abandoned in their turn."""
    return _in_order(
        _run(tx, _LATEST.where(_OF_OP).order_by(nodes.c.number.desc()), kind=stable_hash(task, "revise"), most=most)
    )


def revise_that_abandoned(tx: Tx, task: str, action: str) -> Node | None:
    """The latest revise that gave up a step with this action."""
    number = tx.connection.scalar(_GIVEN_UP, {"user": tx.user_id, "action": _action_hash(task, action)})
    found = _run(tx, _AT_NUMBER, of=task, place=number) if number else []
    return next((node for node in found if node.op == "revise"), None)


def by_ids(tx: Tx, ids: Sequence[str]) -> list[Node]:
    """The nodes that still exist, in the order asked for."""
    found = {node.id: node for node in _run(tx, _BY_IDS, ids=list(ids))} if ids else {}
    return [found[id] for id in ids if id in found]


def by_prefix(tx: Tx, prefix: str) -> list[Node]:
    return _run(tx, _SELECT.where(events.c.user_id == tx.user_id, starts_with(events.c.id, prefix)).limit(50))


def everything(tx: Tx, task: str) -> list[Node]:
    return _in_order(_run(tx, _SELECT.where(_OF_TASK), of=task))


def across_tasks(tx: Tx, op: Literal["open", "experience"], *, most: int, before_key: int | None = None) -> list[Node]:
    """The goals, or the procedures and lessons, of all of the user's tasks, newest first."""
    found = _LATEST.where(_MINE, _UNNUMBERED, nodes.c.op == op, nodes.c.key < (before_key or tx.end_key))
    return _run(tx, found.order_by(nodes.c.key.desc()), most=most)


def _run(tx: Tx, statement: Any, **given: Any) -> list[Node]:
    return [Node(*row) for row in tx.connection.execute(statement, {"user": tx.user_id, **given}).all()]


def _in_order(found: list[Node]) -> list[Node]:
    # Two stores that ran one task apart use the same numbers. The id makes both order them alike after a sync.
    return sorted(found, key=lambda node: (node.number, node.at, node.id))


def _action_hash(task: str, action: str) -> int:
    return stable_hash(task, *action.casefold().split())
