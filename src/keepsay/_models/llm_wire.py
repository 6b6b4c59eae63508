"""One request through pydantic-ai. Its types and errors stop here."""

import asyncio
import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any

from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from keepsay._base.errors import ModelError
from keepsay._models.llm import BusyError, CutOffError, Message, Reply, Request, ToolCall, UnsupportedError
from keepsay._models.llm_providers import Target, model_of, settings_of
from keepsay._models.llm_replies import schema_without
from keepsay._text.secrets import mask_secrets

POLL_SECONDS = 0.1

_BUSY = (exceptions.ModelRateLimitError, exceptions.ModelUnavailableError, exceptions.ModelServerError)
_LASTING = (
    (exceptions.ModelAuthenticationError, "did not accept the key", "Check the key and what it may use."),
    (exceptions.ModelQuotaExceededError, "has no credit left", "Check the account with the provider."),
    (exceptions.ModelNotFoundError, "was not found", "Check its name and address."),
    (exceptions.ModelConnectionError, "cannot be reached", "Check its address, and that the server is running."),
    (exceptions.UnexpectedModelBehavior, "sent a reply that cannot be read", "Check its address."),
)

logger = logging.getLogger("keepsay")


def send(
    target: Target, options: Mapping[str, Any], request: Request, enforce_schema: bool, silence: float
) -> Generator[str, None, Reply]:
    """Closing the generator hangs up. A stream fails once it has been silent for `silence` seconds."""
    arrivals: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    arguments = {
        "model_settings": settings_of(target, options),
        "model_request_parameters": _parameters(target, request, enforce_schema),
        "instrument": False,
    }
    running, has_begun = None, False
    try:
        model = target.given or model_of(target)
        call = _call(model, target.given is None, request, arguments, arrivals.put)
        running = asyncio.run_coroutine_threadsafe(call, _loop(os.getpid()))
        running.add_done_callback(lambda _: arrivals.put(None))
        for piece in _pieces(arrivals, silence if request.streamed else None):
            has_begun = has_begun or bool(piece)
            yield piece
        response = running.result()
    except Exception as error:  # Each provider's package has errors of its own, with no common base.
        logger.debug("%s failed.", target.name, exc_info=error)
        raise _translated(target.name, error, has_begun=has_begun) from error
    finally:
        if running:
            running.cancel()
    if response.finish_reason == "content_filter":
        raise CutOffError(f"{target.name} stopped its reply because of the provider's content filter.")
    if response.finish_reason == "error" or (request.streamed and _lacks_its_end(model, response)):
        raise CutOffError(f"{target.name} broke off in mid-reply. Try again.")
    return _reply(response)


def _lacks_its_end(model: Model, response: messages.ModelResponse) -> bool:
    """A server ends a whole stream by saying why. For Chat Completions, pydantic-ai makes up a missing reason."""
    if any(each.__name__ == "OpenAIChatModel" for each in type(model).__mro__):
        return not (response.provider_details or {}).get("finish_reason")
    return bool(model.base_url) and not response.finish_reason


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process: a user's model object keeps connections, which work only in the loop that opened them."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="keepsay-llm", daemon=True).start()
    return loop


async def _call(
    model: Model, is_ours: bool, request: Request, arguments: Mapping[str, Any], on_piece: Callable[[str], None]
) -> messages.ModelResponse:
    async with model if is_ours else nullcontext():
        if not request.streamed:
            return await model_request(model, _history(request), **arguments)
        async with model_request_stream(model, _history(request), **arguments) as stream:
            async for event in stream:
                on_piece(_text_of(event))
            return stream.get()


def _pieces(arrivals: "queue.SimpleQueue[str | None]", silence: float | None) -> Generator[str, None, None]:
    heard_at = time.monotonic()
    while True:
        try:
            if (piece := arrivals.get(timeout=POLL_SECONDS)) is None:
                return
            heard_at = time.monotonic()
        except queue.Empty:
            if silence is not None and time.monotonic() - heard_at > silence:
                raise TimeoutError from None
            piece = ""
        yield piece


def _text_of(event: messages.ModelResponseStreamEvent) -> str:
    if isinstance(event, messages.PartStartEvent) and isinstance(event.part, messages.TextPart):
        return event.part.content
    if isinstance(event, messages.PartDeltaEvent) and isinstance(event.delta, messages.TextPartDelta):
        return event.delta.content_delta
    return ""


