"""Turns of phrase, each with the plain sentence that says the same."""

import re

from keepsay._consolidate.rules import lexicon as lex
from keepsay._consolidate.rules.lexicon import either
from keepsay._consolidate.rules.patterns import DAY, NAME

_REACH_ME = r"(?i:(?:you can )?(?:reach|contact|call|text|email) me (?:at|on))"
_IDIOMS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        rf"{_REACH_ME} (\S+@\S+)": r"My email is \1",
        rf"{_REACH_ME} ([+(\d][\d ()-]{{6,}})": r"My phone number is \1",
        r"I (?:have |got )+a new ([a-z ]{1,30})(?::|,(?= [A-Z])| named| called) ": r"My new \1 is ",
        r"(?i:home(?: for me)? is)(?= (?:now )?[A-Z])": "My home is",
        r"(?i:they) (?:have |just )*(\w+ed) ((?:my|our|the) [\w ]{1,40}?)(?= (?:back )?(?:to|until) )": r"\2 was \1",
        rf"({NAME}) and I (?:have )?(?:broke|broken|split) up": r"I broke up with \1",
        rf"({NAME}) and I (?:have )?(?:got |are )?divorced": r"I divorced \1",
        rf"({NAME}) (?:has )?(?:replaced|succeeded) {NAME} as (?:the )?(?!my |our )(.+)": r"The \2 is now \1",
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
