"""A model behind a provider's API: its options, and what to do when a request is refused."""

import math
import re
import time
from collections.abc import Generator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from keepsay._base.errors import InputError, MissingExtraError
from keepsay._models.llm import LLM, BusyError, Reply, Request, UnsupportedError
from keepsay._models.llm_providers import PACKAGES, Target, require_known
from keepsay._models.llm_replies import CLOSING, hiding_thinking

if TYPE_CHECKING:
    from pydantic_ai.models import Model

DEFAULT_OPTIONS = {"max_tokens": 8192, "timeout": 600}
OPTION_TYPES: dict[str, type | tuple[type, ...]] = {
    "max_tokens": int,
    "timeout": (int, float),
    "temperature": (int, float),
    "top_p": (int, float),
    "seed": int,
    "thinking": (bool, str),
    "json_schema": bool,
    "extra_body": dict,
    "extra_headers": dict,
}
QUICK_RETRIES = 2
LONGEST_QUICK_WAIT = 10
# Somebody is waiting for a stream, so it may be silent only this long, unless a timeout is named.
STREAM_SILENCE_SECONDS = 60
# How long the start of a first stream is held back, in case it turns out to be reasoning.
FIRST_HOLD_SECONDS = 1.0

_BARE_HOST = re.compile(r".@(?:localhost|[\w-]+[.:]\w)")
_ADDRESS = re.compile(r"s?://(?:[^\s/@]+@)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:[/?]\S*)?")


class HostedLLM(LLM):
    def __init__(self, target: Target, options: Mapping[str, Any]) -> None:
        for option, value in options.items():
            if not isinstance(value, OPTION_TYPES.get(option, ())):
                raise InputError(
                    f"The LLM option {option!r} is unknown or has a value of the wrong type. "
                    f"The options are: {', '.join(OPTION_TYPES)}."
                )
        self.name, self._target = target.name, target
        own = (target.given and target.given.settings) or {}
        self._options = {name: value for name, value in DEFAULT_OPTIONS.items() if name not in own} | dict(options)
        self._takes_schemas = self._options.pop("json_schema", True)
        self._silence = options.get("timeout", STREAM_SILENCE_SECONDS)
        self._hold = FIRST_HOLD_SECONDS if target.is_self_hosted else 0.0

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        reply = yield from hiding_thinking(self._send_adapting(request), self._hold)
        # A server that once left reasoning in a reply will do so again.
        self._hold = math.inf if CLOSING in reply.message.text or self._hold == math.inf else 0.0
        return reply

    def _send_adapting(self, request: Request) -> Generator[str, None, Reply]:
        """If the server refuses the request's form and takes another, that one is used from then on."""
        target, enforce_schema = self._target, bool(request.schema and self._takes_schemas)
        try:
            return (yield from self._send_with_retries(target, request, enforce_schema))
        except UnsupportedError as error:
            if request.tools and target.provider in ("openai", "azure") and "responses" in str(error).lower():
                target = replace(target, provider=f"{target.provider}-responses")
            elif not enforce_schema:
                raise
        # The schema is in the prompt too, and the reply is checked here either way.
        reply = yield from self._send_with_retries(target, request, False)
        self._target, self._takes_schemas = target, self._takes_schemas and not enforce_schema
        return reply

    def _send_with_retries(self, target: Target, request: Request, enforce_schema: bool) -> Generator[str, None, Reply]:
        """Tries again if the provider is briefly busy. A longer wait is left to the job, which holds no thread."""
        from keepsay._models.llm_wire import send

        for attempt in range(QUICK_RETRIES):
            try:
                return (yield from send(target, self._options, request, enforce_schema, self._silence))
            except BusyError as error:
                wait = 0.5 * 2**attempt if error.retry_after is None else error.retry_after
                if wait > LONGEST_QUICK_WAIT:
                    raise
            for _ in range(math.ceil(wait * 10)):
                time.sleep(0.1)
                yield ""
        return (yield from send(target, self._options, request, enforce_schema, self._silence))


def open_llm(spec: str, options: Mapping[str, Any] | None = None, key: str | None = None) -> LLM:
    """The model named "provider:model" or "provider:model@address". Nothing is sent until it is used."""
    provider, _, rest = spec.strip().partition(":")
    model, has_address, address = rest.partition("@http")
    # An address without its scheme must not pass for a model's name, or the text would go to the provider instead.
    is_misaddressed = _BARE_HOST.search(model) or (has_address and not _ADDRESS.fullmatch(address))
    if not model or is_misaddressed or (has_address and provider not in PACKAGES):
        raise InputError(
            'Name a language model as "provider:model", such as "ollama:qwen3". These providers also take'
            f' "provider:model@https://address": {", ".join(PACKAGES)}.'
        )
    if not _has("pydantic_ai") or not _has(PACKAGES.get(provider, "pydantic_ai")):
        raise MissingExtraError("llm", "A language model")
    require_known(provider)
    if key and provider not in PACKAGES:
        raise InputError(f"The provider {provider} takes its key only from its own environment variables.")
    return HostedLLM(Target(provider, model, "http" + address if has_address else None, key=key), options or {})


def is_pydantic_ai_model(given: object) -> bool:
    """It looks at names, so that a model of another sort needs no pydantic-ai."""
    return any((each.__module__, each.__name__) == ("pydantic_ai.models", "Model") for each in type(given).__mro__)


def wrap_model(model: "Model", options: Mapping[str, Any]) -> LLM:
    return HostedLLM(Target(model.system, model.model_name, given=model), options)


def _has(package: str) -> bool:
    return all(find_spec(name) for name in (package.partition(".")[0], package))
