"""The saved index speeds a new process up, and never changes what it finds."""

import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from keepsay import StoreError
from keepsay._runtime import index, saving
from keepsay._store import index_files, passages, scrub
from tests.support.embedders import WordEmbedder


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    monkeypatch.setattr(saving, "FEWEST_PASSAGES", 10)


@pytest.fixture
def rows_read(monkeypatch):
    """Collects the passages that indexes read from the store."""
    read, outlines = [], passages.outlines
    monkeypatch.setattr(passages, "outlines", lambda *given: (read.extend(rows) or rows for rows in outlines(*given)))
    return read


def fill(memory, animal="heron", **labels):
    events = memory.add_many({"text": f"A {animal} in pond {number}.", **labels} for number in range(12))
    memory.consolidate()
    return events


def files(store):
    return sorted(Path(f"{store}.index").glob("*"))


def saved_bytes(store):
    return b"".join(each.read_bytes() for each in files(store))


def found(memory, question="heron in pond 7"):
    return [(hit.text, hit.score) for hit in memory.search(question)]


@pytest.mark.parametrize("whole_bytes", [1 << 20, 0], ids=["whole vectors", "signs"])
def test_a_new_process_reads_only_what_came_after_the_file(
    open_memory, file_store, rows_read, monkeypatch, whole_bytes
):
    monkeypatch.setattr(index, "WHOLE_VECTOR_BYTES", whole_bytes)
    memory = open_memory()
    fill(memory, session="walk")
    memory.add("The heron left pond 7.", session="walk")
    expected = found(memory)
    rows_read.clear()
    assert (found(open_memory()), len(rows_read)) == (expected, 1)
    (file,) = files(file_store)
    assert sys.platform == "win32" or [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [
        0o600,
        0o700,
    ]


def test_a_small_memory_has_no_file(file_memory, file_store):
    file_memory.add("A heron.")
    file_memory.consolidate()
    assert not Path(f"{file_store}.index").exists()


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[:-300], lambda old: b"?" + old[1:], lambda old: old[:-900] + b"\1" * 900, None],
    ids=["emptied", "cut", "header changed", "rows changed", "deleted"],
)
def test_a_damaged_file_changes_nothing_and_is_made_again(open_memory, file_store, damage):
    fill(first := open_memory())
    expected, (file,), whole, running = found(first), files(file_store), saved_bytes(file_store), open_memory()
    assert found(running) == expected
    file.write_bytes(damage(whole)) if damage else shutil.rmtree(file.parent)
    with open_memory() as later:
        assert found(later) == found(running) == expected
    assert saved_bytes(file_store) == whole


def test_a_restored_backup_ignores_the_file_even_once_it_has_grown_as_far(open_memory, file_store, tmp_path):
    with open_memory() as memory:
        memory.add("An empty pond.")
    shutil.copy(file_store, tmp_path / "backup")
    with open_memory() as memory:
        fill(memory, session="lost")
    lost = shutil.copytree(f"{file_store}.index", tmp_path / "lost")
    shutil.copy(tmp_path / "backup", file_store)
    with open_memory() as memory:
        fill(memory, "otter", session="kept")
    shutil.copytree(lost, f"{file_store}.index", dirs_exist_ok=True)
    assert open_memory().search("otter in pond 7", session="kept")[0].text == "A otter in pond 7."


def test_a_process_that_outlives_a_restore_does_not_save_what_it_had_loaded(open_memory, file_store, tmp_path):
    with open_memory() as memory:
        memory.add("An empty pond.")
    shutil.copy(file_store, tmp_path / "backup")
    fill(lingering := open_memory(), session="lost")
    lingering._user_store.runtime.database.disconnect()
    shutil.copy(tmp_path / "backup", file_store)
    with open_memory() as memory:
        fill(memory, "otter", session="kept")
    shutil.rmtree(f"{file_store}.index")
    lingering.close()
    assert b"kept" in saved_bytes(file_store)
    assert b"lost" not in saved_bytes(file_store)


