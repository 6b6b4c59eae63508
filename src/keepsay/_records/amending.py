"""Makes the entries that end or restore records: what each acts on, and its place after that in the order of saying."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from keepsay._base.entries import Draft, Entry
from keepsay._log.append import Arrival, Outcome, admit
from keepsay._records import anchoring
from keepsay._records.statements import arrival, written_id
from keepsay._records.store import edits, record_views, records
from keepsay._records.store.records import Moment, Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store.tables import microseconds, moment
from keepsay._store.users import Tx


def wordless(label: str) -> Draft:
    return Draft(type="correction", text=label, payload={"wordless": True})


RESTORING = wordless("Restored.")


def acting_on(
    tx: Tx,
    entry: Entry,
    action: Literal["corrects", "restores"],
    heads: Sequence[Statement] = (),
    events: Sequence[Entry] = (),
    *,
    keeps_date: bool = False,
) -> Entry:
    """The entry as an edit of these records and whole events. It follows them, whatever the clock says.

    One that `keeps_date` is not moved in time. Its payload then says from when it acts.
    """
    rows = _targets(tx, heads)
    payload: dict[str, Any] = {action: [*(event.id for event in events), *(row.id for row in rows)]}
    payload["anchors"] = anchoring.for_payload(rows)
    said_at, arrived = max(_moments(tx, action, rows, events))
    if microseconds(entry.at) <= said_at:
        entry = replace(entry, learned_at=max(entry.learned_at, moment(arrived + 1)))
        if keeps_date:
            payload["acts_at"] = said_at
        else:
            entry = replace(entry, at=moment(said_at).astimezone(entry.at.tzinfo))
    return with_payload(entry, payload)


def with_payload(entry: Entry, more: Mapping[str, Any]) -> Entry:
    return replace(entry, payload={**entry.payload, **more})


def admit_edit(
    user_store: UserStore, tx: Tx, label: Arrival, action: Literal["corrects", "restores"], heads: Sequence[Statement]
) -> None:
    if heads:
        admit(user_store, tx, [replace(label, entry=acting_on(tx, label.entry, action, heads))])


def uphold(user_store: UserStore, tx: Tx, restoring: Arrival, saved: Iterable[Outcome]) -> None:
    """What a person has just saved is current, even if something with a later date would have replaced it."""
    rows = records.by(tx, "id", (written_id(each.entry) for each in saved if each.status == "added"))
    admit_edit(
        user_store, tx, restoring, "restores", record_views.heads(tx, (row for row in rows if row.is_outdated()))
    )


def _targets(tx: Tx, heads: Sequence[Statement]) -> list[Statement]:
    """An explicit write takes along the facts that were read from it."""
    parts = records.by(tx, "event_key", (head.event_key for head in heads if head.maker == "write"))
    own = (row for head in heads for row in edits.sample(record_views.members(tx, [head])))
    return list({row.id: row for row in (*own, *(row for row in parts if row.maker == "rule"))}.values())


def _moments(tx: Tx, action: str, rows: Sequence[Statement], events: Sequence[Entry]) -> list[Moment]:
    """Of the targets, of earlier edits of them and, for a restore, of all that would end them."""
    rows = [*rows, *records.by(tx, "event_key", (event.key for event in events))]
    made = edits.naming(tx, rows, [*(event.id for event in events), *(row.event_id for row in rows)])
    if action == "restores" and rows:
        since = min(row.moment for row in rows)
        rows += records.challengers(tx, rows, since) + records.open_at(tx, "fact", [row.fact for row in rows], since)
    return [
        *((microseconds(event.at), arrival(event)) for event in events),
        *(row.moment for row in rows),
        *((row.ended_at, row.ended_arrival) for row in rows if action == "restores" and row.is_outdated()),
        *((edit.said_at, edit.arrival) for edit in made),
    ]
