"""One set of rules for Spanish, German, French and Portuguese, filled with each language's words."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from keepsay._text.dates.european_words import WORDS
from keepsay._text.dates.locales import locale
from keepsay._text.dates.periods import DAY, Period, counted, days, months, open_ended, rolling, shifted, stepped, third
from keepsay._text.dates.reading import Found, Language, Reading, Resolver, Rule
from keepsay._text.dates.vocabulary import VAGUE_NUMBERS, YEAR, any_of, numbered
from keepsay._text.lazy import regex

_REACH = 40
_CURRENCY = r"euros?|dolar\w*|dollars?|pesos|reais|km|kg|metros|metres|meter|persona?s|personn?e[ns]|pessoas"
# Portuguese weekdays without "-feira" are also "second" to "sixth", so no noun may follow them.
_SHORT_WEEKDAY_ENDS = regex(r"\s*(?:\Z|[,;]|(?:a|as|de|e|eu|que|com|no|na|em|pela|para|vou|vamos|tenho|fui)\b)")


def language(code: str) -> Language:
    grammar, words = _Grammar(code), WORDS[code]
    article = f"(?:{words.article})?"
    return Language(
        rules=[Rule(regex(rf"\b{pattern}"), resolve) for pattern, resolve in grammar.rules()],
        tense=words.tense,
        qualify=grammar.qualify,
        range_lead=regex(rf"\b(?:{words.range_lead}) {article}\Z"),
        range_link=regex(rf" (?:{words.range_link}) {article}"),
    )


class _Grammar:
    def __init__(self, code: str) -> None:
        known = locale(code)
        self.words = words = WORDS[code]
        self.full_months, self.months = known.months, known.months | known.short_months
        self.short_weekdays = {name.removesuffix("-feira"): day for name, day in known.weekdays.items() if "-" in name}
        spaced = {name.replace("-", " "): day for name, day in known.weekdays.items()}
        self.weekdays = known.weekdays | spaced | self.short_weekdays
        self.named, self.units = known.named | words.named, known.units | words.units
        self.sides = known.sides | words.sides
        self.numbers, self.steps = numbered(words.numbers, 1), numbered(words.which, -1)
        self.thirds = numbered(words.thirds, 0)
        self.month_lead, self.year_lead = _ending(words.leads_month), _ending(words.leads_year)
        self.weak_year_lead = _ending(f"{words.leads_month}|{words.range_lead}|{words.range_link}")
        self.ends_year = regex(rf"\s*(?:\Z|[,;)–-]|(?:{words.range_link})\b)")
        self.not_a_year = regex(rf" ?(?:[€$]|(?:{_CURRENCY}|{any_of(self.units)})\b)")
        self.habit, self.other_meaning = _ending(words.habit), regex(rf"\b(?:{words.other_meaning})\b")
        self.third = regex(rf"\b({any_of(self.thirds)})[ -](?:{words.of})?(?:{words.article})?\Z")
        sides = "|".join(f"(?P<{side}>{pattern})" for side, pattern in words.open_ends.items())
        distance = rf"(?:(?P<count>\d{{1,3}}|{any_of(self.numbers)}) (?P<unit>{any_of(self.units)}) )?"
        self.open_end = regex(rf"\b{distance}(?:{sides}) (?:{words.article})?\Z")

    def rules(self) -> Iterable[tuple[str, Resolver]]:
        words = self.words
        the, of = f"(?:{words.article})?", f"(?:{words.of})?"
        number, step = rf"\d{{1,3}}|{any_of(self.numbers)}", any_of(self.steps)
        month, weekday = rf"(?P<month>{any_of(self.months)})\b", rf"(?P<weekday>{any_of(self.weekdays)})\b"
        unit, count = rf"(?P<unit>{any_of(self.units)})\b", rf"(?<![.,])(?P<count>{words.few}|{number})"
        which, which_after = rf"(?:(?P<which>{step}) )?", rf"(?: (?P<which_after>{step})\b)?"
        years, weeks = (any_of(word for word, each in self.units.items() if each == unit) for unit in ("year", "week"))

        def stepping(name: str, units: str) -> str:
            return rf",? {of}{the}(?:(?P<{name}>{step}) {units}|{units} (?P<{name}_after>{step}))\b"

        its_year = rf"(?:\.?(?:,? {of}|[-/]){YEAR}|{stepping('which_year', years)})?"
        its_weekday, ordinal = rf"(?:{weekday},? )?{the}(?:dia )?", f"(?:{words.ordinal})?"
        to_day = rf"(?:(?: ?[-–] ?| (?:{words.range_link}) {the})(?P<to_day>[0-3]?\d){ordinal})?"
        day = rf"(?<![.:$])(?P<day>[0-3]?\d|{any_of(self.numbers)}){ordinal}"
        yield rf"{its_weekday}{day}{to_day}(?: {of}|[-/]|(?<=\.)){month}{its_year}", self._day_of_month
        numeric = r"(?<![./-])(?P<day>[0-3]?\d)(?P<mark>[-/.])(?P<month_number>[01]?\d)"
        yield rf"{numeric}(?P=mark)(?:{YEAR}|(?P<short_year>\d\d)\b(?![-/.]\d))", self._numeric
        yield rf"(?:el|le|dia|am|vom|zum|den) {numeric}(?:(?<=/\d)|(?<=/\d\d)|\.)(?![\d/])", self._day_and_month
        yield rf"{which}{month}{which_after}{its_year}", self._month
        yield rf"(?:{the}{years} )?(?=19|20){YEAR}(?:[-–](?P<to_year>(?:19|20)\d\d)\b)?(?![-/.]\d)", self._year
        yield rf"{the}{weekday},? {the}(?:dia )?{day}(?=\s*(?:\Z|[,;!?]|\.(?!\d)|(?:a|as|um)\b))", self._weekday_and_day
        yield rf"{the}{which}{weekday}(?:{stepping('week', weeks)}|{which_after})", self._weekday
        yield rf"{the}{which}{weeks}{which_after},? (?:am |el |le |na |no )?{weekday}", self._weekday_of_week
        yield rf"(?P<name>{any_of(self.named)})\b", self._named
        yield rf"{the}{which}{unit}{which_after}", self._calendar_unit
        yield rf"{the}{which}{count} (?:(?P<which_after>{step}) )?{unit}", self._rolling
        yield rf"(?P<side>{any_of(self.sides)}) {count} {unit}", self._counted
        yield rf"{count} {unit} atras\b", self._counted

    def qualify(self, text: str, floor: int, found: Found, today: date) -> Found:
        lead = self.third.search(text, max(floor, found.start - _REACH), found.start)
        if lead and (period := third(found.period, self.thirds[lead[1]])):
            found = replace(found, start=lead.start(), period=period)
        if lead := self.open_end.search(text, max(floor, found.start - _REACH), found.start):
            period = open_ended(found.period, str(lead.lastgroup), today)
            if lead["count"]:  # "dos días antes de"
                sign, edge = (-1, found.period.first) if lead["before"] else (1, found.period.last)
                period = shifted(edge, self.units[lead["unit"]], sign * self._number(lead["count"]))
            found = replace(found, start=lead.start(), period=period)
        return found

    def _step(self, found: Reading, name: str = "which") -> int | None:
        """The later word decides in "este viernes pasado"."""
        return self.steps.get(found.parts.get(f"{name}_after") or found.parts.get(name, ""))

    def _number(self, word: str) -> int:
        return self.numbers.get(word) or int(word)

    def _in_its_year(self, found: Reading, month: int, first: int = 0, last: int = 0) -> Period | None:
        def build(year: int) -> Period:
            return Period(date(year, month, first), date(year, month, last) + DAY) if first else months(year, month)

        if "year" in found.parts:
            return build(int(found.parts["year"]))
        if (years := self._step(found, "which_year")) is not None:
            return build(found.today.year + years)
        return found.pick_year(build, self._step(found) or 0)

    def _day_of_month(self, found: Reading) -> Period | None:
        written, name = found.parts["day"], found.parts["month"]
        day = self._number(written)
        # "un mar" is a sea, and "Cinco de Mayo" a feast.
        if not written.isdigit() and (name not in self.full_months or self._is_name(found, "day")):
            return None
        last = max(day, int(found.parts.get("to_day", day)))
        return self._in_its_year(found, self.months[name], day, last) if day else None

    def _numeric(self, found: Reading) -> Period | None:
        day, month = int(found.parts["day"]), int(found.parts["month_number"])
        if "year" in found.parts:
            return days(date(int(found.parts["year"]), month, day))
        if found.parts["mark"] != "/" and len(found.match[0]) < len("01.02.03"):  # a version number
            return None
        latest = found.today.year + 20
        return days(date(latest - (latest - int(found.parts["short_year"])) % 100, month, day))

    def _day_and_month(self, found: Reading) -> Period | None:
        day = int(found.parts["day"])
        if not day or (found.parts["mark"] != "/" and not self.words.capitalises_nouns):  # "el 3.5." is a number
            return None
        return self._in_its_year(found, int(found.parts["month_number"]), day, day)

    def _month(self, found: Reading) -> Period | None:
        if found.parts.keys() <= {"month", "which", "which_after"}:
            lead = self.month_lead.search(found.before)
            is_name = self._is_name(found, "month") and not (lead and lead[0] in ("en ", "em "))
            is_led = lead or self._step(found) is not None
            if is_name or not is_led or found.parts["month"] not in self.full_months or self._means_else(found):
                return None
        return self._in_its_year(found, self.months[found.parts["month"]])

    def _year(self, found: Reading) -> Period | None:
        is_named = not found.match[0][0].isdigit()  # "el año 2019"
        led = self.year_lead.search(found.before) and not self.not_a_year.match(found.after)
        if is_named or led or (self.weak_year_lead.search(found.before) and self.ends_year.match(found.after)):
            first = int(found.parts["year"])
            return Period(date(first, 1, 1), date(int(found.parts.get("to_year", first)) + 1, 1, 1))
        return None

    def _weekday_and_day(self, found: Reading) -> Period | None:
        if not found.parts["day"].isdigit() or found.parts["weekday"] in self.short_weekdays:
            return None
        weekdays = (found.in_week(self.weekdays[found.parts["weekday"]], week) for week in range(-13, 14))
        return found.pick([each for each in weekdays if each.first.day == int(found.parts["day"])])

    def _weekday(self, found: Reading) -> Period | None:
        name, step = found.parts["weekday"], self._step(found)
        if (weeks := self._step(found, "week")) is not None:
            return found.in_week(self.weekdays[name], weeks)
        is_bare = found.match[0] == name
        if self.habit.search(found.match.string, max(0, found.match.start() - _REACH), found.match.start("weekday")):
            return None
        if name in self.short_weekdays and "which_after" not in found.parts:
            is_led = step is not None or found.match[0].startswith("na ")
            if not (is_led and _SHORT_WEEKDAY_ENDS.match(found.after)):
                return None
        if is_bare and name == "domingo" and found.is_capital("weekday"):  # also a name
            return None
        return found.pick_weekday(self.weekdays[name], step)

    def _weekday_of_week(self, found: Reading) -> Period | None:
        weeks = self._step(found)
        return None if weeks is None else found.in_week(self.weekdays[found.parts["weekday"]], weeks)

    def _named(self, found: Reading) -> Period | None:
        # A capital inside a sentence makes a name or a noun of it: "Chris Hoy", "ein kalter Morgen".
        if self._means_else(found) or (found.is_capital("name") and re.search(r"\w \Z", found.before)):
            return None
        return stepped(found.today, *self.named[found.parts["name"]])

    def _calendar_unit(self, found: Reading) -> Period | None:
        unit, step = self.units[found.parts["unit"]], self._step(found)
        is_plural = found.parts.get("which_after", found.parts.get("which", "")).endswith("s") or (
            self.words.capitalises_nouns and found.parts["unit"].endswith("en")
        )
        if step is None or unit == "day" or (is_plural and not found.parts.get("which", "").endswith("es")):
            return None
        if step and "which_after" not in found.parts and re.match(f" {self.words.of}", found.after):
            return None  # "la última semana de julio"
        if unit == "weekend" and not step and found.tense < 0 and found.today.weekday() < 5:
            step = -1
        return stepped(found.today, unit, step)

    def _rolling(self, found: Reading) -> Period | None:
        step = self._step(found)
        if not step or re.match(f" {self.words.of}", found.after):
            return None
        return rolling(found.today, self.units[found.parts["unit"]], step * self._count(found)[1])

    def _counted(self, found: Reading) -> Period | None:
        side = found.parts.get("side")
        if side in ("en", "em", "in") and found.tense < 0:  # "lo hice en dos días" is a duration
            return None
        sign = self.sides[side] if side else -1
        return counted(found.today, self.units[found.parts["unit"]], sign, *self._count(found))

    def _count(self, found: Reading) -> tuple[int, int]:
        word = found.parts["count"]
        return (self._number(word),) * 2 if word.isdigit() or word in self.numbers else VAGUE_NUMBERS["few"]

    def _is_name(self, found: Reading, part: str) -> bool:
        return found.is_capital(part) and not self.words.capitalises_nouns

    def _means_else(self, found: Reading) -> bool:
        start, end = found.match.span()
        phrases = self.other_meaning.finditer(found.match.string, max(0, start - _REACH), end + _REACH)
        return any(phrase.start() <= start and end <= phrase.end() for phrase in phrases)


def _ending(words: str) -> re.Pattern[str]:
    return regex(rf"\b(?:{words})[ '-]\Z")
