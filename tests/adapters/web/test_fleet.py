from benchmarks import fleet


def test_killing_a_server_a_worker_and_the_database_loses_doubles_and_leaks_nothing(postgres, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")  # Every restarted worker would load the models again.
    outcome = fleet.run(9, "none", users=10, clients=6)
    assert outcome["acknowledged writes"] > 0
    assert outcome["repeated requests"] > 0
    assert [outcome[name] for name in ("lost", "doubled", "leaked", "unfinished jobs")] == [0, 0, 0, 0]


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
