"""What is new in memory and what it replaced, and the user's answers where the judge was unsure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from keepsay._base import checks
from keepsay._base.errors import ConflictError, InputError
from keepsay._base.types import Page, Record
from keepsay._log.append import admit, prepare
from keepsay._records.amending import RESTORING, acting_on, with_payload, wordless
from keepsay._records.lookup import find, unexpired
from keepsay._records.reading import list_records
from keepsay._records.store import edits, record_views, records, verdicts
from keepsay._records.store.records import Statement
from keepsay._records.store.verdicts import Verdict
from keepsay._records.successors import are_apart
from keepsay._runtime.user_store import UserStore
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

VERDICTS_PER_READ = 100

_CONFIRMING = wordless("Confirmed a change.")


@dataclass(frozen=True, kw_only=True)
class Change:
    record: Record
    replaced: list[Record]


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """Both records are current. `odds` are the judge's, that the later replaces the earlier."""

    earlier: Record
    later: Record
    odds: float


def changes(user_store: UserStore, *, limit: int, after: str | None) -> Page[Change]:
    """Every record, newest first, with those that it replaced."""
    page, replaced = list_records(user_store, limit=limit, after=after, outdated=True), defaultdict(list)
    with user_store.read() as tx:
        stated = record_views.members(tx, records.by(tx, "id", (record.id for record in page)))
        ended = _unexpired(user_store, records.by(tx, "ended_by", (row.id for row in stated)))
        for old in record_views.as_records(tx, ended, user_store.zone(tx)):
            replaced[old.superseded_by].append(old)
    return Page(items=[Change(record=record, replaced=replaced[record.id]) for record in page], next=page.next)


def doubts(user_store: UserStore, limit: int) -> list[Doubt]:
    """The newest of those that the user has not answered."""
    with user_store.read() as tx:
        found = list(islice(_unanswered(user_store, tx), checks.count("limit", limit)))
        rows = (row for old, new, _ in found for row in (old, new))
        shown = {record.id: record for record in record_views.as_records(tx, rows, user_store.zone(tx))}
    return [Doubt(earlier=shown[old.record_id], later=shown[new.record_id], odds=odds) for old, new, odds in found]


def answer(user_store: UserStore, earlier: str, later: str, *, replaces: bool) -> None:
    """Outdates the earlier record from when the later was said, or upholds it as `restore` would."""
    (label,) = prepare(user_store, [_CONFIRMING if replaces else RESTORING])
    with user_store.write() as tx:
        old, new = _record(user_store, tx, earlier), _record(user_store, tx, later)
        last_said = record_views.members(tx, [old])[-1]
        successor = next((row for row in record_views.members(tx, [new]) if row.order > last_said.order), None)
        if old.is_outdated() or successor is None:
            raise ConflictError("The earlier record has been replaced or said again since, so nothing was changed.")
        # It acts when the later was said, unless an edit since then would undo it.
        acts_at = max([successor.said_at, *(edit.said_at for edit in edits.naming(tx, [old], ()))])
        entry = acting_on(tx, label.entry, "corrects" if replaces else "restores", [old])
        details = {"acts_at": acts_at} | ({"successor": successor.id} if replaces else {})
        admit(user_store, tx, [replace(label, entry=with_payload(entry, details))])
    user_store.runtime.wake(user_store.user)


def _record(user_store: UserStore, tx: Tx, id: str) -> Statement:
    found = unexpired(user_store, find(tx, id))
    if not isinstance(found, Statement):
        raise InputError(f"{id} is not the id of a record.")
    return record_views.heads(tx, [found])[0]


def _unanswered(user_store: UserStore, tx: Tx) -> Iterator[tuple[Statement, Statement, float]]:
    """Each pair of records once, though the judge may have seen several of their statements."""
    seen = set()
    for skip in count(0, VERDICTS_PER_READ):
        if not (unsure := verdicts.unsure(tx, VERDICTS_PER_READ, skip)):
            return
        for old, new, odds in _still_open(user_store, tx, unsure):
            if (pair := (old.record_id, new.record_id)) not in seen:
                seen.add(pair)
                yield old, new, odds


def _still_open(
    user_store: UserStore, tx: Tx, unsure: Sequence[Verdict]
) -> Iterator[tuple[Statement, Statement, float]]:
    """To say the earlier statement again, or to restore it, is an answer."""
    judged = records.by(tx, "id", (id for each in unsure for id in (each.earlier, each.later)))
    rows = {row.id: row for row in _unexpired(user_store, judged) if not row.is_outdated()}
    stated = record_views.members(tx, record_views.heads(tx, rows.values()))
    upheld = {row.record_id: row.moment for row in stated}
    for edit, row in edits.anchored(tx, [edit for edit in edits.naming(tx, stated, ()) if edit.restores]):
        upheld[row.record_id] = max(upheld.get(row.record_id, row.moment), (edit.said_at, edit.arrival))
    for each in unsure:
        old, new = rows.get(each.earlier), rows.get(each.later)
        if old and new and upheld[old.record_id] < new.moment and not are_apart(old, new):
            yield old, new, round(each.replaces, 2)


def _unexpired(user_store: UserStore, rows: Sequence[Statement]) -> list[Statement]:
    now = microseconds(user_store.now())
    return [row for row in rows if not row.has_expired(now)]
