"""Which core records make up the two blocks, and how they read in a context."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from keepsay._records import restores
from keepsay._records.store import record_views, records
from keepsay._records.store.records import NOW, Statement
from keepsay._store import log
from keepsay._store.users import Tx

BLOCK_CHARACTERS = 5_000
CONTEXT_LINES = 60

_FIRST_PERSON = re.compile(r"(?i)(?:I|my|we|our)\b")


def fitting(tx: Tx, limit: int, now: int, as_of: int = NOW) -> list[Statement]:
    """The records that fit their block, most important first."""
    used: Counter[str] = Counter()
    kept = []
    for row in record_views.core(tx, as_of, limit):
        block, length = block_of(row), len(line_of(row.text))
        if used[block] + length <= BLOCK_CHARACTERS and not row.has_expired(now):
            used[block] += length + 1
            kept.append(row)
    return kept


def block_of(row: Statement) -> str:
    return "persona" if row.fields.get("block") == "persona" else "human"


def line_of(text: str) -> str:
    return " ".join(text.split())


def core_lines(tx: Tx, now: int, as_of: int, scopes: Collection[str | None] | None = None) -> list[str]:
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
    rows.sort(key=lambda row: row.id not in restored)
    lines = (_in_context(row) + notes[row.event_key] + f" ({restores.NOTE})" * (row.id in restored) for row in rows)
    return list(dict.fromkeys(lines))


def _in_context(row: Statement) -> str:
    """A line that the user wrote may not say whom it is about."""
    line = line_of(row.text)
    if row.maker == "write" and block_of(row) == "persona":
        return f"Persona: {line}"
    return f"The user: {line}" if _FIRST_PERSON.match(line) else line
