"""Finds the answer in what a model wrote, among reasoning, fences and prose."""

import json
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from keepsay._base.errors import ModelError

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = TypeVar("Schema", bound="BaseModel")
Result = TypeVar("Result")

MAX_BRACES_TRIED = 50
OPENING, CLOSING = "<think>", "</think>"


def without_thinking(text: str) -> str:
    """Some servers leave reasoning in the reply, and some of those drop its opening tag."""
    return text.rpartition(CLOSING)[2].partition(OPENING)[0]


def hiding_thinking(pieces: Generator[str, None, Result], hold_seconds: float = 0) -> Generator[str, None, Result]:
    """The pieces without reasoning or its tags.

    Reasoning with no opening tag looks like the answer until it ends. So nothing is passed on for `hold_seconds` after
    the first piece, unless the closing tag comes sooner.
    """
    held: list[str] = []
    release_at, has_begun = None, False
    with closing(pieces):
        while True:
            try:
                piece = next(pieces)
            except StopIteration as end:
                yield from _up_to(OPENING, held)
                return end.value  # type: ignore[no-any-return]
            if piece:
                held.append(piece)
                release_at = release_at or time.monotonic() + hold_seconds
            if CLOSING in (text := "".join(held)):
                text = text.rpartition(CLOSING)[2]
                held, release_at = [text], time.monotonic()
            if not has_begun and text[:1].isspace():
                held = [text := text.lstrip()]
            may_be_a_tag = any(text.endswith(tag[:n]) for tag in (OPENING, CLOSING) for n in range(1, len(tag)))
            if text and release_at and time.monotonic() >= release_at and not may_be_a_tag and OPENING not in text:
                yield from held
                held, has_begun = [], True
            else:
                yield ""


def _up_to(tag: str, pieces: list[str]) -> list[str]:
    before, found, _ = "".join(pieces).partition(tag)
    return [before] if found else pieces


def schema_without(shape: Any, keyword: str) -> Any:
    """A JSON schema without one keyword, at any depth. A field of that name stays, as its value is a schema."""
    if isinstance(shape, list):
        return [schema_without(each, keyword) for each in shape]
    if not isinstance(shape, dict):
        return shape
    kept = ((name, value) for name, value in shape.items() if name != keyword or isinstance(value, dict))
    return {name: schema_without(value, keyword) for name, value in kept}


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
