"""Applies the reconciler to the part of the store that a change can reach, and saves what differs."""

from collections.abc import Sequence

from keepsay._records.reconcile import reconcile
from keepsay._records.store import anchors, edits, records, verdicts
from keepsay._records.store.records import Moment, Statement
from keepsay._store.users import Tx


def revise(
    tx: Tx, *, added: Sequence[Statement] = (), removed: Sequence[Statement] = (), edited: Sequence[Statement] = ()
) -> None:
    """Adds and removes statements. `edited` are stored ones whose edits or verdicts have just changed."""
    changes = [*added, *removed]
    if not changes and not edited:
        return
    since = min(row.moment for row in (*changes, *edited))
    facts = {row.fact for row in (*changes, *edited)} | {row.replaces for row in changes if row.replaces}
    stored = _reachable(tx, facts, {row.slot for row in changes if row.sweeps and row.slot}, since)
    records.remove(tx, (row.key for row in removed))
    for row in removed:
        stored.pop(row.id, None)

    rows = [*stored.values(), *added]
    challengers = {row.id: row for row in (*records.challengers(tx, rows, since), *rows) if row.moment >= since}
    made = [*edits.since(tx, since[0]), *verdicts.endings_since(tx, since[0])]
    made = [edit for edit in made if (edit.said_at, edit.arrival) >= since]
    _save(tx, stored, reconcile(rows, challengers.values(), edits.anchored(tx, made, added)))
    anchors.add(tx, filter(None, map(anchors.of, added)))


def _reachable(tx: Tx, facts: set[int], slots: set[int], since: Moment) -> dict[str, Statement]:
    """A record stands in for its earlier repeats, so news in time order costs the same however long the past is."""
    rows = records.open_at(tx, "fact", facts, since) + records.open_at(tx, "slot", slots, since)
    # An explicit write may head repeats that were said before it, and that news can part from it.
    straddling = {row.record_id for row in rows if row.moment >= since}
    rows += records.by(tx, "repeats", (row.id for row in rows if row.maker == "write" and row.id in straddling))
    return {row.id: row for row in rows}


def _save(tx: Tx, stored: dict[str, Statement], settled: Sequence[Statement]) -> None:
    new, changed, merged = [], [], {}
    for row in settled:
        before = stored.get(row.id)
        if before is None or (before.repeats and not row.repeats):
            new.append(row)
        elif (before.repeats != row.repeats) if row.repeats else (before != row):
            changed.append(row)
            if row.repeats and not before.repeats:
                merged[row.id] = row.repeats
    records.redirect(tx, merged)
    records.settle(tx, changed)
    # A repeat that has become a record takes a new key, so that readers who go by keys notice it.
    records.remove(tx, (row.key for row in new if row.id in stored))
    records.add(tx, sorted(new, key=lambda row: (row.event_key, row.start, row.id)))
