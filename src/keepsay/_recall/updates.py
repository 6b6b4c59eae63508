"""Tells from two short texts whether the later may update the earlier, where no rule could be sure of it.

This only changes which of the two comes first. Neither is marked as outdated.
"""

import re
from collections.abc import Set

from keepsay._text.names import find_names, opens_sentence
from keepsay._text.words import terms

MAX_CHARACTERS = 300
# How many terms may differ between two wordings of one statement.
VALUE_TERMS = 2

_CHANGED = re.compile(
    r"\b(?:(?:chang|switch|mov|replac|renam|upgrad|downgrad|migrat|reschedul|postpon|push|bump|rais|lower|increas"
    r"|decreas|reduc|extend|swapp|updat|transferr)ed|update|(?:went|gone|cut|is|am|[’']s|[’']m) (?:up|down))\b",
    re.IGNORECASE,
)
_NOW = re.compile(
    r"\b(?:(?<!right )(?<!for )now(?:adays| on)?|these days|instead|actually|correction|scratch that|after all"
    r"|ahora|agora|maintenant|désormais|jetzt|inzwischen|adesso|nu|nå|teraz|теперь)\b",
    re.IGNORECASE,
)
_ENDING = re.compile(r"\b(?:any ?more|no longer|no more|stopped|quit|g[ai]ven? up|cancell?ed)\b", re.IGNORECASE)
_LEFT_BEHIND = re.compile(
    r"\b(?:(?:moved?|switched|changed|migrated|went) (?:\w+ ){0,3}?from|replaced|sold|ditched|cancell?ed|traded in"
    r"|instead of|got rid of|(?<=, )not|(?:no longer|(?:not|n[’']t)(?=.* any ?more))(?: use| have| own)?|stopped using"
    r"|g[ai]ven? up(?: on)?) (?:(?:my|our|the|an?|old) )*(\w+)|\b(\w+) (?:has )?(?:died|passed away)\b",
    re.IGNORECASE,
)
_DAY = re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day", re.IGNORECASE)


def may_update(earlier: str, later: str, asked: Set[str]) -> bool:
    if max(len(earlier), len(later)) > MAX_CHARACTERS or "?" in later:
        return False
    old, new = set(terms(earlier)), set(terms(_NOW.sub(" ", later)))
    topic = old & asked
    if any((old - asked).intersection(terms(" ".join(words))) for words in _LEFT_BEHIND.findall(later)):
        return True
    if not topic or 2 * len(topic & new) < len(topic):
        return False
    if topic <= new and (_ENDING.search(later) or _differ_in_value(old, new)):
        return True
    is_brief_news = topic <= new and len(new - old) <= VALUE_TERMS and _NOW.search(later)
    if not (is_brief_news or _CHANGED.search(later)):
        return False
    values = [(was - asked, now - asked) for was, now in zip(_values(earlier), _values(later), strict=True)]
    if any(was for was, _ in values):
        return any(was - now and now - was for was, now in values)
    return asked <= new or len(old & new) > 1


def _differ_in_value(old: Set[str], new: Set[str]) -> bool:
    most = min(VALUE_TERMS, len(old & new) - 1)
    return 0 < len(old - new) <= most and 0 < len(new - old) <= most


def _values(text: str) -> tuple[set[str], set[str], set[str]]:
    """Its numbers, its days and its names. Only another of the same sort can take the place of one."""
    names = (span.of(text) for span in find_names(text) if not opens_sentence(text, span.start))
    return set(re.findall(r"\d[\d.,:]*\d|\d", text)), set(_DAY.findall(text.lower())), set(terms(" ".join(names)))
