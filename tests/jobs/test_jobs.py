import logging
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from keepsay import ModelError
from keepsay._jobs import run
from tests.support.embedders import WordEmbedder
from tests.support.timing import run_due_jobs, travel


class Flaky(WordEmbedder):
    """Refuses any batch that holds one of its `poisons`."""

    def __init__(self, *poisons):
        super().__init__()
        self.poisons = list(poisons)

    def embed(self, texts, *, query=False):
        if any(poison in text for text in texts for poison in self.poisons):
            raise ModelError("The model is away.", retry_after=0)
        return super().embed(texts, query=query)


def test_jobs_are_written_with_the_event_and_outlive_the_process(store, open_memory):
    with open_memory(store) as first:
        first.add("Left for later")
    second = open_memory(store)
    assert second.status().pending == {"embed": 1, "derive": 1}
    assert second.consolidate().pending == {}


def test_the_background_thread_does_the_work(store, open_memory):
    memory = open_memory(store, background=True)
    memory.add("Nobody asks for this to be done")
    deadline = datetime.now(UTC) + timedelta(minutes=2)
    while memory.status().pending and datetime.now(UTC) < deadline:
        time.sleep(0.05)
    assert memory.status().pending == {}


def test_without_the_model_words_still_work_and_it_says_so_once(store, open_memory, caplog):
    embedder = Flaky("")
    memory = open_memory(store, embedder=embedder)
    event = memory.add("The ferry leaves at noon.")
    with caplog.at_level(logging.WARNING, "keepsay"):
        status = memory.consolidate()
        assert [memory.search("ferry")[0].id for _ in range(3)] == [event.id] * 3
    assert caplog.messages == ["Searching by words alone. The model is away."]
    assert status.pending == {"embed": 1}
    assert [(each.stage, each.error, each.attempts) for each in status.failures] == [("embed", "The model is away.", 1)]
    embedder.poisons.clear()
    assert memory.consolidate().pending == {}


def test_an_event_that_keeps_failing_is_set_aside_and_holds_up_no_others(store, open_memory):
    memory = open_memory(store, embedder=Flaky("poison"))
    memory.add_many({"text": "poison" if n == 3 else f"fine {n}"} for n in range(40))
    for _ in range(12):
        run_due_jobs(memory)
        travel(memory, minutes=10)
    (failure,) = memory.status().failures
    assert memory.status().pending == {"embed": failure.events}
    assert failure.events <= 4


def test_a_dead_workers_lease_is_taken_over_and_its_late_result_is_dropped(store, open_memory):
    dead, live = open_memory(store), open_memory(store)
    dead.add("Claimed and never finished")
    batch = run._take_batch(dead._user_store)
    assert not run.run_next(live._user_store)
    travel(live, seconds=run.LEASE_SECONDS + 1)
    assert live.consolidate().pending == {}
    applied = []
    late = run._LeasedBatch(run.Stage("embed", 1, lambda *_: applied.append), batch.lease, 0, batch.epoch)
    run._run(dead._user_store, late, [])
    assert applied == []


def test_an_event_forgotten_during_its_job_leaves_nothing(store, open_memory):
    started, go_on = threading.Event(), threading.Event()

    class Slow(WordEmbedder):
        def embed(self, texts, *, query=False):
            started.set()
            go_on.wait(60)
            return super().embed(texts, query=query)

    memory = open_memory(store, embedder=Slow())
    gone, kept = memory.add("I live in Gone."), memory.add("I keep bees.")
    worker = threading.Thread(target=memory.consolidate)
    worker.start()
    started.wait(60)
    memory.forget(gone.id)
    go_on.set()
    worker.join()
    assert [hit.id for hit in memory.search("live Gone bees")] == [kept.id]
    assert memory.status().pending == {}


def test_vectors_of_two_embedders_are_never_mixed(store, open_memory):
    first = open_memory(store, embedder=WordEmbedder("a", 8))
    first.add("Apples are ripe.")
    first.for_user("bo").add("Pears are ripe.")
    first.consolidate(), first.for_user("bo").consolidate()
    for name, dimensions in (("b", 16), ("c", 8)):
        embedder = WordEmbedder(name, dimensions)
        other = open_memory(store, embedder=embedder)
        other.add(f"Plums of {name} are ripe.")
        assert "--reembed" in other.consolidate().warnings[0]
        assert other.search("apples")[0].text == "Apples are ripe."
        assert embedder.texts == []
    status = other.rebuild(reembed=True)
    assert (status.embedder, status.warnings, status.pending) == ("c", [], {})
    assert other.for_user("bo").status().pending == {"embed": 1}
    assert "made by c" in first.status().warnings[0]
    assert first.search("apples")[0].text == "Apples are ripe."


def test_a_dead_workers_lease_ends_although_the_clock_stepped_back(store, open_memory):
    dead, live = open_memory(store), open_memory(store)
    dead.add("Claimed and never finished")
    run._take_batch(dead._user_store)
    travel(live, days=-30)
    assert not run.run_next(live._user_store)
    travel(live, seconds=run.LEASE_SECONDS + 1)
    assert run.run_next(live._user_store)
    assert live.consolidate().pending == {}


def test_a_worker_whose_clock_is_behind_takes_nothing_from_a_live_one(store, open_memory):
    ahead, behind = open_memory(store), open_memory(store)
    ahead.add("Being worked on")
    batch = run._take_batch(ahead._user_store)
    travel(behind, hours=-1)
    assert not run.run_next(behind._user_store)
    run._run(ahead._user_store, batch, [])
    assert ahead.status().pending == {"derive": 1}


@pytest.mark.parametrize("failures", [1, run.MAX_ATTEMPTS])
def test_a_failed_job_is_tried_again_although_the_clock_stepped_back(store, open_memory, failures):
    embedder = Flaky("poison")
    memory = open_memory(store, embedder=embedder)
    memory.add("poison")
    for _ in range(failures):
        travel(memory, minutes=10)
        memory._user_store.runtime.embedding.wake()
        run_due_jobs(memory)
    embedder.poisons.clear()
    memory._user_store.runtime.embedding.wake()
    run_due_jobs(memory)
    assert [each.attempts for each in memory.status().failures] == [failures]
    travel(memory, days=-30)
    run_due_jobs(memory)
    assert memory.status().pending == {}
