"""The slot that a statement fills, and the ways in which its value is trimmed."""

import re
from dataclasses import KW_ONLY, dataclass

from keepsay._extract.claims import SingleValued, key_of
from keepsay._extract.rules.lexicon import ONE_EACH
from keepsay._extract.rules.patterns import DAY, without_trailers
from keepsay._extract.rules.subjects import Subject

MAX_VALUE_WORDS = 16

_ASIDE = re.compile(
    r",? (?:because|since|when|while|which|who|so that|as of|starting|effective|due to|instead of|rather than"
    r"|(?<=, )(?:not|with)"
    r"|last (?:week|weekend|month|year|night|sprint|quarter)|"
    r"this (?:morning|week|month|year)|yesterday|\w+ \w+ ago)\b.*| \(.*"
)
_DATED = re.compile(rf" (?:(?:on|in|from) )?{DAY}$| for (?:\w+ ){{0,3}}(?:years?|months)$")
_DETERMINER = re.compile(r"^(?:(?:a lot of|lots of|an?|the|my|our|his|her|their|some|any) )+")


@dataclass(frozen=True)
class Slot:
    """`wording` states this slot alone, for when one statement fills several."""

    subject: Subject
    attribute: str
    value: str
    single_valued: SingleValued
    _: KW_ONLY
    positive: bool = True
    changed: bool = False
    replaces: str = ""
    wording: str = ""

    @property
    def value_key(self) -> str:
        if self.attribute == "phone":
            return re.sub(r"\D", "", self.value)
        if self.attribute == "email":
            return self.value.lower()
        if self.attribute in ("like", "allergy") and self.value.islower():
            return re.sub(r"(?<=\w{3})(?<!s)s$", "", value_key(self.value))
        return value_key(self.value)

    @property
    def replaces_key(self) -> str:
        role = ONE_EACH.get(self.value_key) if self.attribute == "have" else self.attribute
        return "single" if self.positive and role in ("partner", "spouse") else value_key(self.replaces)


def value_key(value: str) -> str:
    return key_of(_DETERMINER.sub("", value))


def without_asides(value: str) -> str:
    return without_trailers(_ASIDE.sub("", value)).strip(" ,")


def bare_value(value: str) -> str:
    """Without asides, and without the date of the statement: "Oslo on Monday" is "Oslo"."""
    return without_trailers(_DATED.sub("", without_asides(value)))
