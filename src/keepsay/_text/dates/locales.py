"""Other languages' date words, from the table that `scripts/date_locales.py` writes."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from keepsay._text.dates.reading import fold


class Locale(NamedTuple):
    """Each word is folded. `named` gives "yesterday" as ("day", -1), and `sides` gives "ago" as -1."""

    months: dict[str, int]
    short_months: dict[str, int]
    weekdays: dict[str, int]
    named: dict[str, tuple[str, int]]
    units: dict[str, str]
    sides: dict[str, int]


@cache
def locale(code: str) -> Locale:
    kinds = {kind: {fold(word): value for word, value in words.items()} for kind, words in _table()[code].items()}
    return Locale(**kinds)


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_name("locales.json").read_bytes())
