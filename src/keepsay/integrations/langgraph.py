"""LangGraph's long-term store, kept in Keepsay."""

import asyncio
import operator
from collections.abc import Iterable, Mapping
from datetime import UTC
from itertools import islice
from typing import Any

from keepsay import InputError, Memory, MissingExtraError
from keepsay.integrations._exact import from_json, to_json
from keepsay.integrations._shelf import Document, Path, Shelf

try:
    from langgraph.store import base
except ImportError as error:
    raise MissingExtraError("langgraph", "The LangGraph store") from error

__all__ = ["KeepsayStore"]

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class KeepsayStore(base.BaseStore):
    """Pass it as `store=` when compiling a graph. `search(query=...)` works with no index to set up."""

    def __init__(self, memory: Memory) -> None:
        # As system text, a value is searchable but is never taken for the user's own words.
        self._shelf = Shelf(memory, "langgraph", "system")

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """Reads see the store as it was before the batch, and the last write to a key wins."""
        ops = list(ops)
        for op in ops:
            base.validate_op_namespace(op)
        puts = {(*op.namespace, op.key): op for op in ops if isinstance(op, base.PutOp)}
        texts = {path: to_json(dict(op.value)) for path, op in puts.items() if op.value is not None}
        results = [None if isinstance(op, base.PutOp) else self._read(op) for op in ops]
        for path, op in puts.items():
            if path in texts:
                self._shelf.put(path, texts[path], ranked=op.index is not False)
            else:
                self._shelf.delete(path)
        return results

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: base.Op) -> base.Result:
        if isinstance(op, base.GetOp):
            found = self._shelf.get((*op.namespace, op.key))
            return base.Item(**_fields(found)) if found else None
        if isinstance(op, base.SearchOp):
            return self._search(op)
        if isinstance(op, base.ListNamespacesOp):
            held = {each.path[:-1] for each in self._shelf.under(())}
            fitting = (each for each in held if all(_fits(each, rule) for rule in op.match_conditions or ()))
            return sorted({each[: op.max_depth] for each in fitting})[op.offset : op.offset + op.limit]
        raise InputError(f"A store has no operation {type(op).__name__}.")

    def _search(self, op: base.SearchOp) -> list[base.SearchItem]:
        if min(op.offset, op.limit) < 0:
            raise InputError("A search's limit and offset cannot be negative.")
        held, end = self._shelf.under(op.namespace_prefix), op.offset + op.limit
        wanted = (op.filter or {}).items()
        passing = (each for each in held if all(_meets(_value(each).get(name), test) for name, test in wanted))
        scores: dict[str, float] = {}
        if op.query and op.query.strip() and end:
            found = list(passing)
            ranked = {each.event.id for each in found if each.event.metadata["ranked"]}
            best = self._shelf.scores(op.namespace_prefix, op.query, end + len(held) - len(ranked))
            scores = {id: score for id, score in best.items() if id in ranked}
            found.sort(key=lambda each: scores.get(each.event.id, float("-inf")), reverse=True)
            passing = (each for each in found)
        page = islice(passing, op.offset, end)
        return [base.SearchItem(**_fields(each), score=scores.get(each.event.id)) for each in page]


def _value(document: Document) -> dict[str, Any]:
    value = from_json(document.text)
    return value if isinstance(value, dict) else {"text": document.text}


def _fields(document: Document) -> dict[str, Any]:
    return {
        "namespace": document.path[:-1],
        "key": document.path[-1],
        "value": _value(document),
        "created_at": document.created_at,
        "updated_at": document.event.at.astimezone(UTC),
    }


def _fits(namespace: Path, rule: base.MatchCondition) -> bool:
    size = len(rule.path)
    part = namespace[:size] if rule.match_type == "prefix" else namespace[len(namespace) - size :]
    return size <= len(namespace) and all(wanted in ("*", label) for wanted, label in zip(rule.path, part, strict=True))


def _meets(value: Any, test: Any) -> bool:
    if isinstance(test, Mapping):
        if any(name.startswith("$") for name in test):
            return all(_compares(value, name, operand) for name, operand in test.items())
        return isinstance(value, dict) and all(_meets(value.get(name), inner) for name, inner in test.items())
    if isinstance(test, list | tuple):
        return isinstance(value, list) and len(value) == len(test) and all(map(_meets, value, test))
    return bool(value == test)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](value, operand))
    if name not in _ORDERINGS:
        raise InputError(f"There is no operator {name[:60]!r}. Use {', '.join(_EQUALITIES | _ORDERINGS)}.")
    try:
        return bool(_ORDERINGS[name](float(value), float(operand)))
    except (TypeError, ValueError, OverflowError):
        return isinstance(value, str) and isinstance(operand, str) and _ORDERINGS[name](value, operand)