@pytest.mark.parametrize("added", [1, 3, 5], ids=["fewer", "as many", "more"])
def test_an_open_memory_follows_a_restore(open_memory, file_store, tmp_path, added):
    memory = open_memory(embedder="none")
    memory.add("An empty pond.")
    memory.backup(tmp_path / "backup")
    memory.add_many([{"text": "A heron.", "session": "lost"}] * 3)
    assert memory.search("heron", session="lost")
    with closing(sqlite3.connect(tmp_path / "backup")) as backup, closing(sqlite3.connect(file_store)) as store:
        backup.backup(store)
    memory.add_many([{"text": "An otter.", "session": "kept"}] * added)
    assert [len(memory.search("otter", session=each)) for each in ("kept", "lost")] == [added, 0]


@pytest.mark.parametrize("name", ["another", WordEmbedder().name], ids=["another name", "the same name"])
def test_the_file_follows_a_change_of_embedder(open_memory, file_store, rows_read, name):
    with open_memory(user="ana") as memory:
        fill(memory)
    embedder = WordEmbedder(dimensions=24)
    embedder.name = name
    with open_memory(user="bo", embedder=embedder) as other:
        other.rebuild(reembed=True)
    assert files(file_store) == []
    with open_memory(user="ana", embedder=embedder) as memory:
        memory.consolidate()
        expected = found(memory)
    rows_read.clear()
    assert (found(open_memory(user="ana", embedder=embedder)), rows_read) == (expected, [])


def test_a_new_store_deletes_the_files_of_the_one_before(open_memory, file_store):
    with open_memory() as memory:
        fill(memory)
    assert files(file_store)
    Path(file_store).unlink()
    with open_memory() as memory:
        memory.add("An otter.")
        assert [text for text, _ in found(memory, "otter")] == ["An otter."]
    assert files(file_store) == []


def test_a_scrub_that_may_not_read_the_folder_says_so_and_stays_due(file_memory, file_store, monkeypatch):
    def refuse(folder):
        raise PermissionError(13, "Permission denied")

    first = fill(file_memory)[0]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "iterdir", refuse)
        file_memory.consolidate()
        file_memory.forget(first.id)
        with pytest.raises(StoreError, match="saved index"):
            file_memory.consolidate()
    assert scrub.is_due(file_memory._user_store.runtime.database)


@pytest.mark.parametrize("way", ["forget", "expiry", "delete_user"])
def test_what_is_forgotten_leaves_the_file(open_memory, file_store, rows_read, way):
    memory, now = open_memory(user="ana"), datetime.now(UTC)
    secret = memory.add("I saw a kingfisher.", speaker="Quentin", session="affair", expires_at=now + timedelta(days=1))
    fill(memory)
    assert b"Quentin" in saved_bytes(file_store)
    with memory._user_store.read() as tx:
        before = memory._user_store.runtime.caches.index(tx.user_id).to_save(tx)
    with open_memory(user="ana") as other:
        if way == "expiry":
            other._user_store.runtime.clock = lambda: now + timedelta(days=2)
            other.consolidate()
        else:
            other.forget(secret.id) if way == "forget" else other.delete_user("ana")
    # A process that was saving meanwhile does not put it back.
    index_files.save(memory._user_store.runtime.database, tx.user_id, before)
    assert not any(word in saved_bytes(file_store) for word in (b"Quentin", b"affair"))
    rows_read.clear()
    assert (len(found(open_memory(user="ana"))), rows_read) == (0 if way == "delete_user" else 10, [])


def test_a_folder_that_cannot_be_made_is_no_fault(open_memory, file_store):
    with open_memory() as memory:
        Path(f"{file_store}.index").write_text("Somebody else's file")
        memory.forget(fill(memory)[0].id)
        assert found(memory)[0][0] == "A heron in pond 7."
