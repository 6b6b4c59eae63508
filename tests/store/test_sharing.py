"""Users, threads and processes on one store."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from keepsay import NotFoundError

WRITER = """
import sys
from keepsay import Memory
with Memory(sys.argv[1], embedder="none") as memory:
    for n in range(60):
        print(memory.add(f"Writer {sys.argv[2]} says {n}").id, flush=True)
"""


def test_nothing_crosses_between_users(memory, tmp_path):
    a, b = memory.for_user("a"), memory.for_user("b")
    a.add("Sam likes figs.", ref="same")
    theirs = b.add("Sam likes golf.", ref="same")
    a.consolidate(), b.consolidate()
    a.export(tmp_path / "a.jsonl")
    seen = [a.search("Sam golf"), a.context("Sam golf"), a.status(), (tmp_path / "a.jsonl").read_text()]
    assert "figs" in str(seen)
    assert "golf" not in str(seen)
    for reach in (a.get, a.forget):
        with pytest.raises(NotFoundError):
            reach(theirs.id)


def test_threads_write_and_read_for_two_users_at_once(store, open_memory):
    memory = open_memory(store, background=True)

    def add_and_find(n):
        own = memory.for_user("ab"[n % 2])
        event = own.add(f"Parcel{n} is for {own.user}")
        return event.id in own.search(f"parcel{n}")[0].sources

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(add_and_find, range(100)))
    for user in "ab":
        assert memory.for_user(user).consolidate().pending == {}
        assert [hit.text[-1] for hit in memory.for_user(user).search("for is " + user + " parcel0 parcel1", 200)].count(
            "ab"[user == "a"]
        ) == 0
        assert memory.for_user(user).status().events == 50


def test_processes_create_one_store_together_and_a_killed_one_loses_nothing(store, open_memory):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, store, str(n)], stdout=subprocess.PIPE, text=True)
        for n in range(4)
    ]
    reader = open_memory(store)
    reader.search("writer")
    acknowledged = [writers[0].stdout.readline().strip() for _ in range(20)]
    writers[0].kill()
    for writer in writers:
        acknowledged += writer.communicate()[0].split()
    assert [writer.returncode for writer in writers[1:]] == [0, 0, 0]
    assert len(acknowledged) >= 200
    assert {hit.id for hit in reader.search("writer", 500, kind="event")} >= set(acknowledged)
    if "://" not in store:
        with closing(sqlite3.connect(store)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_cache_notices_anothers_writes_and_forgetting(store, open_memory):
    reader, writer = open_memory(store), open_memory(store)
    old = writer.add("The boat is red.")
    assert reader.search("boat")[0].id == old.id
    writer.forget(old.id)
    new = writer.add("The boat has sunk.")
    assert [hit.id for hit in reader.search("red boat")] == [new.id]
    writer.rebuild()
    assert [hit.id for hit in reader.search("red boat")] == [new.id]
