"""Weighs the signs that a later message updates an earlier one, where no rule could be sure of it.

This only changes which of the two comes first. Neither is marked as outdated.
"""

import math
import re
from collections.abc import Mapping, Set
from typing import NamedTuple

from keepsay._extract.rules.lexicon import RELATIONS
from keepsay._recall.update_weights import WEIGHTS
from keepsay._text.names import find_names, opens_sentence
from keepsay._text.words import stem, terms

MAX_CHARACTERS = 300
# How many terms may differ between two wordings of one statement.
VALUE_TERMS = 2
# As a logarithm of odds. Other news is far more common in a store than among the pairs of the fit.
LEAST_ODDS = 1.0

_CUES = {
    name: re.compile(rf"\b(?:{cue})\b", re.IGNORECASE)
    for name, cue in {
        "changes": r"(?:chang|switch|mov|replac|renam|upgrad|downgrad|migrat|reschedul|rebook|postpon|push|bump|rais"
        r"|lower|increas|decreas|reduc|extend|shorten|swapp|updat|transferr|slipp|upp|dropp|trad|promot|relocat|doubl"
        r"|halv|revis|reassign|shift|convert)(?:ed|ing)|t(?:ook|aken) over|cut|new(?! (?-i:[A-Z]))"
        r"|(?:went|gone|going|put \w+|brought \w+|is|am|'s|'m|'re) (?:up|down|back|forward)",
        "ends": r"any ?more|no longer|no more|stop(?:ped)?|quit|g[ai]ven? up|cancell?ed|left|sold|ditched|closed"
        r"|retired|died|passed away|gone|broke up|split up|divorced?|ended|finished|done|scrapped|lost|resigned",
        "now": r"(?<!right )(?<!for )now(?:adays)?|these days|as of|going forward|from (?:here|this|next|today)|again"
        r"|ahora|agora|maintenant|désormais|jetzt|inzwischen|adesso|nu|nå|teraz|теперь",
        "corrects": r"instead|actually|correction|scratch that|after all|sorry|wrong|mistake|i meant|rather than"
        r"|update|heads up|(?<=, )not",
        "denies": r"not?|never|\w+n't",
    }.items()
}
_ADDS = re.compile(r"\b(?:also|too(?! \w)|as well|(?:an|a )(?:other|second)|alongside|still)\b", re.IGNORECASE)
_UNREAL = re.compile(
    r"[?\"“]|'d |\b(?:if|would|wish|imagine|pretend|suppose|might|maybe|could|kidding|lol|ha ?ha|act as|role.?play)\b",
    re.IGNORECASE,
)
_LEFT_BEHIND = re.compile(
    r"\b(?:(?:moved?|switched|changed|migrated|went|over) (?:\w+ ){0,3}?from|replaced|renamed|sold|ditched|dropped"
    r"|closed|cancell?ed|traded(?: in)?|instead of|rather than|got rid of|(?<=, )not|no more|stop(?:ped)?(?: using)?"
    r"|(?:no longer|(?:not|\w+n't)(?=.* any ?more))(?: use| have| own)?|g[ai]ven? up(?: on)?|quit|left)"
    r" (?:(?:my|our|the|an?|old) )*(\w+)"
    r"|\b(\w+)(?: has|'s| is)? (?:died|passed away|retired|gone|moved out|and I (?:broke|split|are getting))\b",
    re.IGNORECASE,
)
_OBJECT = re.compile(r" ((?:my|our|the|his|her|their) \w+(?: \w+)?|[a-z]+ing\b)")
_SUBJECT = re.compile(
    r"(?i:my|our) (?:best |little |older |big )?([a-z]+)|([A-Z][a-z]+) (?:has|is|doesn't|isn't|left|quit|[a-z]+ed)\b"
)
_OF_THE_SPEAKER = re.compile(r"(?:I|we)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:do|does|am|is|are|can|have|should)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d.,:]*\d|\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|once|twice)\b")
_DAY = re.compile(
    r"\b(?:(?i:mon|tues|wednes|thurs|fri|satur|sun)day|January|February|March|April|May|June|July|August"
    r"|September|October|November|December)"
)


class Pair(NamedTuple):
    """Two hits of one voice. The earlier one scores `lead` more. `alike` is from 0 to 1, or None without vectors.

    `understood` means that the rules found a slot for each, and so have compared them already.
    """

    earlier: str
    later: str
    question: str
    lead: float
    alike: float | None
    understood: bool


def may_update(pair: Pair) -> bool:
    found = signs(pair)
    return bool(found) and sum(WEIGHTS[name] * value for name, value in found.items()) >= LEAST_ODDS


