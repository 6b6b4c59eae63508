"""Token counts without a tokenizer. They err high, so that a budget holds whichever model reads the text."""

import math
import re

MAX_CHARACTERS_PER_TOKEN = 4.5

# About one match a token. Syllables that a tokenizer knows are joined; random letters, digits and marks are not.
_PIECE = re.compile(
    r"""[A-Z]?(?:[b-df-hj-np-tv-xz]{0,3}[aeiouy]{1,3}){1,2}[b-df-hj-np-tv-z]{0,3}
      | [A-Z]?[a-z]{1,2} | [A-Z]{1,2} | [!-~\x00-\x1f\x7f] | [ ](?=[^!-/:-~]) [ ]{0,7}""",
    re.VERBOSE,
)


def estimate_tokens(text: str) -> int:
    other_bytes = 0 if text.isascii() else len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    return max(len(_PIECE.findall(text)) + other_bytes, math.ceil(len(text) / MAX_CHARACTERS_PER_TOKEN))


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
