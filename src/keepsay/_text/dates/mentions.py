"""Find the dates in a text: match the rules, keep the longest matches, then join ranges and apply qualifiers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import islice

from keepsay._text.dates.languages import foreign_parts
from keepsay._text.dates.periods import BEGINNING, END, UNITS, Period, months
from keepsay._text.dates.reading import Found, Language, Reading, Rule, fold
from keepsay._text.dates.rules import ENGLISH
from keepsay._text.dates.titles import titles
from keepsay._text.dates.vocabulary import MONTH, MONTH_NUMBERS
from keepsay._text.lazy import regex

# A text is read for this many dates, and for this many matches that may be one. So a table of dates is added quickly.
MAX_DATES, MAX_TRIES = 8, 32

_CUE = regex(r"[a-z]+|[0-9]")
_DASH = regex(r" ?[-–] ?")
_LINKED_MONTH = regex(rf"(?:{ENGLISH.range_link.pattern}|{_DASH.pattern}){MONTH}")
_LEAD_REACH = len("zwischen dem ")

_Match = tuple[re.Match[str], Rule, Language]


@dataclass(frozen=True, kw_only=True)
class DateMention:
    """`text[start:end]` means the time from `since` up to, and not including, `until`.

    It is `relative` when its meaning depends on when it was said: "yesterday" or "in March", but not "March 2023".
    """

    start: int
    end: int
    phrase: str
    since: datetime
    until: datetime
    relative: bool
    label: str

    @property
    def open_ended(self) -> bool:
        """True for "before ..." and "after ...", whose other end is only a far-off stand-in."""
        return self.since.date() == BEGINNING or self.until.date() == END


def find_dates(text: str, anchor: datetime) -> list[DateMention]:
    """The first dates that `text` mentions, in order, as whole days in the zone of `anchor`, the time of saying."""
    folded = fold(text)
    mentions: list[DateMention] = []
    for found in _join_ranges(folded, _longest(_matches(folded), text, anchor)):
        reached = mentions[-1].end if mentions else 0
        if found.start < reached:
            continue
        with suppress(ValueError, OverflowError):  # "900 decades before May" is off the calendar
            found = found.language.qualify(folded, reached, found, anchor.date())
        start, period = found.start, found.period
        mentions.append(
            DateMention(
                start=start,
                end=found.end,
                phrase=text[start : found.end],
                since=datetime.combine(period.first, time(), anchor.tzinfo),
                until=datetime.combine(period.stop, time(), anchor.tzinfo),
                relative=found.relative,
                label=period.label,
            )
        )
    return mentions


def _matches(folded: str) -> list[_Match]:
    """In order, and the longest first. Of two alike another language's comes first: its 3/4/2021 is in April."""
    cues = set(_CUE.findall(folded))
    matches: list[_Match] = []
    for language, start, end in foreign_parts(folded, cues):
        for rule in language.rules:
            matches += ((match, rule, language) for match in rule.pattern.finditer(folded, start, end))
        if len(matches) > MAX_TRIES * 2:
            break
    for rule in ENGLISH.rules:
        if not cues.isdisjoint(rule.cues):
            matches += ((match, rule, ENGLISH) for match in islice(rule.pattern.finditer(folded), MAX_TRIES))
    return sorted(matches, key=lambda each: (each[0].start(), -each[0].end()))


def _longest(matches: list[_Match], text: str, anchor: datetime) -> list[Found]:
    kept: list[Found] = []
    quoted, tries = titles(text) if matches else [], 0
    for match, rule, language in matches:
        start, end = match.span()
        overlaps = bool(kept) and start < kept[-1].end
        if overlaps and end - start <= kept[-1].end - kept[-1].start:
            continue
        if (tries := tries + 1) > MAX_TRIES or (len(kept) == MAX_DATES and not overlaps):
            break
        if any(start in title for title in quoted):
            continue
        reading = Reading(match, text, anchor, language)
        with suppress(ValueError, OverflowError):  # "31 June" is no date
            if (period := rule.resolve(reading)) and BEGINNING < period.first < period.stop < END:
                relative = reading.parts.keys().isdisjoint(("year", "short_year", "era"))
                kept[len(kept) - overlaps :] = [Found(start, end, period, relative, language)]
    return kept


def _join_ranges(folded: str, dates: list[Found]) -> Iterator[Found]:
    reached = 0
    for found, following in zip(dates, [*dates[1:], None], strict=False):
        if found.start < reached:
            continue
        leads = found.language.range_lead
        lead = leads and leads.search(folded, max(reached, found.start - _LEAD_REACH), found.start)
        # Without "from" or "between" only a dash makes a range: a date can be "moved on Monday to Friday".
        may_span = lead or not leads or _DASH.match(folded, found.end)
        other = _range_end(folded, found, following) if may_span else None
        if other and (period := _spanning(found, other)):
            start = lead.start() if lead else found.start
            found = Found(start, other.end, period, found.relative and other.relative, found.language)
        reached = found.end
        yield found


def _range_end(folded: str, found: Found, following: Found | None) -> Found | None:
    links = found.language.range_link, _DASH
    if following and any(link.fullmatch(folded, found.end, following.start) for link in links):
        return following
    if found.language is ENGLISH and (bare := _LINKED_MONTH.match(folded, found.end)):
        month, first = MONTH_NUMBERS[bare["month"]], found.period.first
        return replace(found, end=bare.end(), period=months(first.year + (month < first.month), month))
    return None


def _spanning(one: Found, other: Found) -> Period | None:
    """In "from 3 May to 9 June 2021" the year is said once, so an end that repeats is moved next to the other end."""
    first, stop = one.period.first, other.period.stop
    if unit := other.period.repeats:
        stop = _recurrence(stop, unit, first, 1)
    elif unit := one.period.repeats:
        first = _recurrence(first, unit, stop, -1)
    return Period(first, stop) if first < stop else None


def _recurrence(day: date, unit: str, edge: date, side: int) -> date:
    """The nearest recurrence of a day after `edge`, or before it if `side` is -1."""
    near = edge.year - day.year if unit == "year" else (edge - day).days // 7
    recurrences = (day + UNITS[unit] * count for count in range(near - 1, near + 2)[::side])
    return next(each for each in recurrences if (each - edge).days * side > 0)
