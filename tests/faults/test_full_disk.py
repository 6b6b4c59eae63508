"""Wherever in a command the disk fills up, its exit status says whether the change was stored."""

import itertools
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from keepsay import Memory
from keepsay._adapters.cli import cli
from keepsay._store.database import Database


@contextmanager
def disk_that_fills(monkeypatch, *, after):
    """Takes `after` writing transactions, and refuses the rest as SQLite does. Gives the list of refusals."""
    sound, writes, refused = Database.exclusive, itertools.count(), []

    @contextmanager
    def exclusive(database):
        with sound(database) as connection:
            if next(writes) >= after:
                refused.append(True)
                raise sqlite3.OperationalError("database or disk is full")
            yield connection

    with monkeypatch.context() as patch:
        patch.setattr(Database, "exclusive", exclusive)
        yield refused


def opened(store):
    return Memory(store, embedder="none", background=False)


def entries(store):
    with opened(store) as memory:
        memory.export(store.with_suffix(".jsonl"))
    return store.with_suffix(".jsonl").read_text(encoding="utf-8").count("\n")


@pytest.mark.parametrize(
    "command",
    [
        ["add", "I live in Oslo."],
        ["add-many"],
        ["remember", "The boat is red."],
        ["correct", "FACT", "The shed is blue."],
        ["restore", "OUTDATED"],
        ["core", "human", "--set", "I keep bees."],
        ["graph", "merge", "Bo", "Robert"],
        ["graph", "split", "Bo", "MESSAGE"],
        ["vault", "add", "Door code"],
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_a_command_fails_only_if_nothing_was_stored(command, tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    with opened(tmp_path / "first.db") as memory:
        old = memory.remember("The shed is grey.")
        said = memory.add_many(
            {"text": f"Hello {n}.", "speaker": name} for n, name in enumerate(["Bo", "Robert", "Bo"])
        )
        names = {"OUTDATED": old.id, "FACT": memory.correct(old.id, "The shed is green.").id, "MESSAGE": said[0].id}
        memory.consolidate()
    before = entries(tmp_path / "first.db")
    words = [names.get(word, word) for word in command]
    for writes in itertools.count():
        store = tmp_path / f"{writes}.db"
        store.write_bytes((tmp_path / "first.db").read_bytes())
        with disk_that_fills(monkeypatch, after=writes) as refused:
            done = CliRunner().invoke(cli, [*words, "--store", str(store)], json.dumps([{"text": "I row."}]))
        assert (done.exit_code == 0) == (entries(store) > before), (writes, done.output)
        if not refused:
            break
        assert "Free some disk space" in done.stderr
    assert (writes > 0, done.exit_code) == (True, 0)


def test_an_import_fails_only_while_it_is_unfinished_and_says_how_to_finish(tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    (tmp_path / "note.md").write_text("Prune the roses in March.")
    for writes in range(4):
        store = tmp_path / f"{writes}.db"
        with opened(store) as memory:
            with disk_that_fills(monkeypatch, after=writes):
                done = CliRunner().invoke(cli, ["import", str(tmp_path / "note.md"), "--store", str(store)])
            assert (done.exit_code == 0) == any(each.finished for each in memory.imports())
            assert ("waits for" if done.exit_code == 0 else "the same command does the rest") in done.stderr
            memory.import_files(tmp_path / "note.md")
            assert memory.status().events == 1
    assert done.exit_code == 0


def test_a_scrub_with_no_room_fails_the_forget_that_needs_it_and_no_later_command(file_store, monkeypatch):
    def run(*words, writes):
        with disk_that_fills(monkeypatch, after=writes):
            return CliRunner().invoke(cli, [*words, "--store", file_store], env={"KEEPSAY_EMBEDDER": "none"})

    with opened(file_store) as memory:
        gone = memory.add("A passing thought.")
    forgot = run("forget", gone.id, "--json", writes=1)
    assert (forgot.exit_code, "is hidden, but its bytes remain" in forgot.stderr) == (1, True)
    assert run("add", "The boat is red.", writes=1).exit_code == 0
    found = run("search", "boat", writes=0)
    assert (found.exit_code, "red" in found.stdout, "its bytes remain" in found.stderr) == (0, True, True)


def test_output_that_cannot_be_written_has_a_status_of_its_own(file_store):
    command = [sys.executable, "-m", "keepsay", "add", "The boat is red.", "--store", file_store]
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(command, stdout=full, stderr=full, env=os.environ | {"KEEPSAY_EMBEDDER": "none"})
    with opened(file_store) as memory:
        assert (done.returncode, memory.status().events) == (3, 1)
