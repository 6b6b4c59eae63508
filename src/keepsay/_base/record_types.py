"""Users' own record types. A type is kept as its JSON schema, so a process without the class can fill it too."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from keepsay._base import checks
from keepsay._base.errors import InputError

MAX_TYPES = 10
MAX_FIELDS = 20
MAX_SCHEMA_BYTES = 8000

SCALARS = {"string": str, "integer": int, "number": float, "boolean": bool}

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")


def checked_types(given: object) -> list[dict[str, Any]]:
    """Pydantic models or JSON schemas, as schemas with no references. `x-key` names the identifying field."""
    if not isinstance(given, Sequence) or isinstance(given, str) or len(given) > MAX_TYPES:
        raise InputError(f"The record types must be a list of at most {MAX_TYPES} pydantic models or JSON schemas.")
    shapes = [_checked(each) for each in given]
    if len({shape["title"].casefold() for shape in shapes}) < len(shapes):
        raise InputError("Two record types have the same name. Rename one.")
    return shapes


def _checked(given: Any) -> dict[str, Any]:
    if hasattr(given, "model_json_schema"):
        given = given.model_json_schema()
    shape = checks.json_object("record type", given, MAX_SCHEMA_BYTES)
    name, fields = shape.get("title"), shape.get("properties")
    if not (isinstance(name, str) and _NAME.fullmatch(name) and isinstance(fields, dict)):
        raise InputError('A record type needs a name of letters and digits as its "title", and "properties".')
    if not 0 < len(fields) <= MAX_FIELDS or not all(map(_NAME.fullmatch, fields)):
        raise InputError(f"{name} must have 1 to {MAX_FIELDS} fields, each named with letters, digits and _.")
    try:
        flat = {field: _field(each, shape.get("$defs", {})) for field, each in fields.items()}
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, re.error):
        raise InputError(
            f"The fields of {name} may be text, numbers, booleans, dates, choices, or lists of those. Give anything"
            " nested a record type of its own."
        ) from None
    # PostgreSQL may reorder an object's keys, so the first field is named apart.
    key = shape.get("x-key", next(iter(flat)))
    if not isinstance(key, str) or flat.get(key, {}).get("type") not in ("string", "integer"):
        raise InputError(f"The first field of {name} tells one record from another, so it must be text or an integer.")
    return {"title": name, "description": str(shape.get("description", "")), "x-key": key, "properties": flat}


def _field(shape: Mapping[str, Any], definitions: Mapping[str, Any], *, is_item: bool = False) -> dict[str, Any]:
    own = {name: value for name, value in shape.items() if name not in ("title", "default", "$ref", "anyOf")}
    if "$ref" in shape:
        return _field({**definitions[shape["$ref"].rpartition("/")[2]], **own}, {}, is_item=is_item)
    if "anyOf" in shape:  # An optional field is its type or null, and a Decimal a number or a string.
        first, *_ = (each for each in shape["anyOf"] if each.get("type") != "null")
        return _field({**first, **own}, definitions, is_item=is_item)
    if own["type"] == "array" and not is_item:
        return own | {"items": _field(own["items"], definitions, is_item=True)}
    if "const" in own:
        own["enum"] = [own.pop("const")]
    bounds = (own.get(name, 0) for name in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"))
    choices = own.get("enum", [SCALARS[own["type"]]()])
    if not choices or not all(isinstance(each, str | int | float) for each in choices):
        raise ValueError
    if not all(isinstance(each, int | float) for each in bounds) or not re.compile(own.get("pattern", "")):
        raise ValueError
    return own
