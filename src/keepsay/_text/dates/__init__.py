"""Times that callers pass, and dates that a text mentions."""

from keepsay._text.dates.mentions import DateMention, find_dates
from keepsay._text.dates.times import parse_time

__all__ = ["DateMention", "find_dates", "parse_time"]
