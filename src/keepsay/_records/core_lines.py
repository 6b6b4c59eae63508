"""Which core records make up the two blocks, and how they read in a context."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from keepsay._records import restores
from keepsay._records.store import record_views, records
from keepsay._records.store.records import NOW, Statement
from keepsay._store import log
from keepsay._store.users import Tx

BLOCK_CHARACTERS = 5_000
CONTEXT_LINES = 60
# More records are read than a context can show, so that newer facts do not push out an old allergy.
RECORDS_READ = 300
# Facts in these areas can bear on a request that has nothing in common with them: a nut allergy, and "book a table".
ESSENTIAL_AREAS = ("identity", "health", "food")

_FIRST_PERSON = re.compile(r"(?i)(?:I|my|we|our)\b")


class Importance(IntEnum):
    """Lines above `ORDINARY` are in every context while they fit. The request decides among the others."""

    ORDINARY = 0
    ESSENTIAL = 1
    INSTRUCTION = 2
    WRITTEN = 3
    RESTORED = 4


class CoreLine(NamedTuple):
    """A line for a context, and the place in the log where it was said."""

    text: str
    importance: Importance
    event_key: int
    start: int


def fitting(tx: Tx, limit: int, now: int, as_of: int = NOW) -> list[Statement]:
    """Up to `limit` records that fit their block, most important first."""
    found = record_views.core(tx, as_of, max(limit, RECORDS_READ))
    importance = {key: _importance(maker, fields) for key, maker, fields in found}
    keys = sorted(importance, key=importance.__getitem__, reverse=True)[:limit]
    rows = {row.key: row for row in records.by(tx, "key", keys)}
    used: Counter[str] = Counter()
    kept = []
    for row in map(rows.__getitem__, keys):
        block, length = block_of(row), len(line_of(row.text))
        if used[block] + length <= BLOCK_CHARACTERS and not row.has_expired(now):
            used[block] += length + 1
            kept.append(row)
    return kept


def block_of(row: Statement) -> str:
    return "persona" if row.fields.get("block") == "persona" else "human"


def line_of(text: str) -> str:
    return " ".join(text.split())


def core_lines(tx: Tx, now: int, as_of: int, scopes: Collection[str | None] | None = None) -> list[CoreLine]:
    """Core memory as it stood at `as_of`, most important first. With `scopes`, only what was said in one of them."""
    rows = fitting(tx, CONTEXT_LINES, now, as_of)
    if scopes is not None:
        members = record_views.members(tx, rows)
        entries = log.by_keys(tx, (row.event_key for row in members))
        here = {row.record_id for row in members if (entry := entries.get(row.event_key)) and entry.scope in scopes}
        rows = [row for row in rows if row.id in here]
    parts = records.by(tx, "event_key", (row.event_key for row in rows if row.maker == "write" and not row.slot))
    notes: defaultdict[int, str] = defaultdict(str)
    for part in sorted(part for part in parts if part.is_outdated(as_of)):
        notes[part.event_key] += f' (outdated: "{line_of(part.text)}")'
    restored = {
        each.row.record_id for each in restores.in_force(tx, as_of) if each.row and any(map(each.overrules, rows))
    }
    lines: dict[str, CoreLine] = {}
    for row in sorted(rows, key=lambda row: row.id not in restored):
        text = _in_context(row) + notes[row.event_key] + f" ({restores.NOTE})" * (row.id in restored)
        importance = Importance.RESTORED if row.id in restored else _importance(row.maker, row.fields)
        lines.setdefault(text, CoreLine(text, importance, row.event_key, row.start))
    return list(lines.values())


def _importance(maker: str, fields: Mapping[str, Any]) -> Importance:
    if maker == "write":
        return Importance.WRITTEN
    if fields.get("block") == "persona":
        return Importance.INSTRUCTION
    # A language model's records have no area, so none of its facts can be told to matter less.
    is_essential = fields.get("type") != "preference" and fields.get("area") in (*ESSENTIAL_AREAS, None)
    return Importance.ESSENTIAL if is_essential else Importance.ORDINARY


def _in_context(row: Statement) -> str:
    """A line that the user wrote may not say whom it is about."""
    line = line_of(row.text)
    if row.maker == "write" and block_of(row) == "persona":
        return f"Persona: {line}"
    return f"The user: {line}" if _FIRST_PERSON.match(line) else line
