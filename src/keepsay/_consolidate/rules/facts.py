"""Reads the facts out of one message: who each is about, which slot it fills, and how to say it alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from keepsay._consolidate.claims import key_of
from keepsay._consolidate.rules import lexicon as lex
from keepsay._consolidate.rules.clauses import Clause
from keepsay._consolidate.rules.lexicon import either
from keepsay._consolidate.rules.patterns import CLOCK, DAY, NAME, is_concrete, plain_words, unquoted, upper_first, without_trailers
from keepsay._consolidate.rules.people import habit_slots, personal_slots
from keepsay._consolidate.rules.slots import Slot
from keepsay._consolidate.rules.statements import Statement, statements
from keepsay._consolidate.rules.subjects import INTRODUCTION, Subject, Voice, as_individual, read_subject
from keepsay._consolidate.rules.things import MADE_TO_BECOME, new_value_slots, relation_slots, value_slots
from keepsay._consolidate.rules.verbs import PAST, PRESENT, STEMS, Predicate, Tense, is_past
from keepsay._consolidate.rules.wording import in_third_person, says_something, stands_alone
from keepsay._text.passages import Span

_CHATTER = re.compile(
    rf"{either(lex.CHATTER)}|be {either(lex.FEELINGS)}|(?:try|want|like|love) to {either(lex.PONDERING)}"
    r"|(?:like|love) (?:how|that|what|the way|the idea|hearing)\b|have (?:to|no idea|(?:some |a )?(?:trouble|question))\b"
    r"|(?:can|must|may)\b(?! not stand| not eat| speak)|\w+ that\b|get (?:an? |the )?\S* ?(?:error|stuck|confused)"
)
_WORTH_KEEPING = re.compile(rf"(?:think (?:of|about) \w+ing|see (?:an?|the|my) |see {NAME}|be afraid of)")
_APPOINTMENT = re.compile(rf"have an? (?P<thing>(?:\w+ ){{0,2}}{either(lex.APPOINTMENTS)}) (?P<when>(?:on |at )?(?:{DAY}|{CLOCK}).*)")
_SPEAKER = re.compile(r"\b(?:I(?= [a-z])(?! of | the | is )|me|my|we|our|us)\b|^(?:My|We|Our) [a-z]")
_MAKE_THAT = re.compile(r"(?i:make (?:that|it)|I meant?) (?P<value>.+)")


@dataclass(frozen=True, kw_only=True)
class Fact:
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

    def read(self, clause: Clause) -> Iterator[Fact]:
        if self._thing and (amended := _MAKE_THAT.fullmatch(clause.text)) and is_concrete(amended["value"]):
            clause = replace(clause, text=f"{self._thing} changed to {amended['value']}")
        read = list(statements(self._resolved(clause)))
        self._person = self._thing = ""
        yield from self._introductions(clause)
        for statement in read:
            if subject := read_subject(statement.subject, self._voice):
                facts = self._facts(statement, subject)
                self._note(statement, subject, facts)
                yield from facts

    def _resolved(self, clause: Clause) -> Clause:
        first, _, rest = clause.text.partition(" ")
        pronoun = first.lower()
        if self._person and pronoun in ("he", "she", "his", "her"):
            return replace(clause, text=f"{self._person}{'' if pronoun.endswith('e') else chr(39) + 's'} {rest}")
        if self._thing and pronoun == "it" and is_concrete(rest) and len(plain_words(rest)) <= 8:
            return replace(clause, text=f"{self._thing} {rest}")
        return clause

    def _note(self, statement: Statement, subject: Subject, facts: list[Fact]) -> None:
        slot = facts[0].slot if facts else None
        if slot and slot.attribute in lex.RELATIONS and slot.subject.aspect:
            self._person = slot.value
        elif as_individual(subject).sort == "relative":
            self._person = statement.subject if subject.aspect else subject.name
        elif subject.sort == "named" and not subject.aspect and facts:
            self._person = subject.name
        elif slot and (subject.sort == "thing" or subject.aspect):
            self._thing = statement.subject

    def _introductions(self, clause: Clause) -> Iterator[Fact]:
        voice = self._voice
        for found in INTRODUCTION.finditer(unquoted(clause.text)) if voice.key else ():
            relation, name = lex.RELATIONS[found["relation"]], found["name"]
            if re.fullmatch(DAY, name) or re.search(r"\b(?:ex|former|old|late|previous)\b", found["role"]):
                continue
            speaker = Subject(key=voice.key, name=voice.name, sort="speaker")
            slot = Slot(subject=speaker, attribute=relation, value=name, single_valued="yes" if relation in lex.ONE_EACH else "no")  # fmt: skip
            text = in_third_person(f"{name} is my {found['role']}", voice.name)
            yield Fact(text=f"{text}.", span=clause.span, subject=speaker, slot=slot, aside=True)

    def _facts(self, statement: Statement, subject: Subject) -> list[Fact]:
        predicate, span = statement.predicate, statement.clause.span
        personal = bool(_SPEAKER.search(unquoted(statement.text)))
        if (personal and not self._voice.key) or not stands_alone(statement.text):
            return []
        slots = [slot for slot in slots_of(statement, subject, self._voice) if _is_informative(slot)]
        if not slots and not _is_news(statement, subject):
            return []

        def worded(text: str) -> str:
            return (in_third_person(text, self._voice.name) if personal else text[:1].upper() + text[1:] if text.startswith("the ") else text) + "."

        if len(slots) > 1 and all(slot.wording for slot in slots):
            who = subject.name if statement.subject == "I" else statement.subject
            return [Fact(text=worded(f"{who} {slot.wording}"), span=span, subject=slot.subject, slot=slot) for slot in slots]
        whole = Fact(text=worded(statement.text), span=span, subject=as_individual(subject), tense=predicate.tense)
        return [replace(whole, subject=slot.subject, slot=slot) for slot in slots] or [whole]


def slots_of(statement: Statement, subject: Subject, voice: Voice) -> list[Slot]:
    predicate = statement.predicate
    if predicate.verb in lex.SAYING or _is_conditional(statement.clause.lead, predicate):
        return []
    if subject.sort == "speaker" and not subject.aspect:
        slots = _speakers_slots(statement, subject, voice)
    else:
        slots = _turned_round(statement, subject, voice) or _others_slots(subject, predicate)
    return [replace(slot, changed=slot.changed or predicate.changed) for slot in slots]


def _speakers_slots(statement: Statement, subject: Subject, voice: Voice) -> list[Slot]:
    predicate = statement.predicate
    done = predicate.tense == "past" and not predicate.negated
    if done and (made := MADE_TO_BECOME.match(predicate.words)) and (thing := read_subject(made["thing"], voice)):
        return new_value_slots(thing, made["value"]) if is_concrete(made["value"]) or thing.aspect else []
    if (booked := _APPOINTMENT.match(predicate.words)) and (thing := read_subject(f"my {booked['thing']}", voice)):
        slots = value_slots(thing, replace(predicate, verb="be", rest=booked["when"]))
        return [replace(slot, single_valued="unsure", wording="") for slot in slots[:1]]
    if predicate.verb == "be" and re.fullmatch(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?", predicate.rest) and statement.subject == "I":
        # "I'm Ana" or "I'm Dutch"? Only an ending tells them apart, and not always.
        described = re.search(r"(?:ish|ese|[a-z]{3}an|ch|ic|i|im|ist|eek|iss|ndu)$", predicate.rest)
        if not described:
            return [Slot(subject=subject, attribute="name", value=predicate.rest, single_valued="unsure", positive=not predicate.negated)]  # fmt: skip
    if _is_chatter(predicate) and not predicate.words.startswith("be tired of"):
        return []
    slots = personal_slots(subject, predicate)
    if slots or statement.subject != "I" or (predicate.tense == "ongoing" and predicate.verb not in lex.STATE_VERBS and not predicate.changed):
        return slots
    return habit_slots(subject, predicate)


def _turned_round(statement: Statement, subject: Subject, voice: Voice) -> list[Slot]:
    """ "Dana is my manager" says what "My manager is Dana" says."""
    predicate, role = statement.predicate, without_trailers(statement.predicate.rest)
    if predicate.verb not in ("be", "become") or subject.aspect or not re.match(r"(?:my|our|the|\S+'s) ", role):
        return []
    holder = read_subject(role, voice)
    if not holder or not holder.aspect or (predicate.verb, predicate.tense) == ("be", "past"):
        return []
    if subject.sort != "named" and not holder.aspect.startswith("favorite"):
        return []
    return value_slots(holder, replace(predicate, verb="be", tense="present", rest=statement.subject))


def _others_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    person = as_individual(subject)
    if person.sort in ("relative", "named") and not person.aspect and (slots := personal_slots(person, predicate)):
        return slots
    if slots := value_slots(subject, predicate):
        return slots
    happened = predicate.tense in ("past", "future") and (predicate.verb in lex.HAPPENING_VERBS or person.sort == "relative")
    if happened and "born" not in predicate.rest or predicate.tense == "future":
        return []
    return relation_slots(person, predicate)


def _is_conditional(lead: str, predicate: Predicate) -> bool:
    """ "When I travel" and "At work" limit what follows, so that it is no value for all times and places."""
    timeless = re.match(r"(?i:when|whenever|while|at|on|during|for|in|according)\b", lead)
    return bool(timeless) and not re.search(rf"\d|{DAY}", lead)


def _is_chatter(predicate: Predicate) -> bool:
    return bool(_CHATTER.match(predicate.words)) and not _WORTH_KEEPING.match(predicate.words)


def _is_informative(slot: Slot) -> bool:
    return not slot.value or slot.value in lex.NUMBER_WORDS or says_something(slot.value)


def _is_news(statement: Statement, subject: Subject) -> bool:
    """Whether a statement with no slot is still worth a record."""
    predicate, person = statement.predicate, as_individual(subject)
    if _is_chatter(predicate) or person.aspect:
        return False
    acts = predicate.verb != "be" and predicate.tense != "present"
    if person.sort == "speaker" and statement.subject != "I":
        return (acts or predicate.verb == "have") and says_something(predicate.rest) and (predicate.tense == "past" or is_concrete(statement.text[1:]))
    if person.sort in ("speaker", "relative"):
        return says_something(predicate.rest) or (predicate.tense == "past" and predicate.verb in ("graduate", "die", "retire", "pass"))
    return person.sort == "named" and acts and is_concrete(predicate.rest)
