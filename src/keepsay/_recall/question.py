"""Reads a question's wording: what sort of answer it wants, whose words, and from what time."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from keepsay._text.dates import find_dates
from keepsay._text.names import find_names
from keepsay._text.traits import QUESTION_BY_WORD_ORDER
from keepsay._text.words import terms

Intent = Literal["why", "when", "count", "list", "entity", "current", "related"]
# A look-up asks what was said, and a survey for the course of a whole subject. A request asks for advice or for work,
# which what was said should shape. A remark asks nothing.
Purpose = Literal["look-up", "survey", "request", "remark"]

# A pasted page is searched by all of its words, but its intent and dates are read only this far.
MAX_READ_CHARACTERS = 2_000
# Fewer words than this, with no question, are taken for keywords.
REMARK_WORDS = 7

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
_DIGEST = r"(?:summary|overview|recap|timeline)"
_IN_ORDER = r"(?:what|which|the) (?:order|sequence)"
_UNDER_WAY = r"(?:going|doing|coming along|progressing)"
_NEWS = r"(?:happened|happening|going on|the latest)"
_SURVEY = re.compile(
    rf"\b(?:summari[sz]e|recap|chronolog\w+|an? (?:\w+ ){{0,2}}{_DIGEST}|{_DIGEST} of|{_IN_ORDER} (?:in|of|did)"
    rf"|catch (?:me|us) up|where (?:are we|am i) with|what(?:'s| is| has)? (?:{_NEWS}|(?:went|gone) wrong) with"
    rf"|how(?:'s| is| are) (?:the|my|our) (?:[\w'-]+ ){{1,4}}{_UNDER_WAY}(?! to\b))\b"
)
# The words of a survey that are not its subject: the asking, the form of the answer, and that it was talked about.
_FRAMING = re.compile(
    r"\b(?:(?:can|could|would|will) you(?: list)?|please|(?:give|tell|show|write|walk|take|talk) (?:me|us)(?: through)?"
    rf"|summari[sz]e|recap|(?:an? (?:\w+ ){{0,2}})?{_DIGEST} of|catch (?:me|us) up|{_NEWS} with|{_UNDER_WAY}(?=\W*$)"
    rf"|^list|chronolog\w+|{_IN_ORDER}(?: in which| of)?|in order|different|various|over time|so far"
    r"|(?:i|we)(?:'ve| have)? (?:br(?:ing|ought) up|(?:mention|discuss|cover)(?:ed)?|talk(?:ed)? about)"
    r"|(?:\w+ )?our (?:\w+ )?(?:conversation|chat|discussion|session)s)\b"
    r"|(?<=[.?!] )[^.?!]{0,60}\b(?:short|brief|(?:item|point|bullet|sentence|word|line|paragraph)s?)[.!]?$",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"\b(?:recommend(?:ations?)?|suggest(?:ions?)?|advice|advise|tips|ideas|help me|(?:should|shall) (?:i|we)"
    r"|(?:i|we) (?:should|could)|(?:how|where|what) (?:can|could) (?:i|we)|how (?:do|would) (?:i|we)|how to"
    r"|(?:i'm|i am|we're|we are) looking (?:for|to)|what(?:'s| is| are) (?:a|an|some|good|the (?:best|top))"
    r"|where(?:'s| is) (?:a|good|the best)|any good|(?:is|are) (?:the )?(?:best|good|worth)"
    r"|(?:what|which) \w+ should)\b"
    r"|(?:^|[.?!,] |\b(?:please|(?:can|could|would) you) )"
    r"(?:plan|book|order|pick|choose|make|write|draft|create|design|build|put together|(?:find|get) (?:me|us)) "
    r"(?:me|us|an?|some|my|our|the)\b"
)
_LOOKS_BACK = re.compile(r"\b(?:did|remind me|(?:what|which|who|when|where|how)(?: \w+)? (?:was|were|has|had))\b")
_TELLS = re.compile(r"\b(?:i|my|me|we|our)\b")
_PAST = re.compile(
    r"\b(?:used to|use to|previous(?:ly)?|former(?:ly)?|original(?:ly)?|initial(?:ly)?|at first|earlier|before|prior to"
    r"|in the past|back then|ever|history|over time|changed?|(?:my|our|his|her|their|the) (?:old|first))\b"
)
_FORMER = re.compile(r"\b(?:used? to|previous(?:ly)?|former(?:ly)?|before|(?:my|our|his|her|the) old)\b")
_WHAT_HAPPENED = re.compile(
    r"\b(?:did|was|were|why|(?:what|which|where|who|how many)\b.{0,40} ha(?:s|ve) \w+ (?:been|\w+ed))\b"
)
_PAST_TENSE = re.compile(r"\b(?:did|was|were|said|told|ha(?:ve|s) (?:i|we|you|\w+ been)|[a-z]{2,20}[^e]ed)\b")
_ME = re.compile(r"\b(?:i|my|mine|we|our)\b")
_POSSESSIVE = re.compile(r"\b(?:my|our|his|her|their)\b|\w's\b")
_YOU_SAID = re.compile(
    r"\b(?:you(?:'ve| have| had)? (?:\w+ly )?(?:said|told|gave|wrote|made|[a-z]{2,20}[^e]ed)|did you"
    r"|your (?:\w+ )?(?:advice|answer|suggestion|recommendation)s?|the assistant)\b"
)
_ANY_EVENT = frozenset(
    terms("happened say said tell told talk discuss mention go went get got up done during anything")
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
    """What the wording of a question says, without a look at memory."""

    # What passages are matched with: the question, or only the subject of a survey.
    sought: str
    # Its stemmed words, and those of them that say what it is about: no date, and no "happened".
    terms: frozenset[str]
    subject_terms: frozenset[str]
    intent: Intent
    purpose: Purpose
    seeks_place: bool
    # It asks how things were, so outdated facts may answer it.
    past: bool
    # It asks for the value before the current one: "Where did I use to live?"
    seeks_former: bool
    # It asks for one value as it is now, so a later statement is a better answer than an earlier one.
    seeks_latest: bool
    has_past_tense: bool
    about_me: bool
    has_possessive: bool
    asks_for_assistant: bool
    windows: tuple[Window, ...]
    landmark: Landmark | None

    @property
    def wants_many(self) -> bool:
        return self.intent in ("list", "count")


def read_question(text: str, now: datetime) -> Question:
    plain = " ".join(text.replace("’", "'").split())
    head, whole = plain[:MAX_READ_CHARACTERS], plain.lower()
    lowered = head.lower().rstrip("?.! ")
    dates = find_dates(head, now)
    intent: Intent = next((intent for intent, cue in _INTENTS.items() if cue.search(lowered)), "related")
    past = bool(_PAST.search(lowered)) or any(date.until <= now for date in dates)
    if intent == "current" and past:
        intent = "related"
    elif intent == "related" and [span.of(head).lower() for span in find_names(head)] == [lowered]:
        intent = "entity"
    purpose = _purpose(whole[-MAX_READ_CHARACTERS:], intent)
    sought = _subject(plain) if purpose == "survey" else text
    words = frozenset(terms(sought))
    return Question(
        sought=sought,
        terms=words,
        subject_terms=words.difference(_ANY_EVENT, *(terms(date.phrase) for date in dates)),
        intent=intent,
        purpose=purpose,
        seeks_place=bool(_PLACE.search(lowered)),
        past=past,
        seeks_former=bool(_FORMER.search(lowered)),
        seeks_latest=not (past or intent == "list" or _WHAT_HAPPENED.search(lowered)),
        has_past_tense=bool(_PAST_TENSE.search(whole)),
        about_me=bool(_ME.search(whole)),
        has_possessive=bool(_POSSESSIVE.search(whole)),
        asks_for_assistant=bool(_YOU_SAID.search(whole)),
        windows=tuple(Window(date.since, date.until, date.open_ended) for date in dates),
        landmark=None if dates else _landmark(lowered),
    )


def _purpose(lowered: str, intent: Intent) -> Purpose:
    if _SURVEY.search(lowered):
        return "survey"
    if _REQUEST.search(lowered) and not (_LOOKS_BACK.search(lowered) or _YOU_SAID.search(lowered)):
        return "request"
    asks = "?" in lowered or QUESTION_BY_WORD_ORDER.match(lowered) or intent in ("list", "count", "entity")
    return "remark" if not asks and _TELLS.search(lowered) and len(lowered.split()) >= REMARK_WORDS else "look-up"


def _subject(survey: str) -> str:
    """Left in, "give me a summary of" would find whatever tells of summaries."""
    subject = " ".join(_FRAMING.sub("", survey).split())
    return subject if terms(subject) else survey


def _landmark(lowered: str) -> Landmark | None:
    found = _LANDMARK.search(lowered)
    return Landmark("before" if found["before"] else "after", found["words"]) if found else None
