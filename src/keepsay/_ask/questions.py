"""Tells by its form whether a text asks something."""

import re

from keepsay._text.passages import sentences
from keepsay._text.traits import QUESTION_BY_WORD_ORDER

_ENGLISH_QUESTION = re.compile(
    r"(?i)\b(?:who|whose|what|when|where|which|why|how|my)s?\b|\b(?:tell|remind) me\b"
    r"|(?:^|[.!?,] )(?:is|are|were|do|does|did|has|have|can|could|would|(?:am|was|will) (?:i|my|the))\b"
)
# Longer openings than a search looks for: "how many kids do i have", "Remind me of my locker code."
_ASKS_WITHOUT_MARK = re.compile(
    r"(?i)(?:what|which|how)(?! (?:an?|i|we)\b)(?: \w+){1,4} (?:am|is|are|was|do|does|did|have) (?:i|we|my|our|the)\b"
    r"(?!.*[.!]$)|(?:tell|remind) me (?:of )?(?:my|our|the)\b"
)
# A question that is tagged onto a statement, or that carries one: "..., can you note that?", "Can you note that ...?"
_TELLS = re.compile(
    r"(?i)(?:[^\s,]+ ){3,40}[^\s,]+,(?: \S+){1,6}\?\Z|(?:can|could|will|would) you(?: \w+){1,4} that(?: \S+){3}"
)


def only_asks(text: str) -> bool:
    return all(_asks(sentence.of(text)) for sentence in sentences(text))


def _asks(sentence: str) -> bool:
    has_mark = sentence.endswith(("?", "？", "؟"))
    has_order = QUESTION_BY_WORD_ORDER.match(sentence) or _ASKS_WITHOUT_MARK.match(sentence)
    return bool(has_order) or (has_mark and not _TELLS.match(sentence))


def is_english_question(text: str) -> bool:
    said = [sentence.of(text) for sentence in sentences(text)]
    return any(_ENGLISH_QUESTION.search(each) and (each.endswith("?") or _asks(each)) for each in said)
