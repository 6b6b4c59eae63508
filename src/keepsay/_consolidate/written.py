"""Explicit writes and corrections. Their words become a record exactly as they are, whatever any model says.

A payload may hold `kind`, `fields`, and the ids that the entry `corrects` or `restores`.
"""

from dataclasses import replace
from typing import get_args

from keepsay._consolidate.claims import Batch, Claim
from keepsay._consolidate.statements import arrival, statements, written_id
from keepsay._entries import Entry, is_id
from keepsay._store.edits import Edit
from keepsay._store.records import Statement
from keepsay._store.tables import microseconds
from keepsay._text.passages import Span, sentences
from keepsay._types import RecordKind

WRITTEN = ("write", "correction")
MAX_FACT_CHARACTERS = 500


def is_wordless(entry: Entry) -> bool:
    """Whether this is an edit that only ends or restores something. Its text is a label, not a memory."""
    return entry.type == "correction" and entry.payload.get("wordless") is True


def statements_of(entry: Entry, batch: Batch) -> list[Statement]:
    """Its record and, if that holds several facts, each of them too: they can then replace and be replaced."""
    from keepsay._consolidate.rules import propose, read_statement

    if is_wordless(entry):
        return []
    (legible,) = batch.entries
    kind = entry.payload.get("kind") if entry.payload.get("kind") in get_args(RecordKind) else None
    if kind in ("vault", "resource"):
        claim = Claim(kind=kind, text=entry.text, event_key=entry.key, span=Span(0, len(entry.text)))
    else:
        claim = read_statement(legible.text, legible, batch.profile, kind)
    # A slot would let one fact speak for all of a longer text, and take it along when it is replaced.
    is_one_fact = kind not in ("procedural", "episodic") and len(sentences(legible.text[:MAX_FACT_CHARACTERS])) == 1
    if claim.attribute != "steps" and not (is_one_fact and len(entry.text) < MAX_FACT_CHARACTERS):
        fields = {name: value for name, value in claim.fields.items() if name != "value"}
        claim = replace(claim, attribute="", value="", replaces="", positive=True, fields=fields)
    given = entry.payload.get("fields")
    claim = replace(claim, text=entry.text, fields={**claim.fields, **(given if isinstance(given, dict) else {})})
    rows = statements(entry, batch, [claim], "write")
    if not claim.attribute and claim.kind in ("core", "semantic") and not entry.from_pack:
        facts = propose(replace(batch, entries=[replace(legible, type="message")]))
        slotted = [fact for fact in facts if fact.attribute and fact.kind in ("core", "semantic")]
        # Core holds the whole text already.
        parts = [replace(fact, kind="semantic") for fact in slotted] if claim.kind == "core" else slotted
        rows += statements(entry, batch, parts, "rule")
    return rows


def edits_of(entry: Entry) -> list[Edit]:
    if entry.type != "correction" or entry.from_pack:
        return []
    successor = None if is_wordless(entry) else written_id(entry)
    made = {
        id: Edit(entry.key, id, action == "restores", successor, microseconds(entry.at), arrival(entry))
        for action in ("corrects", "restores")
        if isinstance(ids := entry.payload.get(action), list)
        for id in filter(is_id, ids)
    }
    return list(made.values())
