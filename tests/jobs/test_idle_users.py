"""A server or a worker looks after users who send it nothing."""

import os
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from keepsay._jobs import upkeep
from tests.support.serving import serving
from tests.support.timing import eventually


@contextmanager
def working(store):
    command = [sys.executable, "-m", "keepsay", "worker", "--store", store]
    with subprocess.Popen(command, env=os.environ | {"KEEPSAY_EMBEDDER": "none"}) as process:
        try:
            yield
        finally:
            process.terminate()


def add_expired(memory):
    """It was added yesterday, and expired while nothing ran."""
    runtime = memory._user_store.runtime
    clock, runtime.clock = runtime.clock, lambda: datetime.now(UTC) - timedelta(days=1)
    memory.add("The gate is open for an hour.", expires_at=runtime.clock() + timedelta(hours=1))
    runtime.clock = clock


def stored_texts(memory):
    """`events` hides what has expired, so this looks at the table."""
    with memory._user_store.read() as tx:
        return [text for text in tx.connection.exec_driver_sql("SELECT text FROM events").scalars() if text]


@pytest.mark.parametrize("running", [serving, working])
def test_after_a_restart_their_jobs_run_and_their_entries_expire(store, open_memory, running):
    memory = open_memory(store, embedder="none")
    ana, bo = memory.for_user("ana"), memory.for_user("bo")
    ana.add("I keep bees.")
    add_expired(bo)
    assert (ana.status().pending, len(stored_texts(memory))) == ({"derive": 1}, 2)
    with running(store):
        assert eventually(lambda: not ana.status().pending and stored_texts(memory) == ["I keep bees."])


def test_a_fault_in_one_users_upkeep_holds_up_no_other(open_memory, monkeypatch):
    def keep_up(user_store, **options):
        if user_store.user == "ana":
            raise ZeroDivisionError
        return sound(user_store, **options)

    sound = upkeep.keep_up
    monkeypatch.setattr(upkeep, "keep_up", keep_up)
    memory = open_memory(user="ana")
    add_expired(memory.for_user("bo"))
    memory._store.background.start()
    assert eventually(lambda: stored_texts(memory) == [])
