"""The slow path's stages, in the order in which an event passes through them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from keepsay._base.entries import Entry
from keepsay._jobs import gathering
from keepsay._log import indexing
from keepsay._records import compare, derive
from keepsay._runtime.embedding import backlog_of, embed_passages
from keepsay._runtime.user_store import Runtime, UserStore
from keepsay._store import vectors
from keepsay._store.jobs import StageName
from keepsay._store.users import Tx

Apply = Callable[[Tx], None]


@dataclass(frozen=True)
class Stage:
    """`prepare` does the slow work outside any transaction. What it returns runs in the one that ends the jobs.

    None means that it was interrupted, and that the jobs remain.
    """

    name: StageName
    batch: int
    prepare: Callable[[UserStore, Sequence[Entry]], Apply | None]
    is_available: Callable[[Runtime], bool] = lambda runtime: True


def _embed(user_store: UserStore, entries: Sequence[Entry]) -> Apply | None:
    with user_store.read() as tx:
        backlog = backlog_of(tx, vectors.lacking_for_events(tx, [entry.key for entry in entries]))
    return (lambda tx: None) if embed_passages(user_store, backlog) else None


def _rederive(user_store: UserStore, entries: Sequence[Entry]) -> Apply:
    steps = [kind.add_later(user_store, entries) for kind in user_store.runtime.derived]

    def apply(tx: Tx) -> None:
        for step in steps:
            step(tx)

    return apply


def _derive(user_store: UserStore, entries: Sequence[Entry]) -> Apply:
    store = _rederive(user_store, entries)

    def apply(tx: Tx) -> None:
        store(tx)
        derive.queue_for_language_model(user_store, tx, entries)
        gathering.wait_for_lull(user_store, tx)

    return apply


def _refine(user_store: UserStore, entries: Sequence[Entry]) -> Apply:
    from keepsay._jobs import refine  # It loads pydantic, which a search can do without.

    return refine.prepare(user_store, entries)


STAGES = (
    Stage("embed", 128, _embed, lambda runtime: runtime.embedding.embedder is not None),
    Stage("derive", 64, _derive),
    Stage("reindex", 256, indexing.reindex),
    Stage("refine", gathering.FULL, _refine, lambda runtime: runtime.llm is not None),
    Stage("rederive", 64, _rederive),
    Stage("compare", 64, compare.prepare, lambda runtime: runtime.understanding is not None),
)


def available(runtime: Runtime) -> list[Stage]:
    """Jobs of the other stages wait for a process that has their model."""
    return [stage for stage in STAGES if stage.is_available(runtime)]
