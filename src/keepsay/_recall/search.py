"""A read from top to bottom: embed the question, find candidates, rank them, and fit the best to the budget."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from keepsay import _vault
from keepsay._base.errors import ModelError
from keepsay._base.types import Context, Hit
from keepsay._recall import people
from keepsay._recall.candidates import Candidates, find_candidates
from keepsay._recall.evidence import Evidence, Query, Scored, hits_of
from keepsay._recall.filters import Filters, allowed_rows
from keepsay._recall.hits import HitReader, rows_at
from keepsay._recall.match import Scores
from keepsay._recall.pack import pack, worth_reading
from keepsay._recall.rank import rank, shortlist
from keepsay._recall.request import in_each_memory
from keepsay._recall.shared import Found, core_together, found_in, ranked_together
from keepsay._recall.topics import EVIDENCE_PER_TOPIC, topic_hits
from keepsay._records.core_lines import CoreLine, core_lines
from keepsay._records.store import record_views
from keepsay._runtime.embedding import backlog_of, calibrate, embed_passages
from keepsay._runtime.user_store import UserStore
from keepsay._store import passages
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

# A search embeds this many waiting passages itself, so that what was just added is found by meaning.
SMALL_BACKLOG = 64
TOKENS_PER_CANDIDATE = 16
# A read looks past this many repeats of one fact for something else.
MAX_REPEATS = 1_000


def search(
    user_store: UserStore, query: Query, filters: Filters, limit: int, *, relevant_only: bool = False
) -> list[Hit]:
    if query.kind == "topic":
        return _topics(user_store, replace(query, kind=None), filters, limit, relevant_only)
    sealed = _vault.search_hits(user_store, query.text, limit) if query.kind == "vault" else []
    found = [_for_search(each, query, its, limit) for each, its in in_each_memory(user_store, filters)]
    return [*sealed, *hits_of(_chosen(ranked_together(found), relevant_only))[: limit - len(sealed)]]


def _for_search(user_store: UserStore, query: Query, filters: Filters, limit: int) -> Found:
    vector = embed_question(user_store, query)
    with user_store.read() as tx:
        reader, wanted = _reader(user_store, tx, query, filters), limit + limit // 2 + 5
        # Passages of one event, and repeats of one fact, take one place: read on until the page is full.
        while True:
            best = _best(reader, vector, wanted)
            evidence = rank(reader, best)
            if len(hits_of(evidence)) >= limit or len(best) < wanted or wanted >= 20 * limit + MAX_REPEATS:
                return found_in(user_store, reader.snapshot, query, vector, evidence)
            wanted *= 4


def context(
    user_store: UserStore,
    query: Query,
    filters: Filters,
    max_tokens: int,
    *,
    relevant_only: bool = False,
    marked: bool = False,
    title: str = "",
) -> Context:
    """`relevant_only` drops what ranks well only for want of better. `marked` shows the kinds of each line's records.

    A `title` is the context's first line.
    """
    found = [_for_context(each, query, its, max_tokens) for each, its in in_each_memory(user_store, filters)]
    chosen, size = _chosen(ranked_together(found), relevant_only), sum(each.passages for each in found)
    return pack(query, chosen, core_together(found), max_tokens, passages=size, marked=marked, title=title)


def _for_context(user_store: UserStore, query: Query, filters: Filters, max_tokens: int) -> Found:
    vector = embed_question(user_store, query)
    with user_store.read() as tx:
        reader, wanted = _reader(user_store, tx, query, filters), max(20, max_tokens // TOKENS_PER_CANDIDATE)
        found = _candidates(reader, vector, wanted)
        best = worth_reading(query, reader.snapshot, shortlist(found, wanted) if found else [], max_tokens)
        evidence = rank(reader, best)
        if len(evidence) < len(best) / 2:  # Most were repeats, or had expired.
            evidence = rank(reader, _best(reader, vector, wanted + MAX_REPEATS))
        core = core_lines(tx, microseconds(query.now), query.at, filters.scopes)
        core = _closest_first(core, found) if found and core else core
        return found_in(user_store, reader.snapshot, query, vector, evidence, core)


def embed_question(user_store: UserStore, query: Query) -> Scores | None:
    """The question's vector, or None without a working embedder. It also embeds a small backlog of passages."""
    if user_store.runtime.embedding.embedder is None:
        return None
    with user_store.read() as tx:
        snapshot = user_store.snapshot(tx)
        waiting = snapshot["key"][snapshot.unembedded()]
        lacking = list(passages.by_keys(tx, waiting.tolist()).values()) if len(waiting) <= SMALL_BACKLOG else []
        text = people.text_to_embed(snapshot, query.question.sought, query.profile)
        backlog = backlog_of(tx, lacking, snapshot.embedder)
    if snapshot.size:
        with suppress(ModelError):
            (vector,) = user_store.runtime.embedding.embed([text], stored_with=snapshot.embedder, query=True)
            embed_passages(user_store, backlog)
            calibrate(user_store, snapshot.embedder)
            return np.asarray(vector)
    return None


def _topics(user_store: UserStore, query: Query, filters: Filters, limit: int, relevant_only: bool) -> list[Hit]:
    found = [_for_topics(each, query, its, limit) for each, its in in_each_memory(user_store, filters)]
    ranked_together(found)  # It puts the scores on one scale.
    hits: list[Hit] = []
    for memory in found:
        with memory.user_store.read() as tx:
            hits += topic_hits(tx, query.text, _chosen(memory.evidence, relevant_only))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _for_topics(user_store: UserStore, query: Query, filters: Filters, limit: int) -> Found:
    vector = embed_question(user_store, query)
    with user_store.read() as tx:
        reader = _reader(user_store, tx, query, filters)
        evidence = rank(reader, _best(reader, vector, EVIDENCE_PER_TOPIC * max(limit, 10)))
        return found_in(user_store, reader.snapshot, query, vector, evidence)


def _reader(user_store: UserStore, tx: Tx, query: Query, filters: Filters) -> HitReader:
    snapshot = user_store.snapshot(tx)
    return HitReader(snapshot, query, allowed_rows(snapshot, filters, query.as_of), user_store.now(), user_store.user)


def _best(reader: HitReader, vector: Scores | None, wanted: int) -> list[Scored]:
    found = _candidates(reader, vector, wanted)
    return shortlist(found, wanted) if found else []


def _candidates(reader: HitReader, vector: Scores | None, wanted: int) -> Candidates | None:
    """None if no passage passes the filters."""
    snapshot, query, allowed = reader.snapshot, reader.query, reader.allowed
    if vector is not None and len(vector) != snapshot.dimensions:  # The store has none of this embedder's.
        vector = None
    if query.kind and query.kind != "event":
        allowed = allowed & np.isin(snapshot["event"], record_views.events_of_kind(snapshot.tx, query.kind))
    return find_candidates(snapshot, query, vector, allowed, wanted) if allowed.any() else None


def _closest_first(core: Sequence[CoreLine], found: Candidates) -> list[CoreLine]:
    """Among lines of equal importance, those whose passages match the question best come first."""
    rows = rows_at(found.snapshot, [(line.event_key, line.start) for line in core])
    words, meaning = found.match.words, found.match.meaning
    match = {line: 0 if row is None else words[row] + meaning[row] for line, row in zip(core, rows, strict=True)}
    return sorted(core, key=lambda line: (-line.importance, -match[line]))


def _chosen(evidence: Iterable[Evidence], relevant_only: bool) -> list[Evidence]:
    return [each for each in evidence if each.relevant or not relevant_only]