def signs(pair: Pair) -> Mapping[str, float]:
    """Empty where nothing speaks of a change."""
    earlier, later = pair.earlier, pair.later.replace("’", "'")
    if max(len(earlier), len(later)) > MAX_CHARACTERS or _UNREAL.search(later):
        return {}
    asked, old, new = set(terms(pair.question)), set(terms(earlier)), set(terms(_CUES["now"].sub(" ", later)))
    cues = {name for name, cue in _CUES.items() if any(not _is_in_a_name(found) for found in cue.finditer(later))}
    was, now = _values(earlier, asked), _values(later, asked)
    others = {sort for sort in was if was[sort] and now[sort] - was[sort]}
    is_reworded = bool(old & asked) and old & asked <= new and _differ_in_value(old, new)
    subject = _subject(later)
    is_another = bool(terms(subject)) and (old | asked).isdisjoint(terms(subject))
    is_hinted = cues or is_reworded or (others and not pair.understood)
    is_others_news = is_another and (pair.understood or subject in RELATIONS)
    if not is_hinted or is_others_news or _is_a_sibling(pair, old & asked, new, cues):
        return {}
    is_left = any(old.intersection(terms(" ".join(words))) for words in _LEFT_BEHIND.findall(later))
    is_yes_or_no = bool(_YES_OR_NO.match(pair.question))
    in_words = len(old & new) / math.sqrt(max(len(old) * len(new), 1))
    return {
        **{name: name in cues for name in ("changes", "now", "corrects", "denies")},
        "another number": "number" in others,
        "only the value differs": is_reworded,
        "names the old value": bool((old - asked) & new),
        "leaves it behind": is_left,
        "yes or no is asked": is_yes_or_no,
        "ends what is asked": is_yes_or_no and not cues.isdisjoint({"ends", "denies"}),
        "alike": 2 * (in_words if pair.alike is None else pair.alike),
        "no number or day for its own": not is_left and any(was[sort] and not now[sort] for sort in ("number", "day")),
        "no name for its own": not is_left and bool(was["name"]) and "name" not in others,
        "adds": bool(_ADDS.search(later)),
        "another subject": is_another and bool(_OF_THE_SPEAKER.match(earlier)),
        "changes something else": _changes_something_else(later, old | asked),
        "ranks far behind": pair.lead / 5,
        "any pair": 1,
    }


def _is_a_sibling(pair: Pair, topic: Set[str], new: Set[str], cues: Set[str]) -> bool:
    """Whether the later says the like of another thing: another ticket, or 500 mg of another drug."""
    question = pair.question
    is_keywords = terms(question) == terms(question, keep_stop_words=True)
    names = " ".join(span.of(question) for span in find_names(question))
    singled_out = {term for term in topic if is_keywords or not term.isalpha()} | (set(terms(names)) & topic)
    if singled_out and singled_out.isdisjoint(new):
        return True
    opens_alike = pair.earlier.split()[:2] == pair.later.split()[:2]
    return not topic <= new and (not cues or (cues == {"now"} and opens_alike))


def _is_in_a_name(word: re.Match[str]) -> bool:
    """As "New" is in "New York"."""
    return word[0].istitle() and not opens_sentence(word.string, word.start())


def _subject(text: str) -> str:
    """The word that a text opens with: "sister" in "My sister left", and "Bo" in "Bo left"."""
    found = _SUBJECT.match(text)
    return found[1] or found[2] if found else ""


def _changes_something_else(later: str, known: Set[str]) -> bool:
    """As in "I changed the strap on my watch" and "Bo quit smoking"."""
    verbs = (verb for cue in ("changes", "ends") for verb in _CUES[cue].finditer(later))
    objects = [set(terms(found[1])) for verb in verbs if (found := _OBJECT.match(later, verb.end()))]
    return bool(objects) and all(each and known.isdisjoint(each) for each in objects)


def _differ_in_value(old: Set[str], new: Set[str]) -> bool:
    most = min(VALUE_TERMS, len(old & new) - 1)
    return 0 < len(old - new) <= most and 0 < len(new - old) <= most


def _values(text: str, asked: Set[str]) -> dict[str, set[str]]:
    """By their sort, since only another of the same sort can take the place of one."""
    names = (span.of(text) for span in find_names(text) if not opens_sentence(text, span.start))
    sorts = {"number": _NUMBER.findall(text), "day": _DAY.findall(text), "name": terms(" ".join(names))}
    return {sort: {each for each in map(str.lower, found) if stem(each) not in asked} for sort, found in sorts.items()}
