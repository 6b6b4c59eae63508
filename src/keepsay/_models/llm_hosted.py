"""A model behind a provider's API: its options, and what to do when a request is refused."""

import re
import time
from collections.abc import Generator, Mapping
from importlib.util import find_spec
from typing import Any

from keepsay._base.errors import InputError, MissingExtraError
from keepsay._models.llm import LLM, BusyError, Reply, Request, UnsupportedError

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

# Each provider, with the package that talks to it.
PROVIDERS = {"openai": "openai", "anthropic": "anthropic", "google": "google.genai", "ollama": "openai"}

_BARE_HOST = re.compile(r".@(?:localhost|[\w-]+[.:]\w)")
_ADDRESS = re.compile(r"s?://(?:[^\s/@]+@)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\S*)?")


class HostedLLM(LLM):
    def __init__(self, provider: str, model: str, address: str | None, options: Mapping[str, Any]) -> None:
        for option, value in options.items():
            if not isinstance(value, OPTION_TYPES.get(option, ())):
                raise InputError(
                    f"The LLM option {option!r} is unknown or has a value of the wrong type. "
                    f"The options are: {', '.join(OPTION_TYPES)}."
                )
        self.name = f"{provider}:{model}"
        self._where = (provider, model, address)
        self._options: dict[str, Any] = {**DEFAULT_OPTIONS, **options}
        self._takes_schemas = self._options.pop("json_schema", True)

    def exchange(self, request: Request) -> Generator[str, None, Reply]:
        if request.schema and self._takes_schemas:
            try:
                return (yield from self._send_with_retries(request, enforce_schema=True))
            except UnsupportedError:
                # The schema is in the prompt too, and the reply is checked here either way.
                reply = yield from self._send_with_retries(request, enforce_schema=False)
                self._takes_schemas = False
                return reply
        return (yield from self._send_with_retries(request, enforce_schema=False))

    def _send_with_retries(self, request: Request, *, enforce_schema: bool) -> Generator[str, None, Reply]:
        """Tries again if the provider is briefly busy. A longer wait is left to the job, which holds no thread."""
        from keepsay._models.llm_wire import send

        for attempt in range(QUICK_RETRIES):
            try:
                return (yield from send(*self._where, self._options, request, enforce_schema=enforce_schema))
            except BusyError as error:
                wait = 0.5 * 2**attempt if error.retry_after is None else error.retry_after
                if wait > LONGEST_QUICK_WAIT:
                    raise
                time.sleep(wait)
        return (yield from send(*self._where, self._options, request, enforce_schema=enforce_schema))


def open_llm(spec: str, options: Mapping[str, Any] | None = None) -> LLM:
    """The model named "provider:model" or "provider:model@address". Nothing is imported or sent until it is used."""
    provider, _, rest = spec.strip().partition(":")
    model, has_address, address = rest.partition("@http")
    # An address without its scheme must not pass for a model's name, or the text would go to the provider instead.
    is_misaddressed = _BARE_HOST.search(model) or (has_address and not _ADDRESS.fullmatch(address))
    if provider not in PROVIDERS or not model or is_misaddressed:
        raise InputError(
            'Name a language model as "provider:model" or "provider:model@https://address", where the provider is '
            f'one of {", ".join(PROVIDERS)}. For example: "ollama:qwen3".'
        )
    if not _has("pydantic_ai") or not _has(PROVIDERS[provider]):
        raise MissingExtraError("llm", "A language model")
    return HostedLLM(provider, model, "http" + address if has_address else None, options or {})


def _has(package: str) -> bool:
    return all(find_spec(name) for name in (package.partition(".")[0], package))
