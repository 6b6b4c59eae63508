"""Pieces of pattern that several rules share."""

import re
from collections.abc import Callable

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either

CAPITAL = "[A-ZÀ-ÖØ-ÞĆČĐİŁŌŚŞŠȘŻŽΑ-ΩА-Я]"
_CALENDAR = either(word.title() for word in lex.DAYS)
_NAME_WORD = rf"(?!I\b(?! of|$)|{_CALENDAR})[a-z]?{CAPITAL}[\w'.&+#-]*+"
NAME = rf"{_NAME_WORD}(?:,? (?:{either(lex.NAME_LINKS)} ){{0,2}}{_NAME_WORD})*"
QUOTED = r'"[^"\n]{0,300}"|`[^`\n]{0,300}`'

_MONTH = either(lex.MONTHS)
_ORDINAL = r"\d{1,2}(?:st|nd|rd|th)"
_ONE_DAY = (
    rf"(?:(?:next|this) )?{either({*lex.DAYS, *(f'{day}s' for day in lex.DAYS)})}|(?:next|this) "
    rf"(?:week|month|year|weekend)|\d{{4}}-\d\d-\d\d"
    rf"|(?:the )?(?:{_ORDINAL}|\d{{1,2}}) (?:of )?{_MONTH}(?:,? \d{{4}})?|the {_ORDINAL}(?! \w+ )"
    rf"|{_MONTH}(?: (?:{_ORDINAL}|\d{{1,2}}\b))?(?:,? \d{{4}})?|\d{{1,2}}/\d{{1,2}}(?:/\d{{2,4}})?"
)
DAY = rf"(?i:(?:{_ONE_DAY})(?:,? (?:{_ONE_DAY}))?)"
CLOCK = (
    r"(?i:\d{1,2}(?:[:.]\d\d)? ?(?:[ap]\.?m\b\.?|o'clock)|\d{1,2}:\d\d|noon|midnight|\d{1,2}"
    r"(?=$| on | today| tomorrow))"
)

_QUOTED = re.compile(QUOTED)
_WORD = re.compile(r"[\w'-]+")
_CONCRETE = re.compile(rf"(?!I\b){CAPITAL}|[\d\"`@]|\w[./_]\w|[^\x00-\u052f\u2000-\u2bff\ufe00-\U0001ffff]")
_TRAILER = re.compile(rf"(?:(?:,? |^){either(lex.TRAILERS)})+$")


def unquoted(text: str) -> str:
    return _QUOTED.sub('""', text)


def outside_quotes(pattern: str, rewrite: Callable[[re.Match[str]], str], text: str) -> str:
    """Rewrite the matches of `pattern`, leaving quotations as they are."""
    return re.sub(f"(?P<quoted>{QUOTED})|{pattern}", lambda match: match["quoted"] or rewrite(match), text)


def plain_words(text: str) -> list[str]:
    return _WORD.findall(text)


def is_concrete(text: str) -> bool:
    """Whether it holds a name, a number or an identifier, which is what sets a fact apart from a remark."""
    return bool(_CONCRETE.search(text))


def without_trailers(text: str) -> str:
    return _TRAILER.sub("", text)


def upper_first(text: str) -> str:
    """With a capital to start, unless the first word has its own way with them, as "iPad" has."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text
