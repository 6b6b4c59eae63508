"""The slow path's stages, in the order in which an event passes through them, and its user-wide upkeep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from keepsay._consolidate import derive, linker, rederive
from keepsay._consolidate.librarian import flush
from keepsay._embed import embed_passages
from keepsay._entries import Entry
from keepsay._log.expiry import expire
from keepsay._space import Space
from keepsay._store import vectors
from keepsay._store.jobs import StageName
from keepsay._store.users import Tx

Apply = Callable[[Tx], None]


@dataclass(frozen=True)
class Stage:
    """`prepare` thinks outside any transaction. What it returns is applied in the one that ends the jobs.

    None means that it was interrupted, and that the jobs remain.
    """

    name: StageName
    batch: int
    prepare: Callable[[Space, Sequence[Entry]], Apply | None]
    is_available: Callable[[Space], bool] = lambda space: True


def _embed(space: Space, entries: Sequence[Entry]) -> Apply | None:
    with space.read() as tx:
        lacking = vectors.lacking_for_events(tx, [entry.key for entry in entries])
    return (lambda tx: None) if embed_passages(space, lacking) else None


def _derive(space: Space, entries: Sequence[Entry]) -> Apply:
    steps = derive.prepare(space, entries), linker.prepare(space, entries)

    def apply(tx: Tx) -> None:
        for step in steps:
            step(tx)

    return apply


def _refine(space: Space, entries: Sequence[Entry]) -> Apply:
    from keepsay._consolidate import refine  # It loads pydantic, which a search can do without.

    return refine.prepare(space, entries)


STAGES = (
    Stage("embed", 128, _embed, lambda space: space.runtime.embedding.embedder is not None),
    Stage("derive", 64, _derive),
    Stage("refine", 40, _refine, lambda space: space.runtime.llm is not None),
    Stage("rederive", 64, derive.prepare_again),
)

# Each is called as upkeep(space, thorough), often, and returns at once when nothing is due.
UPKEEP: tuple[Callable[[Space, bool], object], ...] = (expire, rederive.upkeep, flush.upkeep)
