import itertools
import json
import re

import pytest

SCOPES = ("read", "write", "reveal")
# What a user's key needs for each route. No user's key opens those under "nobody".
NEEDS = {
    "": "GET /healthz, GET /readyz",
    "read": """
        GET /v1/events, GET /v1/memories/{id}, GET /v1/memories/{id}/conversation, GET /v1/memories/{id}/history,
        GET /v1/memories/{id}/preview-forget, POST /v1/search, POST /v1/context, POST /v1/augment, POST /v1/ask,
        GET /v1/changes, GET /v1/doubts, GET /v1/graph/portrait,
        GET /v1/records, GET /v1/core/{block}, GET /v1/topics, POST /v1/topics/grep, GET /v1/topics/{topic},
        GET /v1/graph/entities, GET /v1/graph/entities/{name}, GET /v1/graph/timeline, GET /v1/graph/neighbourhood,
        GET /v1/tasks, GET /v1/tasks/{id}, GET /v1/tasks/{id}/state, GET /v1/tasks/{id}/tree,
        GET /v1/tasks/{id}/expand/{boundary}, GET /v1/vault, GET /v1/vault/audit, GET /v1/imports, GET /v1/export,
        POST /v1/events/find, POST /v1/records/find, POST /v1/vault/search, POST /v1/tools, POST /v1/tools/{name},
        GET /v1/memories, GET /v1/chats, GET /v1/chats/messages, GET /v1/models,
        GET /v1/packs, GET /v1/me, GET /v1/status, GET /v1/profile, GET /v1/limits,
        GET /v1/dropped-proposals
    """,
    "write": """
        POST /v1/add, POST /v1/add-many, POST /v1/forget, DELETE /v1/vault/{id}, POST /v1/imports,
        DELETE /v1/imports/{id}, POST /v1/packs, DELETE /v1/packs/{name}
    """,
    "read write": """
        POST /v1/chat, POST /v1/remember, POST /v1/memories/{id}/correct, POST /v1/memories/{id}/restore,
        PUT /v1/core/{block}, PUT /v1/topics/{topic}, POST /v1/graph/merge, POST /v1/graph/split, POST /v1/tasks,
        POST /v1/graph/rename, POST /v1/doubts/answer,
        POST /v1/tasks/{id}/grow, POST /v1/tasks/{id}/compress, POST /v1/tasks/{id}/maintain,
        POST /v1/tasks/{id}/revise, POST /v1/tasks/{id}/finish, POST /v1/vault, POST /v1/consolidate,
        POST /v1/rebuild, PATCH /v1/profile, POST /v1/topics/move, POST /v1/topics/rename, POST /v1/topics/merge,
        POST /v1/topics/split
    """,
    "reveal": "POST /v1/vault/{id}/reveal",
    "write reveal": "PUT /v1/vault/{id}/sensitivity",
    "nobody": """
        POST /v1/models/llm/test, PUT /v1/models/llm, PUT /v1/models/languages,
        GET /v1/watch/exclusions, PUT /v1/watch/exclusions,
        GET /metrics, GET /v1/watch, POST /v1/watch/start, POST /v1/watch/pause, POST /v1/watch/resume,
        POST /v1/watch/stop, POST /v1/watch/forget, GET /v1/watch/thumbnails/{id},
        GET /v1/users, DELETE /v1/users/{user}, PATCH /v1/limits, GET /v1/keys, POST /v1/keys, DELETE /v1/keys/{id}
    """,
}


@pytest.fixture
def key(keepsay):
    def create(*scopes):
        token = keepsay("keys", "create", *(f"--scope={each}" for each in scopes)).stdout.strip()
        return {"Authorization": f"Bearer {token}"}

    return create


def test_every_route_opens_to_its_scopes_and_no_others(api, key):
    table = {route.strip(): set(needs.split()) for needs, routes in NEEDS.items() for route in routes.split(",")}
    paths = api.get("/openapi.json").json()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == table.keys()
    for scopes in (each for size in (1, 2, 3) for each in itertools.combinations(SCOPES, size)):
        headers, opened = key(*scopes), set()
        for route in table:
            method, path = re.sub(r"\{\w+\}", "human", route).split()
            status = api.request(method, path, headers=headers, json={}).status_code
            assert status < 500, route
            opened |= set() if status == 403 else {route}
        assert opened == {route for route, needs in table.items() if needs <= set(scopes)}, scopes


@pytest.mark.parametrize("forget_first", [False, True])
@pytest.mark.parametrize(("scopes", "expected"), [(("read", "write"), "high"), (SCOPES, "low")])
def test_an_import_lowers_a_sensitivity_only_with_the_scope_reveal(api, key, scopes, expected, forget_first):
    item = api.post("/v1/vault", json={"caption": "Safe", "value": "Heron-4815"}).json()
    headers = key(*scopes)
    header, entry, end = map(json.loads, api.get("/v1/export", headers=headers).text.splitlines())
    entry |= {"id": "z" * 20, "type": "write", "at": "2099-01-01T00:00:00+00:00", "sequence": 99}
    entry["payload"]["fields"]["sensitivity"] = "low"
    if forget_first:
        api.delete(f"/v1/vault/{item['id']}", headers=headers)
    edited = "".join(json.dumps(row) + "\n" for row in (header, entry, end))
    assert api.post("/v1/imports?name=export.jsonl", content=edited, headers=headers).json()["imported"] == 1
    assert [each["sensitivity"] for each in api.get("/v1/vault").json()] == [expected]
    shown = api.post("/v1/search", json={"query": "safe"}, headers=headers).text
    assert ("Heron-4815" in shown) == (expected == "low")
    if not forget_first:
        assert api.get("/v1/vault/audit").json()[0]["detail"] == expected


@pytest.mark.parametrize("repeat", [{"ref": "1"}, {}], ids=["ref", "idempotency key"])
@pytest.mark.parametrize("route", ["/v1/add", "/v1/add-many"])
def test_a_key_that_only_writes_gets_back_only_what_it_sent(api, key, route, repeat):
    def send(headers, **more):
        message = {"text": "Hello, Heron-4815.", **repeat, **more}
        headers |= {} if repeat else {"Idempotency-Key": "once"}
        answer = api.post(route, json=message if route == "/v1/add" else {"messages": [message]}, headers=headers)
        return answer.json() if route == "/v1/add" else answer.json()[0]

    api.post("/v1/vault", json={"caption": "Safe", "value": "Heron-4815"})
    first = send({}, metadata={"note": "zq"}, session="zq", scope="zq", speaker="zq", at="2020-02-02")
    again = send(key("write"))
    assert (again["id"], again["text"]) == (first["id"], "Hello, Heron-4815.")
    assert [name for name, value in again.items() if value and value == first[name] and name != "ref"] == [
        name for name in again if name in ("id", "kind", "type", "role")
    ]
    assert send(key("read", "write")) == first
