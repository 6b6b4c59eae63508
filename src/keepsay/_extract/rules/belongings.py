"""Gives "I drive a Polo" the slot of "My car is a Polo", and "I take 5 mg of X" that of "My X is 5 mg"."""

import re

from keepsay._extract.claims import SingleValued
from keepsay._extract.rules.patterns import NAME
from keepsay._extract.rules.slots import Slot, bare_value
from keepsay._extract.rules.subjects import Subject, belonging
from keepsay._extract.rules.verbs import Predicate
from keepsay._extract.rules.world import sort_of

_DOSE = r"(?P<value>\d[\d.,]* ?(?:mg|mcg|ml|IU|units))"
_DOSES = [
    re.compile(rf"(?:take|be on) {order}(?: daily| (?:a|per|every) day)?")
    for order in (rf"{_DOSE} (?:of )?(?P<drug>\w+)", rf"(?P<drug>\w+) {_DOSE}")
]
_DRIVES = re.compile(rf"drive an? (?:[a-z\d]+ ){{0,2}}(?P<value>{NAME}(?: \d{{1,3}}\b)?)(?P<purpose>.* (?:for|at) )?")
_BANKS = re.compile(rf"bank with (?P<value>{NAME})$")
_PRODUCT = r"(?:(?:an?|the|my|our|his|her) )?(?:(?:new|used|old|\d{4}) )?(?P<value>[\w+-]+(?: [\w.+-]+){0,3}?)"
_HAS = re.compile(rf"(?:have|own|use|be on|(?:code|write code) in) {_PRODUCT}(?: as my \w+)?")
_TOOK_UP = re.compile(
    r"(?:(?:switch|migrate|upgrade|move|change) (?:over |back )?(?:from (?P<old>.+?) )?to"
    rf"|(?:replaced|swapped|ditched|drop|traded)(?: in)? (?P<given>.+?) (?:with|for)) {_PRODUCT}(?: from (?P<left>.+))?"
)
_PARTED = re.compile(rf"(?:sell|ditched|get rid of|give away|give up(?: on)?|quit|move off|traded in) {_PRODUCT}")
_OWN = re.compile(r"^(?:(?:my|our|the|his|her|old) )+")


def belonging_slots(owner: Subject, predicate: Predicate) -> list[Slot]:
    words = bare_value(predicate.words)
    if predicate.tense in ("present", "ongoing"):
        return _held(owner, predicate, words)
    return _changed(owner, words) if predicate.tense == "past" and not predicate.negated else []


def _held(owner: Subject, predicate: Predicate, words: str) -> list[Slot]:
    positive = not predicate.negated
    if (car := _DRIVES.match(words)) and (predicate.tense == "present" or predicate.changed):
        return [_slot(owner, "car", car["value"], "no" if car["purpose"] else "yes", positive=positive)]
    if words == "have a car" and predicate.negated and predicate.changed:
        return _without_car(owner)
    if dose := next(filter(None, (each.fullmatch(words) for each in _DOSES)), None):
        return [_slot(owner, dose["drug"].lower(), dose["value"], "yes", positive=positive)]
    if bank := _BANKS.match(words):
        return [_slot(owner, "bank", bank["value"], "unsure", positive=positive)]
    if (had := _HAS.fullmatch(words)) and (sort := sort_of(had["value"])):
        return [_slot(owner, sort, had["value"], "unsure", positive=positive)]
    return []


def _changed(owner: Subject, words: str) -> list[Slot]:
    if taken := _TOOK_UP.fullmatch(words):
        old = _OWN.sub("", taken["old"] or taken["given"] or taken["left"] or "")
        # What is left behind tells the sort best. If it is unknown, it has no slot here to be replaced in.
        sort = old if old in ("car", "laptop") else sort_of(old or taken["value"])
        return [_slot(owner, sort, taken["value"], "yes", changed=True)] if sort else []
    if gone := _PARTED.fullmatch(words):
        if sort := sort_of(gone["value"]):
            return [_slot(owner, sort, gone["value"], "yes", positive=False, changed=True)]
        if gone["value"] == "car" and " old " not in words:
            return _without_car(owner)
    return []


def _without_car(owner: Subject) -> list[Slot]:
    """Ends both "I drive a Polo" and "I have a car"."""
    had = Slot(owner, "have", "car", "no", positive=False, changed=True, wording="no longer has the car")
    return [_slot(owner, "car", "", "yes", positive=False, changed=True), had]


def _slot(
    owner: Subject, noun: str, value: str, single_valued: SingleValued, *, positive: bool = True, changed: bool = False
) -> Slot:
    thing = belonging(owner, noun)
    return Slot(thing, thing.aspect or "value", value, single_valued, positive=positive, changed=changed)
