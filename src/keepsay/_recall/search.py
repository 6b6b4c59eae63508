"""A question's way through memory: embed it, rank the passages, read the best, and see what is known of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from keepsay import _vault
from keepsay._base.errors import ModelError
from keepsay._base.types import Context, Explanation, Hit
from keepsay._recall import knowledge, people
from keepsay._recall.evidence import Evidence, Query, Ranked, hits_of
from keepsay._recall.filters import Filters, allowed_rows
from keepsay._recall.order import causes_first
from keepsay._recall.pack import pack, worth_reading
from keepsay._recall.question import read_question
from keepsay._recall.rank import rank
from keepsay._recall.topics import EVIDENCE_PER_TOPIC, topic_hits
from keepsay._runtime.embedding import embed_passages
from keepsay._runtime.index import Snapshot
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, passages
from keepsay._store.passages import Passage

# A search embeds this many waiting passages itself, so that what was just added is found by meaning.
SMALL_BACKLOG = 64
TOKENS_PER_CANDIDATE = 16
MAX_REPEATS = 1_000


def search(
    user_store: UserStore, query: Query, filters: Filters, limit: int, *, relevant_only: bool = False
) -> list[Hit]:
    if query.kind == "topic":
        return _topics(user_store, query, filters, limit, relevant_only)
    sealed = _vault.search_hits(user_store, query.text, limit) if query.kind == "vault" else []
    query = with_vector(user_store, query)
    with user_store.read() as tx:
        snapshot, wanted = user_store.snapshot(tx), limit + limit // 2 + 5
        allowed = allowed_rows(snapshot, filters, query.as_of)
        # Passages of one event, and repeats of one fact, take one place: read on until the page is full.
        while True:
            ranked = _ranked(snapshot, query, allowed, wanted)
            evidence = _evidence(user_store, snapshot, query, allowed, ranked)
            if len(hits_of(evidence)) >= limit or len(ranked) < wanted or wanted >= 20 * limit + MAX_REPEATS:
                break
            wanted *= 4
    hits = hits_of(each for each in evidence if each.relevant or not relevant_only)
    return [*sealed, *(_disclosed(user_store, hit) for hit in hits[: limit - len(sealed)])]


def context(
    user_store: UserStore,
    query: Query,
    filters: Filters,
    max_tokens: int,
    *,
    relevant_only: bool = False,
    marked: bool = False,
) -> Context:
    query = with_vector(user_store, query)
    with user_store.read() as tx:
        snapshot, wanted = user_store.snapshot(tx), max(20, max_tokens // TOKENS_PER_CANDIDATE)
        allowed = allowed_rows(snapshot, filters, query.as_of)
        ranked = worth_reading(snapshot, _ranked(snapshot, query, allowed, wanted), max_tokens)
        evidence = _evidence(user_store, snapshot, query, allowed, ranked)
        if len(evidence) < len(ranked) / 2:  # Most were repeats, or had expired.
            evidence = _evidence(
                user_store, snapshot, query, allowed, _ranked(snapshot, query, allowed, wanted + MAX_REPEATS)
            )
        core = knowledge.core_lines(tx, query, filters.scopes or ((*filters.scope, None) if filters.scope else None))
    chosen = [_with_values(user_store, each) for each in evidence if each.relevant or not relevant_only]

    def arrange(keys: Sequence[int]) -> Sequence[int]:
        if not query.off.isdisjoint({"intent", "causal"}) or read_question(query.text, query.now).intent != "why":
            return keys
        with user_store.read() as tx:
            return causes_first(tx, keys)

    return pack(query, chosen, core, max_tokens, passages=snapshot.size, marked=marked, arrange=arrange)


def with_vector(user_store: UserStore, query: Query) -> Query:
    """The query, embedded if the embedder can be had. Without it, search goes by words."""
    if user_store.runtime.embedding.embedder is None:
        return query
    with user_store.read() as tx:
        snapshot = user_store.snapshot(tx)
        waiting = snapshot["key"][snapshot["slot"] < 0]
        waiting = waiting[waiting > snapshot.remote_through]
        lacking = list(passages.by_keys(tx, waiting.tolist()).values()) if len(waiting) <= SMALL_BACKLOG else []
        text = people.to_embed(snapshot, query.text)
    if snapshot.size:
        with suppress(ModelError):
            (vector,) = user_store.runtime.embedding.embed([text], stored_with=snapshot.embedder, query=True)
            embed_passages(user_store, lacking)
            return replace(query, vector=vector)
    return query


def _topics(user_store: UserStore, query: Query, filters: Filters, limit: int, relevant_only: bool) -> list[Hit]:
    query = with_vector(user_store, replace(query, kind=None))
    with user_store.read() as tx:
        snapshot = user_store.snapshot(tx)
        allowed = allowed_rows(snapshot, filters, query.as_of)
        ranked = _ranked(snapshot, query, allowed, EVIDENCE_PER_TOPIC * max(limit, 10))
        evidence = _evidence(user_store, snapshot, query, allowed, ranked)
        return topic_hits(tx, query.text, [each for each in evidence if each.relevant or not relevant_only])[:limit]


def _disclosed(user_store: UserStore, hit: Hit) -> Hit:
    text = _vault.disclose(user_store, hit.text)
    return hit if text == hit.text else replace(hit, text=text)


def _with_values(user_store: UserStore, evidence: Evidence) -> Evidence:
    hit = _disclosed(user_store, evidence.hit)
    return evidence if hit is evidence.hit else replace(evidence, hit=hit)


def _ranked(snapshot: Snapshot, query: Query, allowed: NDArray[np.bool_], wanted: int) -> list[Ranked]:
    if query.vector is not None and len(query.vector) != snapshot.matrix.shape[1]:
        query = replace(query, vector=None)
    candidates = allowed & knowledge.rows_of_kind(snapshot, query) if query.kind else allowed
    return rank(snapshot, query, candidates, wanted) if candidates.any() else []


def _evidence(
    user_store: UserStore, snapshot: Snapshot, query: Query, allowed: NDArray[np.bool_], ranked: Sequence[Ranked]
) -> list[Evidence]:
    fetch = partial(_read, user_store, snapshot, query, allowed)
    return knowledge.informed(snapshot, query, fetch(ranked), fetch)


def _read(
    user_store: UserStore, snapshot: Snapshot, query: Query, allowed: NDArray[np.bool_], ranked: Sequence[Ranked]
) -> list[Evidence]:
    rows = snapshot.rows([each.key for each in ranked])
    found = passages.by_keys(snapshot.tx, snapshot["key"][rows[allowed[rows]]].tolist())
    entries = log.by_keys(snapshot.tx, {passage.event_key for passage in found.values()})
    now, evidence = user_store.now(), []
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
