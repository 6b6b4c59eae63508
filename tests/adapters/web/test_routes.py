import json
import subprocess
import sys

import pytest

from tests.support.serving import TOKEN, serving


def lines(response):
    return [json.loads(line) for line in response.text.splitlines()]


def test_a_stale_save_of_core_keeps_what_came_since(api):
    version = api.get("/v1/core/human").json()["version"]
    api.post("/v1/remember", json={"text": "I live in Rome."})
    saved = api.put("/v1/core/human", json={"text": "Eats fish.", "version": version}).json()
    assert saved["text"] == "I live in Rome.\nEats fish."
    assert saved == api.get("/v1/core/human").json()


def test_a_fact_through_its_life(api):
    event = api.post("/v1/add", json={"text": "I live in Rome.", "at": "2026-01-05T09:00+01:00"}).json()
    assert api.post("/v1/consolidate").json()["pending"] == {}
    (record,) = api.get("/v1/records?kind=core").json()["items"]
    api.post(f"/v1/memories/{record['id']}/correct", json={"text": "I live in Oslo."})
    assert "Oslo" in api.post("/v1/search", json={"query": "Where do I live?"}).json()[0]["text"]
    assert [each["superseded"] for each in api.get(f"/v1/memories/{record['id']}/history").json()] == [True, False]
    assert "Oslo" in api.get("/v1/core/human").json()["text"]
    assert api.post("/v1/ask", json={"question": "Where do I live?"}).json()["quoted"]
    assert api.post("/v1/forget", json={"id": event["id"]}).json() == {"forgotten": 1}
    assert "Rome" not in api.get("/v1/export").text


def test_listings_page(api):
    api.post("/v1/add-many", json={"messages": [{"text": f"Note {n}"} for n in range(5)]})
    first = api.get("/v1/events?limit=3").json()
    rest = api.get("/v1/events", params={"after": first["next"]}).json()
    assert ([each["text"][-1] for each in first["items"] + rest["items"]], rest["next"]) == (list("01234"), None)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/add", {"text": "Once"}),
        ("/v1/add-many", {"messages": [{"text": "One"}, {"text": "Two"}]}),
        ("/v1/remember", {"text": "Bo is tall."}),
        ("/v1/memories/{event}/correct", {"text": "Put right"}),
        ("/v1/tasks", {"goal": "Book a room"}),
        ("/v1/tasks/{task}/grow", {"action": "Look"}),
        ("/v1/vault", {"caption": "door code", "value": "4711"}),
    ],
)
def test_a_repeated_write_stores_nothing_more(api, file_memory, path, body):
    path = path.format(event=file_memory.add("At first").id, task=file_memory.task("A goal").id)

    def send():
        answer = api.post(path, json=body, headers={"Idempotency-Key": "k1"})
        assert answer.status_code == 200
        return [each["id"] for each in (answer.json() if "many" in path else [answer.json()])]

    def held():
        return file_memory.events().items, file_memory.tasks().items, len(file_memory.vault.list())

    assert (send(), held()) == (send(), held())


def test_a_key_reused_for_other_text_is_a_conflict_and_a_forgotten_write_stays_forgotten(api, file_memory):
    once = {"Idempotency-Key": "k1"}
    event = api.post("/v1/add", json={"text": "Once"}, headers=once).json()
    assert api.post("/v1/add", json={"text": "Other"}, headers=once).status_code == 409
    file_memory.forget(event["id"])
    api.post("/v1/add", json={"text": "Once"}, headers=once)
    assert file_memory.status().events == 0


def test_chat_and_imports_stream(api):
    sent = api.post("/v1/imports?name=../../boat.md&progress=true", content=b"# Boat\n\nThe boat is in berth 12.")
    report = lines(sent)[-1]["report"]
    assert (report["imported"], api.get("/v1/imports").json()[0]["id"]) == (1, report["id"])
    opening, *pieces = lines(api.post("/v1/chat", json={"message": "Which berth is the boat in?"}))
    assert opening["hits"]
    assert "berth 12" in "".join(piece["text"] for piece in pieces)
    assert api.delete(f"/v1/imports/{report['id']}").json() == {"forgotten": 1}


def test_a_task_over_http(api):
    task = f"/v1/tasks/{api.post('/v1/tasks', json={'goal': 'Book a room'}).json()['id']}"
    api.post(f"{task}/grow", json={"action": "book H-17", "observation": "stairs only"})
    boundary = api.post(f"{task}/compress", json={}).json()
    api.post(f"{task}/revise", json={"to": boundary["id"], "reason": "It has no lift"})
    assert "no lift" in api.get(f"{task}/state").json()["text"]
    assert api.post(f"{task}/finish", json={"success": False}).json()["status"] == "failed"


def test_schemathesis_finds_no_fault(file_store, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with serving(file_store, "serve", "--rate", "100000") as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", checks]
        command += ["-H", f"Authorization: Bearer {TOKEN}", "--seed", "1", "--max-examples", "8", "--phases", "fuzzing"]
        # These would record the machine's screen.
        command += ["--exclude-path-regex", "^/v1/watch"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]


def test_a_facts_repeats_are_previewed_and_can_be_taken(api, file_memory):
    fact, repeat = file_memory.add("My cat is called Biscuit."), file_memory.add("Biscuit the cat sleeps.")
    assert [each["id"] for each in api.get(f"/v1/memories/{fact.id}/preview-forget").json()["repeats"]] == [repeat.id]
    assert api.post("/v1/forget", json={"id": fact.id, "repeats": True}).json() == {"forgotten": 2}
