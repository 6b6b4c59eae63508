import numpy as np
import pytest

from benchmarks import fleet
from keepsay._runtime import index
from tests.support.embedders import WordEmbedder


def test_killing_a_server_a_worker_and_the_database_loses_doubles_and_leaks_nothing(postgres, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")  # Every restarted worker would load the models again.
    outcome = fleet.run(9, "none", users=10, clients=6)
    assert outcome["acknowledged writes"] > 0
    assert outcome["repeated requests"] > 0
    assert [outcome[name] for name in ("lost", "doubled", "leaked", "unfinished jobs")] == [0, 0, 0, 0]


def test_pgvector_finds_what_a_process_does_not_hold_and_only_the_users_own(postgres, open_memory, monkeypatch):
    store = postgres.new_database()
    writer = open_memory(store)
    writer.for_user("huge").add_many({"text": f"heron number {n}"} for n in range(700))
    small = writer.for_user("small")
    small.add_many({"text": text} for text in ["A heron by the lake", *(f"filler {n}" for n in range(20))])
    small.consolidate(), writer.for_user("huge").consolidate()
    (query,) = WordEmbedder().embed(["heron"])

    def similarities(memory):
        with memory._user_store.read() as tx:
            snapshot = memory._user_store.snapshot(tx)
            return len(snapshot.matrix), snapshot.similarities(query)

    _, exact = similarities(small)
    monkeypatch.setattr(index, "RESIDENT_VECTORS", 5)
    frugal = open_memory(store, "small")
    held, found = similarities(frugal)
    assert (held, int(np.argmax(found))) == (5, 0)
    assert found == pytest.approx(exact, abs=1e-3)
    assert frugal.search("heron")[0].text == "A heron by the lake"


def test_an_export_from_sqlite_gives_the_same_answers_on_postgresql(postgres, open_memory, tmp_path):
    from keepsay._adapters.cli.demo import QUESTIONS, TODAY, conversation
    from keepsay._api.host.conversations import add_drafts

    here, there = open_memory(user="noor"), open_memory(postgres.new_database(), "noor")
    add_drafts(here, conversation())
    here.consolidate()
    here.export(tmp_path / "export.jsonl")
    there.import_files(tmp_path / "export.jsonl")
    there.consolidate()
    for _, question in QUESTIONS:
        assert here.context(question, 400, now=TODAY).text == there.context(question, 400, now=TODAY).text
