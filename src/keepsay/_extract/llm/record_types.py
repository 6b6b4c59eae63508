"""A manager for each of the user's own record types, such as an order or a ticket."""

import json
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from keepsay._base.record_types import SCALARS
from keepsay._extract.claims import Claim, key_of
from keepsay._extract.llm.grounding import MAX_TEXT_CHARACTERS, DroppedError, Evidence, require
from keepsay._extract.llm.kinds import Manager, anyones
from keepsay._extract.llm.proposals import Proposal
from keepsay._extract.typed import DATA, filled

# People write small numbers as words, which cannot be checked.
LARGEST_SPELLED_NUMBER = 12

_RULES = """\
In a list of records, "data" holds what this event says of one of them, whoever says it. Give null for any field
that the event does not state: earlier values are kept. Work out a date from the event's "on", in ISO form."""

_BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
_TIMES = {"date": date.fromisoformat, "date-time": datetime.fromisoformat}


class Data(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _with_nulls(cls, data: Any) -> Any:
        return (
            dict.fromkeys(each.alias for each in cls.model_fields.values()) | data if isinstance(data, dict) else data
        )


class OwnRecord(Proposal):
    shape: ClassVar[Mapping[str, Any]]
    data: Data

    @property
    def wording(self) -> str:
        return f"{self.shape['title']} {self.data.model_dump_json(by_alias=True, exclude_none=True)}"

    def claim(self, evidence: Evidence, known: Sequence[Claim]) -> Claim:
        name, key = self.shape["title"], self.shape["x-key"]
        data = self.data.model_dump(by_alias=True, exclude_none=True)
        require(key in data and evidence.mentions(str(data[key])), detail=f"The event does not give its {key}.")
        label = f"{name} {data[key]}"
        earlier: Mapping[str, Any] = next(
            (each.fields.get(DATA, {}) for each in known if each.subject == key_of(label)), {}
        )
        stated = {key: data.pop(key)}
        require(_fits(self.shape["properties"][key], stated[key]), detail=f"Its {key} is not one that the type allows.")
        for field, value in data.items():
            try:
                _check(evidence, field, self.shape["properties"][field], value)
                stated[field] = value
            except DroppedError:
                if earlier.get(field) != value:  # Otherwise it was copied from the known record, which keeps it.
                    raise
        blank = Claim(kind="semantic", text="", event_key=evidence.entry.key, span=evidence.span)
        return filled(replace(blank, fields={"type": name, "name": label}), stated)


def manager_of(shape: Mapping[str, Any]) -> Manager:
    name = shape["title"]
    # Aliases let a field be called "json" or "copy", which pydantic's models use themselves.
    fields: dict[str, Any] = {
        f"field_{place}": (_annotation(each) | None, Field(alias=field, description=_description(each)))
        for place, (field, each) in enumerate(shape["properties"].items())
    }
    data = create_model(f"{name}Data", __base__=Data, **fields)
    proposal = create_model(f"{name}Record", __base__=OwnRecord, data=(data, ...))
    proposal.shape = shape
    described = f" ({shape['description']})" if shape["description"] else ""
    return Manager(
        name=f"records_of_{name}",
        kind="semantic",
        keeps=f'records of the type {name}{described}. "{shape["x-key"]}" tells them apart, and is always given.'
        " What goes here goes in no other list",
        rules=_RULES,
        proposal=proposal,
        reads=anyones,
        sees=("semantic",),
    )


def _annotation(shape: Mapping[str, Any]) -> Any:
    if shape["type"] == "array":
        return list[_annotation(shape["items"])]  # type: ignore[misc]
    return Literal[tuple(shape["enum"])] if "enum" in shape else SCALARS[shape["type"]]


def _description(shape: Mapping[str, Any]) -> str | None:
    """Limits go to the model in words, since providers differ in which of them a schema may hold."""
    limits = {name: shape[name] for name in ("format", "pattern", *_BOUNDS) if name in shape}
    return f"{shape.get('description', '')} {json.dumps(limits) if limits else ''}".strip() or None


def _check(evidence: Evidence, field: str, shape: Mapping[str, Any], value: Any) -> None:
    if isinstance(value, list):
        for each in value:
            _check(evidence, field, shape["items"], each)
        return
    require(_fits(shape, value), detail=f"Its {field} is not a value that the type allows.")
    if isinstance(value, bool) or "enum" in shape or shape.get("format") in _TIMES:
        return
    if isinstance(value, str):
        if not evidence.mentions(value):
            evidence.require_paraphrase(value)
    elif value not in range(LARGEST_SPELLED_NUMBER + 1):
        require(evidence.gives_number(value), detail=f"The event does not give the number {value}.")


def _fits(shape: Mapping[str, Any], value: Any) -> bool:
    if not isinstance(value, str):
        return all(within(value, shape[name]) for name, within in _BOUNDS.items() if name in shape)
    import re2  # A user's pattern must not be able to hold up a worker.

    try:
        _TIMES.get(shape.get("format", ""), str)(value)
        return len(value) <= MAX_TEXT_CHARACTERS and bool(re2.search(shape.get("pattern", ""), value))
    except (ValueError, re2.error):
        return False
