"""The English words that dates are made of, each with its value and as a pattern."""

from collections.abc import Iterable

from keepsay._text.dates.periods import MONTHS, UNITS


def any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


def numbered(names: str, start: int) -> dict[str, int]:
    """A slash parts the forms that share a number, and `_` stands for a space."""
    listed = enumerate(names.split(), start)
    return {form.replace("_", " "): number for number, forms in listed for form in forms.split("/")}


MONTH_NUMBERS = {form: number for number, name in enumerate(MONTHS, 1) for form in (name.lower(), name[:3].lower())} | {
    "sept": 9
}
WEEKDAY_NUMBERS = numbered(
    "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri saturday/sat sunday/sun", 0
)
# The month that each starts in, north of the equator.
SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
NUMBERS = numbered(
    "one/a/an two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty",
    1,
) | {"thirty": 30, "forty": 40, "fifty": 50}
ORDINALS = numbered("first/1st second/2nd third/3rd fourth/4th fifth/5th", 0)
# The least and the most that each means.
VAGUE_NUMBERS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7)}
UNIT_WORDS = frozenset(form for unit in UNITS for form in (unit, unit + "s"))

MONTH = rf"(?P<month>{any_of(MONTH_NUMBERS)})\b"
WEEKDAY = rf"(?P<weekday>{any_of(WEEKDAY_NUMBERS)})\b"
SEASON = rf"(?P<season>{any_of(SEASON_STARTS)})\b"
UNIT = rf"(?P<unit>{any_of(UNITS)})s?\b"
COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{any_of([*NUMBERS, *VAGUE_NUMBERS])})(?: of)?"
YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?![\w%]|[.,:]\d)"
WHICH = r"(?P<which>this past|this coming|this|last|next)"


def count_range(count: str) -> tuple[int, int]:
    if count in VAGUE_NUMBERS:
        return VAGUE_NUMBERS[count]
    number = NUMBERS.get(count) or int(count)
    return number, number
