"""Makes one ranking of what was found in a user's own memory and in the shared ones that they read.

Each memory is searched by itself, so nothing in one outdates or merges with anything in another.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from keepsay import _vault
from keepsay._recall.evidence import Evidence, Query, with_signal
from keepsay._recall.match import MAX_TERMS, Scores
from keepsay._recall.quote import shared_by
from keepsay._records.core_lines import CoreLine
from keepsay._runtime.snapshot import Snapshot
from keepsay._runtime.user_store import UserStore
from keepsay._text.words import terms

# A score says how a hit compares with the rest of its own memory, where something is first even if nothing fits.
# So all of a memory's hits move by how well its leading ones fit the question, in meaning and in words.
LEADING = 5
MEANING_WEIGHT, WORDS_WEIGHT = 12.0, 8.0
SIGNAL = "another memory fits better"


@dataclass(frozen=True)
class Found:
    """One memory's evidence, best first. The last two fields are filled only if there are others to compare with."""

    user_store: UserStore
    evidence: Sequence[Evidence]
    passages: int
    core: Sequence[CoreLine] = ()
    # The cosine of each leading hit with the question, and how many passages hold each of the question's terms.
    cosines: Sequence[float] = ()
    term_counts: Mapping[str, int] = field(default_factory=dict)


def found_in(
    user_store: UserStore,
    snapshot: Snapshot,
    query: Query,
    vector: Scores | None,
    evidence: Sequence[Evidence],
    core: Sequence[CoreLine] = (),
) -> Found:
    found = Found(user_store, evidence, snapshot.size, core)
    if not evidence or not (user_store.shared or user_store.is_shared):
        return found
    counts = {term: len(snapshot.postings(term)) for term in list(dict.fromkeys(terms(query.text)))[:MAX_TERMS]}
    cosines = np.empty(0, np.float32)
    if vector is not None and len(vector) == snapshot.dimensions:
        cosines = snapshot.similarities(vector, snapshot.rows([each.passage.key for each in evidence[:LEADING]]))
    return replace(found, cosines=cosines[~np.isnan(cosines)].tolist(), term_counts=counts)


def ranked_together(found: Sequence[Found]) -> list[Evidence]:
    """All of the evidence, best first, each saying whose it is. The reader's own memory is the first of `found`."""
    filled = [memory for memory in found if memory.evidence]
    fits = _fits(filled) if len(filled) > 1 else [0.0] * len(filled)
    for memory, fit in zip(filled, fits, strict=True):
        for each in memory.evidence:
            if (text := _vault.disclose(memory.user_store, each.hit.text)) != each.hit.text:
                each.hit = replace(each.hit, text=text)
            each.is_shared = memory is not found[0]
            if fit < max(fits):
                each.hit = with_signal(each.hit, SIGNAL, round(fit - max(fits), 4))
    evidence = [each for memory in filled for each in memory.evidence]
    return sorted(evidence, key=lambda each: -each.hit.score) if len(filled) > 1 else evidence


def core_together(found: Sequence[Found]) -> list[CoreLine]:
    """Most important first, and among equals the reader's own."""
    lines = list(found[0].core)
    for memory in found[1:]:
        owner = shared_by(memory.user_store.user)
        lines += (line._replace(text=f"({owner}) {line.text.removeprefix('The user: ')}") for line in memory.core)
    return sorted(lines, key=lambda line: -line.importance)


def _fits(found: Sequence[Found]) -> list[float]:
    """Words are weighed by their rarity in all of the memories. Meaning counts only if each memory has vectors."""
    counts: Counter[str] = Counter()
    for memory in found:
        counts.update(memory.term_counts)
    passages = sum(memory.passages for memory in found)
    rarity = {term: math.log1p(passages / max(count, 1)) for term, count in counts.items()}

    def share(each: Evidence) -> float:
        held = rarity.keys() & terms(f"{each.hit.speaker or ''} {each.hit.text}")
        return sum(rarity[term] for term in held) / max(sum(rarity.values()), 1e-9)

    words = [max(map(share, memory.evidence[:LEADING])) for memory in found]
    meaning = [max(memory.cosines) for memory in found] if all(memory.cosines for memory in found) else words
    return [MEANING_WEIGHT * a + WORDS_WEIGHT * b for a, b in zip(meaning, words, strict=True)]
