"""Explicit writes and corrections. Their words become a record exactly as they are, whatever any model says.

A payload may hold `kind`, `fields`, `listed`, the ids that the entry `corrects` or `restores`, their `anchors`, and the
time that it `acts_at` if that is not its own. One without words may name another statement as the `successor`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from keepsay._base.entries import Entry, is_id, is_wordless
from keepsay._base.types import RecordKind
from keepsay._extract.claims import Batch, Claim
from keepsay._records.statements import arrival, statements, written_id
from keepsay._records.store.edits import Edit
from keepsay._records.store.records import Statement
from keepsay._store.tables import microseconds
from keepsay._text.passages import Span

WRITTEN = ("write", "correction")


def kind_given(entry: Entry) -> RecordKind | None:
    return entry.payload.get("kind") if entry.payload.get("kind") in get_args(RecordKind) else None


def is_read(entry: Entry) -> bool:
    """Whether the extractor has anything to say about this entry."""
    return entry.type not in WRITTEN or not (is_wordless(entry) or kind_given(entry) in ("vault", "resource"))


def read(entry: Entry, batch: Batch, found: Sequence[Claim]) -> tuple[Statement, list[Claim]]:
    """Its record and, if that holds several facts, each of them too: they can then replace and be replaced."""
    kind, whole = kind_given(entry), Span(0, len(entry.text))
    claim = Claim(kind=found[0].kind if found else "semantic", text=entry.text, event_key=entry.key, span=whole)
    # One fact must not speak for all of a longer text, and take it along when it is replaced.
    if len(found) == 1 and not any(
        map(str.isalnum, entry.text[: found[0].span.start] + entry.text[found[0].span.end :])
    ):
        claim, found = replace(found[0], text=entry.text, span=whole), []
    if claim.kind == "episodic" and claim.at is None:  # What is written down with no date is meant to hold.
        claim = replace(claim, kind="semantic")
    given = entry.payload.get("fields")
    claim = replace(
        claim, kind=kind or claim.kind, fields={**claim.fields, **(given if isinstance(given, dict) else {})}
    )
    has_parts = claim.kind in ("core", "semantic") and not entry.from_pack
    facts = [fact for fact in found if has_parts and fact.kind in ("core", "semantic")]
    # Core holds the whole text already.
    parts = [replace(fact, kind="semantic") for fact in facts] if claim.kind == "core" else facts
    return statements(entry, batch, [claim], "write")[0], parts


def edits_of(entry: Entry) -> list[Edit]:
    if entry.type != "correction" or entry.from_pack:
        return []
    named = entry.payload.get("successor")
    successor = written_id(entry) if not is_wordless(entry) else named if is_id(named) else None
    acts_at = entry.payload.get("acts_at", microseconds(entry.at))
    made = {
        id: Edit(entry.key, id, action == "restores", successor, acts_at, arrival(entry))
        for action in ("corrects", "restores")
        if isinstance(ids := entry.payload.get(action), list)
        for id in filter(is_id, ids)
    }
    return list(made.values())
