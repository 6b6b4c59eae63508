"""Reads mem0's config. Only its language model has a counterpart here."""

import logging
from collections.abc import Mapping
from typing import Any

from keepsay import InputError

# Keepsay's name for each provider, and the key of its address in mem0's config.
_PROVIDERS = {
    "openai": ("openai", "openai_base_url"),
    "openai_structured": ("openai", "openai_base_url"),
    "anthropic": ("anthropic", "anthropic_base_url"),
    "gemini": ("google", ""),
    "ollama": ("ollama", "ollama_base_url"),
}


def options_of(config: Any) -> dict[str, Any]:
    """Arguments for `keepsay.Memory`. What is left out is logged by name, since its value may be a key."""
    if hasattr(config, "model_dump"):
        config = config.model_dump(exclude_unset=True)
    if not isinstance(config, Mapping):
        raise InputError(f"A mem0 config is a dict, not {type(config).__name__}. Name a store with store=.")
    unused = [name for name, value in config.items() if value and name not in ("llm", "version")]
    llm, options = config.get("llm") or {}, {}
    provider, address = _PROVIDERS.get(llm.get("provider", "openai"), (None, ""))
    settings = llm.get("config") or {}
    if provider and settings.get("model"):
        options["llm"] = f"{provider}:{settings['model']}" + (f"@{settings[address]}" if settings.get(address) else "")
        unused += (f"llm.config.{name}" for name in settings if name not in ("model", address))
    elif llm:
        unused.append("llm")
    if unused:
        logging.getLogger("keepsay").warning(
            "Keepsay does not use these parts of the mem0 config: %s. See docs/agents.md for its own settings.",
            ", ".join(unused),
        )
    return options
