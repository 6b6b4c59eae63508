"""What the app's views of changes and of people rest on."""

import pytest
from fastapi.testclient import TestClient

from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules
from tests.support.serving import AUTHORIZED, TOKEN
from tests.support.story import read_as_a_story, tell


@pytest.fixture
def noor(store, open_memory, monkeypatch):
    read_as_a_story(monkeypatch)
    tell(memory := open_memory(store, embedder="none"))
    return memory


@pytest.fixture
def client(noor):
    return TestClient(create_app(noor, Rules(token=TOKEN)), "http://localhost/v1", headers=AUTHORIZED)


def test_answers_to_doubts_outlive_a_rebuild_and_can_be_taken_back(noor, client):
    def answer(doubt, replaces):
        ids = {side: doubt[side]["id"] for side in ("earlier", "later")}
        return client.post("/doubts/answer", json=ids | {"replaces": replaces}).status_code

    home, work = client.get("/doubts").json()
    assert (home["earlier"]["text"], home["odds"]) == ("Noor: I moved to Bergen.", 0.5)
    assert client.get("/doubts?limit=1").json() == [home]
    assert answer({"earlier": work["later"], "later": work["earlier"]}, True) == 409
    assert [answer(home, False), answer(work, True), answer(work, True)] == [204, 204, 409]
    noor.rebuild()
    assert client.get("/doubts").json() == []
    bergen, bayer = (noor.get(doubt["earlier"]["id"]) for doubt in (home, work))
    assert not bergen.superseded
    assert (bayer.superseded_by, str(bayer.valid_until.date())) == (work["later"]["id"], "2024-09-01")
    first = client.get("/changes?limit=2").json()
    listed = first["items"] + client.get("/changes", params={"limit": 1, "after": first["next"]}).json()["items"]
    assert [[old["text"] for old in each["replaced"]] for each in listed] == [
        [],
        [bayer.text],
        ["Noor: I live in Lyon."],
    ]

    assert not noor.restore(bayer.id).superseded
    assert answer(work, True) == 204
    noor.forget(work["later"]["id"])
    assert [(each.text, each.superseded) for each in noor.history(bayer.id)] == [(bayer.text, True)]
    assert noor.correct(bergen.id, f" {bergen.text}\n") == bergen


def test_a_portrait_keeps_to_its_bounds_and_tells_namesakes_apart(noor, client):
    def portrait(of, **bounds):
        found = client.get("/graph/portrait", params={"of": of, **bounds}).json()
        return [each["name"] for each in found["entities"]], [each["text"] for each in found["records"]], found

    assert set(portrait("Ines")[0]) == {"Ines", "Noor", "Porto", "Sam"}
    assert set(portrait("Ines", depth=2)[0]) == {"Ines", "Noor", "Porto", "Sam", "Fjordlab"}
    names, _, found = portrait("Ines", depth=3, limit=2)
    assert (len(names), len(found["relations"]), found["truncated"]) == (2, 1, True)
    colleague = noor.graph.split("Sam", memories=[noor.search("Sam works")[0].id])
    assert portrait(colleague.id)[:2] == (["Sam", "Fjordlab"], ["Noor: Sam works at Fjordlab."])
    assert portrait("Sam")[:2] == (["Sam", "Ines"], [])
