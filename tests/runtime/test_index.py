"""The cache that catches up, held to plain references."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from keepsay._recall import match
from keepsay._runtime import index
from keepsay._runtime.snapshot import Snapshot
from keepsay._runtime.vector_math import quantize
from keepsay._store import vectors
from tests.support.embedders import WordEmbedder

START = datetime(2024, 1, 1, tzinfo=UTC)


def test_sessions_are_chained_in_order_of_time_however_they_arrive(file_memory):
    chance, user_store, added = random.Random(0), file_memory._user_store, []
    for step in range(40):
        messages = [
            {"text": "Hi", "session": chance.choice(["a", "b", None]), "at": START + timedelta(days=step - lateness)}
            for lateness in chance.choices([0, 0, 0, 1, 5, 50], k=chance.randint(1, 4))
        ]
        added += file_memory.add_many(messages)
        if step % 9 == 8:
            file_memory.forget(added.pop(chance.randrange(len(added))).id)
        previous, following = [-1] * len(added), [-1] * len(added)
        for session in ("a", "b", None):
            rows = sorted((event.at, row) for row, event in enumerate(added) if event.session == session)
            for (_, earlier), (_, later) in pairwise(rows):
                previous[later], following[earlier] = earlier, later
        with user_store.read() as tx:
            snapshot = user_store.snapshot(tx)
            assert (snapshot["previous"].tolist(), snapshot["next"].tolist()) == (previous, following)


@pytest.mark.parametrize("whole_bytes", [1 << 20, 75 * 384], ids=["whole vectors", "signs from the second round"])
def test_the_scan_gives_cosines_as_vectors_come_and_go(memory, monkeypatch, whole_bytes):
    monkeypatch.setattr(index, "WHOLE_VECTOR_BYTES", whole_bytes)
    chance, user_store, expected = np.random.default_rng(0), memory._user_store, {}
    query = chance.standard_normal(384, np.float32)
    for _ in range(3):
        events = memory.add_many({"text": f"Note {number}"} for number in range(50))
        with user_store.read() as tx:
            keys = user_store.snapshot(tx)["key"][-50:].tolist()
        # In another order than their passages, and for all but one of them.
        keys, rows = keys[:0:-1], chance.standard_normal((49, 384), np.float32)
        with user_store.write() as tx:
            vectors.add(tx, keys, quantize(rows))
        expected |= zip(keys, rows @ query / np.linalg.norm(rows, axis=1) / np.linalg.norm(query), strict=True)
        for doomed in (None, events[7]):
            if doomed:
                memory.forget(doomed.id)
            with user_store.read() as tx:
                snapshot = user_store.snapshot(tx)
                exact = [expected.get(key, np.nan) for key in snapshot["key"].tolist()]
                np.testing.assert_allclose(snapshot.similarities(query), exact, atol=0.003)


class CrowdedEmbedder(WordEmbedder):
    """All of its vectors point much the same way, as e5's do."""

    def embed(self, texts, *, query=False):
        rows = super().embed(texts) + 0.15
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("embedder", [WordEmbedder, CrowdedEmbedder])
def test_signs_lead_to_the_hits_that_whole_vectors_give(open_memory, monkeypatch, embedder):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    chance, words = random.Random(0), [f"word{number}" for number in range(150)]
    texts = [" ".join(chance.sample(words, 4)) for _ in range(800)]
    whole = open_memory(embedder=embedder(dimensions=384))
    whole.add_many({"text": text, "session": str(number)} for number, text in enumerate(texts))
    whole.consolidate()
    # The word index is left out, so that only the vectors can find a passage.
    monkeypatch.setattr(Snapshot, "postings", lambda snapshot, term: np.empty(0, np.intp))
    questions = [text.rpartition(" ")[0] for text in texts[::80]]
    expected = [[hit.text for hit in whole.search(question, 3)] for question in questions]
    monkeypatch.setattr(index, "WHOLE_VECTOR_BYTES", 0)
    monkeypatch.setattr(match, "POOL", 50)
    monkeypatch.setattr(match, "POOL_PER_WANTED", 0)
    frugal = open_memory(embedder=embedder(dimensions=384))
    assert [[hit.text for hit in frugal.search(question, 3)] for question in questions] == expected
    assert frugal.search(questions[0], session="5")[0].text == texts[5]
    assert frugal._user_store.runtime.caches.size < whole._user_store.runtime.caches.size / 1.5


def test_a_read_that_began_before_a_write_sees_none_of_it(memory):
    memory.add("A heron.", session="walk")
    with memory._user_store.read() as earlier:
        memory.add("Another heron.", session="walk")
        assert len(memory.search("another")) == 2
        snapshot = memory._user_store.snapshot(earlier)
        assert (snapshot.postings("heron").tolist(), snapshot["next"].tolist()) == ([0], [-1])
        assert memory._user_store.runtime.caches.index(earlier.user_id).size == 2
    with memory._user_store.read() as tx:
        assert memory._user_store.snapshot(tx).postings("heron").tolist() == [0, 1]


def test_the_caches_keep_to_their_limit(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_CACHE_MB", "1")
    memory = open_memory(embedder=WordEmbedder(dimensions=8192))
    users = [memory.for_user(f"user-{number}") for number in range(20)]
    for each in users:
        each.add(f"A heron for {each.user}.")
    for each in users * 2:
        assert each.search("heron")[0].text == f"A heron for {each.user}."
        assert memory._user_store.runtime.caches.size <= 1 << 20
    assert memory._user_store.runtime.caches.size > 1 << 19
