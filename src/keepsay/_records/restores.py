"""What the user has restored, and which other statements each restore overrules."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from keepsay._records.store import edits, records, verdicts
from keepsay._records.store.edits import Edit
from keepsay._records.store.records import Statement
from keepsay._records.successors import MAX_HOPS
from keepsay._store import log
from keepsay._store.users import Tx

NOTE = "the user restored this, so it holds over what had replaced it"
# A read looks at only this many of the latest restores.
MAX_RESTORES = 300


@dataclass(frozen=True)
class Restore:
    """A statement that is current again or, with no `row`, a whole event. `replaced_by` had stood in its place."""

    edit: Edit
    event_key: int
    row: Statement | None
    replaced_by: frozenset[str]

    def is_in(self, event_key: int, rows: Sequence[Statement]) -> bool:
        if self.row is None:
            return event_key == self.event_key
        return any(row.record_id == self.row.record_id for row in rows)

    def overrules(self, other: Statement) -> bool:
        """Whether the other statement had replaced this one, and was said before the restore."""
        row = self.row
        if other.order > self.edit.order or (row and other.record_id == row.record_id):
            return False
        if other.id in self.replaced_by or row is None or other.order < row.order:
            return other.id in self.replaced_by
        is_rival = other.sweeps or other.single_valued != "no" or other.fact == row.fact
        return other.replaces == row.fact or bool(row.slot and other.slot == row.slot and is_rival)


def in_force(tx: Tx, at: int) -> list[Restore]:
    """The restores that held at a time, the latest first."""
    made = edits.restores(tx, at, MAX_RESTORES)
    if not made:
        return []
    events = log.by_ids(tx, (edit.target for edit in made))
    corrected = edits.corrections(tx, events, at)
    found: list[tuple[Edit, int, Statement | None]] = [
        (edit, row.event_key, row) for edit, row in edits.anchored(tx, made) if not row.is_outdated(at)
    ]
    with_records = {row.event_key for row in records.by(tx, "event_key", (entry.key for entry in events.values()))}
    plain_events = {
        id: entry.key for id, entry in events.items() if id not in corrected and entry.key not in with_records
    }
    found += ((edit, plain_events[edit.target], None) for edit in made if edit.target in plain_events)

    rows = [row for _, _, row in found if row]
    undone = [edit for edit in edits.naming(tx, rows, events) if edit.successor and not edit.restores]
    replaced = [(row.id, edit.successor) for edit, row in edits.anchored(tx, undone)]
    replaced += ((edit.target, edit.successor) for edit in undone)
    replaced += ((each.earlier, each.later) for each in verdicts.against(tx, (row.id for row in rows), at))
    chains = _replacements(tx, [successor for _, successor in replaced if successor])
    replaced_by: defaultdict[str, set[str]] = defaultdict(set)
    for id, successor in replaced:
        replaced_by[id] |= chains[successor or ""]
    return [
        Restore(edit, key, row, frozenset(replaced_by[row.id if row else edit.target]))
        for edit, key, row in sorted(found, key=lambda each: each[0].order, reverse=True)
    ]


def _replacements(tx: Tx, ids: Sequence[str]) -> dict[str, set[str]]:
    """For each statement, itself and those that have replaced it in turn."""
    chains, tips = {id: {id} for id in ids}, {id: id for id in ids}
    for _ in range(MAX_HOPS):
        following = {row.id: row.ended_by for row in records.by(tx, "id", tips.values()) if row.ended_by}
        tips = {first: following[tip] for first, tip in tips.items() if tip in following}
        if not tips:
            break
        for first, tip in tips.items():
            chains[first].add(tip)
    return chains
