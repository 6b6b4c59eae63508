"""Runs of whole days, and what people call them."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

# Not `calendar.month_name`, which follows the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAY = timedelta(days=1)
# The far ends of "before ..." and "after ...".
BEGINNING, END = date(100, 1, 1), date(9900, 1, 1)
UNITS = {
    "day": relativedelta(days=1),
    "night": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "weekend": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
    "decade": relativedelta(years=10),
}


@dataclass(frozen=True)
class Period:
    """The days from `first` up to, and not including, `stop`. `name` stands in for the usual label.

    `repeats` is "year" for a March, and "week" for a Friday, that was picked as the likeliest of many.
    """

    first: date
    stop: date
    name: str | None = None
    repeats: str | None = field(default=None, compare=False)

    @property
    def last(self) -> date:
        return self.stop - DAY

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        first, last = self.first, self.last
        whole_months = first.day == self.stop.day == 1
        whole_years = whole_months and first.month == self.stop.month == 1
        omitted = whole_months + whole_years
        left, right = ([str(each.day), MONTHS[each.month - 1], str(each.year)][omitted:] for each in (first, last))
        while left and left[-1] == right[len(left) - 1]:
            left.pop()
        dash = "-" if len(left) == 1 else " - "
        return (" ".join(left) + dash if left else "") + " ".join(right)


def days(first: date, count: int = 1) -> Period:
    return Period(first, first + count * DAY)


def months(year: int, month: int, count: int = 1) -> Period:
    first = date(year, month, 1)
    return Period(first, first + relativedelta(months=count))


def containing(day: date, unit: str) -> Period:
    """The calendar unit that holds `day`. Weeks start on Monday, and a weekend is that of the day's week."""
    monday = day - day.weekday() * DAY
    match unit:
        case "week" | "fortnight":
            return days(monday, 7)
        case "weekend":
            return days(monday + 5 * DAY, 2)
        case "month":
            return months(day.year, day.month)
        case "quarter":
            return months(day.year, day.month - (day.month - 1) % 3, 3)
        case "year" | "decade":
            return months(day.year, 1, 12)
        case _:
            return days(day)


def shifted(day: date, unit: str, count: int) -> Period:
    """What "three weeks ago" or "in two days" points to. People round weeks, so those get three days of slack."""
    moved = day + UNITS[unit] * count
    if unit in ("week", "fortnight"):
        return Period(moved - 3 * DAY, moved + 4 * DAY, f"around {days(moved).label}")
    return containing(moved, unit)


def stepped(day: date, unit: str, count: int) -> Period:
    """What "last month" or "tomorrow" points to."""
    return containing(day + UNITS[unit] * count, unit)


def counted(day: date, unit: str, sign: int, least: int, most: int) -> Period:
    """As `shifted`, for a count that may be vague: "a few weeks ago"."""
    if least == most:
        return shifted(day, unit, sign * least)
    ends = [stepped(day, unit, sign * count) for count in (least, most)]
    return Period(min(end.first for end in ends), max(end.stop for end in ends))


def rolling(day: date, unit: str, count: int) -> Period:
    """What "the next three weeks" covers, or with a negative count "the last three weeks"."""
    first, last = sorted([day, day + UNITS[unit] * count])
    return Period(first, last + DAY)


def third(period: Period, index: int) -> Period | None:
    """The early, middle or late part of a period."""
    length = (period.stop - period.first).days
    if length < 3:
        return None
    if period == containing(period.first, "year"):
        return months(period.first.year, 1 + 4 * index, 4)
    return Period(period.first + length * index // 3 * DAY, period.first + length * (index + 1) // 3 * DAY)


def open_ended(period: Period, side: str, today: date) -> Period:
    """The time "since" or "after" a period, or else before it."""
    name = f"{side} {period.label}"
    if side == "since":
        return Period(period.first, max(today + DAY, period.stop), name)
    return Period(period.stop, END, name) if side == "after" else Period(BEGINNING, period.first, name)
