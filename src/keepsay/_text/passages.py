"""Cuts text into sentences, and into passages of a size that an embedder reads whole."""

from collections.abc import Iterator
from typing import NamedTuple

from keepsay._text.lazy import regex
from keepsay._text.words import CJK

PASSAGE_WORDS = 120
MAX_PASSAGE_CHARACTERS = 1200

_BREAK = regex(r"""(?<=[.!?…])["'”’)\]]{0,3}(?=\s)|(?<=[。！？])[」』”]?|(?=\n)""")
_NO_BREAK = regex(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|vs|e\.g|i\.e|approx)|(?:^|\n)\s*\d{1,3})\.\Z"
)
_WORD = regex(rf"[{CJK}]|[^\s{CJK}]{{1,40}}")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def sentences(text: str) -> list[Span]:
    """Sentences and lines, without the white space around them."""
    spans, start = [], 0
    for end in [*_breaks(text), len(text)]:
        piece = text[start:end]
        if length := len(piece.strip()):
            first = end - len(piece.lstrip())
            spans.append(Span(first, first + length))
        start = end
    return spans


def passages(text: str) -> list[Span]:
    """Runs of whole sentences, about equal in length, that together cover the text."""
    total = count_words(text)
    if total <= PASSAGE_WORDS and len(text) <= MAX_PASSAGE_CHARACTERS:
        return [Span(0, len(text))]
    aim = total / -(-total // PASSAGE_WORDS) if total else 1
    spans: list[Span] = []
    filled = 0
    for piece, words in _pieces(text):
        if spans and filled + words / 2 <= aim and piece.end - spans[-1].start <= MAX_PASSAGE_CHARACTERS:
            spans[-1] = Span(spans[-1].start, piece.end)
            filled += words
        else:
            spans.append(piece)
            filled = words
    return spans


def _breaks(text: str) -> Iterator[int]:
    for match in _BREAK.finditer(text):
        end = match.end()
        if text[end : end + 1] == "\n" or not _NO_BREAK.search(text, max(0, end - 10), end):
            yield end


def _pieces(text: str) -> Iterator[tuple[Span, int]]:
    """Sentences with their word counts; one that is too long for a passage comes word by word."""
    for sentence in sentences(text):
        words = count_words(sentence.of(text))
        if words <= PASSAGE_WORDS and sentence.end - sentence.start <= MAX_PASSAGE_CHARACTERS:
            yield sentence, words
        else:
            yield from ((Span(*word.span()), 1) for word in _WORD.finditer(text, *sentence))
