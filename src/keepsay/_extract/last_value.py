"""An exact rule: two statements that differ in their last value alone give that value to one slot.

It also says whose slot that is, which lets a question follow one fact's value to the next fact's subject.
A value is a name or a number. A common noun counts only where the sentence says what kind of thing it is.
"""

import re
from typing import NamedTuple

from keepsay._extract.claims import SingleValued
from keepsay._text.names import NAME, find_names

MAX_CHARACTERS = 200

_NAME = rf"{NAME}(?:(?:['’][a-z]{{2,}}|(?:,| the| and| du| dos| ibn|['’]s)? (?:[ae]l-)?(?:{NAME}|\d\w*))){{0,4}}\.?"
_NUMBER = r"[$€£]?\d\S*?(?: \w+){0,2}"
_EXACT = rf"(?P<value>(?:the )?(?:{_NAME}|{_NUMBER}))"
_ANY = r"(?P<value>[\w-]+(?: [\w-]+){0,3})"
_WORD = r"(?!(?:and|but|because|so|me|us|him|her|them|it|my|our)\b)[a-z]+"
_WORDS = rf"{_WORD}(?: {_WORD}){{0,8}}?"
_MORE = rf"(?: {_WORD}){{0,5}}?"
_COPULA = r"(?:is|are|was|were)"
_PASSIVE = rf"{_COPULA} [a-z]+(?:ed|en|orn) [a-z]+"
_CLASS = r" the [a-z]+ of"
_PHRASE = r"(?P<subject>[\w'’.-]+(?: [\w'’.&-]+){0,9}?)"
_DESCRIBED = rf"(?: (?:the )?(?P<subject>(?:\d+|{NAME})(?:.*?[A-Z\d]\S*)??))(?: [a-z]+){{0,3}}?"

_FORMS: tuple[tuple[str, SingleValued], ...] = (
    # "The capital of Peru is Lima", "The kind of tea that Bo drinks is oolong": a description has one bearer.
    (rf"[Tt]he (?:type|kind|sort) of {_WORDS}{_DESCRIBED} is {_ANY}", "yes"),
    (rf"[Tt]he (?:{_WORDS}|{NAME} of){_DESCRIBED} is{_MORE} {_EXACT}", "yes"),
    # "My rent is 850", "Dana's manager is Luis", "I live in Rome".
    (rf"(?P<subject>[Mm]y) {_WORDS} is {_EXACT}", "unsure"),
    (rf"(?P<subject>{NAME})['’]s {_WORDS} is {_EXACT}", "unsure"),
    (rf"(?P<subject>I) {_WORDS} {_EXACT}", "unsure"),
    # "Judo was invented in Japan", "Ines is a member of Amnesty", "Ines works at Bayer".
    (rf"{_PHRASE} {_PASSIVE}{_MORE} {_EXACT}", "unsure"),
    (rf"(?P<subject>{_NAME}) (?:{_COPULA} {_WORD}|(?!{_COPULA} )[a-z]+s){_MORE} {_EXACT}", "unsure"),
    # Any word has a capital at the start of a sentence, so "Finally visited Rome" has no name for its subject.
    (rf"(?=\S+ [A-Z])(?P<subject>{_NAME}) [a-z]+ed{_MORE} {_EXACT}", "unsure"),
    # "Kant died in the town of Königsberg", "Ana Reis holds the rank of captain".
    (rf"(?P<subject>{_NAME}) {_WORDS}{_CLASS} {_EXACT}", "unsure"),
    (rf"(?=\S+ [A-Z])(?P<subject>{_NAME}) (?!{_COPULA} ){_WORDS}{_CLASS} {_ANY}", "unsure"),
    (rf"(?![A-Z]\w* {_COPULA} ){_PHRASE} {_PASSIVE}{_CLASS} {_ANY}", "unsure"),
)
_PATTERNS = [(re.compile(rf"{form}\.?"), single_valued) for form, single_valued in _FORMS]
_NOT_PLAIN = re.compile(r"\b(?:not|no|never|also|too|[Ii]f|would|[Yy]our?)\b|n['’]t\b")
_PRONOUN = re.compile(r"(?i)(?:i|my|we|our|it|its|he|his|she|her|they|their|this|that|these|those|there|here)\b")


class Slot(NamedTuple):
    """As written. `subject` is empty where it is the speaker."""

    subject: str
    attribute: str
    value: str
    single_valued: SingleValued

    @property
    def describes_subject(self) -> bool:
        """It says how another person or thing is, rather than what they did."""
        return bool(self.subject and (self.single_valued == "yes" or re.search(rf"^{_COPULA} | of$", self.attribute)))


def slot_in(sentence: str) -> Slot | None:
    if len(sentence) > MAX_CHARACTERS or _NOT_PLAIN.search(sentence):
        return None
    for pattern, single_valued in _PATTERNS:
        match = pattern.fullmatch(sentence)
        if match and (match["subject"] in ("I", "My", "my") or _can_be_a_subject(match)):
            around = sentence[: match.start("subject")] + sentence[match.end("subject") : match.start("value")]
            attribute = " ".join(re.sub(r"^(?:['’]s|[Tt]he) | is $", " ", around).split())
            subject = "" if match["subject"] in ("I", "My", "my") else match["subject"]
            return Slot(subject, attribute, match["value"].removesuffix("."), single_valued)
    return None


def _can_be_a_subject(match: re.Match[str]) -> bool:
    """No pronoun is, unless it opens a title, and nor is a word such as "Today" or "Thanks"."""
    subject = match["subject"]
    if match.start("subject"):
        return subject != "I"
    is_pronoun = _PRONOUN.match(subject) or subject.endswith(" I")
    return not is_pronoun and (subject[0].islower() or " " in subject or any(find_names(subject)))
