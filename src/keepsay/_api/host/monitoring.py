"""What those who run a store want to watch: its queues, its language model's spend, and spans."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC

from keepsay._api.memory import Memory
from keepsay._base.errors import StoreError
from keepsay._jobs.stages import STAGES
from keepsay._runtime.tracing import Tracer
from keepsay._runtime.user_store import Runtime
from keepsay._store import jobs, usage
from keepsay._store.jobs import Queue
from keepsay._store.users import MAIN

__all__ = ["Figures", "Tracer", "cache_bytes", "figures", "tracer"]


@dataclass(frozen=True)
class Figures:
    """Of all the users in one database. `llm_today` has the counters of a day's `Usage`."""

    queues: Sequence[Queue]
    llm_today: Mapping[str, int]


def figures(memory: Memory) -> dict[str, Figures | None]:
    """By shard, with None for one that cannot be reached."""
    runtime, shards = memory._user_store.runtime, [MAIN]
    with suppress(StoreError):
        shards = runtime.directory.shard_names()
    return {shard: _figures(runtime, shard) for shard in shards}


def cache_bytes(memory: Memory) -> int:
    return memory._user_store.runtime.caches.size


def tracer(memory: Memory) -> Tracer:
    return memory._user_store.runtime.tracer


def _figures(runtime: Runtime, shard: str) -> Figures | None:
    try:
        with runtime.directory.database(shard).read() as connection:
            queues = {stage.name: Queue(stage.name) for stage in STAGES} | jobs.queues(connection)
            spent = usage.of_everyone(connection, runtime.clock().astimezone(UTC).date())
    except StoreError:
        return None
    if runtime.embedding.embedder is None:  # Those jobs wait for the day when one is named.
        del queues["embed"]
    return Figures(list(queues.values()), spent)
