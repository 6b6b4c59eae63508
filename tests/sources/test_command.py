import json
import tracemalloc

import pytest
from click.testing import CliRunner

from keepsay._adapters.cli import cli, progress
from keepsay._sources.chats import chatgpt
from tests.support.exports import chatgpt_conversation, tree, write, zipped
from tests.support.llm import LLMServer

CHAT = "3/4/26, 7:05 PM - Ana: I keep bees\n3/4/26, 7:06 PM - Bo: <Media omitted>\n"


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    return lambda *arguments: CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def pending(run):
    return json.loads(run("status", "--json").stdout)["pending"]


def many(tmp_path, count):
    return write(tmp_path / "many.json", [{"text": f"I bought {n} tulips.", "at": "2026-03-04"} for n in range(count)])


def test_import_search_list_and_undo(run, tmp_path):
    chat = write(tmp_path / "chat.txt", CHAT)
    refused = run("import", chat)
    assert (refused.exit_code, "--date-order" in refused.stderr) == (1, True)
    assert "nothing was changed: 1 imported" in run("import", chat, "--date-order", "mdy", "--dry-run").stdout
    done = run("import", chat, "--me", "Ana", "--date-order", "mdy")
    assert (done.exit_code, "1 imported, 1 skipped, 0 failed." in done.stdout, pending(run)) == (0, True, {})
    assert json.loads(run("search", "bees", "--json").stdout)[0]["at"].startswith("2026-03-04T19:05")
    [past] = json.loads(run("import", "--list", "--json").stdout)
    assert run("import", "--undo", past["id"], "--dry-run").exit_code == 2
    assert run("import", "--undo", past["id"]).stdout == "Removed 1 event.\n"
    assert json.loads(run("search", "bees", "--json").stdout) == []


def test_an_unknown_file_fails_the_command_but_not_the_other_files(run, tmp_path):
    done = run("import", write(tmp_path / "odd.json", {"a": 1}), write(tmp_path / "a.txt", "Hello"), "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["imported"], report["failed_files"]) == (1, 1, 1)


def test_long_work_is_estimated_and_left_for_later_unless_awaited(run, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(progress, "LONG_WAIT_SECONDS", 0)
    done = run("import", many(tmp_path, 150))
    assert "will take about" in done.stderr
    assert "keepsay consolidate" in done.stderr
    assert pending(run)
    run("import", many(tmp_path, 150), "--wait")
    assert pending(run) == {}


def test_a_large_import_spends_no_tokens_unasked(run, tmp_path):
    with LLMServer({}) as server:
        done = run("import", many(tmp_path, progress.EVENTS_WITHOUT_ASKING + 1), "--llm", server.spec)
        assert (done.exit_code, "--yes" in done.stderr, server.requests) == (0, True, [])
        assert pending(run) == {}
        run("import", tmp_path / "many.json", "--llm", server.spec, "--user", "bo", "--yes")
        assert server.requests


def test_reading_takes_no_more_memory_for_a_longer_export(tmp_path):
    def peak(conversations):
        export = [chatgpt_conversation(str(n), f"{n} words " * 2500) for n in range(conversations)]
        path = write(tmp_path / "export.zip", zipped({"conversations.json": export}))
        tracemalloc.start()
        count = sum(1 for file in tree(path) for _ in chatgpt.read(file))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count == conversations
        return size

    assert peak(300) < peak(75) * 1.2
