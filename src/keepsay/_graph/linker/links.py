"""What the linker finds in events, before it is checked against the store."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from keepsay._base.entries import Entry, derived_id
from keepsay._extract.claims import OWNER, UNNAMED_OWNER, Batch
from keepsay._graph.store.entities import Sort
from keepsay._graph.types import RelationType
from keepsay._graph.vocabulary import ROLES
from keepsay._text.passages import Span

MAX_NAME_CHARACTERS = 100


class Named(NamedTuple):
    """`words` is a subject key, as records have them. `namesake` is the id of a second person with those words."""

    words: str
    spelling: str
    sort: Sort = Sort.THING
    namesake: str = ""

    @property
    def id(self) -> str:
        return self.namesake or name_id(self.words)


class NameLink(NamedTuple):
    """A name at a place in an event. One of sort ECHO counts only if the name is already known."""

    event_key: int
    start: int
    named: Named


class AliasLink(NamedTuple):
    """An event's evidence that `alias` stands for `named`."""

    event_key: int
    alias: Named
    named: Named


class RelationLink(NamedTuple):
    """What `named`, at a place in an event, is to `holder`. `role` is the word for it, if the event has one.

    It is `in_passing` if the sentence is about something else: "My boss Dana lives in Rome".
    """

    event_key: int
    start: int
    holder: Named
    type: RelationType
    named: Named
    role: str = ""
    in_passing: bool = False


class Words(NamedTuple):
    event_key: int
    span: Span


class CauseLink(NamedTuple):
    cause: Words
    effect: Words
    confidence: float


@dataclass
class Links:
    names: list[NameLink] = field(default_factory=list)
    aliases: list[AliasLink] = field(default_factory=list)
    relations: list[RelationLink] = field(default_factory=list)
    causes: list[CauseLink] = field(default_factory=list)

    def extend(self, other: "Links") -> None:
        self.names += other.names
        self.aliases += other.aliases
        self.relations += other.relations
        self.causes += other.causes


def named(batch: Batch, spelling: str, sort: Sort = Sort.THING) -> Named:
    words = batch.subject_of(spelling)
    return Named(OWNER, UNNAMED_OWNER, Sort.PERSON) if words == OWNER else Named(words, spelling, sort)


def speaker_of(batch: Batch, entry: Entry) -> Named | None:
    """Who "I" is in an entry."""
    if batch.is_owners(entry):
        return Named(OWNER, UNNAMED_OWNER, Sort.SPEAKER)
    speaker = named(batch, entry.speaker[:MAX_NAME_CHARACTERS], Sort.SPEAKER) if entry.speaker else None
    return speaker if speaker and speaker.words and speaker.words != OWNER else None


def holder_of(batch: Batch, speaker: Named | None, phrase: re.Match[str]) -> Named | None:
    """Whose sister a match of ROLE_PHRASE speaks of."""
    return named(batch, phrase["holder"], Sort.PERSON) if phrase["holder"] else speaker


def role_name(batch: Batch, speaker: Named | None, phrase: re.Match[str]) -> Named | None:
    """A match of ROLE_PHRASE as a name. "My mum" and "my mother" have the same words."""
    if (holder := holder_of(batch, speaker, phrase)) is None:
        return None
    whose = "my" if holder.words == OWNER else f"{holder.spelling}'s"
    return Named(f"{holder.words} {ROLES[phrase['role']].word}", f"{whose} {phrase['role']}", Sort.PERSON)


def name_id(words: str) -> str:
    return derived_id("name", words)
