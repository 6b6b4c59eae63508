"""Reads a question: what sort of answer it wants, whom it names and what time it means."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from keepsay._text.dates import find_dates
from keepsay._text.names import find_names

Intent = Literal["why", "when", "count", "list", "entity", "current", "related"]

# A pasted page is searched by all of its words, but read for intent only this far.
MAX_READ_CHARACTERS = 2_000

_PLURAL = r"(?:people|children|(?!(?:is|was|has|does|his|its|this)\b)\w+[^\Wsu]s)"
_UNIT = r"(?:year|month|week|day|date|time|hour|minute|season)"
_OPENING = r"(?:^|[.?!,:;] |\b(?:and|but|so|me|know|remember|recall|explain|wonder) )"
_CUES: dict[Intent, str] = {
    "why": r"\bwhy\b|\bhow come\b|\breasons?\b|\bwhat for\b|\bcauses? of\b"
    r"|\bwhat (?:\w+ )?(?:cause[ds]?\b(?! (?:has|have|do|does|did)\b)|made\b|makes\b|led\b"
    r"|prompt|motivat|inspir|drove\b|trigger)",
    "when": rf"{_OPENING}(?:since |until |by )?when(?:'s| (?:is|are|was|were|did|do|does|will|has|have|had)\b)"
    rf"|\b(?:me|know|remember|recall) when\b|\bhow (?:long|soon|recently)\b|\b(?:what|which) {_UNIT}\b"
    rf"|\bhow many {_UNIT}s (?:\w+ ){{0,8}}?(?:ago|between|before|after|since|until|passed)\b"
    r"|\b(?:what|which|the) (?:\w+ )?order\b|\bchronolog|\btimeline\b"
    r"|\b(?:came|happened) (?:first|last|next|before|after)\b",
    "count": r"\bhow (?:many|often)\b|\b(?:total|the number of|in all|altogether)\b",
    "list": rf"{_OPENING}(?:list|name|enumerate|summari[sz]e)\b|\b(?:a list|summary|overview) of\b"
    r"|\b(?:what|who|which) (?:are|were)\b(?! (?:you|we|they)\b)|\ball (?:of )?(?:the|my|our|his|her|their)\b"
    rf"|\b(?:what|which) (?:(?!is |was |does |did |do |has )\w+ ){{0,3}}{_PLURAL}"
    r" (?:has|have|had|do|does|did|are|were)\b",
    "entity": r"\b(?:tell me|know|remember|everything|anything) about\b|^who(?:'s| is| was) (?:\S+ ){0,2}\S+$",
    "current": r"\b(?:now|current(?:ly)?|these days|nowadays|still|latest|at the moment|any ?more)\b"
    r"|\b(?:what|where|who|which|how)(?:'s|(?: (?!did |was |were )\w+){0,3}? (?:is|am|do|does))\b",
}
_INTENTS = {intent: re.compile(cue) for intent, cue in _CUES.items()}
_PAST = re.compile(
    r"\b(?:used to|use to|previous(?:ly)?|former(?:ly)?|original(?:ly)?|initial(?:ly)?|at first|earlier|before|prior to"
    r"|in the past|back then|ever|history|over time|changed?|(?:my|our|his|her|their|the) (?:old|first))\b"
)
_PLACE = re.compile(
    r"^where\b|\b(?:what|which) (?:\w+ ){0,2}(?:places?|cit(?:y|ies)|countr(?:y|ies)|towns?|states?|locations?)\b"
)
_LANDMARK = re.compile(r"\b(?:(?P<before>before|prior to|until)|after|since) (?P<words>(?:[\w'-]+ ){1,11}[\w'-]+)")


class Window(NamedTuple):
    """`until` is exclusive. An open-ended window has one end that is only a far-off stand-in."""

    since: datetime
    until: datetime
    open_ended: bool = False


class Landmark(NamedTuple):
    """A time given by something that happened: "before I moved"."""

    side: Literal["before", "after"]
    words: str


@dataclass(frozen=True, kw_only=True)
class Question:
    """`past` means that it asks how things were, so that replaced facts answer it. `names` are as written."""

    text: str
    intent: Intent = "related"
    past: bool = False
    seeks_place: bool = False
    names: tuple[str, ...] = ()
    windows: tuple[Window, ...] = ()
    landmark: Landmark | None = None


def read_question(text: str, now: datetime) -> Question:
    head = " ".join(text[:MAX_READ_CHARACTERS].replace("’", "'").split())
    lowered = head.lower().rstrip("?.! ")
    dates = find_dates(head, now)
    names = [span.of(head) for span in find_names(head)]
    intent: Intent = next((intent for intent, cue in _INTENTS.items() if cue.search(lowered)), "related")
    past = bool(_PAST.search(lowered)) or any(date.until <= now for date in dates)
    if intent == "current" and past:
        intent = "related"
    elif intent == "related" and [name.lower() for name in names] == [lowered]:
        intent = "entity"
    return Question(
        text=text,
        intent=intent,
        past=past,
        seeks_place=bool(_PLACE.search(lowered)),
        names=tuple(dict.fromkeys(names)),
        windows=tuple(Window(date.since, date.until, date.open_ended) for date in dates),
        landmark=None if dates else _landmark(lowered),
    )


def _landmark(lowered: str) -> Landmark | None:
    found = _LANDMARK.search(lowered)
    return Landmark("before" if found["before"] else "after", found["words"]) if found else None
