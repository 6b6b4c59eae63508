"""An exact rule: two statements that differ in their last value alone give that value to one slot.

It also says whose slot that is, which lets a question follow one fact's value to the next fact's subject.
"""

import re
from typing import NamedTuple

from keepsay._extract.claims import SingleValued
from keepsay._text.names import NAME

MAX_CHARACTERS = 200

_COPULA = r"(?:is|are|was|were)"
_VALUE = rf"(?P<value>(?:the )?(?:{NAME}(?:,? (?:{NAME}|\d+))*|[$€£]?\d\S*?(?: \w+){{0,2}}))"
_SORTED = r"the [a-z]+ of (?P<value>\S+?(?: \S+?){0,6}?)"
_VERB = r"[a-z]+(?: (?!and |but |because )[a-z]+){0,4}?"
_FORMS: tuple[tuple[str, SingleValued], ...] = (
    # "The capital of Peru is Lima", "Dana's manager is Luis", "My rent is 850": a description has one bearer.
    (rf"[Tt]he (?P<link>{_VERB} (?:of|in|where)) (?P<subject>{NAME}.*?) (?P<more>(?:was \w+ )?is(?: \w+ in)?) ", "yes"),
    (rf"(?P<subject>{NAME})['’]s (?P<link>{_VERB}) is ", "unsure"),
    (rf"(?P<subject>[Mm]y) (?P<link>{_VERB}) is ", "unsure"),
    (rf"(?P<subject>I) (?P<link>{_VERB}) ", "unsure"),
    (rf"(?P<subject>(?:{NAME}|[a-z]+)(?: \S+){{0,8}}?) (?P<link>{_COPULA}(?: [a-z]+){{1,4}}?) ", "unsure"),
    (rf"(?P<subject>{NAME}) (?P<link>{_VERB}) ", "unsure"),
)
_PATTERNS = [(re.compile(rf"{form}{value}\.?"), single) for form, single in _FORMS for value in (_SORTED, _VALUE)]
_NOT_PLAIN = re.compile(r"(?i)\b(?:not|no|never|also|too|if|would|you|your)\b|n['’]t\b")
_PRONOUN = re.compile(r"(?i)(?:i|my|we|our|it|its|he|his|she|her|they|their|this|that|these|those|there|here)\b")


class Slot(NamedTuple):
    """As written. `subject` is empty where it is the speaker."""

    subject: str
    attribute: str
    value: str
    single_valued: SingleValued


def slot_in(sentence: str) -> Slot | None:
    if len(sentence) > MAX_CHARACTERS or _NOT_PLAIN.search(sentence):
        return None
    for pattern, single_valued in _PATTERNS:
        if match := pattern.fullmatch(sentence):
            is_own = match["subject"].lower() in ("i", "my")
            if is_own or not _PRONOUN.match(match["subject"]):
                between = sentence[match.end("subject") : match.start("value")]
                before = match["link"] if match.start("link") < match.start("subject") else ""
                attribute = re.sub(r"^['’]s ", "", f"{before}{between}").strip()
                return Slot("" if is_own else match["subject"], attribute, match["value"], single_valued)
    return None
