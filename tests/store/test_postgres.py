"""The ways in which hosted PostgreSQL is reached and set up."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import psycopg
import pytest

from keepsay._runtime import index
from tests.support.postgres import NotInstalledError, free_port


@pytest.fixture(autouse=True)
def no_trained_models(monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def lives_a_life(memory):
    for number in range(3):  # That is enough for the driver to prepare statements, if it may.
        memory.add(f"Hive {number} of {memory.user} is calm.")
        assert memory.search(f"hive {number}")[0].text == f"Hive {number} of {memory.user} is calm."
    record = memory.remember("The shed is green.")
    memory.correct(record.id, "The shed is red.")
    memory.add("My password is hunter2-Xq9")
    status = memory.consolidate()
    assert (status.pending, status.failures) == ({}, [])
    assert "The shed is red." in memory.context("What colour is the shed?").text
    assert memory.topics.list() is not None
    assert memory.forget(everything=True) >= 6


def test_behind_pgbouncer_with_pgvector_in_another_schema(postgres, open_memory, monkeypatch):
    """Neither schema is on this role's own search path."""
    direct = postgres.new_database()
    name = direct.rpartition("/")[2]
    with psycopg.connect(direct, autocommit=True) as administrator:
        administrator.execute(
            'CREATE ROLE pooled LOGIN; DROP SCHEMA public; CREATE SCHEMA "Add-ons";'
            'CREATE EXTENSION vector SCHEMA "Add-ons"; GRANT USAGE ON SCHEMA "Add-ons" TO pooled;'
            f"GRANT CREATE ON DATABASE {name} TO pooled"
        )
    monkeypatch.setattr(index, "WHOLE_VECTOR_BYTES", 0)  # Then searches read vectors too.
    try:
        with postgres.pooled("pooled", connections=2) as port, ThreadPoolExecutor(3) as threads:
            memory = open_memory(f"postgresql://pooled@127.0.0.1:{port}/{name}", background=True)
            list(threads.map(lives_a_life, (memory.for_user(f"user-{number}") for number in range(3))))
            memory.close()
    except NotInstalledError as error:
        pytest.skip(str(error))


def test_several_hosts_and_sockets(postgres, open_memory):
    store = postgres.new_database()
    open_memory(store).add("The boat is red.")
    name, port, closed = store.rpartition("/")[2], postgres.port, free_port()
    for url in (
        f"postgresql://keepsay:hunter2@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        f"postgres://keepsay:hunter2/x@[::1]:{closed},127.0.0.1:{port}/{name}?target_session_attrs=any",
        f"postgresql://keepsay@/{name}?host=127.0.0.1:{closed}&host=127.0.0.1:{port}&password=hunter2",
        f"postgresql://keepsay@{quote(str(postgres.sockets), safe='')}:{port}/{name}",
        f"postgresql:///{name}?host={postgres.sockets}&port={port}&user=keepsay",
    ):
        status = open_memory(url).status()
        assert (status.events, str(port) in status.store, "hunter2" in status.store) == (1, True, False)


def test_a_connection_that_the_server_closed_is_replaced_unnoticed(postgres, open_memory):
    store = postgres.new_database()
    memory = open_memory(store)
    memory.add("Before.")
    with psycopg.connect(store, autocommit=True) as administrator:
        others = "datname = current_database() AND pid != pg_backend_pid()"
        administrator.execute(f"SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE {others}")
    memory.add("After.")
    assert memory.status().events == 2
