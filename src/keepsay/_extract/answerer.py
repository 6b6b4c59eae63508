"""The answerer: a trained model that says whether a message answers a question, and with which of its words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keepsay._text.passages import Span

if TYPE_CHECKING:
    from keepsay._models.encoder import Encoded, Encoder

MAX_SPAN_TOKENS = 24


class Asked(NamedTuple):
    """`speaker` is "Me" for the one who asks."""

    question: str
    speaker: str
    message: str


class AnswerOdds(NamedTuple):
    """The log odds that the message answers, and the words that do. There are none where it takes the whole message."""

    log_odds: float
    span: Span | None
    span_odds: float


def find_answers(encoder: "Encoder", asked: Sequence[Asked]) -> list[AnswerOdds]:
    encoded = encoder.encode([(f"{each.speaker}: {each.message}", each.question) for each in asked])
    return [_finding(encoder, *each) for each in zip(asked, encoded, strict=True)]


def _finding(encoder: "Encoder", asked: Asked, encoded: "Encoded") -> AnswerOdds:
    no, yes = encoder.scores("answers", encoded.states[0]).tolist()
    offsets = encoded.offsets - len(f"{asked.speaker}: ")
    # Token 0 stands for no span. The message's tokens end at the next one that has no characters.
    stop = 1 + int(np.argmax(encoded.offsets[1:, 1] == 0))
    tokens = np.array([0, *(place for place in range(1, stop) if offsets[place, 1] > 0)])
    scores = encoder.scores("span", encoded.states[tokens])
    raised = np.exp(scores - scores.max(axis=0))
    starts, ends = (raised / raised.sum(axis=0)).T
    spans = np.tril(np.triu(np.outer(starts, ends)), MAX_SPAN_TOKENS)
    spans[0, 1:] = 0
    first, last = np.unravel_index(spans.argmax(), spans.shape)
    if not first:
        return AnswerOdds(yes - no, None, float(spans.max()))
    span = _whole_words(asked.message, max(0, int(offsets[tokens[first], 0])), int(offsets[tokens[last], 1]))
    return AnswerOdds(yes - no, span, float(spans.max()))


def _whole_words(text: str, start: int, end: int) -> Span:
    """A token may be part of a word or of a number, and "£9" of "£920" would be a wrong answer."""
    start += text[start].isspace()
    while start and not text[start - 1].isspace() and text[start - 1] not in "\"(“'‘[":
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    return Span(start, start + len(text[start:end].rstrip(".,;:!?\")”'’")))
