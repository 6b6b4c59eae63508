"""The routes that the app alone needs, and the ways to open it."""

import threading
import webbrowser

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from keepsay._adapters.cli.demo import demo_command
from keepsay._adapters.web import server
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import LOOPBACK, Rules
from keepsay._api.host import keys
from keepsay._sources.screen.watcher import Watcher
from tests.support.serving import AUTHORIZED, TOKEN


def client(memory, **rules):
    return TestClient(create_app(memory, Rules(token=TOKEN, **rules)), "http://localhost", headers=AUTHORIZED)


def test_the_page_needs_no_token_and_has_a_strict_policy(file_memory):
    api = client(file_memory)
    del api.headers["Authorization"]
    page, script = api.get("/"), api.get("/static/main.js")
    assert "<title>Keepsay</title>" in page.text
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert script.headers["Content-Type"].startswith("text/javascript")
    assert api.get("/static/%2e%2e/gate.py").json()["error"]["code"] == "not_found"


def test_a_conversation_is_of_one_session_and_leaves_out_what_has_expired(memory):
    lines = ["First.", "Second.", "Gone.", "I live in Lyon.", "Fifth."]
    said = [
        memory.add(text, session="a", at="2024-01-01", expires_at="2024-02-01" if text == "Gone." else None)
        for text in lines
    ]
    memory.add("Elsewhere.", session="b", at="2024-01-01")
    memory.consolidate()
    api = client(memory)
    found = api.get(f"/v1/memories/{said[3].id}/conversation").json()
    assert [each["text"] for each in found["before"]] == ["First.", "Second."]
    assert [each["text"] for each in found["after"]] == ["Fifth."]
    (record,) = found["records"]
    assert api.get(f"/v1/memories/{record['id']}/conversation").status_code == 400
    alone = api.get(f"/v1/memories/{memory.add('Alone.').id}/conversation").json()
    assert alone["before"] == alone["after"] == []


def test_the_watcher_is_only_for_the_person_at_the_screen(memory):
    _, key = keys.create(memory, ["read", "write"], admin=True)
    own, reachable = client(memory), client(memory, hosts={*LOOPBACK, "memory.example"})
    for api, sent, allowed in [
        (own, {}, not memory.status().store.startswith("postgresql")),
        (own, {"params": {"user": "another"}}, False),
        (own, {"headers": {"Authorization": f"Bearer {key}"}}, False),
        (reachable, {}, False),
    ]:
        assert api.get("/v1/me", **sent).json()["can_watch"] is allowed
        assert api.get("/v1/watch", **sent).status_code == (200 if allowed else 403)
        assert api.post("/v1/watch/forget", json={}, **sent).status_code == (200 if allowed else 403)


def test_the_watcher_is_started_as_asked_and_stopped_at_shutdown(file_memory, monkeypatch):
    calls = []
    monkeypatch.setattr(Watcher, "start", lambda _, **options: calls.append(options))
    monkeypatch.setattr(Watcher, "stop", lambda _: calls.append("stop"))
    with client(file_memory) as api:
        api.post("/v1/watch/start", json={"exclude": ["bank"]})
        assert api.get(f"/v1/watch/thumbnails/{file_memory.add('No picture.').id}").status_code == 204
    assert calls == [{"exclude": ("bank",)}, "stop"]


@pytest.mark.parametrize("opens", [True, False])
def test_the_demo_opens_the_app_only_if_asked(monkeypatch, opens):
    opened, callers, has_opened = [], [], threading.Event()

    def serve(app, host, port, announce):
        announce("http://localhost:1")
        has_opened.wait(30)
        callers.append(TestClient(app, "http://localhost", headers=AUTHORIZED).get("/v1/me").json()["user"])

    monkeypatch.setattr(server, "serve", serve)
    monkeypatch.setattr(webbrowser, "open", lambda address: (opened.append(address), has_opened.set()))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    settings = {"KEEPSAY_TOKEN": TOKEN, "KEEPSAY_EMBEDDER": "none"}
    done = CliRunner().invoke(demo_command, ["--open"] * opens, env=settings, catch_exceptions=False)
    assert (opened, callers) == ([f"http://localhost:1/#token={TOKEN}"] * opens, ["noor"] * opens)
    assert ("keepsay demo --open" in done.output) is not opens
