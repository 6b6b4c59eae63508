"""Checks the payloads of entries that come from a file, where later code takes their shape for granted."""

from collections.abc import Callable
from datetime import UTC, datetime
from operator import call
from typing import Any, get_args

from keepsay._base.checks import MAX_LABEL_CHARACTERS
from keepsay._base.entries import CITES, DREW_ON, LEAD, QUOTED, RECALLED, Entry, is_id
from keepsay._base.errors import InputError
from keepsay._base.types import RecordKind
from keepsay._store.tables import microseconds
from keepsay._tasks.store import ALL
from keepsay._topics.filing import one_line
from keepsay._topics.store.edits import ARRANGES

Test = Callable[[Any], bool]


def _is(kind: type) -> Test:
    return lambda value: isinstance(value, kind)


def _list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < ALL


def _is_span(value: Any) -> bool:
    return _list_of(_is_count)(value) and len(value) == 2


def _is_link(value: Any) -> bool:
    return isinstance(value, list) and _is_span(value[1:]) and is_id(value[0])


def _is_anchor(value: Any) -> bool:
    kinds = (*get_args(RecordKind), "habit")
    tests: tuple[Test, ...] = (is_id, is_id, _is_count, _is_count, lambda kind: kind in kinds)
    return isinstance(value, list) and len(value) == len(tests) and all(map(call, tests, value))


def _is_time(value: Any) -> bool:
    return type(value) is int and _FIRST <= value <= _LAST


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and value == one_line(value) and len(value) <= MAX_LABEL_CHARACTERS


def _is_arrangement(value: Any) -> bool:
    tests: dict[str, Test] = {"topic_id": is_id, "turn": _is_time, "merges": is_id, "pins": _list_of(_is_anchor)}
    tests |= {"title": _is_name, "heading": _is_name}
    is_whole = isinstance(value, dict) and {"topic_id", "turn"} <= value.keys() <= tests.keys()
    return is_whole and all(tests[name](each) for name, each in value.items())


_FIRST, _LAST = (microseconds(datetime(year, 1, 1, tzinfo=UTC)) for year in (2, 9999))
_SAID: dict[str, Test] = {
    **dict.fromkeys((DREW_ON, CITES, RECALLED, LEAD), _list_of(_is_link)),
    QUOTED: _is(bool),
    "anchors": _list_of(_is_anchor),
    "acts_at": _is_time,
    ARRANGES: _is_arrangement,
}
_SPANNING: dict[str, Test] = {"first": _is_count, "last": _is_count, "steps": _is_count}
_OPERATIONS: dict[str, dict[str, Test]] = {
    "open": {"raw_tokens": _is_count, "experience": _list_of(is_id)},
    "step": {"observation": _is(str), "failed": _is(bool), "side_effects": _is(bool), "tokens": _is_count},
    "summary": _SPANNING | {"behind": _list_of(is_id), "by": _is(str)},
    "fold": _SPANNING,
    "verdict": {"about": is_id, "problems": _list_of(_is(str))},
    "revise": {"since": _is_count, "steps": _is_count},
    "finish": {"success": _is(bool)},
    "experience": {"task": is_id, "fields": lambda value: isinstance(value, dict) and {"goal", "type"} <= value.keys()},
}
_OPTIONAL: dict[str, Test] = {"task": is_id, "since": _is_count, "secret": is_id}
_OPTIONAL |= dict.fromkeys(("spans", "detail_spans"), _list_of(_is_span))


def check_payload(entry: Entry) -> None:
    payload = entry.payload
    is_operation = entry.type in ("task", "write") and "op" in payload
    optional = _OPTIONAL if is_operation or entry.type == "tombstone" else _SAID
    tests = {name: test for name, test in optional.items() if name in payload}
    if is_operation:
        tests |= {"op": lambda op: str(op) in _OPERATIONS, "number": _is_count}
        tests |= _OPERATIONS.get(str(payload["op"]), {})
        tests |= {"follows": _list_of(is_id)} if payload.get("by") == "force" else {}
    if faulty := [name for name, test in tests.items() if not test(payload.get(name))]:
        raise InputError(f'The "{faulty[0]}" in an entry\'s payload is not as Keepsay wrote it.')
