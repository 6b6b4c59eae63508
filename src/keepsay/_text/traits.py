"""What the ranker knows of a passage's wording without reading it again."""

from datetime import datetime
from enum import IntFlag, auto
from typing import NamedTuple

from keepsay._text.dates import find_dates
from keepsay._text.lazy import regex


class Trait(IntFlag):
    ASKS = auto()
    ONLY_ASKS = auto()
    FIRST_PERSON = auto()
    SECOND_PERSON = auto()
    PAST = auto()
    NUMBER = auto()
    NAME = auto()
    DATE = auto()
    # One sentence that opens as a question does, with or without its mark: "what is my rent".
    DIRECT_QUESTION = auto()


class Traits(NamedTuple):
    """`flags` are Trait bits. The days are ordinals of the narrowest date that the text mentions, or 0."""

    flags: int
    first_day: int
    last_day: int


# People often type a question without its mark. Its word order tells it from "When I was ten..." and "What a day".
_ASKING = r"(?:who|what|when|where|which|why|how)"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|have|has|had|can|could|will|would|should)"
_SUBJECT = r"(?:i|we|you|he|she|it|they|my|our|a|the)\b"
_INVERTED = rf"{_ASKING}(?:['’]?s|(?: (?!{_SUBJECT})\w+)? {_AUXILIARY})|(?:am|is|are|do|does|did) (?:i|we|you|my|our)"
QUESTION_BY_WORD_ORDER = regex(rf"(?i)(?:tell|remind|show) me (?:about|{_ASKING})\b|(?:{_INVERTED})\b(?!.*[.!]$)")
_SENTENCE_BREAK = regex(r"[.!?]\s+\S|\n")

_WORD = regex(r"[a-z]+")
_BY_WORDS = {
    Trait.FIRST_PERSON.value: {"i", "im", "ive", "my", "me", "mine", "we", "our"},
    Trait.SECOND_PERSON.value: {"you", "your", "yours", "u", "ur"},
    Trait.PAST.value: {"went", "got", "had", "was", "were", "took", "made", "saw", "met", "bought", "won", "did"},
    Trait.NUMBER.value: {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twice"},
}
_BY_PATTERN = {
    Trait.ASKS.value: regex(r"[?？؟]"),
    Trait.ONLY_ASKS.value: regex(r"\A[^.!。！\n]*[?？؟][^\w?？؟]*+\Z"),
    Trait.PAST.value: regex(r"ed\b(?<=[A-Za-z]{5})"),
    Trait.NUMBER.value: regex(r"[0-9]"),
    # A capital inside a sentence, but not a name that is only being greeted or thanked.
    Trait.NAME.value: regex(r""" ["“']?[A-Z](?=[A-Za-z])(?<![^a-z] .)(?<![Hh]ey .)(?<![Hh]i .)(?<!hanks .)"""),
}


def traits(text: str, said_at: datetime) -> Traits:
    """`said_at` is in the speaker's zone."""
    words = set(_WORD.findall(text.lower()))
    found = {trait for trait, cues in _BY_WORDS.items() if not cues.isdisjoint(words)}
    if QUESTION_BY_WORD_ORDER.match(text) and not _SENTENCE_BREAK.search(text):
        found.add(Trait.DIRECT_QUESTION.value)
    flags = sum(found.union(trait for trait, pattern in _BY_PATTERN.items() if pattern.search(text)))
    dates = [date for date in find_dates(text, said_at) if not date.open_ended]
    if not dates:
        return Traits(flags, 0, 0)
    narrowest = min(dates, key=lambda date: date.until - date.since)
    return Traits(flags | Trait.DATE.value, narrowest.since.toordinal(), narrowest.until.toordinal() - 1)
