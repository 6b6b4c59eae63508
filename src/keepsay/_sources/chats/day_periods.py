"""The hour that a twelve-hour clock means, in the words of any phone's language. The words are CLDR's, from Babel."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import time
from functools import cache, lru_cache

# Each takes time and memory to load, so these are asked in turn, and only the languages that phones commonly have.
LOCALES = """en es pt de fr zh zh_Hant ja ko ar hi id ru it tr nl pl vi th ms fa he ur bn uk el sv da nb fi cs sk hu ro
    bg hr sr sl ca sq mk lt lv et az kk uz fil sw af am ga ta te mr gu kn ml pa ne si lo km my eu gl hy ka zu
    es_419 pt_PT fr_CA zh_Hant_HK"""


@lru_cache(maxsize=1000)
def hour_of(hour: int, period: str) -> int | None:
    """The hour of the day, or None if the words name no period of it."""
    words, early = _key(period), hour % 12
    if words in ("am", "pm"):
        return early + 12 * (words == "pm")
    for locale in LOCALES.split() if words else ():
        if meanings := _periods(locale).get(words):
            fitting = [each for each in (early, early + 12) if not meanings.isdisjoint(_periods_at(each, locale))]
            return fitting[0] if len(fitting) == 1 else early + 12 * _is_late(early, meanings)
    return None


def _is_late(hour: int, meanings: set[str]) -> bool:
    """For an hour outside its period: older phones used "vorm." and "nachm." for whole halves of the day."""
    if all(each.startswith("night") for each in meanings):
        return hour >= 6
    return not any(each.startswith(("am", "morning", "midnight")) for each in meanings)


def _periods_at(hour: int, locale: str) -> Iterator[str]:
    from babel.dates import get_period_id

    yield "am" if hour < 12 else "pm"
    yield get_period_id(time(hour, 30), locale=locale)


@cache
def _periods(locale: str) -> dict[str, set[str]]:
    from babel import Locale

    periods: dict[str, set[str]] = {}
    for names in Locale.parse(locale).day_periods["format"].values():
        for period, words in names.items():
            periods.setdefault(_key(words), set()).add(period)
    return periods


def _key(words: str) -> str:
    return re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", words)).casefold()
