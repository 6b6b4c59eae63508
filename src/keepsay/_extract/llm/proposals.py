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

    @property
    def wording(self) -> str:
        """What it would have recorded."""
        said = self.model_dump()
        return str(next(said[name] for name in ("text", "goal", "summary", "value") if name in said))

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
        is_shown = self.known is None or 1 <= self.known <= len(known)
        require(is_shown, "unknown candidate", "It names a known record that was not shown.")
        require(self.value.strip() and 0 < len(self.attribute) <= MAX_LABEL_CHARACTERS, detail="It has no value.")
        evidence.require_statement(self.text, value=self.value, denies=not self.holds)
        evidence.require_value(self.value, self.text)
        claim = replace(
            _claim("semantic", self.text, evidence, name=self.subject, value=self.value),
            subject=evidence.subject(self.subject, self.text),
            attribute=key_of(self.attribute),
            value=key_of(self.value),
            positive=self.holds,
            single_valued="unsure",
        )
        _require_speaker_in_text(claim, evidence)
        alike = next((each for each in known if (each.subject, each.value) == (claim.subject, claim.value)), None)
        if alike and alike.positive != claim.positive:
            _require_news(evidence, alike)
        if self.relation == "new" or self.known is None:
            return replace(claim, changed=self.relation == "replaces")
        relate = _as_repeat if self.relation == "repeats" else _as_replacement
        return relate(claim, known[self.known - 1], evidence)


class CoreFact(Fact):
    block: Literal["human", "persona"]

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        claim = super().claim(evidence, known)
        if claim.subject != OWNER:
            return claim
        return replace(claim, kind="core", fields={**claim.fields, "block": self.block})


class Episode(Proposal):
    text: str
    actor: str
    type: Literal["event", "plan"]

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        evidence.require_statement(self.text)
        claim = _claim("episodic", self.text, evidence, actor=self.actor, type=self.type)
        claim = replace(claim, subject=evidence.subject(self.actor, self.text))
        _require_speaker_in_text(claim, evidence)
        # Models are poor at calendars, so the date comes from the quoted words.
        when = next((each for each in find_dates(evidence.words, evidence.entry.at) if not each.open_ended), None)
        return replace(claim, at=when.since, until=when.until) if when else claim


class Procedure(Proposal):
    goal: str
    steps: list[str] = Field(max_length=MAX_STEPS)

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        require(len(self.steps) > 1, detail="It has only one step.")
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
        require(self.value.strip() and self.value in evidence.words, detail="Its value is not in the quotation.")
        is_one = "@" in self.value if self.type == "email" else any(map(str.isdigit, self.value))
        require(is_one, detail=f"Its value is no {self.type}.")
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


def _as_repeat(claim: Claim, earlier: Claim, evidence: Evidence) -> Claim:
    """If it is no repeat after all, it is a fact of its own."""
    is_in_line = earlier.attribute and (earlier.subject, earlier.positive) == (claim.subject, claim.positive)
    if is_in_line and set(terms(earlier.value)) <= set(terms(f"{evidence.words} {claim.value}")):
        return _in_slot_of(earlier, claim, value=earlier.value)
    return claim


def _as_replacement(claim: Claim, earlier: Claim, evidence: Evidence) -> Claim:
    """If the event cannot end the earlier record, the claim stands beside it."""
    has_slot, is_same_subject = bool(earlier.attribute), earlier.subject == claim.subject
    if has_slot and is_same_subject:
        is_a_change = (earlier.value, earlier.positive) != (claim.value, claim.positive)
        require(is_a_change, "no change", "It says the same as the record that it would replace.")
    _require_news(evidence, earlier)
    if earlier.event_key >= claim.event_key and earlier.event_key in evidence.sheet.before:
        return claim
    # A quotation's subject is only its speaker, and a model may name one subject in several ways.
    is_speakers = earlier.subject in ("", evidence.sheet.batch.voice_of(evidence.entry))
    is_named = evidence.mentions(earlier.subject) or set(terms(earlier.subject)) & set(terms(claim.subject))
    if not (is_same_subject or is_speakers or is_named):
        return claim
    # One of many values, such as a pet, ends only if it is named: a dog does not replace a cat.
    if has_slot and earlier.single_valued == "no" and not set(terms(earlier.value)) <= set(terms(evidence.words)):
        return claim
    if has_slot and is_same_subject:
        claim = _in_slot_of(earlier, claim, replaces=earlier.value if earlier.value != claim.value else "")
    return replace(claim, replaces_id=earlier.id)


def _in_slot_of(earlier: Claim, claim: Claim, **changes: Any) -> Claim:
    return replace(claim, attribute=earlier.attribute, single_valued=earlier.single_valued, **changes)


def _require_news(evidence: Evidence, earlier: Claim) -> None:
    """Words that only restate a record cannot end it."""
    require(set(terms(evidence.words)) - set(terms(earlier.text)), "no change", "It only repeats a known record.")


def _require_speaker_in_text(claim: Claim, evidence: Evidence) -> None:
    """A sentence that starts with the owner's name is about the owner, whatever subject the model gave."""
    owner = evidence.sheet.batch.owner_name
    if claim.subject != OWNER and key_of(claim.text).startswith(f"{key_of(owner)} "):
        evidence.subject(owner)
