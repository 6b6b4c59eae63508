"""Reads a metadata filter, in mem0's spelling, into a test of one event's metadata."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from keepsay._base.errors import InputError

MAX_CONDITIONS = 200
ANY_VALUE = "*"

Condition = Callable[[Mapping[str, Any]], bool]
# The values that the user's events hold under a name, of those whose JSON starts with the given text.
StoredValues = Callable[[str, str], Iterable[Any]]

_COMBINERS: dict[str, Callable[[Iterable[bool]], bool]] = {"AND": all, "OR": any, "NOT": lambda met: not any(met)}


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def test(value: Any, bound: Any) -> bool:
        return (isinstance(value, str) if isinstance(bound, str) else _is_number(value)) and compare(value, bound)

    return test


def _contains(value: Any, part: Any) -> bool:
    return (isinstance(value, list) or (isinstance(value, str) and isinstance(part, str))) and part in value


def _folded(value: Any) -> Any:
    if isinstance(value, list):
        return [_folded(each) for each in value]
    return value.casefold() if isinstance(value, str) else value


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "in": lambda value, options: value in options,
    "nin": lambda value, options: value not in options,
    "gt": _ordered(operator.gt),
    "gte": _ordered(operator.ge),
    "lt": _ordered(operator.lt),
    "lte": _ordered(operator.le),
    "contains": _contains,
    "icontains": lambda value, part: _contains(_folded(value), _folded(part)),
}


def condition_of(wanted: Mapping[str, Any], stored: StoredValues) -> Condition:
    """Metadata can hold any JSON, so a stored value can look like an operator. `stored` tells the two apart."""
    return _Reader(stored).all_of(wanted)


class _Reader:
    def __init__(self, stored: StoredValues) -> None:
        self._stored = stored
        self._combined = 0

    def all_of(self, wanted: Mapping[str, Any]) -> Condition:
        parts = [self._one(name, value) for name, value in wanted.items()]
        return lambda metadata: all(part(metadata) for part in parts)

    def _one(self, name: str, value: Any) -> Condition:
        if isinstance(value, dict) and name not in _COMBINERS:
            return self._object(name, value)
        if _combines(name, value):
            if value not in self._stored(name, ""):
                return self._combination(name, value)
        elif value == ANY_VALUE and value not in self._stored(name, '"*"'):
            return lambda metadata: name in metadata
        return _comparison(name, {"eq": value})

    def _combination(self, name: str, members: Any) -> Condition:
        if name not in _COMBINERS:
            raise InputError(f"There is no operator {name[:60]!r}. Join conditions with AND, OR or NOT.")
        if not _is_list_of_objects(members) or not all(members):
            raise InputError(f'{name} takes a list of conditions, such as [{{"plan": "pro"}}, {{"plan": "team"}}].')
        self._combined += sum(map(len, members))
        if self._combined > MAX_CONDITIONS:
            raise InputError(f'A filter can join at most {MAX_CONDITIONS} conditions. For many values, use "in".')
        combine, parts = _COMBINERS[name], [self.all_of(member) for member in members]
        return lambda metadata: combine(part(metadata) for part in parts)

    def _object(self, name: str, value: dict[str, Any]) -> Condition:
        """Operators such as {"gte": 10}, or an object to be equal to, such as {"city": "Oslo"}."""
        objects = list(self._stored(name, "{"))
        unknown = [each for each in value if each not in _OPERATORS]
        if value and not unknown and value not in objects:
            return _comparison(name, value)
        looks_like_operator = any(each.startswith("$") or each.lower() in _OPERATORS for each in value)
        if unknown and not objects and (looks_like_operator or any(True for _ in self._stored(name, ""))):
            raise InputError(
                f"There is no operator {unknown[0][:60]!r}. The operators are {', '.join(_OPERATORS)}."
                f' To match {name[:60]!r} with an object, write {{"eq": {{...}}}}.'
            )
        return _comparison(name, {"eq": value})


def _comparison(name: str, operands: Mapping[str, Any]) -> Condition:
    for each, operand in operands.items():
        if each in ("in", "nin") and not isinstance(operand, list):
            raise InputError(f"The operator {each!r} takes a list, not {type(operand).__name__}.")
        if each in ("gt", "gte", "lt", "lte") and not (isinstance(operand, str) or _is_number(operand)):
            raise InputError(f"The operator {each!r} takes a number or a string, not {type(operand).__name__}.")
    tests = [(_OPERATORS[each], operand) for each, operand in operands.items()]
    return lambda metadata: name in metadata and all(test(metadata[name], operand) for test, operand in tests)


def _combines(name: str, value: Any) -> bool:
    """Whether this is AND, OR or NOT, or is written like them, as "$or" and "XOR" are."""
    is_spelled_alike = name.isupper() or name.startswith("$") or name.upper() in _COMBINERS
    return name in _COMBINERS or (is_spelled_alike and _is_list_of_objects(value))


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)
