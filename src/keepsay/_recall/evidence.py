"""The values that pass between the steps of the read path."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import Entry
from keepsay._base.types import Hit, Kind, Profile
from keepsay._store.passages import Passage


@dataclass(frozen=True, kw_only=True)
class Query:
    """A checked question. `now` is in the user's zone; `off` names signals that an ablation leaves out."""

    text: str
    now: datetime
    profile: Profile
    kind: Kind | None = None
    as_of: datetime | None = None
    vector: NDArray[np.float32] | None = None
    explain: bool = False
    off: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Ranked:
    """A passage, by its key, as the ranker judged it. `relevant` is absolute: it does not depend on the rivals."""

    key: int
    score: float
    relevant: bool = True
    signals: Mapping[str, float] = field(default_factory=dict)
    path: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A hit, with the passage that it quotes and the entry that holds it. `notes` follow it in a context."""

    hit: Hit
    entry: Entry
    passage: Passage
    relevant: bool = True
    notes: tuple[str, ...] = ()


def hits_of(evidence: Iterable[Evidence]) -> list[Hit]:
    """One hit for each id: the first."""
    hits: dict[str, Hit] = {}
    for each in evidence:
        hits.setdefault(each.hit.id, each.hit)
    return list(hits.values())
