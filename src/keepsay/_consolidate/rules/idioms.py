"""Turns of phrase, each with the plain sentence that says the same."""

import re

from keepsay._consolidate.rules import lexicon as lex
from keepsay._consolidate.rules.lexicon import either
from keepsay._consolidate.rules.patterns import DAY, NAME

_REACH_ME = r"(?i:(?:you can )?(?:reach|contact|call|text|email) me (?:at|on))"
_TOOK_OVER = r"(?:replaced|succeeded|(?:took|taken) over from)"
_IDIOMS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        rf"{_REACH_ME} (\S+@\S+)": r"My email is \1",
        rf"{_REACH_ME} ([+(\d][\d ()-]{{6,}})": r"My phone number is \1",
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
        rf"({NAME}) and ({NAME}) (?:have )?(?:broke|broken|split) up": r"\1 broke up with \2",
        rf"({NAME}) (?:has |just )*(?:laid me off|let me go|fired me)$": r"I was laid off from \1",
        r"(?i:update|change) (my [a-z ]{1,30}?) to ": r"\1 changed to ",
        r"(?:I|[Ww]e) (?:have |just )*renamed ((?:my|our|the) [a-z ]{1,30}?) (?=[A-Z])": r"\1 is now called ",
        rf"({NAME}) and I (?:have )?(?:got |are )?divorced": r"I divorced \1",
        rf"({NAME}) (?:has )?{_TOOK_OVER} {NAME} as (?:the )?(.+)": r"The \2 is now \1",
        rf"(?i:new ({either(lex.TRAITS)})): ": r"My new \1 is ",
        rf"({DAY}) (?:was|is) my first day at ({NAME})$": r"I started at \2 \1",
        rf"(?i:({either(lex.KIN_NAMES)}))(?='s| [a-z])": r"My \1",
    }.items()
]


def in_plain_words(text: str) -> str:
    for pattern, plain in _IDIOMS:
        if idiom := pattern.match(text):
            return idiom.expand(plain) + text[idiom.end() :]
    return text
