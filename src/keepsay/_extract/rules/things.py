"""What a thing, or one side of a person, is or has become: its value, time, place or colour."""

import re
from dataclasses import replace

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import CLOCK, DAY, NAME, is_concrete, plain_words
from keepsay._extract.rules.slots import MAX_VALUE_WORDS, Slot, without_asides
from keepsay._extract.rules.subjects import Subject, belonging
from keepsay._extract.rules.verbs import PAST, Predicate, is_past

_PARTICLE = r"(?:(?:back|up|down|forward|out|over) )?"
_MOVED = either({form for form, verb in PAST.items() if verb in lex.RESCHEDULING} | lex.RESCHEDULING)
_BECAME = re.compile(
    rf"(?:(?:be|get) )?{_MOVED} {_PARTICLE}(?:from .+? )?(?:to|until|for(?= {DAY}| {CLOCK})) (?P<value>.+)"
)
MADE_TO_BECOME = re.compile(
    rf"{either(lex.RESCHEDULING - {'go', 'bring'})} (?P<thing>(?:my|our|the) .+?) {_PARTICLE}(?:from .+? )?"
    rf"(?:to|until|for(?= {DAY})) (?P<value>.+)"
)
_CALLED_OFF = re.compile(r"(?:be|get) (?:cancell?ed|called off)$")
_SPELLED = re.compile(r"^(?:spelled|spelt|called|named) ")
_SCHEDULED = r"(?:be|start|begin|leave|take place)(?: (?:scheduled|set|planned|booked|due))?"
_WHEN = re.compile(
    rf"{_SCHEDULED} (?:(?:(?:on|for|by|in) )?(?P<day>{DAY}),? ?)?(?:(?:at|for) (?P<clock>{CLOCK})|"
    rf"(?P<bare>(?=.*[:m]){CLOCK}))?"
    rf"(?: (?:on )?(?P<later_day>{DAY}))?(?: [A-Z]{{2,4}})?(?:$|,| (?:at|in|with|every|each) | daily)"
)


def value_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    words = without_asides(predicate.words)
    if _CALLED_OFF.match(words) and not predicate.negated:
        gone = Slot(subject, "", "", "yes", positive=False, changed=True)
        return [replace(gone, attribute=_attribute(subject, side)) for side in ("date", "time")]
    if not re.search(r"\b(?:can|is|are)\b", words) and (became := _BECAME.match(words)):
        return [] if predicate.negated or predicate.tense == "future" else new_value_slots(subject, became["value"])
    if predicate.tense == "past" and subject.sort != "named":
        return []
    slots = _schedule(subject, words) or (_identity(subject, words[3:]) if predicate.verb == "be" else [])
    return [replace(slot, positive=not predicate.negated) for slot in slots]


def new_value_slots(subject: Subject, value: str) -> list[Slot]:
    value = without_asides(value)
    by_the_clock = _head(subject) in lex.APPOINTMENTS and re.match(CLOCK, value)
    slots = _schedule(subject, f"be at {value}" if by_the_clock else f"be {value}")
    if not slots and _head(subject) in lex.APPOINTMENTS | {"office"}:
        slots = [Slot(subject, _attribute(subject, "place"), value, "yes")]
    return [replace(slot, changed=True) for slot in slots or _identity(subject, value, stated=True)]


def new_place_slots(subject: Subject, place: str) -> list[Slot]:
    slot = Slot(subject, _attribute(subject, "place"), without_asides(place), "yes", changed=True)
    return new_value_slots(subject, place) if re.match(DAY, place) else [slot]


def _schedule(subject: Subject, words: str) -> list[Slot]:
    when = _WHEN.match(words)
    if not when or subject.aspect in lex.TRAITS | lex.RELATIONS or subject.aspect.startswith("favorite"):
        return []
    subject = replace(subject, key=re.sub(r" (?:start )?(?:date|time)$", "", subject.key))
    if " due " in words and _head(subject) != "deadline" and not subject.aspect:
        subject = replace(subject, key=f"{subject.key} deadline")
    sides = {"date": ("on", when["day"] or when["later_day"]), "time": ("at", when["clock"] or when["bare"])}
    return [
        Slot(subject, _attribute(subject, side), value, "yes", wording=f"is {link} {value}")
        for side, (link, value) in sides.items()
        if value
    ]


def _identity(subject: Subject, words: str, *, stated: bool = False) -> list[Slot]:
    value, head = _SPELLED.sub("", words), _head(subject)
    slot = Slot(subject, subject.aspect or "value", value, "yes")
    first = value.partition(" ")[0]
    if not value or len(plain_words(value)) > MAX_VALUE_WORDS:
        return []
    if subject.aspect in lex.RELATIONS:
        one = subject.aspect in lex.ONE_EACH
        is_name = re.fullmatch(NAME, value) and value not in lex.PEOPLES
        return [replace(slot, single_valued="yes" if one else "unsure")] if is_name else []
    if subject.aspect == "phone" and not re.match(r"[+(\d][\d ().-]{3}", value):
        handset = belonging(replace(subject, aspect=""), "handset")
        return _identity(handset, value) if re.match(rf"(?:an? |the )?{NAME}", value) else []
    if subject.aspect == "birthday" or first in ("about", "around"):
        return [replace(slot, value=re.sub(r"^(?:on|about|around) ", "", value))] if is_concrete(value) else []
    if (place := re.match(r"(?:in|at|under|behind|inside|next to) (.+)", value)) and subject.sort != "named":
        return _place(slot, place[1])
    if value in lex.COLOURS and not subject.aspect.endswith("color"):
        return [replace(slot, attribute=_attribute(subject, "color"))]
    if is_past(first) or first in lex.PREPOSITIONS - {"to"} or first == "born" or not _takes(subject, value, stated):
        return []
    return [replace(slot, single_valued="unsure" if head in lex.SEVERAL_VALUED else "yes")]


def _place(slot: Slot, place: str) -> list[Slot]:
    aspect = slot.subject.aspect
    if aspect not in lex.TRAITS:
        return [replace(slot, attribute=_attribute(slot.subject, "place"), value=place)]
    if aspect == "occupation" and re.fullmatch(f"at {NAME}", slot.value):
        return [replace(slot, attribute="employer", value=place)]
    is_located = aspect in ("home", "hometown", "address") and is_concrete(place)  # Not "My job is in danger".
    return [replace(slot, value=place)] if is_located else []


def _takes(subject: Subject, value: str, stated: bool) -> bool:
    """Whether these words are the value of the subject, and not a remark on it such as "is great"."""
    first = value.partition(" ")[0]
    if subject.sort == "named" and not subject.aspect:
        return bool(re.match(r"[$€£-]?\d", value))
    counted = first in lex.NUMBER_WORDS and not value.startswith("one of")
    if stated or is_concrete(first) or counted or re.fullmatch(rf"(?:an?|the) (?:\w+ ){{0,2}}{NAME}(?: \d\w*)?", value):
        return True
    chosen = subject.aspect.startswith(("favorite", "preferred")) or subject.aspect in ("name", "pronouns", "major")
    if chosen or _head(subject) in lex.LABELS:
        return first not in lex.VAGUE
    if subject.aspect in lex.TRAITS:
        return value.rpartition(" ")[2] in lex.OCCUPATIONS
    return subject.sort == "named" and first not in lex.VAGUE and first not in ("a", "an")


def _head(subject: Subject) -> str:
    return re.sub(r" (?:with|at|in|on|to) .*", "", subject.aspect or subject.key).rpartition(" ")[2]


def _attribute(subject: Subject, side: str) -> str:
    return f"{subject.aspect} {side}".strip()
