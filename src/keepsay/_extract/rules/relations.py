"""Slots by grammar alone: two statements that differ only in their final value fill the same one."""

import re

from keepsay._extract.claims import SingleValued, key_of
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import DAY, is_concrete, plain_words, without_trailers
from keepsay._extract.rules.slots import MAX_VALUE_WORDS, Slot
from keepsay._extract.rules.subjects import Subject
from keepsay._extract.rules.verbs import Predicate

# What leads up to the value: a link such as "married to" or "a member of", then a sort such as "the town of".
_LINK = rf"(?P<link>(?:[a-z-]+ ){{0,3}}?{either(lex.PREPOSITIONS)} )"
_SORTED = re.compile(rf"{_LINK}??the [a-z]+ of (?P<value>.+)")
_LINKED = re.compile(rf"{_LINK}?(?P<value>.+)")
_COUNTED = re.compile(r"(?P<before>(?:[a-z]+ ){0,2})(?P<number>[$€£]?\d\S*)(?P<after>(?: [a-z]+){0,3})")
_NUMBER_OR_DAY = re.compile(rf"\d+|{DAY}")


def relation_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    rest = without_trailers(predicate.rest)
    frame = _SORTED.match(rest) or _LINKED.match(rest)
    if not frame or predicate.verb in lex.MODALS or rest.startswith("and ") or len(plain_words(rest)) > MAX_VALUE_WORDS:
        return []
    value, link = frame["value"], rest[: frame.start("value")]
    # "Family is the source of strength" names no sort of value, as "plays the role of" does.
    has_sort = frame.re is _SORTED and bool(frame["link"] or predicate.verb != "be")
    if not (
        has_sort or is_concrete(" ".join(value.partition(" and ")[0].split()[:3])) or _is_plain_fact(subject, predicate)
    ):
        return []
    attribute, single = f"{predicate.verb} {link}", _single_valued(predicate, link, has_sort)
    if predicate.tense == "past" and predicate.verb != "be":
        attribute += " past"
    if not has_sort and predicate.tense != "past" and (counted := _COUNTED.fullmatch(value)):
        attribute += f" {counted['before']} {counted['after']} number"
        value, single = counted["number"], "yes" if single == "yes" else "unsure"
    elif not has_sort and _NUMBER_OR_DAY.fullmatch(value):
        attribute += " number"  # To be born in 1990 is not to be born somewhere else.
    return [Slot(subject, key_of(f"{subject.aspect} {attribute}"), value, single, positive=not predicate.negated)]


def _is_plain_fact(subject: Subject, predicate: Predicate) -> bool:
    """Such as "Dana plays tennis", which holds no second name and no number."""
    named = subject.sort == "named" and not subject.aspect
    return named and predicate.tense == "present" and predicate.verb not in lex.LIGHT_VERBS


def _single_valued(predicate: Predicate, link: str, has_sort: bool) -> SingleValued:
    if lex.ONCE_ONLY.intersection([predicate.verb, *link.split()]):
        return "yes"
    happened = predicate.tense == "past" and predicate.verb != "be"
    many = predicate.verb in lex.MANY_VALUED_VERBS and (predicate.verb, link) != ("run", "on ")
    return "no" if (many or happened) and not has_sort else "unsure"
