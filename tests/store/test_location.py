"""Where a store is, and its password, are told to nobody who should not know."""

import asyncio

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from mcp.server.mcpserver.exceptions import ToolError

from keepsay import InputError, Memory, StoreError
from keepsay._adapters.cli import cli
from keepsay._adapters.mcp.server import build
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.postgres import Postgres
from tests.support.serving import AUTHORIZED, TOKEN


@pytest.mark.parametrize(
    "store",
    [
        "host=127.0.0.1 dbname=memory password=hunter2",
        " user = ana password = 'hunter2 a/b'",
        "sslmode=require password=hunter2://x",
        "password=hunter2",
        "Server=127.0.0.1;User Id=ana;Password=hunter2",
        "postgresql:/ana:hunter2@127.0.0.1/memory",
        "ana:hunter2@127.0.0.1/memory",
        "postgresql://ana:x@hunter2@127.0.0.1/memory",
    ],
)
def test_a_connection_string_that_is_no_url_is_refused_and_not_repeated(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="postgresql://user:password@host") as refused:
        Memory(store, embedder="none")
    assert "hunter2" not in str(refused.value)
    for words in (["sync", store], ["hook", "settings", "--store", store]):
        done = CliRunner().invoke(cli, words, env={"KEEPSAY_EMBEDDER": "none"})
        assert (done.exit_code, "hunter2" in done.output) == (1, False)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["user=ana/memory.db", "ana@home.db", "./host=laptop", "notes 10:30.db"])
def test_a_path_may_look_a_little_like_one(name, tmp_path, monkeypatch, open_memory):
    monkeypatch.chdir(tmp_path)
    open_memory(name).add("The boat is red.")
    assert open_memory(name.removeprefix("./")).status().events == 1


def test_clients_are_not_told_where_postgres_is(postgres, open_memory, caplog):
    server = Postgres()  # One of its own, since it is stopped.
    with server:
        store = server.new_database()
        memory = open_memory(store)
        token = CliRunner().invoke(cli, ["keys", "create", "--store", store, "--scope", "read"]).stdout.strip()
        users_key = {"Authorization": f"Bearer {token}"}
        api = TestClient(create_app(memory, Rules(token=TOKEN)), "http://localhost", headers=AUTHORIZED)
        mcp = build(memory, may_reveal=False)
        assert api.get("/v1/status").json()["store"] == store
        assert api.get("/v1/status", headers=users_key).json()["store"] == "PostgreSQL"
        server.stop()
        try:
            answers = [api.get("/v1/status"), api.get("/v1/status", headers=users_key), api.get("/readyz")]
            with pytest.raises(ToolError, match="cannot be used just now") as told:
                asyncio.run(mcp.call_tool("context", {"query": "boat"}))
            with pytest.raises(StoreError, match=str(server.port)):
                memory.status()
        finally:
            server.start()
    assert [answer.status_code for answer in answers] == [503] * 3
    for text in (*(answer.text for answer in answers), str(told.value)):
        assert not any(part in text for part in ("127.0.0.1", str(server.port), "keepsay@"))
    assert str(server.port) in caplog.text
