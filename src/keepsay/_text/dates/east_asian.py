"""One set of rules for Chinese and Japanese, filled with each language's words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date

from keepsay._text.dates.locales import locale
from keepsay._text.dates.periods import DAY, Period, counted, months, open_ended, rolling, stepped, third
from keepsay._text.dates.reading import Found, Language, Reading, Resolver, Rule
from keepsay._text.dates.tense import Tense, by_verbs
from keepsay._text.dates.vocabulary import VAGUE_NUMBERS, any_of
from keepsay._text.lazy import regex


@dataclass(frozen=True, kw_only=True)
class _Words:
    """What the locale data lacks. With no spaces, `other_meaning` tells where a date's characters are other words'."""

    named: dict[str, tuple[str, int]]
    units: dict[str, str]
    weekdays: dict[str, int]
    which: dict[str, int]
    other_meaning: str
    tense: Callable[[str, str], Tense]


_CHINESE_WEEKS = ("周", "週", "星期", "礼拜", "禮拜")
_CHINESE_STEPS = {"上上": -2, "上": -1, "这": 0, "這": 0, "本": 0, "下": 1, "下下": 2}
_CHINESE = _Words(
    named={"昨晚": ("day", -1), "昨日": ("day", -1), "今晚": ("day", 0), "今早": ("day", 0), "今日": ("day", 0)}
    | {"明晚": ("day", 1), "明早": ("day", 1), "前年": ("year", -2), "后年": ("year", 2), "後年": ("year", 2)}
    | {
        which + counter + word: (unit, step)
        for which, step in _CHINESE_STEPS.items()
        for counter in ("", "个", "個")
        for word, unit in (dict.fromkeys(_CHINESE_WEEKS, "week") | {"月": "month"}).items()
    },
    units={counter + week: "week" for counter in ("", "个", "個") for week in _CHINESE_WEEKS},
    weekdays={week + day: min(number, 6) for week in _CHINESE_WEEKS for number, day in enumerate("一二三四五六日天")},
    which={},
    other_meaning="[以之目提从從眼当當]前[天年]|[以之然最今此][后後][天年]|[后後]天[性的]|前天[气氣]|[如至]今[天年日]|[过過失]去年|"
    "[马馬晚早加]上[周週星礼禮月]|[一以][上下][周週月]|[日基根成]本[周週月]|[周週][围圍边邊]|[上下]月[球亮]|[聪聰透文发發]明[天年]|"
    "每个?(?:[周週]|星期|礼拜).|[一两三](?:[周週]|星期)[一两二三四五六][次天]",
    tense=by_verbs(
        clause_end="[，,；;]|但是",
        ahead="[会會](?![议議])(?<![开開约約聚宴机機]会)|要|将|將|打算|计划|計劃|准备|準備",
        past="了|[过過](?![年节節生])|已经|已經",
        towards="[订訂约約][了好]+",
    ),
)
_JAPANESE = _Words(
    named={"昨夜": ("day", -1), "昨晩": ("day", -1), "今朝": ("day", 0), "今夜": ("day", 0), "今晩": ("day", 0)}
    | {"おととい": ("day", -2), "きのう": ("day", -1), "本日": ("day", 0), "あさって": ("day", 2)}
    | {
        "再来週": ("week", 2),
        "先々月": ("month", -2),
        "再来月": ("month", 2),
        "一昨年": ("year", -2),
        "再来年": ("year", 2),
    },
    units=dict.fromkeys(("ヶ月", "ヵ月", "カ月", "ケ月"), "month") | {"日間": "day", "年間": "year"},
    weekdays={f"{day}曜": number for number, day in enumerate("月火水木金土日")},
    which={"前の": -1, "この前の": -1, "この": 0, "次の": 1, "今度の": 1},
    # "翌" counts from a story's time, not the speaker's.
    other_meaning="明日香|今日的|翌[週月年]|[未原看本以将從从]来[年月]|[過过]去年|首先月|毎週の?.曜日?|[今来昨]年度|日本日",
    tense=by_verbs(
        clause_end="、|けど",
        ahead="予定|つもり|ます|です|でしょう",
        past="ました|でした|[っしいれえきみべ]た(?!い)|んだ(?!よ)",
        towards="(?!)",
    ),
)
_WORDS = {"zh": _CHINESE, "ja": _JAPANESE}

_DIGITS = str.maketrans("〇零一二两兩三四五六七八九元", "00122234567891")
_NUMERALS = "〇零一二两兩三四五六七八九十"
_NUMBER = rf"(?:\d{{1,3}}|[{_NUMERALS}]{{1,3}})"
_NO_NUMBER_BEFORE = rf"(?<![\d.第每毎{_NUMERALS}百千])"
# The year before each era's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}
_YEAR = rf"(?:(?P<year>[12]\d{{3}}|[一二][{_NUMERALS}]{{3}})|(?P<era>{any_of(_ERAS)})(?P<era_year>元|{_NUMBER})) ?年"
_THIRDS = {"初": 0, "初め": 0, "上旬": 0, "中旬": 1, "半ば": 1, "下旬": 2, "底": 2, "末": 2, "の終わり": 2}
_THIRD = regex(rf"{any_of(_THIRDS)}(?![めて次一二三四五六七八九十])")
_HALF = regex("[の的]?(?:(?P<first>上半年|前半)|下半年|後半)")
_OPEN_END = regex(
    "(?P<before>(?:[或及]?[之以]|より|の|(?:または|及び)その)前)|(?P<after>(?:[之以]|より|の)[后後])|"
    "(?P<since>以[来來降]|から|起(?![床飞飛来來])|[或及]之[后後]|(?:または|及び)その後)"
)
_REACH = 4


def language(code: str) -> Language:
    grammar = _Grammar(code)
    return Language(
        rules=[Rule(regex(pattern), grammar.guarded(resolve)) for pattern, resolve in grammar.rules()],
        tense=_WORDS[code].tense,
        qualify=_qualify,
        range_lead=None,
        range_link=regex(" ?(?:到|至|から|[~〜～]) ?"),
    )


class _Grammar:
    def __init__(self, code: str) -> None:
        known, words = locale(code), _WORDS[code]
        self.named, self.units = known.named | words.named, known.units | words.units
        self.weekdays, self.sides, self.which = known.weekdays | words.weekdays, known.sides, words.which
        self.other_meaning = regex(words.other_meaning)

    def rules(self) -> Iterable[tuple[str, Resolver]]:
        def named(unit: str) -> str:
            return f"(?P<name>{any_of(word for word, meaning in self.named.items() if meaning[0] == unit)})"

        of, weekday = "[の的]? ?", f"(?P<weekday>{any_of(self.weekdays)})"
        to_day = rf"(?:(?:到|至|から|[-~〜～])(?P<to_day>{_NUMBER})[日号號])?"
        day = rf"(?P<day>{_NUMBER}) ?[日号號](?!間){to_day}(?: ?[(（]?{any_of(self.weekdays)}[)）]?)?"
        month = rf"(?P<month>{_NUMBER}) ?月(?!曜)"
        yield rf"{_NO_NUMBER_BEFORE}(?:(?:{_YEAR}|{named('year')}){of})?{month}(?:份|{of}{day})?", self._calendar
        yield rf"{_NO_NUMBER_BEFORE}{_YEAR}(?![代間间前])", self._calendar
        yield rf"{named('month')}{of}{day}", self._day_of_named_month
        yield (
            rf"{named('week')}(?:{of}{weekday}|(?P<short>[一二三四五六日天](?![起直定些下次天本]))|(?P<end>末))",
            self._in_week,
        )
        yield rf"(?P<which>{any_of(self.which)})?{weekday}", self._weekday
        yield f"(?P<name>{any_of(self.named)})", self._named
        count, unit = rf"(?P<count>{_NUMBER}|[几幾数]) ?", f"(?P<unit>{any_of(self.units)})"
        yield (
            rf"{_NO_NUMBER_BEFORE}(?<!月){count}{unit}(?:[之以]|ほど|くらい)?(?P<side>{any_of(self.sides)})(?!半)",
            self._counted,
        )
        yield rf"(?:(?P<back>过去|過去|最近|ここ)|未来|未來|今後|今后|接下来){of}{count}{unit}", self._rolling

    def guarded(self, resolve: Resolver) -> Resolver:
        def unless_other_words(found: Reading) -> Period | None:
            start, end = found.match.span()
            for phrase in self.other_meaning.finditer(found.match.string, max(0, start - _REACH), end + _REACH):
                if phrase.start() < end and start < phrase.end():
                    return None
            return resolve(found)

        return unless_other_words

    def _calendar(self, found: Reading) -> Period | None:
        parts = found.parts
        if "name" in parts:
            return _within(found, found.today.year + self.named[parts["name"]][1])
        if "era" in parts:
            return _within(found, _ERAS[parts["era"]] + _number(parts["era_year"]))
        if "year" in parts:
            return _within(found, _number(parts["year"]))
        return found.pick_year(lambda year: _within(found, year))

    def _day_of_named_month(self, found: Reading) -> Period:
        first = stepped(found.today, *self.named[found.parts["name"]]).first
        return _days_of(found, first.year, first.month)

    def _in_week(self, found: Reading) -> Period:
        weeks = self.named[found.parts["name"]][1]
        if "end" in found.parts:
            return stepped(found.today, "weekend", weeks)
        return found.in_week(self.weekdays[found.parts.get("weekday") or "星期" + found.parts["short"]], weeks)

    def _weekday(self, found: Reading) -> Period | None:
        return found.pick_weekday(self.weekdays[found.parts["weekday"]], self.which.get(found.parts.get("which", "")))

    def _named(self, found: Reading) -> Period:
        return stepped(found.today, *self.named[found.parts["name"]])

    def _counted(self, found: Reading) -> Period:
        return counted(found.today, self.units[found.parts["unit"]], self.sides[found.parts["side"]], *_count(found))

    def _rolling(self, found: Reading) -> Period:
        sign = -1 if "back" in found.parts else 1
        return rolling(found.today, self.units[found.parts["unit"]], sign * _count(found)[1])


def _within(found: Reading, year: int) -> Period:
    if "month" not in found.parts:
        return months(year, 1, 12)
    month = _number(found.parts["month"])
    return _days_of(found, year, month) if "day" in found.parts else months(year, month)


def _days_of(found: Reading, year: int, month: int) -> Period:
    first = _number(found.parts["day"])
    last = max(first, _number(found.parts.get("to_day", "0")))
    return Period(date(year, month, first), date(year, month, last) + DAY)


def _count(found: Reading) -> tuple[int, int]:
    word = found.parts["count"]
    return VAGUE_NUMBERS["few"] if word in "几幾数" else (_number(word),) * 2


def _number(written: str) -> int:
    """Digits, or numerals: "二〇二四" is 2024, and "二十四" is 24."""
    tens, ten, ones = written.translate(_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def _qualify(text: str, floor: int, found: Found, today: date) -> Found:
    if (tail := _THIRD.match(text, found.end)) and (period := third(found.period, _THIRDS[tail[0]])):
        found = replace(found, end=tail.end(), period=period)
    if (tail := _HALF.match(text, found.end)) and found.period == months(found.period.first.year, 1, 12):
        found = replace(found, end=tail.end(), period=months(found.period.first.year, 1 if tail["first"] else 7, 6))
    if tail := _OPEN_END.match(text, found.end):
        found = replace(found, end=tail.end(), period=open_ended(found.period, str(tail.lastgroup), today))
    return found
