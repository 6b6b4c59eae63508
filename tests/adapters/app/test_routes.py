"""The routes that the app alone needs, and the ways to open it."""

import threading
import tomllib
import webbrowser

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from keepsay import ModelError
from keepsay._adapters.cli.demo import demo_command
from keepsay._adapters.web import server
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import LOOPBACK, Rules
from keepsay._api.host import keys
from keepsay._base.settings import config_path
from keepsay._extract import languages
from keepsay._models import hub
from keepsay._sources.screen import watcher
from keepsay._sources.screen.watcher import Watcher
from tests.support.llm import LLMServer, ScriptedLLM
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


def test_saved_exclusions_reach_every_later_watcher(file_memory, open_memory, monkeypatch):
    client(file_memory).put("/v1/watch/exclusions", json={"words": ["bank"]})
    given = []
    monkeypatch.setattr(watcher, "Exclusions", given.append)
    for name in ("Recorder", "Desktop", "_Run"):
        monkeypatch.setattr(watcher, name, lambda *_, **__: None)
    client(open_memory()).post("/v1/watch/start", json={"exclude": ["Signal"]})
    assert given == [["bank", "Signal"]]


def test_chats_are_listed_and_read_whole_with_their_citations_also_from_an_export(memory, store, open_memory, tmp_path):
    porto = memory.add("My sister Ines lives in Porto.", session="elsewhere")
    written = f"In Porto [{porto.id[:8]}], by the [river] [{porto.id[:8]}]."
    first = open_memory(store, llm=ScriptedLLM(written)).chat("Where does Ines live?")
    assert first.text == written
    second = memory.chat("Hello there.").session
    memory.export(tmp_path / "export.jsonl")
    copy = open_memory(tmp_path / "copy.db")
    copy.import_files(tmp_path / "export.jsonl")

    def paged(api, path, **given):
        page = api.get(path, params={"limit": 1, **given}).json()
        return page["items"] + (paged(api, path, **given | {"after": page["next"]}) if page["next"] else [])

    for api in map(client, (memory, copy)):
        listed = [(each["session"], each["title"], each["messages"]) for each in paged(api, "/v1/chats")]
        assert listed == [(second, "Hello there.", 1), (first.session, "Where does Ines live?", 2)]
        reply, asked = paged(api, "/v1/chats/messages", session=first.session)
        assert reply["event"]["text"] == written
        assert [hit["text"] for hit in asked["recalled"]] == [porto.text]
        assert api.get("/v1/chats/messages", params={"session": second, "after": "x"}).status_code == 400


def test_a_chosen_model_outlives_the_server_and_its_key_goes_nowhere_else(file_memory, open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_LLM_KEY", "from-the-environment")
    config_path().parent.mkdir()
    config_path().write_text("# Mine\n[llm_options]\nseed = 1\n")
    api, (_, user_key) = client(file_memory), keys.create(file_memory, ["read"])
    with LLMServer("Yes.") as chosen, LLMServer("Yes.") as other:
        assert api.put("/v1/models/llm", json={"llm": "no provider"}).status_code == 400
        api.put("/v1/models/llm", json={"llm": chosen.spec, "key": "typed"})
        assert api.post("/v1/models/llm/test", json={"llm": other.spec}).json() == {"text": "Yes."}
        assert open_memory().ask("Anything?", rounds=0).text == "Yes."
        assert [each.headers[-1]["Authorization"] for each in (chosen, other)] == ["Bearer typed", "Bearer none"]
    assert "typed" not in api.get("/v1/models").text
    assert api.get("/v1/models", headers={"Authorization": f"Bearer {user_key}"}).json()["llm"] == "openai:stand-in"
    api.put("/v1/models/llm", json={"llm": None})
    assert config_path().read_text().startswith("# Mine")
    assert tomllib.loads(config_path().read_text()) == {"llm_options": {"seed": 1}}


def test_languages_change_only_after_their_download_which_shows_its_progress(file_memory, monkeypatch):
    api, seen, outcomes = client(file_memory), [], [ModelError("No network."), None]

    def hub_download(name, file, tqdm_class):
        tqdm_class(total=480, disable=True).update(120)
        seen.append(api.get("/v1/models").json())
        if failure := outcomes.pop(0):
            raise failure
        return file

    def switched():
        api.put("/v1/models/languages", json={"multilingual": True})
        for thread in (each for each in threading.enumerate() if each.name == "keepsay-languages"):
            thread.join()
        state = api.get("/v1/models").json()
        return state["multilingual"], state["problem"], state["downloads"]

    monkeypatch.setattr("huggingface_hub.hf_hub_download", hub_download)
    monkeypatch.setattr(languages, "download", lambda _: hub.fetch("a/model", "weights"))
    assert [switched(), switched()] == [(False, "No network.", []), (True, None, [])]
    assert (seen[0]["switching"], seen[0]["downloads"]) == (True, [{"model": "a/model", "received": 120, "size": 480}])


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
