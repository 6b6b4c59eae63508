"""From a model's name to a pydantic-ai model, with what each provider wants done its own way."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from keepsay._base.errors import InputError

if TYPE_CHECKING:
    from pydantic_ai.models import Model

OLLAMA_ADDRESS = "http://localhost:11434/v1"
OPENAI_HOST = "api.openai.com"

# The providers that take an address, each with the package that talks to it. pydantic-ai knows the others by name.
PACKAGES = {
    "openai": "openai",
    "openai-chat": "openai",
    "openai-responses": "openai",
    "azure": "openai",
    "azure-responses": "openai",
    "anthropic": "anthropic",
    "google": "google.genai",
    "ollama": "openai",
}
# The Responses API keeps each exchange unless it is told not to.
_UNSTORED: Any = {"openai_store": False}


@dataclass(frozen=True)
class Target:
    """`given` is the user's own pydantic-ai model, which is used as it is."""

    provider: str
    model: str
    address: str | None = None
    given: "Model | None" = None
    key: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def is_self_hosted(self) -> bool:
        """Whether it may be a small open model behind a plain server."""
        if self.provider in ("openai", "openai-chat"):
            is_elsewhere = self.address or os.environ.get("OPENAI_BASE_URL")
            return bool(is_elsewhere) and not self.is_named_as_openais and "gemini" not in self.model
        return self.provider in ("ollama", "vllm")

    @property
    def is_named_as_openais(self) -> bool:
        return self.model.startswith(("gpt-", "o1", "o3", "o4"))


def require_known(provider: str) -> None:
    if provider in PACKAGES:
        return
    from pydantic_ai.providers import infer_provider_class

    try:
        infer_provider_class(provider)
    except ValueError:
        raise InputError(
            f"There is no provider {provider[:40]!r}. Name one of {', '.join(PACKAGES)}, or another of pydantic-ai's."
        ) from None
    except ImportError as error:
        raise InputError(f"The provider {provider} needs another package. {error}") from error


def model_of(target: Target) -> "Model":
    provider, name, address = target.provider, target.model, target.address
    # A provider's own key variable is never sent to an address given in the model's name.
    key = target.key or os.environ.get("KEEPSAY_LLM_KEY") or ("none" if address else None)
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
    if provider in PACKAGES:
        return _azure(target, key) if _is_azure(target) else _openai(target, key)

    from pydantic_ai.models import infer_model

    return infer_model(target.name)


def settings_of(target: Target, options: Mapping[str, Any]) -> dict[str, Any]:
    settings = {**options, "max_retries": 0}
    if "timeout" in options:
        settings["request_timeout"] = options["timeout"]
    if target.given is None and not target.is_self_hosted:
        settings["cache"] = {"messages": False}
    if target.provider == "ollama" and "thinking" in options:
        # pydantic-ai sends this only to models that it knows to reason, and Ollama's names are free.
        thinking = settings.pop("thinking")
        settings["openai_reasoning_effort"] = {True: "medium", False: "none"}.get(thinking, thinking)
    return settings


def _openai(target: Target, key: str | None) -> "Model":
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = OpenAIProvider(base_url=target.address, api_key=key)
    is_openai = openai.client.base_url.host == OPENAI_HOST
    # OpenAI's reasoning models take tools only through Responses, which most other servers lack.
    if target.provider == "openai-responses" or (target.provider == "openai" and is_openai):
        return OpenAIResponsesModel(target.model, provider=openai, settings=_UNSTORED)
    # OpenAI's own models need the newer name of the reply limit; most other servers silently ignore it.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openai or target.is_named_as_openais)
    return OpenAIChatModel(target.model, provider=openai, profile=profile)


def _is_azure(target: Target) -> bool:
    parts = urlsplit(target.address or "")
    has_azures_address = (parts.hostname or "").endswith(".openai.azure.com") or "api-version=" in parts.query
    return target.provider.startswith("azure") or has_azures_address


def _azure(target: Target, key: str | None) -> "Model":
    """The address may be any that Azure's portal shows. With no api-version, its v1 API is used, which needs none."""
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.azure import AzureProvider

    parts = urlsplit(target.address or os.environ.get("AZURE_OPENAI_ENDPOINT", ""))
    endpoint = f"{parts.scheme}://{parts.netloc}{parts.path.partition('/openai')[0].rstrip('/')}"
    version = parse_qs(parts.query).get("api-version", [os.environ.get("OPENAI_API_VERSION")])[0]
    if endpoint.endswith((".models.ai.azure.com", "/v1")):
        version = None
    elif not version or "/openai/v1" in parts.path:
        endpoint, version = f"{endpoint}/openai/v1", None
    azure = AzureProvider(azure_endpoint=endpoint if parts.netloc else None, api_version=version, api_key=key)
    if target.provider.endswith("-responses"):
        return OpenAIResponsesModel(target.model, provider=azure, settings=_UNSTORED)
    return OpenAIChatModel(target.model, provider=azure)
