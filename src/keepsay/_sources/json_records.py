"""Streams the records of a JSON or JSON Lines file, holding one at a time."""

import io
import json
import re
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from decimal import Decimal, InvalidOperation
from itertools import islice, takewhile
from typing import Any

import ijson

from keepsay._base.errors import InputError
from keepsay._sources.files import MAX_TEXT_BYTES, MB, File
from keepsay._sources.reading import Failed, as_dict

MAX_DEPTH = 200
FIRST_RECORDS = 200

_ENDINGS = (".json", ".jsonl", ".ndjson")
_START = re.compile(r'(?://.*+\s*+)?(?:\{\s*+["}]|\[\s*+(?:\{|\]\s*+\Z))')
_LISTS_OF_RECORDS = ("messages", "conversations")
_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
# An integer of thousands of digits crashes ijson. An escaped digit is the same in a string, and an error elsewhere.
_MANY_DIGITS = re.compile(r"([0-9][0-9]{998})([0-9])")
_Events = Iterator[tuple[str, Any]]


def records(file: File) -> Generator[Any, None, None]:
    """Each line of JSON Lines, each item of an array, or a lone object. A line that is not JSON comes as `Failed`."""
    return _lines(file) if _has_a_record_a_line(file) else _stream(file, _records)


def wrapped_records(file: File, wrappers: Collection[str]) -> Iterator[tuple[dict[str, Any], Any]]:
    """The records under these keys at any depth, each with the other fields of the object that holds it.

    Fields that follow the records in the file are filled in once they have been read.
    """
    return _stream(file, lambda event, events: _within({}, event, None, events, wrappers, 1))


def is_json(file: File) -> bool:
    return file.suffix in _ENDINGS or bool(_START.match(file.head))


def first_records(file: File, *, strict: bool = False) -> list[dict[str, Any]]:
    """The records in about the first megabyte, to tell a format by. Unless `strict`, a fault only ends the list."""
    if strict or "records" not in file.memo:
        file.memo["records"] = []
        if file.head and is_json(file):
            try:
                with closing(records(file)) as found:
                    for record in islice(found, FIRST_RECORDS):
                        file.memo["records"].append(as_dict(record))
                        if file.position > MB:
                            break
            except InputError:
                if strict:
                    raise
    return list(file.memo["records"])


def _has_a_record_a_line(file: File) -> bool:
    with file.open_text() as stream:
        head = stream.read(MB).lstrip()
    if head.startswith("["):
        return False
    lines = list(islice(filter(str.strip, head.split("\n")), 4))
    whole = sum(line.startswith("{") and line.rstrip().endswith("}") for line in lines)
    return whole > 1 or (file.suffix in (".jsonl", ".ndjson") and head[:2] != "{\n")


def _lines(file: File) -> Generator[Any, None, None]:
    for number, line in enumerate(file.lines(), 1):
        if (line := line.strip().removesuffix(",")) and not line.startswith(("```", "//")):
            try:
                yield json.loads(line, strict=False)
            except (ValueError, RecursionError):
                yield Failed("not valid JSON", f"line {number}")


def _stream(file: File, read: Callable[[str, _Events], Iterator[Any]]) -> Generator[Any, None, None]:
    with file.open_text() as stream:
        feed = _Feed(stream)
        events = ijson.basic_parse(feed, multiple_values=True, allow_comments=True)
        try:
            for event, _ in events:
                for record in read(event, events):
                    feed.pending = 0
                    yield record
        except (ijson.JSONError, InvalidOperation) as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            cause = " ".join(cause.split("\n")[:2]).strip()
            raise InputError(f"not valid JSON ({' '.join(cause.split())}): mend it, or export it again") from error


class _Feed:
    """The text as the UTF-8 that ijson takes, without the halves of emoji that cut-off messages end in."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        self.stream, self.pending = stream, 0

    def read(self, size: int) -> bytes:
        # The parser starts a long string again with each piece, so the pieces grow with the record.
        pieces = [self.stream.read(max(size, self.pending // 8) if size else 0)]
        while "\\" in pieces[-1][-6:] and len(pieces) < MAX_TEXT_BYTES // 100:  # Never stop inside an escape.
            pieces.append(self.stream.read(101))
        text = "".join(pieces)
        self.pending += len(text)
        if self.pending > MAX_TEXT_BYTES:
            raise InputError(f"has a record of over {MAX_TEXT_BYTES // MB} MB: split it")
        text = _MANY_DIGITS.sub(r"\1\\u003\2", text)
        return _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text).encode()


def _records(event: str, events: _Events) -> Iterator[Any]:
    return _items(events) if event == "start_array" else _unwrapped(event, events)


def _within(
    holder: dict[str, Any], event: str, value: Any, events: _Events, wrappers: Collection[str], depth: int
) -> Iterator[tuple[dict[str, Any], Any]]:
    if event == "start_array" and depth < MAX_DEPTH:
        for event, value in takewhile(lambda each: each[0] != "end_array", events):
            yield from _within(holder, event, value, events, wrappers, depth + 1)
    elif event == "start_map" and depth < MAX_DEPTH:
        fields: dict[str, Any] = {}
        wraps = False
        for _, key in takewhile(lambda each: each[0] != "end_map", events):
            event, value = next(events)
            if key in wrappers and event.startswith("start_"):
                wraps = True
                yield from _within(fields, event, value, events, wrappers, depth + 1)
            else:
                fields[key] = _value(event, value, events, depth + 1)
        if not wraps:
            yield holder, fields
    else:
        yield holder, _value(event, value, events, depth)


def _unwrapped(event: str, events: _Events) -> Iterator[Any]:
    """A lone object, or the records in its list if it only wraps one."""
    if event != "start_map":
        return
    fields: dict[str, Any] = {}
    wraps = False
    for event, key in events:
        if event == "end_map":
            break
        event, value = next(events)
        if event == "start_array" and key in _LISTS_OF_RECORDS:
            wraps = True
            yield from _items(events)
        else:
            fields[key] = _value(event, value, events, 1)
    if not wraps:
        yield fields


def _items(events: _Events, depth: int = 1) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _value(event, value, events, depth + 1)


def _value(event: str, value: Any, events: _Events, depth: int) -> Any:
    """Built here because `ijson.items` has no limit of depth, and takes memory by its square."""
    if depth > MAX_DEPTH:
        raise InputError(f"JSON nested more than {MAX_DEPTH} deep: this is not an export that Keepsay knows")
    if event == "start_array":
        return list(_items(events, depth))
    if event == "start_map":
        fields = {}
        for event, key in events:
            if event == "end_map":
                break
            event, value = next(events)
            fields[key] = value if event == "string" else _value(event, value, events, depth + 1)
        return fields
    return float(value) if isinstance(value, Decimal) else value
