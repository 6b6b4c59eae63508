"""Answers that arrive line by line, as JSON Lines."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from anyio import to_thread
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.types import Receive

from keepsay import KeepsayError
from keepsay._adapters.web.errors import problem_of

MEDIA_TYPE = "application/x-ndjson"
DOCUMENTED: dict[int | str, dict[str, Any]] = {200: {"content": {MEDIA_TYPE: {}}}}


class _Stopping(StreamingResponse):
    """Starlette ends a stream only between two lines, and a model may take long over its next one."""

    stop: Callable[[], None]

    async def listen_for_disconnect(self, receive: Receive) -> None:
        await super().listen_for_disconnect(receive)
        await to_thread.run_sync(self.stop)


def streamed(parts: Iterable[Mapping[str, Any]], stop: Callable[[], None] = lambda: None) -> StreamingResponse:
    """The status is sent before the work is done, so a later failure is a last line in the usual error shape.

    `stop` is called if the client hangs up.
    """

    def lines() -> Iterator[bytes]:
        try:
            yield from (to_json(part) + b"\n" for part in parts)
        except KeepsayError as error:
            yield to_json({"error": problem_of(error)[1]}) + b"\n"

    response = _Stopping(lines(), media_type=MEDIA_TYPE)
    response.stop = stop
    return response
