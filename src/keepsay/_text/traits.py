"""What the ranker knows of a passage's wording without reading it again."""

import re
from datetime import datetime
from enum import IntFlag, auto
from typing import NamedTuple

from keepsay._text.dates import find_dates


class Trait(IntFlag):
    ASKS = auto()
    ONLY_ASKS = auto()
    FIRST_PERSON = auto()
    SECOND_PERSON = auto()
    PAST = auto()
    NUMBER = auto()
    NAME = auto()
    DATE = auto()


class Traits(NamedTuple):
    """`flags` are Trait bits. The days are ordinals of the narrowest date that the text mentions, or 0."""

    flags: int
    first_day: int
    last_day: int


_PATTERNS = {
    Trait.ASKS: re.compile(r"[?？؟]"),
    Trait.ONLY_ASKS: re.compile(r"\A[^.!。！\n]*[?？؟]\W*\Z"),
    Trait.FIRST_PERSON: re.compile(r"\b(?:i|im|ive|my|me|mine|we|our)\b", re.IGNORECASE),
    Trait.SECOND_PERSON: re.compile(r"\b(?:you|your|yours|u|ur)\b", re.IGNORECASE),
    Trait.PAST: re.compile(r"\b(?:[a-z]{3,20}ed|went|got|had|was|were|took|made|saw|met|bought|won|did)\b", re.I),
    Trait.NUMBER: re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b", re.IGNORECASE),
    # A capital inside a sentence, but not a name that is only being greeted or thanked.
    Trait.NAME: re.compile(r"""(?<=[a-z] )(?<![Hh]ey )(?<![Hh]i )(?<!hanks )["“']?[A-Z][A-Za-z]"""),
}


def traits(text: str, said_at: datetime) -> Traits:
    """`said_at` is in the user's zone."""
    flags = sum(trait for trait, pattern in _PATTERNS.items() if pattern.search(text))
    dates = [date for date in find_dates(text, said_at) if not date.open_ended]
    if not dates:
        return Traits(int(flags), 0, 0)
    narrowest = min(dates, key=lambda date: date.until - date.since)
    return Traits(int(flags | Trait.DATE), narrowest.since.toordinal(), narrowest.until.toordinal() - 1)
