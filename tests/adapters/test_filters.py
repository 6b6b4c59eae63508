"""Filters and refs reach the command line, REST and MCP."""

import asyncio
import json

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from mcp import Client

from keepsay._adapters.cli import cli
from keepsay._adapters.mcp.server import build
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from keepsay._api.host import keys
from tests.support.serving import AUTHORIZED, TOKEN

MANY = {"seats": {"gte": 10}}
WHERE = {"scope": ["web", "api"], "metadata": MANY}


@pytest.fixture
def accounts(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    memory = open_memory(embedder="none")
    for ref, scope, seats in [("kiln", "web", 3), ("loom", "api", 10), ("mill", "ops", 40)]:
        memory.remember(f"The {ref} invoice is late.", "semantic", ref=ref, scope=scope, metadata={"seats": seats})
    return memory


def named(text):
    return [ref for ref in ("kiln", "loom", "mill") if ref in text]


def test_the_command_line(accounts, file_store):
    def run(*arguments, input=None):
        done = CliRunner().invoke(cli, [*arguments, "--store", file_store], input=input)
        assert done.exit_code == 0, done.output
        return done.output

    flags = ("--scope", "web", "--scope", "api", "--metadata", json.dumps(MANY))
    for command in (["search", "invoice"], ["ask", "Which invoice is late?"], ["records"]):
        assert named(run(*command, *flags)) == ["loom"], command
    assert named(run("chat", *flags, input="Which invoice is late?\n")) == ["loom"]
    assert named(run("get", "--ref", "mill")) == ["mill"]
    run("forget", "--metadata", json.dumps(MANY), "--metadata", '{"seats": {"lt": 20}}')
    assert named(run("records")) == ["kiln", "mill"]


def test_rest(accounts):
    api = TestClient(create_app(accounts, Rules(token=TOKEN)), "http://localhost", headers=AUTHORIZED)
    (hit,) = api.post("/v1/search", json={"query": "invoice", **WHERE}).json()
    assert (hit["ref"], hit["scope"], hit["metadata"]) == ("loom", "api", {"seats": 10})
    for route, field in [("ask", "question"), ("chat", "message")]:
        assert named(api.post(f"/v1/{route}", json={field: "Which invoice is late?", **WHERE}).text) == ["loom"]
    for route in ("/v1/events", "/v1/records"):
        assert named(api.get(route, params=WHERE | {"metadata": json.dumps(MANY)}).text) == ["loom"]
        assert named(api.get(route, params={"scope": "web"}).text) == ["kiln"]
        assert api.get(route, params={"metadata": '{"seats": {"over": 1}}'}).status_code == 400
    assert named(api.get("/v1/memories", params={"ref": "mill"}).text) == ["mill"]
    writes_only = {"Authorization": f"Bearer {keys.create(accounts, ['write'])[1]}"}
    assert api.post("/v1/forget", json=WHERE, headers=writes_only).status_code == 403
    assert api.post("/v1/forget", json=WHERE).json() == {"forgotten": 1}


@pytest.mark.parametrize("tool", ["search", "context"])
def test_mcp(accounts, tool):
    async def call(filters):
        async with Client(build(accounts, may_reveal=False)) as client:
            result = await client.call_tool(tool, {"query": "invoice", "scope": ["web", "api"], "filters": filters})
            return result.content[0].text

    assert named(asyncio.run(call({"metadata": MANY}))) == ["loom"]
    assert "There is no filter 'max_tokens'" in asyncio.run(call({"max_tokens": 5}))
