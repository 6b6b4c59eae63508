"""Finds the answer in what a model wrote, among reasoning, fences and prose."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from keepsay._base.errors import ModelError

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = TypeVar("Schema", bound="BaseModel")

MAX_BRACES_TRIED = 50


def without_thinking(text: str) -> str:
    """Some servers leave reasoning in the reply, and some of those drop its opening tag."""
    return text.rpartition("</think>")[2].partition("<think>")[0]


def parse_reply(text: str, schema: type[Schema]) -> Schema:
    """The first JSON object in `text` that fits. The error quotes none of the reply, because errors are stored."""
    from pydantic import ValidationError

    problem = "it holds no complete JSON object"
    for value in _objects(text):
        try:
            return schema.model_validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    raise ModelError(
        f"The model's reply is not the JSON that was asked for ({problem}). "
        "Check the provider's quota, or use a more capable model."
    )


def _objects(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(strict=False)
    read_to = 0
    for start in islice((place for place, letter in enumerate(text) if letter == "{"), MAX_BRACES_TRIED):
        if start < read_to:
            continue
        try:
            value, read_to = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # An object inside a broken one is a fragment, not the answer.
            read_to = error.pos
        except (ValueError, RecursionError):
            return
        else:
            yield value
