"""Exports, backups, packs and syncs: what they must carry, and what they must not leave behind."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from keepsay import InputError
from tests.support.timing import travel


def test_what_grew_past_a_limit_by_sealing_and_forgetting_is_read_again(file_memory, open_memory, tmp_path):
    metadata = {"password": "hunter22", "padding": "x" * (64 * 1024 - 45)}
    ref = "password=hunter22 ".ljust(500, "r")
    added = [
        file_memory.add("My password is hunter22.", metadata=metadata, ref=ref),
        file_memory.add("Odd characters.", metadata={"odd": "\ud800" * 60_000}),
    ]
    assert len(added[0].ref) > 500
    file_memory.export(tmp_path / "all.jsonl")
    imported = open_memory(tmp_path / "imported.db")
    assert imported.import_files(tmp_path / "all.jsonl").failed == 0
    file_memory.sync(tmp_path / "synced.db")
    for other in (imported, open_memory(tmp_path / "synced.db")):
        assert [other.get(each.id) for each in added] == added


def test_an_edited_export_is_still_held_to_the_limits(file_memory, tmp_path):
    file_memory.add("A note.", session="short")
    file_memory.export(tmp_path / "all.jsonl")
    (tmp_path / "all.jsonl").write_text((tmp_path / "all.jsonl").read_text().replace("short", "s" * 501))
    with pytest.raises(InputError, match="over the limit"):
        file_memory.for_user("bo").import_files(tmp_path / "all.jsonl")


def test_an_import_never_moves_words_under_a_blanking(file_memory, tmp_path):
    event = file_memory.add("My nickname is hunter22. I live in Rome. I work at Acme.")
    file_memory.consolidate()
    file_memory.forget(next(each.id for each in file_memory.records().items if "Rome" in each.text))
    file_memory.export(path := tmp_path / "all.jsonl")
    # As if the store that wrote it had missed a secret that this one would find.
    path.write_text(path.read_text(encoding="utf-8").replace("nickname", "password"), encoding="utf-8")
    other = file_memory.for_user("bo")
    other.import_files(path)
    assert other.get(event.id).text == file_memory.get(event.id).text.replace("nickname", "password")


@pytest.mark.parametrize("way", ["export", "sync", "pack"])
def test_what_has_expired_does_not_leave(open_memory, tmp_path, way):
    memory, now = open_memory(), datetime.now(UTC)
    memory.add("I keep bees.")
    memory.add("The zebra is in the shed.", ref="z")
    memory.add("The zebra is in the attic.", ref="z", expires_at=now + timedelta(days=1))
    travel(memory, days=2)
    if way == "export":
        memory.export(tmp_path / "all.jsonl")
        left = (tmp_path / "all.jsonl").read_text()
    elif way == "sync":
        memory.sync(tmp_path / "other.db")
        left = str(open_memory(tmp_path / "other.db").events())
    else:
        left = str(memory.packs.choose(everything=True, sources=True))
    assert ("bees" in left, "zebra" in left) == (True, False)


KILLED = """
import os, signal, sys
from keepsay import Memory
memory = Memory(sys.argv[1], embedder="none", background=False)
items = memory.packs.choose(everything=True, sources=True)
write = {"export": memory.export, "backup": memory.backup, "pack": lambda path: memory.packs.create(path, items)}
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
write[sys.argv[2]](sys.argv[3])
"""


@pytest.mark.parametrize("way", ["export", "backup", "pack"])
def test_a_killed_copy_leaves_no_file(file_memory, file_store, tmp_path, way):
    file_memory.add("I keep bees.")
    (folder := tmp_path / "out").mkdir()
    command = [sys.executable, "-c", KILLED, file_store, way, folder / "copy"]
    file_memory.packs.key()
    killed = subprocess.run(command, env=os.environ | {"TMPDIR": str(folder)}, check=False)
    assert (killed.returncode, list(folder.iterdir())) == (-signal.SIGKILL, [])


@pytest.mark.parametrize("can_link", [True, False])
def test_an_export_replaces_the_last_one_and_stays_private(file_memory, tmp_path, monkeypatch, can_link):
    if not can_link:
        monkeypatch.setattr(os, "link", Mock(side_effect=OSError))
    (folder := tmp_path / "out").mkdir()
    for text in ("First note.", "Second note."):
        file_memory.add(text)
        file_memory.export(folder / "all.jsonl")
        assert text in (folder / "all.jsonl").read_text()
    assert [(each.name, each.stat().st_mode & 0o777) for each in folder.iterdir()] == [("all.jsonl", 0o600)]
