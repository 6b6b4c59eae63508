"""Takes in a language model's checked claims: whose words each uses, and which statements it replaces."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from keepsay._base.entries import Entry
from keepsay._extract.claims import Batch, Claim
from keepsay._extract.typed import DATA
from keepsay._records import proposals as accepted
from keepsay._records import typed
from keepsay._records.derive import derive_now
from keepsay._records.proposals import Accepted
from keepsay._records.statements import statements
from keepsay._records.store import edits, record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._text.passages import Span
from keepsay._text.words import terms

# How many messages back a language model's claim may draw on.
CONTEXT_MESSAGES = 3


def accept(user_store: UserStore, tx: Tx, batch: Batch, claims: Sequence[Claim]) -> None:
    """Notes that a model has read the batch's entries, keeps its checked claims with them, and reconciles these."""
    entries = {entry.key: entry for entry in batch.entries}
    kept: dict[int, list[Accepted]] = {key: [] for key in entries}
    kept |= accepted.load(tx, entries)

    def keep(claim: Claim, carried_from: tuple[str, ...] = ()) -> None:
        entry = entries[claim.event_key]
        others = [each for each in (*batch.earlier, *batch.entries) if each.session == entry.session]
        others = sorted((each for each in others if _place(each) < _place(entry)), key=_place)
        context = tuple(each.id for each in accepted.lenders(claim, entry, batch, others[-CONTEXT_MESSAGES:]))
        new = Accepted(
            accepted.without_old_value(replace(claim, replaces_id=""), entry),
            _replaced_by(tx, batch, entry, claim),
            tuple(dict.fromkeys([*context, *carried_from])),
        )
        if new not in kept[entry.key]:
            kept[entry.key].append(new)

    for claim in claims:
        if DATA not in claim.fields:
            keep(claim)
    accepted.save(tx, kept)
    derive_now(user_store, tx, [entries[key] for key in kept if kept[key]])
    # Each record of the user's own types builds on the one before it, so they are stored one by one.
    for claim in claims:
        if DATA in claim.fields:
            keep(*typed.completed(tx, batch, entries[claim.event_key], claim))
            accepted.save(tx, {claim.event_key: kept[claim.event_key]})
            derive_now(user_store, tx, [entries[claim.event_key]])


def _place(entry: Entry) -> tuple[datetime, int]:
    return entry.at, entry.key


def _replaced_by(tx: Tx, batch: Batch, entry: Entry, claim: Claim) -> tuple[str, ...]:
    """The statements that a model's claim names as replaced, where its event has the authority to replace them."""
    (row,) = statements(entry, batch, [claim], "model")
    named = records.open_at(tx, "fact", [row.replaces], row.moment) if row.replaces else []
    named = [*(old for old in named if old.slot and old.positive), *records.by(tx, "id", [claim.replaces_id])]
    named += _built_in_copies(tx, record_views.members(tx, record_views.heads(tx, named)))
    ended = [old for old in named if old.trust <= row.trust and old.order < row.order]
    return tuple(row.id for row in edits.sample(record_views.members(tx, record_views.heads(tx, ended))))


def _built_in_copies(tx: Tx, rows: Sequence[Statement]) -> list[Statement]:
    """Built-in statements that give the same value in the same words as a model's, but under a slot of their own."""
    modelled = [row for row in rows if row.maker == "model" and terms(row.value)]
    return [
        other
        for other in records.by(tx, "event_key", (row.event_key for row in modelled))
        for row in modelled
        if other.maker == "rule"
        and (other.event_key, other.positive) == (row.event_key, row.positive)
        and Span(other.start, other.stop).overlaps(Span(row.start, row.stop))
        and set(terms(row.value)) <= set(terms(other.text))
    ]
