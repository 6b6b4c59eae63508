"""What each manager may propose, and the rules that turn a proposal into a claim. Nothing here can erase."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from keepsay._base.types import RecordKind
from keepsay._extract.claims import OWNER, Claim, key_of
from keepsay._extract.llm.grounding import Evidence, require
from keepsay._text.dates import find_dates
from keepsay._text.passages import Span
from keepsay._text.words import terms

MAX_STEPS = 30
MAX_LABEL_CHARACTERS = 80


class Proposal(BaseModel):
    event: int
    quote: str

    @abstractmethod
    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim: ...


class Fact(Proposal):
    text: str
    subject: str
    attribute: str
    value: str
    holds: bool
    relation: Literal["new", "repeats", "replaces"]
    known: int | None

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        require(self.known is None or 1 <= self.known <= len(known), "unknown candidate")
        require(self.value.strip() and 0 < len(self.attribute) <= MAX_LABEL_CHARACTERS)
        evidence.require_statement(self.text, denies=not self.holds)
        evidence.require_verbatim(self.value)
        claim = replace(
            _claim("semantic", self.text, evidence, name=self.subject, value=self.value),
            subject=evidence.subject(self.subject),
            attribute=key_of(self.attribute),
            value=key_of(self.value),
            positive=self.holds,
            single_valued="unsure",
        )
        _require_speaker_in_text(claim, evidence)
        alike = next((each for each in known if (each.subject, each.value) == (claim.subject, claim.value)), None)
        if self.relation == "new" or self.known is None:
            if alike and alike.positive != claim.positive:
                _require_news(evidence, alike)
            return claim
        earlier = known[self.known - 1]
        require(earlier.subject == claim.subject, "wrong speaker")
        if not earlier.attribute:  # It is a quotation, with no slot to share.
            if self.relation == "replaces":
                _require_news(evidence, earlier)
            return replace(claim, replaces_id=earlier.id if self.relation == "replaces" else "")
        if self.relation == "repeats":
            require(earlier.positive == claim.positive and set(terms(earlier.value)) <= set(terms(evidence.words)))
            return _in_slot_of(earlier, claim, value=earlier.value)
        require((earlier.value, earlier.positive) != (claim.value, claim.positive), "no change")
        _require_news(evidence, earlier)
        # One of many values, such as a pet, ends only if it is named: a dog does not replace a cat.
        if earlier.single_valued == "no" and not set(terms(earlier.value)) <= set(terms(evidence.words)):
            return claim
        return _in_slot_of(earlier, claim, replaces=earlier.value if earlier.value != claim.value else "")


class CoreFact(Fact):
    block: Literal["human", "persona"]

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        claim = super().claim(evidence, known)
        require(claim.subject == OWNER, "wrong speaker")
        return replace(claim, kind="core", fields={**claim.fields, "block": self.block})


class Episode(Proposal):
    text: str
    actor: str
    type: Literal["event", "plan"]

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        evidence.require_statement(self.text)
        claim = _claim("episodic", self.text, evidence, actor=self.actor, type=self.type)
        claim = replace(claim, subject=evidence.subject(self.actor))
        _require_speaker_in_text(claim, evidence)
        # Models are poor at calendars, so the date comes from the quoted words.
        when = next((each for each in find_dates(evidence.words, evidence.entry.at) if not each.open_ended), None)
        return replace(claim, at=when.since, until=when.until) if when else claim


class Procedure(Proposal):
    goal: str
    steps: list[str] = Field(max_length=MAX_STEPS)

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        require(len(self.steps) > 1)
        for part in (self.goal, *self.steps):
            evidence.require_paraphrase(part)
        text = "\n".join([f"{self.goal.rstrip('.:')}:", *(f"{n}. {step}" for n, step in enumerate(self.steps, 1))])
        return _whole(_claim("procedural", text, evidence, goal=self.goal, steps=self.steps, type="guide"), evidence)


class Resource(Proposal):
    title: str
    summary: str

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        # Titles are often in title case, which would make a name of every word.
        evidence.require_paraphrase(self.title.lower())
        evidence.require_paraphrase(self.summary)
        text = f"{self.title}: {self.summary}"
        return _whole(
            _claim("resource", text, evidence, title=self.title, summary=self.summary, type="document"), evidence
        )


class Contact(Proposal):
    subject: str
    type: Literal["email", "phone", "address"]
    value: str

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        require(self.value.strip() and self.value in evidence.words)
        require("@" in self.value if self.type == "email" else any(map(str.isdigit, self.value)))
        evidence.require_statement(self.value)
        caption = f"{self.subject}'s {self.type}"
        fields = {"type": self.type, "caption": caption, "sensitivity": "low", "value": self.value}
        claim = _claim("vault", f"{caption} is {self.value}.", evidence, name=self.subject, **fields)
        subject = evidence.subject(self.subject)
        return replace(claim, subject=subject, attribute=self.type, value=key_of(self.value), single_valued="unsure")


def _claim(kind: RecordKind, text: str, evidence: Evidence, /, **fields: Any) -> Claim:
    return Claim(kind=kind, text=text.strip(), event_key=evidence.entry.key, span=evidence.span, fields=fields)


def _whole(claim: Claim, evidence: Evidence) -> Claim:
    """A summary draws on all of its event, so forgetting any part of the event must reach it."""
    return replace(claim, span=Span(0, len(evidence.entry.text)))


def _in_slot_of(earlier: Claim, claim: Claim, **changes: Any) -> Claim:
    return replace(claim, attribute=earlier.attribute, single_valued=earlier.single_valued, **changes)


def _require_news(evidence: Evidence, earlier: Claim) -> None:
    """Words that only restate a record cannot end it."""
    require(set(terms(evidence.words)) - set(terms(earlier.text)), "no change")


def _require_speaker_in_text(claim: Claim, evidence: Evidence) -> None:
    """A sentence that starts with the owner's name is about the owner, whatever subject the model gave."""
    owner = evidence.sheet.batch.owner_name
    if claim.subject != OWNER and key_of(claim.text).startswith(f"{key_of(owner)} "):
        evidence.subject(owner)
