"""The process that a hook leaves behind, through the arguments that release 0.1 wrote into Claude Code's settings."""

import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from keepsay import Memory
from keepsay._adapters.hooks import helper
from keepsay._api.host.held import HeldStore

# The command without its deadlines, which a busy machine would miss.
PATIENT = """
from keepsay.__main__ import main
from keepsay._adapters.hooks import channel, run
run.DEADLINE_SECONDS = channel.GREETING_SECONDS = 120
main()
"""


class Hook:
    def __init__(self, store, folder):
        self.store, self._sockets = store, folder / f"keepsay-{os.getuid()}"

    def prompt(self, text, user="ana"):
        """What the host is told, and whether a helper did the work."""
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": text, "cwd": "/shop"})
        command = [sys.executable, "-Ximporttime", "-P", "-c", PATIENT, "hook", "--store", self.store, "--user", user]
        done = subprocess.run(command, input=event, capture_output=True, text=True, check=True)
        assert "keepsay hook:" not in done.stderr
        return done.stdout, not any(module in done.stderr for module in ("sqlalchemy", "click", "dataclasses"))

    def wait_for_helpers(self, count):
        wait_until(lambda: len(self.sockets()) == count)

    def sockets(self):
        return sorted(self._sockets.glob("*"))


def wait_until(is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def hook(file_store, monkeypatch):
    folder = Path(tempfile.mkdtemp())  # A socket's path must be short.
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    monkeypatch.delenv("KEEPSAY_HOOK_HELPER_SECONDS")
    yield (hook := Hook(file_store, folder))
    # A helper ends when its store is deleted.
    shutil.rmtree(Path(file_store).parent)
    hook.wait_for_helpers(0)
    shutil.rmtree(folder)


def test_a_helper_answers_later_prompts_from_the_store_as_it_is_now(hook):
    assert hook.prompt("The staging database listens on port 6543.") == ("", False)
    hook.wait_for_helpers(1)
    assert hook.sockets()[0].parent.stat().st_mode & 0o777 == 0o700
    told, by_helper = hook.prompt("Which port does the staging database listen on?")
    assert ("6543" in told, by_helper) == (True, True)

    with Memory(hook.store, "ana", background=False) as memory:
        assert memory.forget(memory.search("6543")[0].id) == 1
        memory.add("The staging database listens on port 7777.")
    told, by_helper = hook.prompt("Tell me the port that the staging database listens on.")
    assert ("6543" in told, "7777" in told, by_helper) == (False, True, True)

    # Once it has done the slow path, it closes the store's files.
    wait_until(lambda: not Path(f"{hook.store}-wal").exists())
    assert b"6543" not in Path(hook.store).read_bytes()
    with Memory(hook.store, "ana", background=False) as memory:
        assert (memory.status().events, memory.status().pending) == (3, {})

    assert hook.prompt("Which port does the staging database listen on?", user="bo") == ("", False)
    hook.wait_for_helpers(2)


def test_a_helper_does_not_answer_from_a_store_that_was_restored_or_with_old_settings(hook, tmp_path):
    with Memory(hook.store, "ana", background=False) as memory:
        memory.add("The staging database listens on port 6543.")
        memory.backup(tmp_path / "backup.db")
    hook.prompt("The queue is called orders.")
    hook.wait_for_helpers(1)
    assert hook.prompt("The cache is called pantry.")[1]
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup, closing(sqlite3.connect(hook.store)) as store:
        backup.backup(store)
    told, by_helper = hook.prompt("Which port does the staging database listen on?")
    assert ("6543" in told, by_helper) == (True, False)

    hook.wait_for_helpers(1)
    (config := Path(os.environ["KEEPSAY_CONFIG"])).parent.mkdir()
    config.write_text("hook_helper_seconds = 1")
    assert not hook.prompt("Thanks.")[1]
    hook.wait_for_helpers(1)
    hook.wait_for_helpers(0)


def test_a_held_store_notices_that_its_open_file_was_replaced(file_memory, file_store, tmp_path):
    file_memory.add("The staging database listens on port 6543.")
    file_memory.backup(other := tmp_path / "other.db")
    held = HeldStore(file_memory)
    assert held.is_same()
    for file in Path(file_store).parent.iterdir():
        file.unlink()
    other.rename(file_store)
    assert (held.is_in_place(), held.is_same()) == (False, False)


def test_a_helper_that_starts_late_does_not_bring_back_a_deleted_store(file_store, monkeypatch):
    monkeypatch.setenv("KEEPSAY_STORE", file_store)
    monkeypatch.setattr(sys, "stdin", io.StringIO("null"))
    helper.main()
    assert not Path(file_store).exists()


def test_a_folder_that_others_can_enter_is_not_used(hook):
    hook.prompt("The staging database listens on port 6543.")
    hook.wait_for_helpers(1)
    (address,) = hook.sockets()
    address.parent.chmod(0o755)
    told, by_helper = hook.prompt("Which port does the staging database listen on?")
    assert ("6543" in told, by_helper) == (True, False)
