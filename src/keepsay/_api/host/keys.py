"""A server's API keys, and the memory that a request with one of them may use."""

import itertools
from collections.abc import Mapping, Sequence

from keepsay._api.memory import Memory
from keepsay._base import checks
from keepsay._base.entries import derived_id
from keepsay._base.errors import InputError, NotFoundError
from keepsay._store import api_keys
from keepsay._store.api_keys import Access, ApiKey, Scope, new_token

__all__ = [
    "Access",
    "ApiKey",
    "Scope",
    "create",
    "find",
    "listed",
    "memory_for",
    "new_token",
    "revoke",
    "shared_of",
    "store_once",
]


def create(
    memory: Memory,
    scopes: Sequence[Scope],
    *,
    admin: bool = False,
    label: str | None = None,
    shared: Mapping[str, Access] | None = None,
) -> tuple[ApiKey, str]:
    """A key for this memory's user, or for any user, and its token."""
    user_store, label = memory._user_store, checks.optional_label("label", label)
    if shared and admin:
        raise InputError("An administrator's key opens every memory already, so it takes no shared ones.")
    shared = {name: (shared or {})[name] for name in checks.shared_names(list(shared or {}), memory.user)}
    with user_store.runtime.database.write() as connection:
        user = None if admin else memory.user
        return api_keys.create(connection, user=user, scopes=scopes, label=label, now=user_store.now(), shared=shared)


def find(memory: Memory, token: str) -> ApiKey | None:
    with memory._user_store.runtime.database.read() as connection:
        return api_keys.find(connection, token)


def listed(memory: Memory) -> list[ApiKey]:
    with memory._user_store.runtime.database.read() as connection:
        return api_keys.listed(connection)


def revoke(memory: Memory, id: str) -> None:
    with memory._user_store.runtime.database.write() as connection:
        if not api_keys.revoke(connection, checks.label("id", id)):
            raise NotFoundError(f"There is no key {id!r}. `keepsay keys list` shows their ids.")


def shared_of(memory: Memory) -> list[str]:
    return [each.user for each in memory._user_store.shared]


def memory_for(served: Memory, user: str, key: ApiKey, shared: Sequence[str] = (), *, brief: bool = True) -> Memory:
    """A user's memory for one request, or without `brief` for many. It tells no more than the key allows."""
    user_store = served._store.user_store(user, shared, brief=brief)
    memory = served._for(user_store)
    if key.user is not None and key.user != user:
        user_store.is_shared, memory._asker = True, served._store.user_store(key.user, brief=True)
    user_store.may_read = "read" in key.scopes
    user_store.may_reveal = "reveal" in key.scopes and not user_store.is_shared
    return memory


def store_once(memory: Memory, route: str, idempotency_key: str) -> None:
    """Gives this request's events the ids that any repeat of it would get, so that a repeat stores nothing more."""
    ids = (derived_id(memory.user, route, idempotency_key, number) for number in itertools.count())
    memory._user_store.repeatable_ids = ids
