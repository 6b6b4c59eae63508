"""Deeply nested JSON gets a clear refusal wherever it comes in."""

import json

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from keepsay._adapters.cli import cli
from keepsay._adapters.mcp.http import http_app
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.serving import AUTHORIZED, TOKEN

# Past our limit, past the serialiser's, and past the parser's.
DEPTHS = [201, 400, 100_000]
HEADERS = AUTHORIZED | {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


@pytest.mark.parametrize("depth", DEPTHS)
def test_in_a_request(file_memory, depth):
    api = TestClient(create_app(file_memory, Rules(token=TOKEN)), "http://localhost", headers=HEADERS)
    task = file_memory.task("Paint the shed")
    task.grow("buy paint", "Bought.")
    for route, body in {
        "add": '{"text": "x", "metadata": %s}',
        "add-many": '{"messages": [{"text": "x", "role": %s}]}',
        "remember": '{"text": "x", "metadata": %s}',
        "search": '{"query": "x", "metadata": %s}',
        "augment": '{"messages": [{"content": "x", "extra": %s}]}',
        "tasks": '{"goal": "x", "checkpoint": %s}',
        f"tasks/{task.id}/compress": '{"checkpoint": %s}',
    }.items():
        answer = api.post(f"/v1/{route}", content=body % nested(depth))
        assert (answer.status_code, "nested more than 200 levels" in answer.text) == (400, True), route
    message = json.loads(nested(190)) | {"content": "x"}
    assert api.post("/v1/augment", json={"messages": [message]}).json()[-1] == message


@pytest.mark.parametrize("depth", DEPTHS)
def test_in_a_command(depth):
    for words in (["augment"], ["add-many"], ["add", "x", "--metadata", nested(depth)]):
        messages = f'[{{"content": "x", "extra": {nested(depth)}}}]'
        done = CliRunner().invoke(cli, words, messages, {"KEEPSAY_EMBEDDER": "none"}, catch_exceptions=False)
        assert (done.exit_code > 0, "nested more than 200 levels" in done.stderr) == (True, True), words


def test_in_settings(tmp_path):
    (tmp_path / "settings.json").write_text(nested(100_000))
    install = CliRunner().invoke(cli, ["hook", "install", "--file", str(tmp_path / "settings.json")])
    assert "was left alone" in install.stderr
    assert (
        "must be a JSON object" in CliRunner().invoke(cli, ["status"], env={"KEEPSAY_RETENTION": nested(5000)}).stderr
    )


def test_in_a_hooks_event(keepsay):
    assert "nested more than 200 levels" in keepsay("hook", input=nested(100_000)).stderr


@pytest.mark.parametrize("depth", DEPTHS)
def test_in_an_mcp_call(file_memory, depth):
    call = '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "remember", "arguments": %s}}'
    app = http_app(file_memory, Rules(token=TOKEN), may_reveal=False, project=None, writable=())
    with TestClient(app, "http://localhost", headers=HEADERS) as client:
        answer = client.post("/mcp", content=call % f'{{"text": {nested(depth)}}}')
    assert (answer.status_code, answer.json()["error"]["message"]) == (400, "Parse error")


def test_in_a_tasks_observation_it_is_only_text(file_memory):
    task = file_memory.task("Read the reply")
    step = task.grow("fetch", nested(100_000))
    assert "fetch" in task.state().text
    assert task.expand(step.id)[0].observation == nested(100_000)
