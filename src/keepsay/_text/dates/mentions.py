"""Find the dates in a text: match the rules, keep the longest matches, then join ranges and apply qualifiers."""

import re
import string
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time

from dateutil.relativedelta import relativedelta

from keepsay._text.dates.periods import Period, months
from keepsay._text.dates.qualifiers import BEGINNING, END, qualify
from keepsay._text.dates.rules import RULES, Reading
from keepsay._text.dates.vocabulary import MONTH, MONTH_NUMBERS

# Unlike `str.lower`, this keeps every character in its place.
_FOLD = str.maketrans(string.ascii_uppercase + "’\xa0", string.ascii_lowercase + "' ")
_CUE = re.compile(r"[a-z]+|[0-9]")
_RANGE_LEAD = re.compile(r"\b(?:between|from) \Z")
_DASH = re.compile(r" ?[-–] ?")
_RANGE_LINK = re.compile(rf" (?:and|to|until|till|through) |{_DASH.pattern}")
_LINKED_MONTH = re.compile(rf"(?:{_RANGE_LINK.pattern}){MONTH}")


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


@dataclass(frozen=True)
class _Found:
    start: int
    end: int
    period: Period
    relative: bool


def find_dates(text: str, anchor: datetime) -> list[DateMention]:
    """The dates that `text` mentions, in order, as whole days in the zone of `anchor`, the time of saying."""
    folded = text.translate(_FOLD)
    mentions: list[DateMention] = []
    for found in _join_ranges(folded, _longest(_matches(folded, text, anchor))):
        start, period = found.start, found.period
        with suppress(ValueError, OverflowError):  # "900 decades before May" is off the calendar
            start, period = qualify(folded, mentions[-1].end if mentions else 0, start, period, anchor.date())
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


def _matches(folded: str, text: str, anchor: datetime) -> Iterator[_Found]:
    cues = set(_CUE.findall(folded))
    for rule in RULES:
        if rule.cues.isdisjoint(cues):
            continue
        for match in rule.pattern.finditer(folded):
            reading = Reading(match, text, anchor)
            try:
                period = rule.resolve(reading)
            except (ValueError, OverflowError):  # "31 June" is no date
                continue
            if period and BEGINNING < period.first < period.stop < END:
                yield _Found(match.start(), match.end(), period, "year" not in reading.parts)


def _longest(matches: Iterator[_Found]) -> list[_Found]:
    kept: list[_Found] = []
    for found in sorted(matches, key=lambda each: (each.start, -each.end)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
        elif found.end - found.start > kept[-1].end - kept[-1].start:
            kept[-1] = found
    return kept


def _join_ranges(folded: str, dates: list[_Found]) -> Iterator[_Found]:
    reached = 0
    for found, following in zip(dates, [*dates[1:], None], strict=False):
        if found.start < reached:
            continue
        lead = _RANGE_LEAD.search(folded, max(reached, found.start - len("between ")), found.start)
        # Without "from" or "between" only a dash makes a range: a date can be "moved on Monday to Friday".
        other = _range_end(folded, found, following) if lead or _DASH.match(folded, found.end) else None
        if other and (period := _spanning(found, other)):
            found = _Found(lead.start() if lead else found.start, other.end, period, found.relative and other.relative)
        reached = found.end
        yield found


def _range_end(folded: str, found: _Found, following: _Found | None) -> _Found | None:
    if following and _RANGE_LINK.fullmatch(folded, found.end, following.start):
        return following
    if bare := _LINKED_MONTH.match(folded, found.end):
        month, first = MONTH_NUMBERS[bare["month"]], found.period.first
        return replace(found, end=bare.end(), period=months(first.year + (month < first.month), month))
    return None


def _spanning(one: _Found, other: _Found) -> Period | None:
    first, stop = one.period.first, other.period.stop
    if one.relative and not other.relative:  # in "from 3 May to 9 June 2021" the year is said once
        first += relativedelta(year=other.period.last.year)
        if first >= stop:
            first -= relativedelta(years=1)
    return Period(first, stop) if first < stop else None
