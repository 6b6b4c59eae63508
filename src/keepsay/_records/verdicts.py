"""Keeps the judge's verdicts and the statements that they are about in step."""

from collections.abc import Sequence

from keepsay._records.statements import repeating
from keepsay._records.store import records, verdicts
from keepsay._records.store.records import Statement
from keepsay._records.store.verdicts import SURELY_REPEATS
from keepsay._store import jobs
from keepsay._store.users import Tx


def with_repeats(tx: Tx, by_event: dict[int, list[Statement]]) -> dict[int, list[Statement]]:
    """Gives each statement that was judged to repeat an earlier one that one's meaning, and so its record."""
    judged = [each for each in verdicts.by(tx, "later_event_key", by_event) if each.repeats >= SURELY_REPEATS]
    if not judged:
        return by_event
    rows = {row.id: row for row in records.by(tx, "id", (each.earlier for each in judged))}
    rows |= {row.id: row for own in by_event.values() for row in own}
    for verdict in sorted(judged, key=lambda each: (each.said_at, each.arrival, each.repeats)):
        if verdict.earlier in rows and verdict.later in rows:
            own, meaning = by_event[verdict.later_event_key], rows[verdict.later].meaning
            twins = [rows[row.id] for row in own if rows[row.id].meaning == meaning]
            rows |= {row.id: repeating(row, rows[verdict.earlier]) for row in twins}
    return {key: [rows[row.id] for row in own] for key, own in by_event.items()}


def withdraw_verdicts(tx: Tx, leaving: Sequence[Statement]) -> list[Statement]:
    """Removes the verdicts on statements that are about to go, and gives the statements that those may have ended.

    The other side of each is compared again, as it may now bear on something else.
    """
    ids, event_keys = {row.id for row in leaving}, {row.event_key for row in leaving}
    touching = {*verdicts.by(tx, "earlier_event_key", event_keys), *verdicts.by(tx, "later_event_key", event_keys)}
    gone = [each for each in touching if not ids.isdisjoint((each.earlier, each.later))]
    verdicts.remove(tx, gone)
    others = {key for each in gone for key in (each.earlier_event_key, each.later_event_key)} - event_keys
    jobs.add_again(tx, sorted(others), ("compare",))
    return records.by(tx, "id", {each.earlier for each in gone} - ids)
