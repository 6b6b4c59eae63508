"""Finds the current statement that should rank above an earlier one."""

from collections.abc import Iterable, Mapping, Sequence

from keepsay._records.store import records, verdicts
from keepsay._records.store.records import Statement
from keepsay._store.users import Tx

# A statement is followed through at most this many replacements, with one query for each.
MAX_HOPS = 200


def successors(tx: Tx, first: dict[int, str], at: int) -> dict[int, Statement]:
    """Follows each statement id in `first` through its replacements, to the statement that was current at a time."""
    found: dict[int, Statement] = {}
    latest: dict[int | None, Statement | None] = {}
    pending = first
    for _ in range(MAX_HOPS):
        rows = {row.id: row for row in records.by(tx, "id", pending.values())}
        waiting, pending = pending, {}
        for place, row in ((place, rows[id]) for place, id in waiting.items() if id in rows):
            last = row
            if row.is_outdated(at) and row.sweeps:  # A value that has changed often: go straight to the last.
                if row.slot not in latest:
                    latest[row.slot] = records.latest_in_slot(tx, row, at)
                newest = latest[row.slot]
                last = newest if newest and not _denies_one_value(newest) else row
            if not last.is_outdated(at):
                found[place] = last
            elif last.ended_by:
                pending[place] = last.ended_by
        if not pending:
            break
    return found


def probable_updates(tx: Tx, groups: Mapping[int, Sequence[Statement]], at: int) -> dict[int, Statement]:
    """For each group of statements, the last current statement that the judge thinks may have replaced one."""
    earlier = {group: [row.id for row in rows] for group, rows in groups.items()}
    last: dict[int, str] = {}
    for _ in range(MAX_HOPS):  # An update may have been updated in turn.
        found = verdicts.against(tx, (id for ids in earlier.values() for id in ids), at)
        found.sort(key=lambda each: (each.said_at, each.arrival))
        later = {group: each.later for group, ids in earlier.items() for each in found if each.earlier in ids}
        if not later:
            break
        last |= later
        earlier = {group: [id] for group, id in later.items()}
    updates = successors(tx, last, at).items()
    return {group: new for group, new in updates if not all(are_apart(old, new) for old in groups[group])}


def newer_value(tx: Tx, rows: Iterable[Statement], at: int) -> Statement | None:
    """A later value for one of these statements' slots, where the slot may hold only one and yet both are current."""
    for row in rows:
        if row.slot and row.positive and row.single_valued != "no":
            last = records.latest_in_slot(tx, row, at)
            if last and last.order > row.order and last.fact != row.fact and last.event_key != row.event_key:
                return None if last.is_outdated(at) or _denies_one_value(last) else last
    return None


def are_apart(old: Statement, new: Statement) -> bool:
    """Slots are exact, so they overrule the judge: on whom a statement is about, and on "the capital of Peru"."""
    return bool(old.slot and new.slot) and (
        old.subject != new.subject or (old.single_valued == "yes" and old.slot != new.slot)
    )


def _denies_one_value(row: Statement) -> bool:
    return not row.positive and bool(row.value)
