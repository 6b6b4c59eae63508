"""The seam between what reads events and all that is done with their statements."""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from keepsay._base.entries import Entry
from keepsay._extract.claims import MAX_CLAIMS_PER_EVENT, Batch, Claim
from keepsay._extract.reading import Reading
from keepsay._runtime.pacing import giving_way


class Extractor(Protocol):
    @property
    def version(self) -> str:
        """Changes whenever the same events could give other claims. Each user's records are then made anew."""

    def extract(self, batch: Batch, /) -> list[Claim]:
        """The claims of the batch's entries. It calls no model, so it may run inside a transaction."""


class BuiltInExtractor:
    """Quotes what the trained reader found, and adds what exact rules find: steps, documents and screens."""

    version = "3"

    def extract(self, batch: Batch, /) -> list[Claim]:
        each_entrys = (islice(_claims(entry, batch), MAX_CLAIMS_PER_EVENT) for entry in giving_way(batch.entries))
        return [claim for claims in each_entrys for claim in claims]


def _claims(entry: Entry, batch: Batch) -> Iterator[Claim]:
    # Their patterns are slow to compile, and a process that only searches does not need them.
    from keepsay._extract.frames import frames
    from keepsay._extract.procedures import procedures
    from keepsay._extract.prose import prose_of
    from keepsay._extract.quotations import quotations
    from keepsay._extract.resources import resource

    if entry.type == "frame":
        yield from frames(entry, batch)
    elif entry.role != "system":
        prose, steps = prose_of(entry), list(procedures(entry))
        yield from resource(entry) if prose.is_paste else ()
        yield from steps
        quoted = quotations(entry, batch, prose, batch.readings.get(entry.key) or Reading())
        yield from (claim for claim in quoted if not any(claim.span.overlaps(each.span) for each in steps))
