import shutil
import socket
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from keepsay import InputError, Memory, StoreError
from keepsay._store import upgrade


def test_the_file_is_private(file_memory, file_store):
    file_memory.add("Mine")
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path(file_store).parent.iterdir()} == {0o600}


def test_settings_come_from_arguments_then_environment_then_file(tmp_path, monkeypatch):
    config = tmp_path / "config.toml"
    config.write_text(f'store = "{tmp_path}/filed.db"\nuser = "filed"\nembedder = "none"')
    monkeypatch.setenv("KEEPSAY_CONFIG", str(config))
    monkeypatch.delenv("KEEPSAY_STORE")
    with Memory() as memory:
        assert (memory.status().store, memory.user) == (f"{tmp_path}/filed.db", "filed")
    monkeypatch.setenv("KEEPSAY_USER", "exported")
    with Memory() as memory, Memory(user="given") as given:
        assert (memory.user, given.user) == ("exported", "given")


def test_the_default_store_is_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("KEEPSAY_STORE")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    with Memory() as memory:
        assert Path(memory.status().store).is_relative_to(tmp_path.resolve())


def test_a_newer_store_is_refused_untouched(store, open_memory):
    memory = open_memory(store)
    with memory._user_store.write() as tx:
        tx.connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    memory.close()
    before = None if "://" in store else Path(store).read_bytes()
    with pytest.raises(StoreError, match="newer Keepsay"):
        Memory(store)
    assert before is None or Path(store).read_bytes() == before


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    """Adds a migration whose body is the given code."""

    def add(body):
        folder = shutil.copytree(upgrade.MIGRATIONS, tmp_path / "migrations")
        latest = max(path.name[:4] for path in folder.glob("versions/[0-9]*.py"))
        script = f"from alembic import op\nrevision = '9000'\ndown_revision = '{latest}'\ndef upgrade():\n    {body}\n"
        (folder / "versions/9000_next.py").write_text(script)
        monkeypatch.setattr(upgrade, "MIGRATIONS", folder)

    return add


def test_a_migration_keeps_the_data_and_backs_up_a_file_first(store, open_memory, next_format):
    with open_memory(store) as memory:
        event = memory.add("From before")
    next_format("op.execute('CREATE TABLE later (x INTEGER)')")
    assert open_memory(store).get(event.id) == event
    if "://" not in store:
        (backup,) = Path(store).parent.glob("memory.db.format-*.backup")
        assert stat.S_IMODE(backup.stat().st_mode) == 0o600
        with closing(sqlite3.connect(backup)) as copy:
            assert copy.execute("SELECT text FROM events").fetchall() == [("From before",)]
            assert not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'later'").fetchall()


def test_a_failed_migration_changes_nothing(store, open_memory, next_format, monkeypatch):
    with open_memory(store) as memory:
        event = memory.add("From before")
    current = upgrade.MIGRATIONS
    next_format("op.execute('DELETE FROM events'); op.execute('nonsense')")
    with pytest.raises(StoreError):
        Memory(store)
    monkeypatch.setattr(upgrade, "MIGRATIONS", current)
    assert open_memory(store).get(event.id) == event


def test_foreign_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database at all. " * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE users (name)")
    for name, cause in (("notes.txt", "not a Keepsay store"), ("other.db", "another program")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=cause):
            Memory(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_truncated_file_says_that_it_is_damaged(file_memory, file_store):
    file_memory.add_many({"text": f"Note {n}"} for n in range(500))
    file_memory.close()
    Path(file_store).write_bytes(Path(file_store).read_bytes()[:30_000])
    with pytest.raises(StoreError, match="damaged"):
        Memory(file_store)


@pytest.mark.parametrize("location", ["", ":memory:", ".", "mysql://host/db", 5])
def test_other_locations_are_refused(location):
    with pytest.raises(InputError):
        Memory(location)


def test_an_absent_server_is_named_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match=r"127\.0\.0\.1") as caught:
            Memory(f"postgresql://ana:hunter2@127.0.0.1:{unused.getsockname()[1]}/db")
    assert "hunter2" not in str(caught.value)


def test_a_closed_memory_says_so_but_closing_another_users_view_closes_nothing(file_memory):
    file_memory.for_user("bo").close()
    file_memory.add("Still open")
    file_memory.close()
    file_memory.close()
    with pytest.raises(StoreError, match="closed"):
        file_memory.add("Too late")


def test_no_network_and_no_growth_in_threads(open_memory, monkeypatch):
    warm = open_memory(embedder=None)
    warm.add("Fetch the model, if this machine lacks it.")
    warm.consolidate()
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    threads = threading.active_count()
    with open_memory(embedder=None, background=True) as memory:
        for n in range(100):
            memory.add(f"Message {n}")
            memory.search("message")
        # Two stay. A batch that is running has its own, one for its lease and up to four for a model.
        assert threading.active_count() <= threads + 8
    assert (attempts, threading.active_count()) == ([], threads)


def test_importing_the_package_loads_nothing_heavy():
    probe = "import sys, keepsay; print({'numpy', 'sqlalchemy', 'pydantic', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_a_search_loads_nothing_that_only_other_commands_need(keepsay, real_memory):
    real_memory.add("The boiler was serviced in March.")
    real_memory.search("This downloads the embedder, if this machine lacks it.")
    done = keepsay("search", "heating", env={"KEEPSAY_EMBEDDER": "", "PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ("boiler" in done.stdout, "onnxruntime" in loaded) == (True, True)
    libraries = {"alembic", "babel", "cryptography", "httpx", "huggingface_hub.utils", "pydantic", "rich"}
    assert not loaded & {*libraries, "sqlalchemy.dialects.postgresql.base", "keepsay._api.derived", "keepsay._jobs.run"}
