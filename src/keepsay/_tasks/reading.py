"""Reads the text of a step without knowing its domain: its data, the values in it, and whether it failed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DATA_STARTS_TRIED = 8
_DATA_START = re.compile(r"""\{\s*["}]|\[\s*[\[{"\]]""")
_WORD = re.compile(r"(?:[$€£¥#]|(?<![\w)])-(?=\d))?\w(?:[\w@/:.,+\-]{0,200}\w)?%?", re.ASCII)
_IN_WORD_COMMA = re.compile(r",(?!\d{3}\b)")
_VALUE = re.compile(r"[\d_@]|^[A-Z]{3,}$|\w[./]\w\w")
_FAILURE = re.compile(
    r"""\W{0,3}(?:(?:\w{0,40}(?:error|exception)|fatal|failure)(?:\s?[:!]|\s\d{3}\b|\Z)
      | failed\b(?!\W{1,3}0\b) | traceback\s\( | invalid\b | (?:permission|access)\sdenied | timed\sout | unable\sto
      | (?:http\s)?[45]\d\d:?\s(?:bad|unauth|forbid|not\sfound|conflict|too\smany|internal|service|gateway)
      | errors?"\s?:\s?(?:"[^"]|\{"|\[[{"]|true) | (?:ok|success)"\s?:\s?false | status"\s?:\s?"(?:error|fail))""",
    re.IGNORECASE | re.VERBOSE,
)
# A key like "A-1042" or "Blue Kettle" is itself data, as in a table of things by name.
_KEY_AS_DATA = re.compile(r"\d\d|[ @/]")
_NAME_KEYS = ("name", "tool", "function", "action", "command")


class Leaf(NamedTuple):
    """A value in JSON data. `record` numbers the outermost list item that holds it."""

    key: str
    value: str
    record: int
    is_text: bool


def looks_failed(observation: str) -> bool:
    return bool(_FAILURE.match(observation.lstrip()))


def values(text: str) -> list[str]:
    """Identifiers, amounts, dates, addresses and paths, each once, in order."""
    words = (word for run in _WORD.findall(text) for word in _IN_WORD_COMMA.split(run))
    return list(dict.fromkeys(word for word in words if _VALUE.search(word)))


def split_data(text: str) -> tuple[str, list[Any]]:
    """The prose of a text, and the JSON objects and lists that stood in it."""
    prose, found, start, position, misses = [], [], 0, 0, 0
    while misses < _DATA_STARTS_TRIED and (match := _DATA_START.search(text, position)):
        try:
            data, position = json.JSONDecoder().raw_decode(text, match.start())
        except (ValueError, RecursionError):
            position, misses = match.start() + 1, misses + 1
            continue
        prose.append(text[start : match.start()])
        found.append(data)
        start = position
    return "".join([*prose, text[start:]]).strip(), found


def leaves(data: Any) -> Iterator[Leaf]:
    """The scalars of JSON data in order, also those of JSON that is quoted inside it."""
    pending: list[tuple[str, Any, int]] = [("", data, 0)]
    records = 0
    while pending:
        key, item, record = pending.pop()
        if isinstance(item, str) and _DATA_START.match(item) and (inner := split_data(item))[1] and not inner[0]:
            pending += ((key, each, record) for each in reversed(inner[1]))
        elif isinstance(item, dict):
            for name, each in reversed(item.items()):
                pending.append((name, each, record))
                if _KEY_AS_DATA.search(name):
                    pending[-1:] = [("", each, record), ("", name, record)]
        elif isinstance(item, list):
            for each in reversed(item):
                records += 1
                pending.append((key, each, record or (records if isinstance(each, dict | list) else 0)))
        elif item is not None and item != "":
            yield Leaf(key, item if isinstance(item, str) else json.dumps(item), record, isinstance(item, str))


def verb_of(action: str) -> str:
    """What kind of thing an action does: the tool that it calls, or else its first word."""
    prose, data = split_data(action)
    if data and (name := re.search(r"([\w.\-]{1,80})[\s(:)]*\Z", prose[-200:])):
        return name[1]
    for leaf in leaves(data):
        if leaf.key in _NAME_KEYS:
            return leaf.value
    first = re.search(r"[\w.\-]{1,80}", action)
    return first[0] if first else ""
