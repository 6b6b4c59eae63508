"""Keeps a user's edits in force when the extractor no longer cuts an event as it did when they were made."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, cast

from keepsay._base.entries import BLANK, Entry
from keepsay._base.types import Profile, RecordKind
from keepsay._extract.claims import Batch, Claim
from keepsay._records.statements import statements
from keepsay._records.store import anchors, records
from keepsay._records.store.anchors import Anchor
from keepsay._records.store.records import Statement
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.passages import Span, sentences


def for_payload(rows: Iterable[Statement]) -> list[list[Any]]:
    """Anchors as an edit carries them to other stores: the statement's id, the event's id, the span and the kind."""
    return [[row.id, row.event_id, row.start, row.stop, each.kind] for row in rows if (each := anchors.of(row))]


def keep_carried(tx: Tx, entries: Iterable[Entry]) -> None:
    """Stores the anchors that these edits carry."""
    own = (entry for entry in entries if entry.type == "correction" and not entry.from_pack)
    carried = [each for entry in own for each in entry.payload.get("anchors", ())]
    events = log.by_ids(tx, (event_id for _, event_id, *_ in carried))
    anchors.add(
        tx,
        (
            Anchor(id, events[event_id].key, start, stop, kind)
            for id, event_id, start, stop, kind in carried
            if event_id in events and start < stop <= len(events[event_id].text)
        ),
    )


def fitted(entry: Entry, batch: Batch, claims: Sequence[Claim], edited: Sequence[Anchor]) -> list[Statement]:
    """The statements of an extractor's claims, such that each edited anchor has some, and none much wider than it."""
    rows = statements(entry, batch, claims, "rule")
    ids = {row.id for row in rows}
    if former := [each for each in edited if each.id not in ids and each.kind != "habit"]:
        rows = statements(entry, batch, (part for claim in claims for part in _divided(claim, entry, former)), "rule")
        rows += [quoted(entry, batch, each) for each in former if is_intact(each, entry) and not each.heirs(rows)]
    return rows


def is_intact(anchor: Anchor, entry: Entry) -> bool:
    return not entry.superseded and BLANK not in entry.text[anchor.start : anchor.stop]


def quoted(entry: Entry, batch: Batch, anchor: Anchor) -> Statement:
    """An anchor's own words, under its id, for when the extractor makes nothing of them."""
    span = Span(anchor.start, anchor.stop)
    kind = cast(RecordKind, anchor.kind if anchor.kind in ("core", "episodic", "resource") else "semantic")
    claim = Claim(kind=kind, text=span.of(entry.text), event_key=entry.key, span=span)
    return statements(entry, batch, [claim], "rule")[0]._replace(id=anchor.id)


def successor(tx: Tx, anchor: Anchor) -> Statement | None:
    """What an id names after its statement has gone. None if any of its words were forgotten.

    That is today's statement of the same sentence. Failing one, it is a quotation that is stored nowhere, so that
    correcting or forgetting the id reaches just the words that it did before.
    """
    entry = log.by_keys(tx, [anchor.event_key])[anchor.event_key]
    if not is_intact(anchor, entry):
        return None
    heirs = anchor.heirs(records.by(tx, "event_key", [entry.key]))
    if len(heirs) == 1 and _is_in_place_of(heirs[0], anchor, entry):
        return heirs[0]
    quotation = quoted(entry, Batch(entries=[entry], profile=Profile(names=(), timezone="UTC")), anchor)
    if last := max(heirs, key=lambda row: row.ended_at, default=None):
        quotation = quotation._replace(ended_by=last.ended_by, ended_at=last.ended_at, ended_arrival=last.ended_arrival)
    return quotation._replace(expires_at=microseconds(entry.expires_at) if entry.expires_at else None)


def _is_in_place_of(row: Statement, anchor: Anchor, entry: Entry) -> bool:
    said = sentences(entry.text[row.start : row.stop])
    is_no_wider = all(anchor.overlaps(row.start + start, row.start + end) for start, end in said)
    return is_no_wider and row.start <= anchor.start and anchor.stop <= row.stop


def _divided(claim: Claim, entry: Entry, edited: Sequence[Anchor]) -> Iterator[Claim]:
    """A quotation of several sentences, cut so that an edit of one leaves the others as they are."""
    words, offset = claim.span.of(entry.text), claim.span.start
    if claim.attribute or claim.kind == "resource" or words not in claim.text:
        yield claim
        return
    spans = [Span(offset + start, offset + end) for start, end in sentences(words)]
    runs = [list(run) for _, run in groupby(spans, key=lambda span: [each.overlaps(*span) for each in edited])]
    for span in [Span(run[0].start, run[-1].end) for run in runs] if len(runs) > 1 else [claim.span]:
        yield replace(claim, span=span, text=claim.text.replace(words, span.of(entry.text), 1))
