"""Token counts without a tokenizer. They err high, so that a budget holds whichever model reads the text."""

import math
import string
from operator import mul

from keepsay._text.words import STOP_WORDS

MAX_CHARACTERS_PER_TOKEN = 4.5


def _classes(**members: str) -> bytes:
    """A table for `bytes.translate` that writes each member as its class, and any other byte as "x"."""
    classes = {ord(member): ord(name) for name, each in members.items() for member in each}
    return bytes(classes.get(byte, ord("x")) for byte in range(256))


_SHAPE = _classes(a=string.ascii_lowercase, A=string.ascii_uppercase, _=" ", n=string.digits, p=string.punctuation)
_CONSONANTS = _classes(c="bcdfghjklmnpqrstvwxz")
_ENGLISH = frozenset(word.encode() for word in STOP_WORDS - {"a", "am", "an", "as", "do", "in", "me", "so"})
_LETTERS_PER_ENGLISH_WORD = 30

# Tokens for each place where a shape occurs: the starts of words, long words, digits, marks and bytes outside ASCII.
_COSTS = {
    b"_a": 1.0,
    b"pa": 0.7,
    b"na": 1.0,
    b"xa": 1.0,
    b"A": 0.7,
    b"Aa": 0.6,
    b"aA": 0.6,
    b"Aaaaaaa": 0.8,
    b"Aaaaaaaaa": 2.0,
    b"aaaaaaaaa": 0.4,
    b"n": 1.0,
    b"_n": 1.0,
    b"p": 0.9,
    b"x": 0.95,
    b"____": 0.3,
}


def estimate_tokens(text: str) -> int:
    """The estimate for lines put together is at most the sum of their own, each with its line break."""
    return math.ceil(fractional_tokens(text))


def fractional_tokens(text: str) -> float:
    """The estimate before it is rounded up, for adding many together."""
    cost = sum(map(_line_cost, text.encode(errors="replace").splitlines(keepends=True)))
    return max(cost, len(text) / MAX_CHARACTERS_PER_TOKEN)


def _line_cost(line: bytes) -> float:
    shape = b"_" + line.translate(_SHAPE)
    # Tokenizers hold English words whole, and cut up other languages and random letters.
    english = sum(map(_ENGLISH.__contains__, line.lower().split()))
    unfamiliar = max(0, shape.count(b"aaa") * 4 - english * _LETTERS_PER_ENGLISH_WORD)
    random = line.translate(_CONSONANTS).count(b"cccc")
    return sum(map(mul, map(shape.count, _COSTS), _COSTS.values())) + 0.25 * unfamiliar + 2 * random


def truncate(text: str, max_tokens: int) -> str:
    """The text if it fits. Otherwise its start and "…", cut between words where there are any."""
    longest = int(max(max_tokens, 0) * MAX_CHARACTERS_PER_TOKEN)
    if len(text) <= longest and estimate_tokens(text) <= max_tokens:
        return text
    fits, too_long = "", min(len(text), longest)
    length = 0
    while length + 1 < too_long:
        middle = (length + too_long) // 2
        if estimate_tokens(cut := _cut(text, middle)) <= max_tokens:
            fits, length = cut, middle
        else:
            too_long = middle
    return fits


def _cut(text: str, length: int) -> str:
    space = text.rfind(" ", max(0, length - 20), length + 1)
    return text[: space if space > 0 else length].rstrip() + "…"
