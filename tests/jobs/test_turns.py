"""Many users share a worker."""

import threading

import pytest

from keepsay._api.host import work
from keepsay._jobs import upkeep
from keepsay._store import jobs
from tests.support.embedders import WordEmbedder
from tests.support.timing import eventually, travel


@pytest.fixture(autouse=True)
def no_trained_models(monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def test_a_job_that_goes_on_and_on_holds_up_no_other_user(store, open_memory):
    started, released = threading.Event(), threading.Event()

    class Slow(WordEmbedder):
        def embed(self, texts, *, query=False):
            if "A very long text." in texts:
                started.set()
                released.wait(300)
            return super().embed(texts, query=query)

    memory = open_memory(store, embedder=Slow(), background=True)
    big, small = memory.for_user("big"), memory.for_user("small")
    big.add("A very long text.")
    try:
        assert started.wait(120)
        small.add("A short one.")
        assert eventually(lambda: not small.status().pending)
        assert big.status().pending == {"embed": 1, "derive": 1}
    finally:
        released.set()
    assert eventually(lambda: not big.status().pending)


def test_only_users_with_something_due_are_visited(store, open_memory, monkeypatch):
    memory = open_memory(store, embedder="none")
    runtime = memory._user_store.runtime
    ana, bo, cy = map(memory.for_user, ("ana", "bo", "cy"))

    def visited():
        with runtime.database.read() as connection:
            due = upkeep.due_users(runtime, connection, "main")
            assert jobs.waiting_users(connection, "main", ["derive", "compare"]) == {}
            assert len(jobs.waiting_users(connection, "main", ["derive", "embed"])) >= 1
        for name in due * 2:  # Upkeep that changes something makes itself due once more.
            upkeep.run_if_due(memory.for_user(name)._user_store)
        return sorted(due)

    ana.add("Hello there.")
    bo.remember("The shed is green.")
    cy.add("Kept for an hour.")
    cy.limits(retention={"*": 1 / 24})
    for each in (ana, bo, cy):
        work.finish(each)
    assert (visited(), visited()) == (["ana", "bo", "cy"], [])
    travel(memory, minutes=11)  # Records wait for ten minutes to be filed under topics.
    assert (visited(), visited()) == (["bo"], [])
    travel(memory, minutes=50)
    assert (visited(), visited(), cy.status().events) == (["cy"], [], 0)
    ana.limits(retention={"*": 30})
    assert visited() == ["ana"]
    monkeypatch.setenv("KEEPSAY_RETENTION", '{"screen": 1}')
    assert (visited(), visited()) == (["ana", "bo", "cy"], [])
    travel(memory, days=-30)
    assert visited() == ["ana", "bo", "cy"]
