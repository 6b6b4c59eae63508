"""A crowded file, a full disk, a read-only folder and a model that hangs."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import event

from keepsay import InputError, StoreError
from keepsay._jobs import background
from tests.support.embedders import WordEmbedder

BUSY = """
import sys
from keepsay import Memory
with Memory(sys.argv[1], embedder="none") as memory:
    for n in range(15):
        kept = memory.add(f"Person{n} lives in Town{sys.argv[2]}.")
        memory.forget(memory.add("A passing thought.").id)
        assert memory.get(kept.id) and memory.search(f"town{sys.argv[2]}")
        if n % 5 == 0:
            memory.consolidate()
"""
UNPRIVILEGED = """
import os, sys
from keepsay import KeepsayError, Memory
Memory(sys.argv[1], embedder="none").close()
os.chmod(os.path.dirname(sys.argv[1]), 0o555)
if os.geteuid() == 0:
    os.chown(sys.argv[1], 65534, -1)
    os.seteuid(65534)
for store in (sys.argv[1], sys.argv[1] + ".new"):
    try:
        Memory(store, embedder="none").add("More")
    except KeepsayError as error:
        print(error)
"""


def test_eight_processes_on_one_file(file_store, open_memory):
    crowd = [subprocess.Popen([sys.executable, "-c", BUSY, file_store, str(n)]) for n in range(8)]
    assert [process.wait() for process in crowd] == [0] * 8
    status = open_memory().consolidate()
    assert (status.events, status.pending) == (8 * 15, {})


def test_a_full_disk_is_named_and_loses_nothing(open_memory):
    memory = open_memory()
    kept = memory.add("Said before the disk filled up.")
    engine = memory._user_store.runtime.database._engine

    # SQLite reports this limit exactly as it reports a full disk.
    @event.listens_for(engine, "checkout")
    def fill_the_disk(connection, *_):
        connection.execute("PRAGMA max_page_count = 1").fetchall()

    with pytest.raises(StoreError, match="Free some disk space"):
        memory.add("Too much to fit. " * 20_000)
    assert memory.search("disk")[0].id == kept.id
    reopened = open_memory()
    reopened.add("Now there is room.")
    assert reopened.consolidate().events == 2


def test_a_read_only_folder_is_named():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", UNPRIVILEGED, f"{folder}/memory.db"]
        environment = os.environ | {"KEEPSAY_CONFIG": f"{folder}/absent.toml"}
        existing, new = subprocess.check_output(command, text=True, env=environment).splitlines()
    assert "must both be writable" in existing
    assert "Permission denied" in new


def test_a_hanging_model_blocks_neither_writes_nor_closing(open_memory, monkeypatch):
    hanging, released = threading.Event(), threading.Event()

    class Hanging(WordEmbedder):
        def embed(self, texts, *, query=False):
            hanging.set()
            released.wait(120)
            return super().embed(texts, query=query)

    monkeypatch.setattr(background, "CLOSE_WAIT_SECONDS", 0.1)
    memory = open_memory(embedder=Hanging(), background=True)
    memory.add("First")
    assert hanging.wait(120)
    memory.add("Second")
    memory.close()
    released.set()
    assert {hit.text for hit in open_memory().search("first second")} == {"First", "Second"}


def test_a_backup_of_a_store_in_use_opens_whole(file_memory, open_memory, tmp_path):
    events = file_memory.add_many({"text": f"Note {n}"} for n in range(50))
    with file_memory._user_store.write() as unfinished:
        unfinished.connection.exec_driver_sql("DELETE FROM events")
        file_memory.backup(tmp_path / "copy.db")
        unfinished.connection.rollback()
    assert open_memory(tmp_path / "copy.db").events().items == events
    with pytest.raises(InputError, match="exists"):
        file_memory.backup(tmp_path / "copy.db")


def test_the_doctor_finds_a_stale_index_and_a_rebuild_mends_it(keepsay, file_store):
    keepsay("add", "The boat is red.")
    assert "problem" not in keepsay("doctor").stdout
    with closing(sqlite3.connect(file_store)) as raw, raw:
        raw.execute("INSERT INTO words (words) VALUES ('delete-all')")
    examined = keepsay("doctor", "--json", check=False)
    (problem,) = [each for each in json.loads(examined.stdout) if each["state"] == "problem"]
    assert (examined.returncode, problem["check"]) == (1, "store")
    assert "keepsay rebuild" in problem["detail"]
    keepsay("rebuild")
    assert "boat" in keepsay("search", "boat").stdout


def test_the_doctor_finds_no_fault_in_a_restored_record(keepsay, file_memory):
    first = file_memory.remember("The shed is green.")
    file_memory.correct(first.id, "The shed is red.")
    file_memory.restore(first.id)
    assert "problem" not in keepsay("doctor").stdout


def test_the_doctor_explains_a_store_that_does_not_open(keepsay, file_store):
    Path(file_store).parent.mkdir()
    Path(file_store).write_text("Not a database. " * 100)
    assert "not a Keepsay store" in keepsay("doctor", check=False).stdout
