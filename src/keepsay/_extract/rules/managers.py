"""The meta manager, which decides whose words count and for which kinds, and the six managers that it routes to."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any

from keepsay._base.entries import Entry
from keepsay._base.types import RecordKind
from keepsay._extract.claims import MAX_CLAIMS_PER_EVENT, OWNER, Batch, Claim, key_of
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.clauses import assertions, without_code
from keepsay._extract.rules.facts import Fact, FactReader
from keepsay._extract.rules.instructions import read_instruction
from keepsay._extract.rules.procedures import procedures
from keepsay._extract.rules.subjects import Voice
from keepsay._extract.rules.wording import in_third_person
from keepsay._text.dates import find_dates
from keepsay._text.passages import Span, sentences

MAX_READ_CHARACTERS = 100_000
PASTE_CHARACTERS = 3000
TITLE_CHARACTERS = 100
SUMMARY_CHARACTERS = 300
# "I moved to Boston in 2009" need not be the latest move.
OLD_NEWS = timedelta(days=5 * 365)

_REFERS_BACK = re.compile(r"(?i)(?:\w+[,:]? ){0,2}(?:it|the|s?he|her|his|make that|I meant?)\b")


@dataclass(frozen=True)
class Reading:
    """One entry as the managers see it. Its facts are worked out once and shared."""

    entry: Entry
    batch: Batch
    previous: Entry | None = None

    @cached_property
    def text(self) -> str:
        return self.entry.text[:MAX_READ_CHARACTERS]

    @cached_property
    def is_paste(self) -> bool:
        return self.entry.type == "document" or (
            len(self.text) >= PASTE_CHARACTERS and len(" ".join(without_code(self.text).split())) >= PASTE_CHARACTERS
        )

    @cached_property
    def voice(self) -> Voice:
        entry, batch = self.entry, self.batch
        if batch.is_owners(entry):
            return Voice(key=OWNER, name=entry.speaker or batch.owner_name, batch=batch)
        known = entry.speaker and entry.type == "message" and batch.subject_of(entry.speaker) != OWNER
        return Voice(key=key_of(entry.speaker or "") if known else "", name=entry.speaker or "", batch=batch)

    @cached_property
    def facts(self) -> list[Fact]:
        facts = islice(self._facts(), MAX_CLAIMS_PER_EVENT)
        hearsay = self.entry.type == "document" or self.entry.from_pack
        return [fact for fact in facts if not (hearsay and fact.subject.key.startswith(OWNER))]

    def _facts(self) -> Iterator[Fact]:
        reader, stranger = FactReader(self.voice), FactReader(Voice(key="", name="", batch=self.batch))
        if self.previous and _REFERS_BACK.match(self.text):
            for clause in assertions(self.previous.text[:PASTE_CHARACTERS]):
                list(reader.read(clause))
        # Below the first paragraph of a long paste, "I" is whoever wrote the pasted text.
        own_until = self.text.find("\n\n") if self.is_paste and "\n\n" in self.text else len(self.text)
        for clause in assertions(self.text):
            if clause.span.start > own_until:
                yield from (fact for fact in stranger.read(clause) if fact.subject.sort == "named")
            elif self.voice.key == OWNER and (instruction := read_instruction(clause, self.voice.subject)):
                yield instruction
            else:
                yield from (fact for fact in reader.read(clause) if self.voice.key or fact.subject.sort == "named")

    def kind_of(self, fact: Fact) -> RecordKind:
        if not fact.slot:
            return "semantic" if fact.tense == "present" else "episodic"
        attribute = fact.slot.attribute
        if attribute in lex.CONTACTS:
            return "vault"
        is_core = attribute in lex.CORE_ATTRIBUTES or attribute.startswith(("prefer", "favorite", "instruction"))
        return "core" if is_core and fact.subject.key == self.voice.key == OWNER else "semantic"

    def claims(self, kind: RecordKind) -> Iterator[Claim]:
        return (self.claim(fact, kind) for fact in self.facts if self.kind_of(fact) == kind)

    def claim(self, fact: Fact, kind: RecordKind) -> Claim:
        text, at, until = self._dated(fact.text)
        claim = Claim(
            kind=kind,
            text=text,
            event_key=self.entry.key,
            span=fact.span,
            subject=fact.subject.key,
            fields={"name": fact.subject.name, **_own_fields(fact, kind)},
        )
        if not (slot := fact.slot):
            return replace(claim, at=at, until=until) if kind == "episodic" else claim
        is_old_news = fact.tense == "past" and slot.changed and until and until < self.entry.at - OLD_NEWS
        return replace(
            claim,
            attribute=slot.attribute,
            value=slot.value_key,
            single_valued="no" if is_old_news else slot.single_valued,
            positive=slot.positive,
            changed=slot.changed,
            replaces=slot.replaces_key,
            at=at if slot.changed and fact.tense == "past" and at and at <= self.entry.at else None,
            fields={**claim.fields, "value": slot.value},
        )

    def _dated(self, text: str) -> tuple[str, datetime | None, datetime | None]:
        """The text with its first date spelled out, if only the day of saying could tell it; and that date."""
        date = next((date for date in find_dates(text, self.entry.at) if not date.open_ended), None)
        if not date:
            return text, None, None
        if date.relative and re.search(r"(?i)\b(?:last|next|this|ago|yesterday|today|tomorrow|tonight)\b", date.phrase):
            text = f"{text[: date.end]} ({date.label}){text[date.end :]}"
        return text, date.since, date.until


def _own_fields(fact: Fact, kind: RecordKind) -> dict[str, Any]:
    attribute = fact.slot.attribute if fact.slot else ""
    match kind:
        case "core":
            return {"block": "persona" if attribute.startswith("instruction") else "human"}
        case "episodic":
            return {"actor": fact.subject.name, "type": "plan" if fact.tense == "future" else "event"}
        case "vault":
            return {"type": attribute, "caption": f"{fact.subject.name}'s {attribute}", "sensitivity": "low"}
    return {}


def core(reading: Reading) -> Iterator[Claim]:
    return reading.claims("core")


def episodic(reading: Reading) -> Iterator[Claim]:
    return reading.claims("episodic")


def semantic(reading: Reading) -> Iterator[Claim]:
    return reading.claims("semantic")


def vault(reading: Reading) -> Iterator[Claim]:
    return reading.claims("vault")


def procedural(reading: Reading) -> Iterator[Claim]:
    for procedure in procedures(reading.text, by_title=reading.entry.role == "user"):
        goal = in_third_person(procedure.goal, reading.voice.name) if reading.voice.key else procedure.goal
        steps = " ".join(f"{number}. {step}." for number, step in enumerate(procedure.steps, 1))
        yield Claim(
            kind="procedural",
            text=f"{goal}: {steps}",
            event_key=reading.entry.key,
            span=procedure.span,
            subject=key_of(goal),
            attribute="steps",
            value=key_of(steps),
            single_valued="unsure",
            fields={
                "goal": goal,
                "steps": procedure.steps,
                "type": "guide" if reading.entry.role == "assistant" else "workflow",
            },
        )


def resource(reading: Reading) -> Iterator[Claim]:
    entry = reading.entry
    head = reading.text[: 4 * SUMMARY_CHARACTERS]
    first, *others = [span.of(head).lstrip("# ") for span in sentences(head)] or [""]
    given = entry.metadata.get("title")
    title = _shortened(str(given or first), TITLE_CHARACTERS).rstrip(".:")
    summary = _shortened(" ".join([first, *others] if given else others), SUMMARY_CHARACTERS)
    sort = "document" if entry.type == "document" else "pasted text"
    if title:
        yield Claim(
            kind="resource",
            text=f'{sort.capitalize()} "{title}": {summary}'.removesuffix(": "),
            event_key=entry.key,
            span=Span(0, len(entry.text)),
            subject=key_of(title),
            fields={"name": title, "title": title, "summary": summary, "type": sort},
        )


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def route(reading: Reading) -> list[Callable[[Reading], Iterator[Claim]]]:
    """The managers that an entry concerns. An assistant can teach a procedure, but its word makes nothing a fact."""
    entry = reading.entry
    if entry.type not in ("message", "document") or entry.role == "system":
        return []
    if entry.role == "assistant":
        return [procedural]
    return [*([resource] if reading.is_paste else []), procedural, core, vault, semantic, episodic]
