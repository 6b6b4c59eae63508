"""The seam between what reads events and all that is done with their statements."""

from dataclasses import replace
from typing import Protocol

from keepsay._extract.claims import Batch, Claim
from keepsay._records.explicit import WRITTEN, kind_given
from keepsay._runtime.pacing import giving_way


class Extractor(Protocol):
    @property
    def version(self) -> str:
        """Changes whenever the same events could give other claims. Each user's records are then made anew."""

    def extract(self, batch: Batch, /) -> list[Claim]:
        """The claims of the batch's entries. Those of one depend only on it and on what `batch.before` has for it.

        An explicit write stays word for word. Its first claim gives it a kind and, if that spans all of it, a slot.
        """


class RuleExtractor:
    version = "rules 1"

    def extract(self, batch: Batch, /) -> list[Claim]:
        from keepsay._extract.rules import propose, read_statement

        claims = []
        for entry in giving_way(batch.entries):
            if entry.type in WRITTEN:
                claims.append(read_statement(entry.text, entry, batch.profile, kind_given(entry)))
            said = replace(entry, type="message") if entry.type in WRITTEN else entry
            claims += propose(Batch(entries=[said], profile=batch.profile, earlier=batch.before.get(entry.key, ())))
        return claims
