"""English words before a date that narrow it, move it or open one of its ends: "early", "the week before", "since"."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from keepsay._text.dates import vocabulary as words
from keepsay._text.dates.periods import DAY, UNITS, Period, containing, days, open_ended, shifted, third
from keepsay._text.dates.reading import Found
from keepsay._text.dates.vocabulary import COUNT, UNIT, WEEKDAY
from keepsay._text.lazy import regex

_REACH = 40
_NTH = rf"(?P<nth>{words.any_of(words.ORDINALS)}|last|final)"
_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}


def _third(lead: re.Match[str], period: Period, today: date) -> Period | None:
    return third(period, _THIRDS[lead["edge"] or lead["part"]])


def _nth(lead: re.Match[str], period: Period, today: date) -> Period | None:
    name = lead["weekday"] or lead["unit"] or "half"
    every_day = [period.first + offset * DAY for offset in range(min((period.stop - period.first).days, 366))]
    if lead["weekday"]:
        parts = [days(day) for day in every_day if day.weekday() == words.WEEKDAY_NUMBERS[name]]
    elif name == "weekend":
        parts = [days(day, 2) for day in every_day if day.weekday() == 5]
    elif name == "half":
        middle = every_day[len(every_day) // 2]
        middle = middle.replace(day=1) if len(every_day) > 360 else middle
        parts = [Period(period.first, middle), Period(middle, period.stop)]
    else:
        step = UNITS[name] * words.count_range(lead["count"] or "one")[1]
        parts = [Period(period.first + step * index, period.first + step * (index + 1)) for index in range(5)]
        parts.append(Period(period.stop - step, period.stop))
    index = words.ORDINALS.get(lead["nth"], -1)
    if not parts or index >= len(parts) or not period.first <= parts[index].first < period.stop:
        return None
    return parts[index]


def _beside(lead: re.Match[str], period: Period, today: date) -> Period:
    sign, edge = (-1, period.first) if lead["side"] == "before" else (1, period.last)
    unit = lead["unit"]
    if lead["weekday"] or unit == "weekend":
        wanted = words.WEEKDAY_NUMBERS[lead["weekday"] or ("sunday" if sign < 0 else "saturday")]
        day = edge + sign * ((sign * (wanted - edge.weekday()) - 1) % 7 + 1) * DAY
        return containing(day, unit or "day")
    least, most = words.count_range(lead["count"] or "one")
    if least == most > 1 or (most == 1 and unit != "week"):
        return shifted(edge, unit, sign * most)
    near, far = sorted([edge + sign * DAY, edge + UNITS[unit] * (sign * most)])
    return Period(near, far + DAY)


def _unit_of(lead: re.Match[str], period: Period, today: date) -> Period | None:
    return containing(period.first, lead[1]) if period.first == period.last else None


def _open_end(lead: re.Match[str], period: Period, today: date) -> Period:
    return open_ended(period, lead[1], today)


_Qualifier = Callable[[re.Match[str], Period, date], Period | None]
_PATTERNS: list[tuple[str, _Qualifier]] = [
    (r"(?:(?P<edge>early|mid|late)(?: in)?[ -]|(?:the )?(?P<part>beginning|start|middle|end) of )", _third),
    (rf"(?:the )?{_NTH} (?:(?:{COUNT} )?{UNIT}|{WEEKDAY}|half) (?:of|in) ", _nth),
    (r"the (week|weekend) of ", _unit_of),
    (rf"(?:(?:the |{COUNT} ){UNIT}|(?:the )?{WEEKDAY}) (?P<side>before|after) ", _beside),
    (r"(before|prior to|after|since) ", _open_end),
]
_QUALIFIERS = [(regex(rf"\b{pattern}\Z"), apply) for pattern, apply in _PATTERNS]
# Every qualifier ends so, and most dates have none.
_LAST_WORD = regex(r"(?:early|mid|late|of|in|before|after|to|since)[ -]\Z")


def qualify(text: str, floor: int, found: Found, today: date) -> Found:
    for pattern, apply in _QUALIFIERS:
        if not _LAST_WORD.search(text, max(floor, found.start - len("before ")), found.start):
            break
        lead = pattern.search(text, max(floor, found.start - _REACH), found.start)
        if lead and (changed := apply(lead, found.period, today)) and changed.first < changed.stop:
            found = replace(found, start=lead.start(), period=changed)
            if apply is _beside:
                break
    return found
