"""The one reading of a time that a caller passes."""

import reprlib
from datetime import date, datetime, time, tzinfo

from keepsay._base.errors import InputError

# Far enough inside what `datetime` holds that zone changes and date arithmetic cannot overflow.
FIRST_YEAR, LAST_YEAR = 1000, 8999


def parse_time(value: datetime | date | str, zone: tzinfo) -> datetime:
    """An aware time. A naive one is in `zone`, an aware one keeps its offset, and a date means its midnight."""
    moment = _as_datetime(value)
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise InputError(f"The time {moment.isoformat()} is out of range. Use a year in {FIRST_YEAR}-{LAST_YEAR}.")
    return moment.replace(tzinfo=zone) if moment.utcoffset() is None else moment


def _as_datetime(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    problem = f"Cannot read {reprlib.repr(value)} as a time. Use ISO form: 2026-06-10 or 2026-06-10T09:00+02:00."
    if not isinstance(value, str):
        raise InputError(problem)
    try:
        return datetime.fromisoformat(value.strip().upper())
    except ValueError:
        raise InputError(problem) from None
