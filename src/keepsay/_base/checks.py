"""Checks of callers' arguments, and the limits that they hold."""

import json
import os
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from keepsay._base.errors import InputError
from keepsay._base.types import Where

MAX_TEXT_BYTES = 10 * 1024 * 1024
MAX_QUERY_CHARACTERS = 100_000
MAX_LABEL_CHARACTERS = 500
MAX_METADATA_BYTES = 64 * 1024
MAX_NESTING = 32
MAX_REQUEST_NESTING = 200
MAX_SHARED = 16
MAX_RESULTS = 10_000
MAX_CONTEXT_TOKENS = 1_000_000

# PostgreSQL refuses NUL, and UTF-8 has no form for half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def string(name: str, value: object) -> str:
    """Text that may be empty."""
    if not isinstance(value, str):
        raise InputError(f"The {name} must be a string, not {type(value).__name__}.")
    return storable(value)


def event_text(text: object, name: str = "text") -> str:
    cleaned = _text(name, text, MAX_TEXT_BYTES, "10 MB")
    if len(cleaned.encode()) > MAX_TEXT_BYTES:
        raise InputError(f"The {name} is over the limit of 10 MB. Give it in parts.")
    return cleaned


def query(text: object) -> str:
    return _text("query", text, MAX_QUERY_CHARACTERS, f"{MAX_QUERY_CHARACTERS:,} characters")


def label(name: str, value: object) -> str:
    """A short name, such as a speaker or a session. Whole numbers are taken as their digits."""
    spelled = str(value) if isinstance(value, int) and not isinstance(value, bool) else value
    return _text(name, spelled, MAX_LABEL_CHARACTERS, f"{MAX_LABEL_CHARACTERS} characters")


def optional_label(name: str, value: object) -> str | None:
    return None if value is None else label(name, value)


def user_name(value: object) -> str:
    if (name := label("user", value)) != value:
        raise InputError(f"A user's name must be printable text that is not empty, not {value!r}.")
    return name


def shared_names(value: object, user: str) -> list[str]:
    """The names of shared memories, each once, and without the reader's own."""
    listed = [value] if isinstance(value, str) else value
    if not isinstance(listed, list | tuple | set | frozenset) or len(listed) > MAX_SHARED:
        raise InputError(f"shared must be a list of at most {MAX_SHARED} users' names, not {reprlib.repr(value)}.")
    return [name for name in dict.fromkeys(map(user_name, listed)) if name != user]


def count(name: str, value: object, most: int = MAX_RESULTS) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {reprlib.repr(value)}.")
    return value


def choice(name: str, value: Any, literal: Any) -> Any:
    if value not in get_args(literal):
        raise InputError(f"{name} must be one of {', '.join(get_args(literal))}; not {reprlib.repr(value)}.")
    return value


def known_filters(where: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := sorted(where.keys() - Where.__annotations__.keys()):
        raise InputError(f"There is no filter {unknown[0][:60]!r}. The filters are {', '.join(Where.__annotations__)}.")
    return dict(where)


def path(name: str, value: object) -> Path:
    """A path that the system can look up, whether or not anything is there."""
    spelled = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(spelled, str) or not spelled.strip():
        raise InputError(f"The {name} must be a path, not {reprlib.repr(value)}.")
    try:
        expanded = Path(spelled).expanduser()
        with suppress(FileNotFoundError, NotADirectoryError):
            expanded.stat()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"The path {spelled[:200]!r} cannot be used: {getattr(error, 'strerror', error)}.") from error
    return expanded


def cursor(value: object, pattern: str) -> re.Match[str]:
    """The parts of a page's `next`, which a caller has passed back."""
    if isinstance(value, str) and (parts := re.fullmatch(pattern, value, re.ASCII)):
        return parts
    raise InputError(f"`after` must be the `next` of an earlier page, not {reprlib.repr(value)}.")


def json_object(name: str, value: object, most_bytes: int = MAX_METADATA_BYTES) -> dict[str, Any]:
    """A private copy of a mapping, as it will read back from JSON."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"The {name} must be a mapping, not {type(value).__name__}.")
    try:
        spelled = json.dumps(dict(value), allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The {name} must hold JSON values only: {error}.") from error
    if len(spelled.encode(errors="replace")) > most_bytes:
        raise InputError(f"The {name} is over the limit of {most_bytes // 1024:,} KB. Put long content in the text.")
    copy: dict[str, Any] = json.loads(storable(spelled))
    nesting(name, copy, MAX_NESTING)
    return copy


def nesting(name: str, parsed: object, most: int) -> None:
    """Refuses parsed JSON that is deep enough to overflow the stack of whatever walks it."""
    level: list[Any] = [[parsed]]
    for _ in range(most + 1):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [inner for each in members for inner in each if isinstance(inner, dict | list)]):
            return
    raise too_deep(name, most)


def too_deep(name: str, most: int) -> InputError:
    return InputError(f"The {name} is nested more than {most} levels deep.")


def parsed_json(name: str, text: str) -> Any:
    try:
        parsed = json.loads(text)
    except RecursionError:
        raise too_deep(name, MAX_REQUEST_NESTING) from None
    except ValueError as error:
        raise InputError(f"The {name} is not JSON: {error}.") from error
    nesting(name, parsed, MAX_REQUEST_NESTING)
    return parsed


def _text(name: str, value: object, most: int, limit: str) -> str:
    text = string(name, value)
    if len(text) > most:
        raise InputError(f"The {name} is over the limit of {limit}.")
    if not text.strip():
        raise InputError(f"The {name} is empty.")
    return text
