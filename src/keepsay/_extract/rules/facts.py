"""Reads the facts out of one message: who each is about, which slot it fills, and how to say it alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from keepsay._extract.claims import OWNER, UNNAMED_OWNER
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.chatter import is_news, needs_context
from keepsay._extract.rules.clauses import Clause
from keepsay._extract.rules.filling import slots_of
from keepsay._extract.rules.idioms import in_plain_words
from keepsay._extract.rules.patterns import DAY, is_concrete, plain_words, unquoted
from keepsay._extract.rules.slots import Slot
from keepsay._extract.rules.statements import Statement, statements
from keepsay._extract.rules.subjects import INTRODUCTION, Subject, Voice, as_individual, read_subject, relation_of
from keepsay._extract.rules.verbs import STEMS, Tense
from keepsay._extract.rules.wording import in_third_person, stands_alone
from keepsay._text.passages import Span

MAX_AMENDMENT_WORDS = 8

_SPEAKER = re.compile(r"\b(?:I(?= [a-z])(?! of | the | is )|me|my|we|our|us)\b|^(?:My|We|Our) [a-z]")
_MAKE_THAT = re.compile(r"(?i:make (?:that|it)|I meant?) (?P<value>.+)")


@dataclass(frozen=True, kw_only=True)
class Fact:
    """An `aside` is told in passing, as "my sister Ines" tells who Ines is."""

    text: str
    span: Span
    subject: Subject
    tense: Tense = "present"
    slot: Slot | None = None
    aside: bool = False


class FactReader:
    """Reads clauses in order, and remembers the last subject, so that "She lives in Porto" can follow it."""

    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self._person = ""
        self._thing = ""
        self._before = ""

    def read(self, clause: Clause) -> Iterator[Fact]:
        text = self._spelled_out(self._unaddressed(clause.text))
        self._person = self._thing = ""
        self._before = text
        yield from self._introductions(clause)
        for statement in statements(clause if text == clause.text else replace(clause, text=text)):
            if subject := read_subject(statement.subject, self._voice):
                facts = self._facts(statement, subject)
                self._note(statement, subject, facts)
                yield from facts

    def _unaddressed(self, text: str) -> str:
        """Without the name of the listener, as in "I'll take that bet, Bo"."""
        words, _, last = text.rpartition(", ")
        batch = self._voice.batch
        is_listener = (
            words and last.istitle() and any(last == each.speaker for each in (*batch.earlier, *batch.entries))
        )
        return words if is_listener else text

    def _spelled_out(self, text: str) -> str:
        """The clause with the subject that it leaves to be understood."""
        first, _, rest = text.partition(" ")
        opening, (noun, _, said) = first.lower(), rest.partition(" ")
        if self._person and opening in ("he", "she"):
            return f"{self._person} {rest}"
        if self._person and opening in ("his", "her"):
            return f"{self._person}'s {rest}"
        if self._thing and opening == "it" and is_concrete(rest) and len(plain_words(rest)) <= MAX_AMENDMENT_WORDS:
            return f"{self._thing} {rest}"
        if opening == "the" and self._thing.endswith(f" {noun}"):  # "The deadline", after "The project deadline".
            return f"{self._thing} {said}"
        if self._thing and (amended := _MAKE_THAT.fullmatch(text)) and is_concrete(amended["value"]):
            return f"{self._thing} changed to {amended['value']}"
        return in_plain_words(text, self._before)

    def _note(self, statement: Statement, subject: Subject, facts: list[Fact]) -> None:
        slot = facts[0].slot if facts else None
        if slot and slot.attribute in lex.RELATIONS and slot.subject.aspect:
            self._person = slot.value
        elif as_individual(subject).sort == "relative":
            self._person = statement.subject if subject.aspect else subject.name
        elif statement.predicate.verb in lex.RESCHEDULING and subject.sort == "named" and not facts:
            self._thing = statement.subject  # "Rent went up": a capital letter alone made it a name.
        elif subject.sort == "named" and not subject.aspect and facts:
            self._person = subject.name
        elif (slot or statement.predicate.verb in lex.RESCHEDULING) and (subject.sort == "thing" or subject.aspect):
            self._thing = statement.subject

    def _introductions(self, clause: Clause) -> Iterator[Fact]:
        for found in INTRODUCTION.finditer(unquoted(clause.text)) if self._voice.key else ():
            relation, name, speaker = relation_of(found["role"]), found["name"], self._voice.subject
            if relation and not re.fullmatch(DAY, name):
                slot = Slot(speaker, relation, name, "yes" if relation in lex.ONE_EACH else "no")
                text = in_third_person(f"{name} is my {found['role']}.", speaker.name)
                yield Fact(text=text, span=clause.span, subject=speaker, slot=slot, aside=True)

    def _facts(self, statement: Statement, subject: Subject) -> list[Fact]:
        personal = bool(_SPEAKER.search(unquoted(statement.text)))
        if (personal and not self._voice.key) or not stands_alone(statement.text):
            return []
        slots = slots_of(statement, subject, self._voice)
        if not slots and not is_news(statement, subject):
            return []
        if all(slot.single_valued == "no" and not slot.changed for slot in slots) and needs_context(statement):
            return []
        name = self._voice.name
        if any(slot.attribute == "name" and slot.value == name for slot in slots):  # Not "Ana is Ana".
            if self._voice.key != OWNER:
                return []
            name = UNNAMED_OWNER

        def fact(words: str, slot: Slot | None = None) -> Fact:
            text = in_third_person(words, name) if personal else re.sub("^the ", "The ", words)
            about = slot.subject if slot else as_individual(subject)
            span, tense = statement.clause.span, statement.predicate.tense
            return Fact(text=f"{text}.", span=span, subject=about, tense=tense, slot=slot)

        # Each of several slots gets words of its own, so that one can go out of date without the others.
        if len(slots) > 1 and any(slot.wording for slot in slots):
            if statement.subject != "I" and statement.said.partition(" ")[0] in STEMS | {"are"}:
                return [fact(statement.text, slots[0])]  # Those words would not agree with a plural subject.
            who = subject.name if subject.sort == "speaker" and not subject.aspect else statement.subject
            return [fact(f"{who} {slot.wording}" if slot.wording else statement.text, slot) for slot in slots]
        return [fact(statement.text, slot) for slot in slots] or [fact(statement.text)]
