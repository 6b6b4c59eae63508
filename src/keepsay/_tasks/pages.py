"""Shortens pages, such as lists of results. Most of a page is titles, and an entry can be found again without them."""

import re
from typing import NamedTuple

from keepsay._tasks.reading import values

_PAGE_LINES = 6
_TITLE_WORDS = 8
_WORDS_ONCE_READ = 5
_CAPITALISED_SHARE = 0.6
# Text browsers show links, buttons and options in square brackets.
_CONTROLS = re.compile(r"[\w ]{0,30}(?:\[[^\[\]]{1,200}\] ?)+")
_IDENTIFIER = re.compile(r"[$€£¥]\d|\S*(?:@|://|\d{5})|(?=\S*\d)(?=\S*[A-Z])[A-Z\d_\-]{6,}\Z")


class _Line(NamedTuple):
    text: str
    is_title: bool
    is_controls: bool


def open_page(text: str, *, is_read: bool) -> str | None:
    """A text browser's page that the agent is still on, or None for any other text.

    Every control stays. Once the agent has read the page, its titles are cut short.
    """
    lines = _page(text)
    if sum(line.is_controls for line in lines) < 2:
        return None
    if not is_read:
        return "\n".join(line.text for line in lines)
    return " ".join(_start(line.text, _WORDS_ONCE_READ) if line.is_title else line.text for line in lines)


def left_page(text: str) -> tuple[str, list[str]]:
    """The prose of a page that the agent has left, and its entries. Any other text is all prose.

    An entry keeps its identifiers, its amounts and the first word of its title. A page about one thing keeps its links.
    """
    if not (lines := _page(text)):
        return text, []
    is_listing = sum(line.is_title for line in lines) > 1
    prose, entries = [], [""]
    for line, is_title, is_controls in lines:
        if is_title:
            entries[-1] += f" {_start(line, 1)}"
        elif is_controls:
            entries.append(" ".join(_identifiers(line)) if is_listing or line.count("[") > 1 else line)
        elif _is_amount(line):
            entries[-1] += f" {line}"
        elif any(entries) or _identifiers(line) or line.endswith((".", "!", "?")):  # Labels above the entries go.
            prose.append(line)
    return "\n".join(prose), [entry.strip() for entry in entries if entry]


def _page(text: str) -> list[_Line]:
    """The lines of a text that has several, and a title among them. Otherwise none."""
    texts = [line for line in map(str.strip, text.splitlines()) if line]
    if len(texts) < _PAGE_LINES:
        return []
    lines = [_Line("", is_title=False, is_controls=False)]
    for line, after in zip(texts, [*texts[1:], ""], strict=True):
        is_controls = bool(_CONTROLS.fullmatch(line))
        is_listed = lines[-1].is_controls and _is_amount(after)
        lines.append(_Line(line, not is_controls and (is_listed or _is_in_title_case(line)), is_controls))
    return lines[1:] if any(line.is_title for line in lines) else []


def _is_in_title_case(line: str) -> bool:
    """In prose, a capital marks a name that is worth keeping. In a long title it marks nothing."""
    words = [word for word in line.split() if word[0].isalpha()]
    return len(words) >= _TITLE_WORDS and sum(word[0].isupper() for word in words) > _CAPITALISED_SHARE * len(words)


def _start(title: str, words: int) -> str:
    *start, rest = title.split(maxsplit=words)
    return title if len(start) < words else " ".join([" ".join(start) + "…", *_identifiers(rest)])


def _is_amount(line: str) -> bool:
    """Amounts or identifiers, with one other word at most: "$5 to $9"."""
    found = _identifiers(line)
    return bool(found) and len(line.split()) <= len(found) + 1


def _identifiers(line: str) -> list[str]:
    return [each for each in values(line) if _IDENTIFIER.match(each)]
