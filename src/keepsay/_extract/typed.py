"""A record of one of the user's own types, as a claim. Each has a slot of its own, so a later one replaces it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from keepsay._extract.claims import Claim, key_of

# The record's field that holds the type's own fields.
DATA = "data"


def filled(claim: Claim, data: Mapping[str, Any]) -> Claim:
    """`claim` has the fields `type` and `name`. The first of `data` is the identifying value, which is in the name."""
    name = claim.fields["name"]
    listed = "; ".join(f"{field.replace('_', ' ')}: {_spelled(value)}" for field, value in list(data.items())[1:])
    return replace(
        claim,
        text=f"{name} ({listed})" if listed else name,
        subject=key_of(name),
        attribute="record",
        value=key_of(json.dumps(data, sort_keys=True, ensure_ascii=False)),
        single_valued="yes",
        fields={**claim.fields, DATA: dict(data)},
    )


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spelled, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
