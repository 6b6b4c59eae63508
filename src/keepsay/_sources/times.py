"""Times as exports and spreadsheets write them, given in the user's zone."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser

from keepsay._base.errors import InputError
from keepsay._sources.reading import DateOrder, Options, as_text

NUMERIC_DATE = r"(\d{1,4})([./-]) ?(\d{1,2})[./-] ?(\d{1,4})"

_NUMERIC_DATE = re.compile(NUMERIC_DATE)
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d{1,19})?")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?:[-_T ](\d\d)[-_.:]?(\d\d)(?:[-_.:]?\d\d)?)?(?!\d)")
# "Screenshot 2024-02-29 at 14.30.12". A twelve-hour clock is left alone, and so unread.
_BEFORE_CLOCK = re.compile(r" at (?=\d\d\.\d\d\.\d\d(?!\s?[AP]M))")
_SPREADSHEET_DAYS = (20_000, 80_000)
_FIRST_EPOCH = 100_000_000


def moment(value: object, zone: tzinfo, order: DateOrder = "dmy") -> datetime | None:
    """The time that a field names, or None if it names none."""
    text = as_text(value)
    if not text or len(text) > 80:
        return None
    try:
        found = _counted(text) if _NUMBER.fullmatch(text) else _written(text, order)
        # UTC is how programs store times; any other offset tells the day where it was said, so it is kept.
        local = found if found.utcoffset() else found.astimezone(zone) if found.tzinfo else found.replace(tzinfo=zone)
    except (ValueError, OverflowError, OSError):
        return None
    return local if 1900 < local.year < 2200 else None


def day_named(name: str, zone: tzinfo) -> datetime | None:
    """The date in a name such as 2024-02-29-dentist or 2024-02-29-1430."""
    if found := _DAY.search(name):
        year, _, month, day, hour, minute = found.groups()
        midnight = f"{year}-{month}-{day}"
        return (moment(f"{midnight}T{hour}:{minute}", zone) if hour else None) or moment(midnight, zone)
    return None


def time_named(name: str, zone: tzinfo, otherwise: datetime | None) -> datetime | None:
    """When a photo or recording was made: by its name, unless `otherwise` tells the hour of the day that it names."""
    named = day_named(_BEFORE_CLOCK.sub(" ", name), zone)
    is_vaguer = named and otherwise and named.date() == otherwise.date() and not (named.hour or named.minute)
    return named if named and not is_vaguer else otherwise


def date_order(dates: Iterable[str], options: Options) -> DateOrder:
    """Decides once for a whole file whether day or month comes first, and refuses to guess."""
    if options.date_order == "ymd":
        return "ymd"
    votes: Counter[DateOrder] = Counter()
    doubtful = None
    for date in dates:
        if (found := _NUMERIC_DATE.match(date)) and len(found[1]) <= 2:
            first, second = int(found[1]), int(found[3])
            if first > 12 or second > 12:
                votes["dmy" if first > 12 else "mdy"] += 1
            elif first != second and found[2] != ".":  # No country puts the month first between dots.
                doubtful = doubtful or found[0]
    if votes:
        return votes.most_common(1)[0][0]
    if doubtful and not options.date_order:
        raise InputError(
            f"the date {doubtful} is ambiguous, as it may be day first or month first: "
            "pass --date-order dmy or --date-order mdy"
        )
    return options.date_order or "dmy"


def iso_date(date: str, order: DateOrder) -> str:
    """Rewrites a leading date such as 4/3/26, and leaves what follows it."""
    found = _NUMERIC_DATE.match(date)
    if not found:
        return date
    parts = dict(zip("ymd" if len(found[1]) > 2 else order, map(int, found.group(1, 3, 4)), strict=True))
    year = parts["y"] + (0 if parts["y"] > 99 else 2000 if parts["y"] < 70 else 1900)
    return f"{year:04}-{parts['m']:02}-{parts['d']:02}{date[found.end() :]}"


def _counted(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]:
        return datetime.fromisoformat("1899-12-30") + timedelta(seconds=round(number * 86_400))
    if number < _FIRST_EPOCH or (len(text) == 14 and text.startswith("20") and text.isdigit()):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    while number > _FIRST_EPOCH * 1000:  # Milliseconds, microseconds or nanoseconds.
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _written(text: str, order: DateOrder) -> datetime:
    text = iso_date(text, order)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil fills what is missing from a default. Two defaults show whether it had to.
    first, second = (
        parser.parse(text, default=datetime.fromisoformat(default), tzinfos=_offset)
        for default in ("2000-01-01", "2004-03-03")
    )
    if first != second or (_NUMERIC_DATE.match(text) and not text.startswith(first.date().isoformat())):
        raise ValueError(text)
    return first


def _offset(name: str | None, seconds: int | None) -> int | None:
    """A zone's abbreviation alone, such as CST, means several zones; the user's own is the best reading."""
    return seconds
