"""What the rules of every language share: a match in its surroundings, and the choice among the days it may mean."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property

from keepsay._text.dates.periods import DAY, Period, days
from keepsay._text.dates.tense import Tense
from keepsay._text.lazy import regex

# Where a sentence only leans one way, a date on the other side must be this many times nearer to be meant.
LEANING = 3

_SENTENCE_END = regex(r"(?<!\d)\.\s|[!?]\s|[\n。！？]|(?<=\d{4})\.\s")
_FOLD = str.maketrans(
    string.ascii_uppercase + "’\xa0\u202f\u3000０１２３４５６７８９", string.ascii_lowercase + "'   " + string.digits
) | {code: ord(unicodedata.normalize("NFD", chr(code))[0].lower()) for code in range(0xC0, 0x100)}


def fold(text: str) -> str:
    """Lower case without accents, which is what patterns read. Every character keeps its place."""
    return text.lower() if text.isascii() else text.translate(_FOLD)


@dataclass(frozen=True)
class Reading:
    """A rule's match in the folded text, with what is needed to resolve it."""

    match: re.Match[str]
    original: str
    anchor: datetime
    language: "Language"

    @cached_property
    def parts(self) -> dict[str, str]:
        return {name: value for name, value in self.match.groupdict().items() if value}

    @property
    def today(self) -> date:
        return self.anchor.date()

    @cached_property
    def before(self) -> str:
        """The words that lead up to the match in its sentence."""
        start = self.match.start()
        return self.language.sentence_end.split(self.match.string[max(0, start - 120) : start])[-1]

    @cached_property
    def after(self) -> str:
        return re.split(r"[.!?\n。！？]", self.match.string[self.match.end() : self.match.end() + 80])[0]

    @cached_property
    def tense(self) -> Tense:
        start, end = self.match.span()
        # Not the folded text, since an accent is often all that marks a tense.
        sides = self.original[start - len(self.before) : start], self.original[end : end + len(self.after)]
        return self.language.tense(*(side.lower().replace("’", "'") for side in sides))

    def is_capital(self, part: str) -> bool:
        return self.original[self.match.start(part)].isupper()

    def pick(self, candidates: list[Period], step: int = 0) -> Period | None:
        """Which of several Fridays or Marches, given in order, is meant. `step` is -1 for "last" and 1 for "next"."""
        today, tense = self.today, Tense.NONE if step else self.tense
        if step:
            candidates = [each for each in candidates if (each.first > today if step > 0 else each.stop <= today)]
        elif tense.is_certain:
            candidates = [each for each in candidates if (each.stop > today if tense > 0 else each.first <= today)]

        def distance(period: Period) -> int:
            ahead, back = (period.first - today).days, (today - period.last).days
            return max(ahead * (LEANING if tense < 0 else 1), back * (LEANING if tense > 0 else 1))

        return min(candidates, key=distance, default=None)

    def pick_year(self, build: Callable[[int], Period], step: int = 0) -> Period | None:
        candidates = []
        for year in range(self.today.year - 2, self.today.year + 2):
            with suppress(ValueError):  # 29 February
                candidates.append(build(year))
        picked = self.pick(candidates, step)
        return replace(picked, repeats="year") if picked and not step else picked

    def pick_weekday(self, weekday: int, step: int | None) -> Period | None:
        """`step` is 0 for "this Friday", and None for plain "Friday"."""
        if step:
            return self.pick([self.in_week(weekday, week) for week in (-1, 0, 1)], step)
        if self.tense:
            picked = days(self.today + (weekday - self.today.weekday()) % (7 if self.tense > 0 else -7) * DAY)
        else:
            weeks = [0, 1] if step is None else [0, 1, -1]
            picked = min((self.in_week(weekday, week) for week in weeks), key=lambda day: abs(day.first - self.today))
        return replace(picked, repeats="week")

    def in_week(self, weekday: int, weeks_ahead: int) -> Period:
        return days(self.today + (weekday - self.today.weekday() + 7 * weeks_ahead) * DAY)


Resolver = Callable[[Reading], Period | None]


@dataclass(frozen=True)
class Rule:
    """An English rule has `cues`: words of which the text must hold one, so that most text meets few patterns."""

    pattern: re.Pattern[str]
    resolve: Resolver
    cues: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    period: Period
    relative: bool
    language: "Language"


@dataclass(frozen=True, kw_only=True)
class Language:
    """`qualify(text, floor, found, today)` takes in words such as "early" and "since" that start at `floor` or later.

    Two dates with `range_link` between them are one range if `range_lead` ends at the first, or if there is none.
    """

    rules: Sequence[Rule]
    tense: Callable[[str, str], Tense]
    qualify: Callable[[str, int, Found, date], Found]
    range_lead: re.Pattern[str] | None
    range_link: re.Pattern[str]
    sentence_end: re.Pattern[str] = _SENTENCE_END
