"""The databases of a store that is split by user."""

from keepsay._api.memory import Memory
from keepsay._base import checks
from keepsay._base.errors import NotFoundError
from keepsay._store import moving, shards
from keepsay._store.shards import Shard


def add(memory: Memory, name: str, url: str) -> None:
    shards.add(memory._user_store.runtime.directory, name, url)


def listed(memory: Memory) -> list[Shard]:
    return shards.listed(memory._user_store.runtime.directory)


def users_in(memory: Memory, name: str) -> list[str]:
    return shards.users_in(memory._user_store.runtime.directory, _known(memory, name))


def move(memory: Memory, user: str, name: str) -> int:
    return moving.move(memory._user_store.runtime.directory, checks.user_name(user), _known(memory, name))


def remove(memory: Memory, name: str) -> None:
    shards.remove(memory._user_store.runtime.directory, checks.label("shard", name))


def _known(memory: Memory, name: str) -> str:
    if name not in memory._user_store.runtime.directory.shard_names():
        raise NotFoundError(f"There is no shard {name!r}. `keepsay shards list` shows their names.")
    return name
