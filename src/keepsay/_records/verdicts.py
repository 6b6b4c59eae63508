"""Keeps the judge's verdicts and the statements that they are about in step."""

from collections.abc import Sequence

from keepsay._records.statements import repeating
from keepsay._records.store import records, verdicts
from keepsay._records.store.records import Statement
from keepsay._records.store.verdicts import SURELY_REPEATS
from keepsay._store import jobs
from keepsay._store.tables import compact_json
from keepsay._store.users import Tx


def as_judged(tx: Tx, by_event: dict[int, list[Statement]]) -> dict[int, list[Statement]]:
    """A statement that repeats an earlier one joins its record. One that replaces a line of core takes its place."""
    judged = [each for each in verdicts.by(tx, "later_event_key", by_event) if each.is_sure]
    if not judged:
        return by_event
    rows = {row.id: row for row in records.by(tx, "id", (each.earlier for each in judged))}
    rows |= {row.id: row for own in by_event.values() for row in own}
    for verdict in sorted(judged, key=lambda each: (each.said_at, each.arrival, each.repeats, each.earlier)):
        earlier, later = rows.get(verdict.earlier), rows.get(verdict.later)
        if earlier and later and verdict.repeats >= SURELY_REPEATS:
            twins = [rows[row.id] for row in by_event[later.event_key] if rows[row.id].meaning == later.meaning]
            rows |= {row.id: repeating(row, earlier) for row in twins}
        elif earlier and later and earlier.kind == "core" and (later.kind, later.maker) == ("episodic", "rule"):
            details = compact_json(later.fields | {"block": earlier.fields.get("block", "human")})
            rows[later.id] = later._replace(kind="core", prominence=1, valid_until=None, details=details)
    return {key: [rows[row.id] for row in own] for key, own in by_event.items()}


def withdraw_verdicts(tx: Tx, leaving: Sequence[Statement]) -> list[Statement]:
    """Removes the verdicts on statements that are about to go, and gives the statements that those may have ended.

    The other side of each is derived and compared again, as it may now bear on something else.
    """
    ids, event_keys = {row.id for row in leaving}, {row.event_key for row in leaving}
    touching = {*verdicts.by(tx, "earlier_event_key", event_keys), *verdicts.by(tx, "later_event_key", event_keys)}
    gone = [each for each in touching if not ids.isdisjoint((each.earlier, each.later))]
    verdicts.remove(tx, gone)
    others = {key for each in gone for key in (each.earlier_event_key, each.later_event_key)} - event_keys
    jobs.add_again(tx, sorted(others), ("rederive", "compare"))
    return records.by(tx, "id", {each.earlier for each in gone} - ids)