def _parameters(target: Target, request: Request, enforce_schema: bool) -> ModelRequestParameters:
    if request.schema and enforce_schema:
        shape = request.schema.model_json_schema()
        if not target.is_self_hosted:  # Gemini refuses long bounded lists, and a bound that varies spoils any cache.
            shape = schema_without(shape, "maxItems")
        elif request.max_items:
            lists = (each for each in shape["properties"].values() if each.get("type") == "array")
            for each in lists:
                each["maxItems"] = request.max_items
        output = OutputObjectDefinition(shape, name=request.schema.__name__)
        return ModelRequestParameters(output_mode="native", output_object=output, prompted_output_template=False)
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=dict(tool.schema))
        for tool in request.tools
    ]
    return ModelRequestParameters(function_tools=tools)


def _history(request: Request) -> list[messages.ModelMessage]:
    history: list[messages.ModelMessage] = [messages.ModelRequest([messages.SystemPromptPart(request.instructions)])]
    for message in request.messages:
        if isinstance(message.original, messages.ModelResponse):
            history.append(message.original)
        elif message.role == "assistant":
            history.append(messages.ModelResponse([messages.TextPart(message.text)]))
        elif isinstance(last := history[-1], messages.ModelRequest):
            history[-1] = messages.ModelRequest([*last.parts, _part(message)])
        else:
            history.append(messages.ModelRequest([_part(message)]))
    return history


def _part(message: Message) -> messages.ModelRequestPart:
    if message.answers:
        return messages.ToolReturnPart(message.answers.name, message.text, tool_call_id=message.answers.id)
    images = [messages.BinaryContent(image.data, media_type=image.media_type) for image in message.images]
    return messages.UserPromptPart([message.text, *images] if images else message.text)


def _reply(response: messages.ModelResponse) -> Reply:
    calls = [
        ToolCall(id=call.tool_call_id, name=call.tool_name, arguments=call.args_as_json_str())
        for call in response.tool_calls
    ]
    return Reply(
        message=Message("assistant", response.text or "", calls=calls, original=response),
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        truncated=response.finish_reason == "length",
    )


def _translated(name: str, error: Exception, *, has_begun: bool) -> ModelError:
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else 0
    retry_after = error.retry_after if isinstance(error, exceptions.ModelAPIError) else None
    detail = _detail(error)
    if isinstance(error, TimeoutError | exceptions.ModelRequestTimeout | exceptions.ModelTimeoutError):
        late = CutOffError if has_begun else ModelError
        return late(f"{name} did not answer in time. Raise timeout in KEEPSAY_LLM_OPTIONS if it is just slow.")
    if has_begun:
        return CutOffError(f"{name} broke off in mid-reply{detail}. Try again.")
    if status == 429 or status >= 500 or isinstance(error, _BUSY):
        return BusyError(f"{name} is busy or over its quota{detail}. Try again later.", retry_after=retry_after)
    for kinds, problem, advice in _LASTING:
        if isinstance(error, kinds):
            return ModelError(f"{name} {problem}{detail}. {advice}", retry_after=retry_after)
    if status in (400, 422) or isinstance(error, exceptions.ModelRequestRejectedError):
        return UnsupportedError(f"{name} refused the request{detail}. Check KEEPSAY_LLM_OPTIONS and the model.")
    return ModelError(f"{name} failed{detail}. Check its name, address and key.", retry_after=retry_after)


def _detail(error: Exception) -> str:
    """The provider's own sentence, or the library's advice, in brackets. The rest is for the debug log."""
    said: object = None
    if isinstance(error, exceptions.ModelHTTPError):
        said = error.body
        while isinstance(said, Mapping):
            said = said.get("error") or said.get("Error") or said.get("message") or said.get("Message")
        is_prose = isinstance(said, str) and not said.lstrip().startswith(("<", "{", "["))
        said = f"HTTP {error.status_code}: {said}" if is_prose else f"HTTP {error.status_code}"
    elif isinstance(error, exceptions.UserError | exceptions.ModelRequestRejectedError | ImportError):
        said = str(error)
    return f" ({' '.join(mask_secrets(str(said)).split())[:300].rstrip('.')})" if said else ""
