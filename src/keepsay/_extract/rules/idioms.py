"""Turns of phrase, each with the plain sentence that says the same."""

import re

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import DAY, NAME

_REACH_ME = r"(?i:(?:you can )?(?:reach|contact|call|text|email) me (?:at|on))"
_DIARY = re.compile(
    rf"(?i:(?:(?:just|finally|recently) )?{either(lex.DIARY_VERBS)}|(?:just|finally|recently) (?:got|had|turned)"
    r"|been(?= \w+ing))"
    r"(?! (?:is|was|by|well)\b) "
)
# Before these words, "'s" is no possessive: "My car's a Fiat", "Standup's at 10".
_IS = re.compile(
    r"^((?:(?:[Mm]y|[Oo]ur|[Tt]he) (?:[a-z]+ )?)?(?!Let|let|\w*[Hh]ere)\w+)'s "
    r"(?=(?:an?|the|my|our|at|on|in|not|due|called|named) )"
)
_I = r"(?:I|[Ww]e) (?:have |just |finally |recently )*"
_REPLACEABLE = "|".join(
    sorted({*lex.ONE_EACH, *lex.TRAITS, "car", "laptop", "bank", "editor", "database"} - {"job", "company", "home"})
)
_TOOK_OVER = r"(?:replaced|succeeded|(?:took|taken) over from)"
_LATELY = r"(?: now| these days)?"
_IDIOMS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        rf"{_REACH_ME} (\S+@\S+)": r"My email is \1",
        rf"{_REACH_ME} ([+(\d][\d ()-]{{6,}})": r"My phone number is \1",
        rf"(?i:(?:currently )?living) in (?={NAME}{_LATELY}$)": "I live in ",
        rf"(?i:(?:currently )?working) (at|for) (?={NAME}{_LATELY}$)": r"I work \1 ",
        rf"{_I}(?:changed|switched) (?i:({_REPLACEABLE}))s to ": r"My \1 is now ",
        rf"{_I}renamed (?:my|our|the) ({either(lex.SEVERAL_EACH)})(?: to)? (?=[A-Z])": r"My \1 is now called ",
        r"I (?:have |got )+a new ([a-z ]{1,30})(?::|,(?= [A-Z])| named| called) ": r"My new \1 is ",
        r"(?i:home(?: for me)? is)(?= (?:now )?[A-Z])": "My home is",
        r"(?i:they) (?:have |just )*(\w+ed) ((?:my|our|the) [\w ]{1,40}?)(?= (?:back )?(?:to|until|for) )": (
            r"\2 was \1"
        ),
        rf"({NAME}) is (?:now )?(?:my |our )?(?:new )?home(?: now| these days)?$": r"I now live in \1",
        rf"I am in ({NAME}) (these days|nowadays|for good)$": r"I live in \1 \2",
        r"(?:I|[Ww]e) (now )?have an? (budget|deadline|limit|salary|target) of (?=[$€£]?\d)": r"My \2 is \1",
        r"(?:I|[Ww]e) (now )?keep ((?:my|our|the) [a-z ]{1,30}?) (?=(?:in|under|behind) )": r"\2 is \1",
        rf"I (?:just |have )*(?:bought|got) a new (car|phone|laptop)[,:] (?=(?:an? )?{NAME})": r"My new \1 is ",
        rf"({NAME}) (?:has )?{_TOOK_OVER} {NAME} as (?:my|our) (.+)": r"My \2 is now \1",
        rf"({NAME}) and I (?:have )?(?:broke|broken|split) up": r"I broke up with \1",
        rf"({NAME}) (?:and I are (?:not|no longer) together(?: any ?more)?$|(?:broke up with|dumped) me\b)": (
            r"I am no longer with \1"
        ),
        rf"({NAME}) and ({NAME}) (?:have )?(?:broke|broken|split) up": r"\1 broke up with \2",
        rf"({NAME}) (?:has |just )*(?:laid me off|let me go|fired me)$": r"I was laid off from \1",
        r"I am single again$": "I am single now",
        r"(?i:update|change) (my [a-z ]{1,30}?) to ": r"\1 changed to ",
        r"(?:I|[Ww]e) (?:have |just )*renamed ((?:my|our|the) [a-z ]{1,30}?) (?=[A-Z])": r"\1 is now called ",
        rf"({NAME}) and I (?:have )?(?:got |are )?divorced": r"I divorced \1",
        rf"({NAME}) (?:has )?{_TOOK_OVER} {NAME} as (?:the )?(.+)": r"The \2 is now \1",
        rf"(?i:new ({_REPLACEABLE}|favou?rite \w+))(?::| is) ": r"My new \1 is ",
        r"(?i:new) (deadline|date|time) (for [\w ]{1,40}): ": r"The \1 \2 is now ",
        rf"({DAY}) (?:was|is) my first day at ({NAME})$": r"I started at \2 \1",
        rf"(?i:(?:my )?first day) at ({NAME}) today$": r"I started at \1 today",
        rf"({DAY}) was my last day at ({NAME})$": r"I left \2 \1",
        rf"(?i:({either(lex.KIN_NAMES)}))(?='s| [a-z])": r"My \1",
    }.items()
]


# The same for a clause, on the second line, that takes its sense from the one before it.
_SEQUELS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        rf"{_I}(?:moved(?: house)?|made the move|relocated)\n(I|[Ww]e) (?:am|are) in (?={NAME})": r"\1 now live in ",
        rf"{_I}moved(?: house)?\n[Tt]he new address ": "My new address ",
        rf"I .*\b(?:jobs?|work there any ?more)\nI am with (?={NAME} now$)": "I work at ",
        rf"{_I}(?:changed|switched|(?:have|got|bought) a new) (?:my |our )?(?i:({_REPLACEABLE}))s?\n"
        r"(?:(?i:it|(?:his|her) name) is|I see) (?=(?:an? )?(?:[A-Z+\d]|i[A-Z]|\S+@))": r"My new \1 is ",
    }.items()
]


def in_plain_words(text: str, before: str) -> str:
    if _DIARY.match(text):
        text = f"I {'have ' if text.lower().startswith('been') else ''}{text[0].lower()}{text[1:]}"
    text = _IS.sub(r"\1 is ", text)
    return _reworded(_SEQUELS, f"{before}\n{text}") or _reworded(_IDIOMS, text) or text


def _reworded(idioms: list[tuple[re.Pattern[str], str]], text: str) -> str | None:
    for pattern, plain in idioms:
        if idiom := pattern.match(text):
            return idiom.expand(plain) + text[idiom.end() :]
    return None
