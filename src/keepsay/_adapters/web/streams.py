"""Answers that arrive line by line, as JSON Lines."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from keepsay import KeepsayError
from keepsay._adapters.web.errors import problem_of

MEDIA_TYPE = "application/x-ndjson"
DOCUMENTED: dict[int | str, dict[str, Any]] = {200: {"content": {MEDIA_TYPE: {}}}}


def streamed(parts: Iterable[Mapping[str, Any]]) -> StreamingResponse:
    """The status is sent before the work is done, so a later failure is a last line in the usual error shape."""

    def lines() -> Iterator[bytes]:
        try:
            yield from (to_json(part) + b"\n" for part in parts)
        except KeepsayError as error:
            yield to_json({"error": problem_of(error)[1]}) + b"\n"

    return StreamingResponse(lines(), media_type=MEDIA_TYPE)
