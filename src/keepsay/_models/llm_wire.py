"""One request through pydantic-ai. Its types and errors stop here."""

import os
from collections.abc import Generator, Mapping
from typing import Any, cast

from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from keepsay._base.errors import ModelError
from keepsay._models.llm import BusyError, Message, Reply, Request, ToolCall, UnsupportedError
from keepsay._text.secrets import mask_secrets

OLLAMA_ADDRESS = "http://localhost:11434/v1"


def send(
    provider: str, name: str, address: str | None, options: Mapping[str, Any], request: Request, *, enforce_schema: bool
) -> Generator[str, None, Reply]:
    """Each call has its own thread, loop and client, so it works inside a running loop and leaves nothing open."""
    settings = cast(ModelSettings, {**options, "request_timeout": options["timeout"], "max_retries": 0})
    history, parameters = _history(request), _parameters(request, enforce_schema)
    response = None
    try:
        model = _model(provider, name, address)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(model):
            arguments: dict[str, Any] = {
                "model_settings": settings,
                "model_request_parameters": parameters,
                "instrument": False,
            }
            if not request.streamed:
                return _reply(portal.call(lambda: model_request(model, history, **arguments)))
            with portal.wrap_async_context_manager(model_request_stream(model, history, **arguments)) as stream:
                response = stream
                yield from _pieces(portal, stream)
                return _reply(stream.get())
    except (exceptions.AgentRunError, exceptions.UserError) as error:
        raise _translated(f"{provider}:{name}", error, can_repeat=response is None) from error


def _model(provider: str, name: str, address: str | None) -> Model:
    # A provider's own key variable is never sent to an address given in the model's name.
    key = os.environ.get("KEEPSAY_LLM_KEY") or ("none" if address else None)
    if provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(name, provider=AnthropicProvider(api_key=key, base_url=address))
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=address))
    if provider == "ollama":
        from pydantic_ai.models.ollama import OllamaModel
        from pydantic_ai.providers.ollama import OllamaProvider

        address = (address or os.environ.get("OLLAMA_BASE_URL") or OLLAMA_ADDRESS).rstrip("/").removesuffix("/v1")
        return OllamaModel(name, provider=OllamaProvider(base_url=f"{address}/v1", api_key=key))

    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = OpenAIProvider(base_url=address, api_key=key)
    # OpenAI's own models need the newer name of the reply limit; most other servers silently ignore it.
    is_openais_own = openai.client.base_url.host == "api.openai.com" or name.startswith(("gpt-", "o1", "o3", "o4"))
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openais_own)
    return OpenAIChatModel(name, provider=openai, profile=profile)


def _parameters(request: Request, enforce_schema: bool) -> ModelRequestParameters:
    if request.schema and enforce_schema:
        shape = OutputObjectDefinition(request.schema.model_json_schema(), name=request.schema.__name__)
        return ModelRequestParameters(output_mode="native", output_object=shape, prompted_output_template=False)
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


def _pieces(portal: BlockingPortal, stream: StreamedResponse) -> Generator[str, None, None]:
    events = aiter(stream)

    async def next_event() -> messages.ModelResponseStreamEvent | None:
        return await anext(events, None)

    while event := portal.call(next_event):
        if isinstance(event, messages.PartStartEvent) and isinstance(event.part, messages.TextPart):
            yield event.part.content
        elif isinstance(event, messages.PartDeltaEvent) and isinstance(event.delta, messages.TextPartDelta):
            yield event.delta.content_delta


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


def _translated(name: str, error: Exception, *, can_repeat: bool) -> ModelError:
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else 0
    retry_after = error.retry_after if isinstance(error, exceptions.ModelAPIError) else None
    detail = " ".join(mask_secrets(str(error)).split())[:300]
    if can_repeat and (status == 429 or status >= 500):
        return BusyError(f"{name} is busy or over its quota ({detail}). Try again later.", retry_after=retry_after)
    if status in (400, 422) or isinstance(error, exceptions.ModelFeatureUnsupportedError):
        return UnsupportedError(f"{name} refused the request ({detail}). Check KEEPSAY_LLM_OPTIONS and the model.")
    if isinstance(error, exceptions.ModelRequestTimeout | exceptions.ModelTimeoutError):
        return ModelError(f"{name} did not answer in time. Raise timeout in KEEPSAY_LLM_OPTIONS if it is just slow.")
    return ModelError(f"{name} failed ({detail}). Check its name, address and key.", retry_after=retry_after)
