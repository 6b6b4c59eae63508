"""One rule for each English way of naming a day, a month, a season or a year."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta

from keepsay._text.dates import tense
from keepsay._text.dates import vocabulary as words
from keepsay._text.dates.periods import DAY, UNITS, Period, containing, counted, days, months, rolling, stepped
from keepsay._text.dates.qualifiers import qualify
from keepsay._text.dates.reading import Language, Reading, Resolver, Rule
from keepsay._text.dates.vocabulary import COUNT, MONTH, SEASON, UNIT, WEEKDAY, WHICH, YEAR
from keepsay._text.lazy import regex

DIGITS = frozenset("0123456789")
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_TO_DAY = r"(?:(?: ?[-–] ?| to | and | through )(?P<to_day>[0-3]?\d)(?:st|nd|rd|th)?)?"
_ITS_YEAR = rf"(?:\.?(?:,? |,|-| of ){YEAR}|,? (?:of )?(?P<which_year>last|this|next) year\b)?"
_ITS_WEEKDAY = rf"(?:{WEEKDAY},? )?"
_STEPS = {"last": -1, "this past": -1, "this": 0, "this coming": 1, "next": 1}
_NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "tomorrow": 1, "day after tomorrow": 2}
_DATE_LEAD = regex(
    r"\b(?:in|on|of|since|until|till|by|from|before|after|during|between|around|through|early|mid|late)[ -]$"
)
_NOT_A_YEAR = regex(
    rf" ?(?:{words.any_of(UNITS)}|hour|minute|second|ms|step|word|token|character|line|row|record|item|point|user|"
    r"people|dollar|euro|pound|usd|eur|mile|meter|metre|feet|km|kg|mb|gb|px|calorie|time|request|byte)s?\b"
)


RULES: list[Rule] = []
ENGLISH = Language(
    rules=RULES,
    tense=tense.english,
    qualify=qualify,
    range_lead=regex(r"\b(?:between|from) \Z"),
    range_link=regex(r" (?:and|to|until|till|through) "),
    sentence_end=regex(r"[.!?\n]\s"),
)


def _in_its_year(found: Reading, build: Callable[[int], Period]) -> Period | None:
    if "year" in found.parts:
        return build(int(found.parts["year"]))
    if "which_year" in found.parts:
        return build(found.today.year + _STEPS[found.parts["which_year"]])
    return found.pick_year(build, _STEPS.get(found.parts.get("which", ""), 0))


def _rule(cues: Iterable[str], *patterns: str) -> Callable[[Resolver], Resolver]:
    def register(resolve: Resolver) -> Resolver:
        RULES.extend(Rule(regex(rf"\b{each}"), resolve, frozenset(cues)) for each in patterns)
        return resolve

    return register


@_rule(DIGITS, r"(?<![\w./-])(?P<year>[12]\d{3})([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)(?=t\d|\b)(?![-/]\w)")
def _year_first(found: Reading) -> Period:
    return days(date(*(int(found.parts[name]) for name in ("year", "month", "day"))))


@_rule(
    DIGITS,
    r"(?<![\w./-])(?P<year>[12]\d{3})-(?P<month>\d\d)-(?P<day>\d\d)(?:/|--|–|\.\.)"
    r"(?:(?:(?P<to_year>[12]\d{3})-)?(?P<to_month>\d\d)-)?(?P<to_day>\d\d)\b(?![-/:]\w|\.\w)",
)
def _iso_range(found: Reading) -> Period:
    """The end leaves out what it shares with the start: 2026-07-25/26."""
    first = {name: int(found.parts[name]) for name in ("year", "month", "day")}
    last = {name: int(found.parts.get(f"to_{name}", value)) for name, value in first.items()}
    return Period(date(**first), date(**last) + DAY)


@_rule(DIGITS, rf"(?<![\w./-])(?P<one>\d\d?)(?P<mark>[-/.])(?P<two>\d\d?)(?P=mark){YEAR}")
def _year_last(found: Reading) -> Period:
    one, two, year = (int(found.parts[name]) for name in ("one", "two", "year"))
    day_first = one > 12 or found.parts["mark"] == "."
    return days(date(year, two, one) if day_first else date(year, one, two))


@_rule(
    words.MONTH_NUMBERS,
    rf"{_ITS_WEEKDAY}(?:the )?(?<![.:$]){_DAY}{_TO_DAY}(?: of | |-)?{MONTH}{_ITS_YEAR}",
    rf"{_ITS_WEEKDAY}{MONTH}\.? (?:the )?{_DAY}{_TO_DAY}(?![\w%]|[.:]\d){_ITS_YEAR}",
)
def _day_of_month(found: Reading) -> Period | None:
    marked = "year" in found.parts or re.search(r"\d(?:st|nd|rd|th)", found.match[0]) or _DATE_LEAD.search(found.before)
    if _may_be_a_verb(found) and not marked:
        return None
    month, day = words.MONTH_NUMBERS[found.parts["month"]], int(found.parts["day"])
    last = max(day, int(found.parts.get("to_day", day)))
    return _in_its_year(found, lambda year: Period(date(year, month, day), date(year, month, last) + DAY))


@_rule(words.MONTH_NUMBERS, rf"(?:{WHICH} )?{MONTH}(?!'s){_ITS_YEAR}")
def _month(found: Reading) -> Period | None:
    if not found.parts.keys() & {"year", "which_year"}:
        name = found.parts["month"]
        if "which" in found.parts:
            doubtful = found.parts["which"] == "this" and _may_be_a_verb(found)
        else:
            # Alone, a month needs a word such as "in" before it: April, June and Jan are also people.
            lead = _DATE_LEAD.search(found.before)
            weak = lead and lead[0][:-1] in ("on", "of", "by", "from", "around")
            doubtful = not lead or bool(weak and (_may_be_a_verb(found) or name == "jan"))
        if doubtful and not tense.is_arranged_for(found.before):
            return None
    return _in_its_year(found, lambda year: months(year, words.MONTH_NUMBERS[found.parts["month"]]))


def _may_be_a_verb(found: Reading) -> bool:
    return found.parts["month"] in ("may", "march", "mar") and not found.is_capital("month")


@_rule(words.SEASON_STARTS, rf"(?:{WHICH} |the )?{SEASON}{_ITS_YEAR}")
def _season(found: Reading) -> Period | None:
    name = found.parts["season"]
    if not found.parts.keys() & {"year", "which_year", "which"}:
        led = re.search(r"\b(?:in|during|over) $", found.before) and found.match[0].startswith("the")
        if not (led and (found.tense.is_certain or found.tense < 0)):  # "I swim in the summer" is a habit
            return None

    def build(year: int) -> Period:
        period = months(year, words.SEASON_STARTS[name], 3)
        return Period(period.first, period.stop, None if name == "winter" else f"{name} {year}")

    return _in_its_year(found, build)


@_rule(DIGITS, rf"q(?P<quarter>[1-4]),? (?:of )?{YEAR}")
def _quarter(found: Reading) -> Period:
    return months(int(found.parts["year"]), int(found.parts["quarter"]) * 3 - 2, 3)


@_rule(DIGITS, rf"(?=(?:19|20)){YEAR}(?![-/]\d)")
def _year(found: Reading) -> Period | None:
    led = _DATE_LEAD.search(found.before) or found.before.endswith("year ")
    ends_range = re.search(r"\b(?:19|20)\d\d (?:and|to) $", found.before)
    if not (led or ends_range) or _NOT_A_YEAR.match(found.after):
        return None
    return months(int(found.parts["year"]), 1, 12)


@_rule(words.WEEKDAY_NUMBERS, rf"(?:{WHICH} )?{WEEKDAY}(?:,? (?:of )?(?P<week>last|this|next) week\b)?")
def _weekday(found: Reading) -> Period | None:
    name, which = found.parts["weekday"], found.parts.get("which")
    if "week" in found.parts:
        return found.in_week(words.WEEKDAY_NUMBERS[name], _STEPS[found.parts["week"]])
    if re.search(r"\b(?:every|each|a|any|the|every other) $", found.before):
        return None
    if not which and re.match(r" (?:morning|afternoon|evening|night)s\b", found.after):
        return None  # "on Tuesday evenings" is a habit, as "on Tuesdays" is
    if not name.endswith("day"):  # "sat", "sun" and "wed" are also words
        capital = found.is_capital("weekday")
        if which in (None, "this") and not (capital and (which or found.before.endswith("on "))):
            return None
    return found.pick_weekday(words.WEEKDAY_NUMBERS[name], _STEPS.get(which or ""))


@_rule(
    ("yesterday", "today", "tonight", "tomorrow", "morning", "afternoon", "evening"),
    rf"(?:the (?=day))?(?P<name>{words.any_of(_NAMED_DAYS)}|today|tonight|this (?:morning|afternoon|evening))\b",
)
def _named_day(found: Reading) -> Period:
    return days(found.today + _NAMED_DAYS.get(found.parts["name"], 0) * DAY)


@_rule(("other",), r"the other (?:day|night)\b")
def _other_day(found: Reading) -> Period:
    return days(found.today - 7 * DAY, 7)


@_rule(UNITS, rf"(?<!\bthe )(?<!\bmy )(?<!\bour ){WHICH} (?P<unit>night|weekend|week|month|quarter|year)\b(?! of\b)")
def _calendar_unit(found: Reading) -> Period | None:
    unit, which = found.parts["unit"], found.parts["which"]
    if unit == "weekend" and which in ("this", "this coming"):
        return _weekend(found)
    return stepped(found.today, unit, _STEPS[which])


@_rule(("weekend",), r"(?:over|on|at|during) the weekend\b(?! of| before| after)")
def _weekend(found: Reading) -> Period | None:
    looks_back = found.tense < 0 and found.today.weekday() < 5 and found.parts.get("which") != "this coming"
    if not (looks_back or found.tense.is_certain or "which" in found.parts):
        return None
    return containing(found.today - 7 * looks_back * DAY, "weekend")


@_rule(
    words.UNIT_WORDS,
    rf"the (?P<side>last|past|previous|next|coming) (?:{COUNT} )?{UNIT}(?! of\b| before\b)",
    rf"(?:these |this )?(?P<side>last|past|next) {COUNT} {UNIT}(?! of\b)",
)
def _rolling(found: Reading) -> Period | None:
    unit, ahead = found.parts["unit"], found.parts["side"] in ("next", "coming")
    if "count" not in found.parts and unit in ("day", "night"):
        return None  # "the next day" counts from a story's time, not the speaker's
    if unit == "weekend":
        return containing(found.today + (7 if ahead else -7) * DAY, unit)
    count = found.parts.get("count", "few" if found.match[0].endswith("s") else "one")
    return rolling(found.today, unit, words.count_range(count)[1] * (1 if ahead else -1))


@_rule(("ago", "back", "now"), rf"(?<![.,]){COUNT} {UNIT} (?P<side>ago|back|from now)\b")
@_rule(words.UNIT_WORDS, rf"(?P<side>in) (?:about |just )?{COUNT} {UNIT}")
def _counted(found: Reading) -> Period | None:
    side, unit = found.parts["side"], found.parts["unit"]
    if side == "in" and (found.tense < 0 or (not found.tense.is_certain and found.parts["count"] in ("a", "one"))):
        return None  # "built it in two weeks" is a duration
    sign = -1 if side in ("ago", "back") else 1
    return counted(found.today, unit, sign, *words.count_range(found.parts["count"]))


@_rule(("ago",), rf"(?<![.,]){COUNT} (?P<unit>hour|minute)s? ago\b")
def _hours_ago(found: Reading) -> Period:
    count = words.count_range(found.parts["count"])[0]
    return days((found.anchor - timedelta(**{found.parts["unit"] + "s": count})).date())
