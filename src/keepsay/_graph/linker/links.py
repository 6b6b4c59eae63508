"""What a linker proposes, whether it works by rules or with a language model."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from keepsay._base.entries import Entry, derived_id
from keepsay._extract.claims import OWNER, UNNAMED_OWNER, Batch
from keepsay._extract.rules.lexicon import RELATIONS
from keepsay._graph.store.entities import Sort
from keepsay._text.passages import Span

MAX_NAME_CHARACTERS = 100

RELATIVE = re.compile(
    r"\b(?:[Mm]y|[Oo]ur|(?P<holder>[A-Z][a-z]{1,30})['’]s"
    r"|(?:I|[Ww]e)(?: have|(?:['’]ve)? got| adopted) an?(?=(?: [a-z]+){1,2}(?: named| called|,) [A-Z]))"
    r" (?:(?:little|big|older|younger|elder|new|dear|good) )?"
    rf"(?P<relation>{'|'.join(sorted(RELATIONS, key=len, reverse=True))})(?![\w-])"
)


class Named(NamedTuple):
    """`words` is a subject key, as records have them."""

    words: str
    spelling: str
    sort: Sort = Sort.THING


class Naming(NamedTuple):
    """A name at a place in an event. One that is not `certain` counts only if the name is already known."""

    event_key: int
    start: int
    named: Named
    certain: bool = True


class Aliasing(NamedTuple):
    """An event's evidence that `alias` stands for `named`."""

    event_key: int
    alias: Named
    named: Named


class Words(NamedTuple):
    event_key: int
    span: Span


class Causing(NamedTuple):
    cause: Words
    effect: Words
    confidence: float


@dataclass
class Links:
    namings: list[Naming] = field(default_factory=list)
    aliasings: list[Aliasing] = field(default_factory=list)
    causings: list[Causing] = field(default_factory=list)

    def extend(self, other: "Links") -> None:
        self.namings += other.namings
        self.aliasings += other.aliasings
        self.causings += other.causings


def named(batch: Batch, spelling: str, sort: Sort = Sort.THING) -> Named:
    words = batch.subject_of(spelling)
    return Named(OWNER, UNNAMED_OWNER, max(sort, Sort.PERSON)) if words == OWNER else Named(words, spelling, sort)


def speaker_of(batch: Batch, entry: Entry) -> Named | None:
    """Who "I" is in an entry."""
    if batch.is_owners(entry):
        return Named(OWNER, UNNAMED_OWNER, Sort.SPEAKER)
    speaker = named(batch, entry.speaker[:MAX_NAME_CHARACTERS], Sort.SPEAKER) if entry.speaker else None
    return speaker if speaker and speaker.words and speaker.words != OWNER else None


def relative(batch: Batch, speaker: Named | None, match: re.Match[str]) -> Named | None:
    """Whom a match of RELATIVE means. Its key is the one that records give to "my sister"."""
    holder = named(batch, match["holder"]) if match["holder"] else speaker
    if holder is None:
        return None
    whose = "my" if holder.words == OWNER else f"{holder.spelling}'s"
    relation = RELATIONS[match["relation"]]
    return Named(f"{holder.words} {relation}", f"{whose} {match['relation']}", Sort.PERSON)


def name_id(words: str) -> str:
    return derived_id("name", words)
