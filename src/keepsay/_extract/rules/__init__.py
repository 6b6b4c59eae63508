"""The built-in managers: rules of English that need no model. What they miss is still in the log."""

from dataclasses import replace
from itertools import islice

from keepsay._base.entries import Entry
from keepsay._base.types import Profile, RecordKind
from keepsay._extract.claims import MAX_CLAIMS_PER_EVENT, Batch, Claim
from keepsay._extract.rules.frames import frames
from keepsay._text.passages import Span

__all__ = ["propose", "read_statement"]


def propose(batch: Batch) -> list[Claim]:
    from keepsay._extract.rules.managers import Reading, route  # Its patterns are slow to compile.

    claims: list[Claim] = []
    last = {(entry.session, entry.speaker, entry.role): entry for entry in batch.earlier}
    for entry in batch.entries:
        if entry.type == "frame":
            claims += frames(entry, batch)
            continue
        thread = (entry.session, entry.speaker, entry.role)
        reading = Reading(entry, batch, last.get(thread))
        proposed = (claim for manager in route(reading) for claim in manager(reading))
        claims += sorted(islice(proposed, MAX_CLAIMS_PER_EVENT), key=lambda claim: claim.span)
        last[thread] = entry
    return claims


def read_statement(text: str, entry: Entry, profile: Profile, kind: RecordKind | None = None) -> Claim:
    """The one claim of an explicit write or a correction: its exact words, with a slot if they fill just one."""
    from keepsay._extract.rules.managers import Reading, procedural

    reading = Reading(replace(entry, text=text), Batch(entries=[entry], profile=profile))
    whole = Span(0, len(text))
    if kind in (None, "procedural") and (steps := next(procedural(reading), None)):
        return replace(steps, text=text, span=whole)
    # "My sister Ines lives in Porto" is about Ines: the introduction comes first, and is only an aside.
    facts = [fact for fact in reading.facts if not fact.aside]
    if len(facts) != 1:
        return Claim(kind=kind or "semantic", text=text, event_key=entry.key, span=whole)
    return replace(reading.claim(facts[0], kind or reading.kind_of(facts[0])), text=text, span=whole)
