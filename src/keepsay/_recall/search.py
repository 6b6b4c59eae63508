"""A question's way through memory: embed it, rank the passages, read the best, and see what is known of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from keepsay import _vault
from keepsay._embed import embed_passages
from keepsay._errors import ModelError
from keepsay._index import View
from keepsay._recall import knowledge, people
from keepsay._recall.evidence import Evidence, Query, Ranked, hits_of
from keepsay._recall.filters import Filters, allowed_rows
from keepsay._recall.order import causes_first
from keepsay._recall.pack import pack, worth_reading
from keepsay._recall.question import read_question
from keepsay._recall.rank import rank
from keepsay._recall.topics import EVIDENCE_PER_TOPIC, topic_hits
from keepsay._space import Space
from keepsay._store import log, passages
from keepsay._store.passages import Passage
from keepsay._types import Context, Explanation, Hit

# A search embeds this many waiting passages itself, so that what was just added is found by meaning.
SMALL_BACKLOG = 64
TOKENS_PER_CANDIDATE = 16
MAX_REPEATS = 1_000


def search(space: Space, query: Query, filters: Filters, limit: int, *, relevant_only: bool = False) -> list[Hit]:
    if query.kind == "topic":
        return _topics(space, query, filters, limit, relevant_only)
    sealed = _vault.search_hits(space, query.text, limit) if query.kind == "vault" else []
    query = with_vector(space, query)
    with space.read() as tx:
        view, wanted = space.view(tx), limit + limit // 2 + 5
        allowed = allowed_rows(view, filters, query.as_of)
        # Passages of one event, and repeats of one fact, take one place: read on until the page is full.
        while True:
            ranked = _ranked(view, query, allowed, wanted)
            evidence = _evidence(space, view, query, allowed, ranked)
            if len(hits_of(evidence)) >= limit or len(ranked) < wanted or wanted >= 20 * limit + MAX_REPEATS:
                break
            wanted *= 4
    hits = hits_of(each for each in evidence if each.relevant or not relevant_only)
    return [*sealed, *(_disclosed(space, hit) for hit in hits[: limit - len(sealed)])]


def context(
    space: Space, query: Query, filters: Filters, max_tokens: int, *, relevant_only: bool = False, marked: bool = False
) -> Context:
    query = with_vector(space, query)
    with space.read() as tx:
        view, wanted = space.view(tx), max(20, max_tokens // TOKENS_PER_CANDIDATE)
        allowed = allowed_rows(view, filters, query.as_of)
        ranked = worth_reading(view, _ranked(view, query, allowed, wanted), max_tokens)
        evidence = _evidence(space, view, query, allowed, ranked)
        if len(evidence) < len(ranked) / 2:  # Most were repeats, or had expired.
            evidence = _evidence(space, view, query, allowed, _ranked(view, query, allowed, wanted + MAX_REPEATS))
        core = knowledge.core_lines(tx, query, filters.scopes or ((*filters.scope, None) if filters.scope else None))
    chosen = [_with_values(space, each) for each in evidence if each.relevant or not relevant_only]

    def arrange(keys: Sequence[int]) -> Sequence[int]:
        if not query.off.isdisjoint({"intent", "causal"}) or read_question(query.text, query.now).intent != "why":
            return keys
        with space.read() as tx:
            return causes_first(tx, keys)

    return pack(query, chosen, core, max_tokens, passages=view.size, marked=marked, arrange=arrange)


def with_vector(space: Space, query: Query) -> Query:
    """The query, embedded if the embedder can be had. Without it, search goes by words."""
    if space.runtime.embedding.embedder is None:
        return query
    with space.read() as tx:
        view = space.view(tx)
        waiting = view["key"][view["slot"] < 0]
        waiting = waiting[waiting > view.remote_through]
        lacking = list(passages.by_keys(tx, waiting.tolist()).values()) if len(waiting) <= SMALL_BACKLOG else []
        text = people.to_embed(view, query.text)
    if view.size:
        with suppress(ModelError):
            (vector,) = space.runtime.embedding.embed([text], stored_with=view.embedder, query=True)
            embed_passages(space, lacking)
            return replace(query, vector=vector)
    return query


def _topics(space: Space, query: Query, filters: Filters, limit: int, relevant_only: bool) -> list[Hit]:
    query = with_vector(space, replace(query, kind=None))
    with space.read() as tx:
        view = space.view(tx)
        allowed = allowed_rows(view, filters, query.as_of)
        ranked = _ranked(view, query, allowed, EVIDENCE_PER_TOPIC * max(limit, 10))
        evidence = _evidence(space, view, query, allowed, ranked)
        return topic_hits(tx, query.text, [each for each in evidence if each.relevant or not relevant_only])[:limit]


def _disclosed(space: Space, hit: Hit) -> Hit:
    text = _vault.disclose(space, hit.text)
    return hit if text == hit.text else replace(hit, text=text)


def _with_values(space: Space, evidence: Evidence) -> Evidence:
    hit = _disclosed(space, evidence.hit)
    return evidence if hit is evidence.hit else replace(evidence, hit=hit)


def _ranked(view: View, query: Query, allowed: NDArray[np.bool_], wanted: int) -> list[Ranked]:
    if query.vector is not None and len(query.vector) != view.matrix.shape[1]:
        query = replace(query, vector=None)
    candidates = allowed & knowledge.rows_of_kind(view, query) if query.kind else allowed
    return rank(view, query, candidates, wanted) if candidates.any() else []


def _evidence(
    space: Space, view: View, query: Query, allowed: NDArray[np.bool_], ranked: Sequence[Ranked]
) -> list[Evidence]:
    fetch = partial(_read, space, view, query, allowed)
    return knowledge.informed(view, query, fetch(ranked), fetch)


def _read(
    space: Space, view: View, query: Query, allowed: NDArray[np.bool_], ranked: Sequence[Ranked]
) -> list[Evidence]:
    rows = view.rows([each.key for each in ranked])
    found = passages.by_keys(view.tx, view["key"][rows[allowed[rows]]].tolist())
    entries = log.by_keys(view.tx, {passage.event_key for passage in found.values()})
    now, evidence = space.now(), []
    for each in ranked:
        passage: Passage | None = found.get(each.key)
        entry = entries.get(passage.event_key) if passage else None
        if passage and entry and not (entry.expires_at and entry.expires_at <= now):
            hit = Hit(
                id=entry.id,
                kind="event",
                text=entry.text[passage.start : passage.stop],
                at=entry.at,
                sources=(entry.id,),
                score=each.score,
                speaker=entry.speaker,
                role=entry.role,
                session=entry.session,
                source=entry.source,
                explanation=Explanation(signals=each.signals, path=each.path) if query.explain else None,
            )
            evidence.append(Evidence(hit=hit, entry=entry, passage=passage, relevant=each.relevant))
    return evidence
