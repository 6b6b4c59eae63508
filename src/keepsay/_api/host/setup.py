"""How an open memory is set up: its store, its model and its settings."""

from pathlib import Path
from typing import Any

from keepsay._api.memory import Memory
from keepsay._extract import languages
from keepsay._vault import keys
from keepsay._vault.items import Sensitivity

__all__ = ["Sensitivity", "download_models", "is_file", "llm_name", "setting", "store_name", "vault_key_file"]


def store_name(memory: Memory) -> str:
    """The store's path, or its URL without the password."""
    return memory._user_store.runtime.database.name


def is_file(memory: Memory) -> bool:
    return bool(memory._user_store.runtime.database.path)


def llm_name(memory: Memory) -> str | None:
    llm = memory._user_store.runtime.llm
    return llm.name if llm else None


def download_models(*, multilingual: bool) -> str:
    """Gives the folder that holds them."""
    from huggingface_hub.constants import HF_HUB_CACHE

    languages.download(languages.MULTILINGUAL if multilingual else languages.ENGLISH)
    return HF_HUB_CACHE


def setting(memory: Memory, name: str) -> Any:
    return memory._user_store.runtime.settings.get(name)


def vault_key_file(memory: Memory) -> Path | None:
    """Where the vault's key is kept, or None if a setting gives the key."""
    return None if keys.named_key(memory._user_store.runtime.settings) else keys.key_file()
