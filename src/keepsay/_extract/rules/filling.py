"""Chooses the rules that apply to a statement, and so the slots that it fills."""

import re
from dataclasses import replace

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.chatter import is_chatter, says_something
from keepsay._extract.rules.habits import habit_slots
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import CLOCK, DAY, is_concrete, without_trailers
from keepsay._extract.rules.people import personal_slots
from keepsay._extract.rules.relations import relation_slots
from keepsay._extract.rules.slots import Slot
from keepsay._extract.rules.statements import Statement
from keepsay._extract.rules.subjects import Subject, Voice, as_individual, read_subject
from keepsay._extract.rules.things import MADE_TO_BECOME, new_place_slots, new_value_slots, value_slots
from keepsay._extract.rules.verbs import Predicate

_APPOINTMENT = re.compile(
    rf"have an? (?P<thing>(?:\w+ ){{0,2}}{either(lex.APPOINTMENTS)}) (?P<when>(?:on |at )?(?:{DAY}|{CLOCK}).*)"
)
_ADDS = re.compile(r"^(?:\w+ )?also |\b(?:too|as well)$")
_LONG_AGO = re.compile(r"\b(?:as a (?:child|kid|teen|teenager|student)|when I was|first job)\b")
_LIMITS = re.compile(r"(?i:when|whenever|while|at|on|during|for|in|according)\b")
_DATED = re.compile(rf"\d|{DAY}")
# "I'm Ana" or "I'm Dutch"? Only the ending tells them apart, and not always.
_OWN_NAME = re.compile(
    r"(?:Dr\.? )?(?!\w+(?:ish|ese|[a-z]{3}an|ch|ic|i|im|ist|eek|iss|ndu)$)[A-Z][a-z]+(?: [A-Z][a-z]+)?"
)


def slots_of(statement: Statement, subject: Subject, voice: Voice) -> list[Slot]:
    predicate, lead = statement.predicate, statement.clause.lead
    # "When I travel" and "At work" limit what follows, so that it is no value for all times and places.
    if predicate.verb in lex.SAYING or (_LIMITS.match(lead) and not _DATED.search(lead)):
        return []
    if subject.sort == "speaker" and not subject.aspect:
        slots = _changes_made(predicate, voice) or _appointment(predicate, voice) or _speakers_slots(statement, subject)
    else:
        predicate = _activity_as_value(statement, subject)
        changed = _changes_made(predicate, voice) if subject.sort != "thing" else []
        slots = changed or _turned_round(statement, subject, voice) or _others_slots(subject, predicate)
    # "I also work at" adds a value, and "my friend" need not be the same friend each time.
    adds = _ADDS.search(statement.said) or subject.aspect in lex.CROWD
    is_old_news = predicate.tense == "past" and _LONG_AGO.search(statement.said)
    if adds or is_old_news:
        slots = [replace(slot, single_valued="no") for slot in slots]
    return [
        replace(slot, changed=slot.changed or predicate.changed)
        for slot in slots
        if not slot.value or slot.value in lex.NUMBER_WORDS or says_something(slot.value)
    ]


def _activity_as_value(statement: Statement, subject: Subject) -> Predicate:
    """In "My hobby is painting", it is not the hobby that paints."""
    predicate = statement.predicate
    is_label = (subject.aspect or subject.key).rpartition(" ")[2] in lex.LABELS
    activity = re.fullmatch(r"is (?:now )?(?!going |being |getting )(\w+ing\b.*)", statement.said)
    chosen = is_label or subject.aspect.startswith("favorite")
    return replace(predicate, verb="be", rest=activity[1], tense="present") if activity and chosen else predicate


def _changes_made(predicate: Predicate, voice: Voice) -> list[Slot]:
    """What was done to a thing is a fact about the thing: "We moved the launch to May"."""
    made = None if predicate.negated else MADE_TO_BECOME.match(predicate.words)
    done = made and (predicate.tense == "past" or (predicate.tense == "ongoing" and re.match(DAY, made["value"])))
    if made and done and (thing := read_subject(made["thing"], voice)):
        if thing.key in lex.POSSESSIONS and predicate.verb.endswith("grade") and not made["value"].startswith("a"):
            return []  # A laptop that is upgraded to Linux is the same laptop.
        if predicate.verb == "move" and re.match(r"(?:the|my|our) [a-z]", made["value"]):
            return new_place_slots(thing, made["value"])
        return new_value_slots(thing, made["value"]) if is_concrete(made["value"]) or thing.aspect else []
    return []


def _appointment(predicate: Predicate, voice: Voice) -> list[Slot]:
    if (booked := _APPOINTMENT.match(predicate.words)) and (thing := read_subject(f"my {booked['thing']}", voice)):
        slots = value_slots(thing, replace(predicate, verb="be", rest=booked["when"]))
        return [replace(slot, single_valued="unsure") for slot in slots[:1]]
    return []


def _speakers_slots(statement: Statement, speaker: Subject) -> list[Slot]:
    predicate, alone = statement.predicate, statement.subject == "I"
    if alone and (predicate.verb, predicate.tense) == ("be", "present") and _OWN_NAME.fullmatch(predicate.rest):
        return [Slot(speaker, "name", predicate.rest, "unsure", positive=not predicate.negated)]
    if is_chatter(predicate):
        return []
    if slots := personal_slots(speaker, predicate):
        return slots
    passing = predicate.tense == "ongoing" and predicate.verb not in lex.LASTING_VERBS and not predicate.changed
    return (
        []
        if passing or not (alone or predicate.verb == "use" or is_concrete(predicate.rest))
        else habit_slots(speaker, predicate)
    )


def _turned_round(statement: Statement, subject: Subject, voice: Voice) -> list[Slot]:
    """Reads "Dana is my manager" as "My manager is Dana"."""
    predicate = statement.predicate
    role = re.match(r"(?:be|become|take over as) ((?:my|our|the|\S+'s) .+)", predicate.words)
    if not role or subject.aspect or (predicate.verb, predicate.tense) == ("be", "past"):
        return []
    holder = read_subject(without_trailers(role[1]), voice)
    if holder and holder.sort == "thing" and subject.sort == "named" and re.match("(?:my|our|the) new ", role[1]):
        return new_value_slots(holder, statement.subject)
    if not holder or not holder.aspect or (subject.sort != "named" and not holder.aspect.startswith("favorite")):
        return []
    return value_slots(holder, replace(predicate, verb="be", tense="present", rest=statement.subject))


def _others_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    person = as_individual(subject)
    if subject.aspect in lex.RELATIONS and re.match(r"die\b|pass away", predicate.words) and not predicate.negated:
        return [Slot(subject, "have", subject.aspect, "no", positive=False, changed=True)]
    names_it = subject.aspect and re.match(r"be (?:called|named) ", predicate.words)
    is_person = person.sort in ("relative", "named") and not person.aspect and not names_it
    if slots := (is_person and personal_slots(person, predicate)) or value_slots(subject, predicate):
        return slots
    happened = predicate.tense == "past" and (predicate.verb in lex.HAPPENING_VERBS or person.sort == "relative")
    if predicate.tense == "future" or (happened and not predicate.rest.startswith("born")):
        return []
    return relation_slots(person, predicate)
