import json
import logging
from pathlib import Path

import httpx
import pytest

from tests.support.serving import serving


def code(response):
    assert response.json().keys() == {"error"}
    assert response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["code"]


@pytest.fixture
def key(keepsay):
    def create(user, *scopes):
        token = keepsay("keys", "create", "--user", user, *(f"--scope={each}" for each in scopes)).stdout.strip()
        return {"Authorization": f"Bearer {token}"}

    return create


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Basic token-for-tests"])
def test_every_route_needs_the_token(api, authorization):
    routes = [
        (method, path) for path, methods in api.get("/openapi.json").json()["paths"].items() for method in methods
    ]
    answers = {
        path: api.request(method, path, headers={"Authorization": authorization}).status_code for method, path in routes
    }
    assert {path: status for path, status in answers.items() if status != 401} == {"/healthz": 200, "/readyz": 200}


@pytest.mark.parametrize(
    "headers",
    [{"Host": "rebound.example"}, {"Host": "["}, {"Origin": "http://other.example"}, {"Origin": "null"}],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(api, headers):
    assert code(api.get("/v1/status", headers=headers)) == (403, "forbidden")
    assert api.get("/v1/status", headers={"Origin": "http://localhost"}).status_code == 200


def test_a_users_key_reaches_that_user_alone_within_its_scopes(api, key):
    secret = api.post("/v1/vault?user=ana", json={"caption": "door code", "value": "4711"}).json()
    api.post("/v1/add?user=bo", json={"text": "Bo plays golf."})
    reader, writer, revealer = key("ana", "read"), key("ana", "write"), key("ana", "reveal")
    assert api.post("/v1/add", json={"text": "Ana plays chess."}, headers=writer).status_code == 200
    assert [hit["text"] for hit in api.post("/v1/search", json={"query": "plays"}, headers=reader).json()] == [
        "Ana plays chess."
    ]
    refused = [
        api.get("/v1/events?user=bo", headers=reader),
        api.get("/v1/events", headers=writer),
        api.post("/v1/add", json={"text": "No"}, headers=reader),
        api.post(f"/v1/vault/{secret['id']}/reveal", headers=reader),
        api.put(f"/v1/vault/{secret['id']}/sensitivity", json={"sensitivity": "low"}, headers=writer),
        api.get("/metrics", headers=reader),
    ]
    assert set(map(code, refused)) == {(403, "forbidden")}
    assert api.post(f"/v1/vault/{secret['id']}/reveal", headers=revealer).json() == {"value": "4711"}
    assert code(api.get("/v1/events?user=")) == (400, "invalid_input")


def test_rate_and_size_are_limited(connect):
    slow = connect(rate=0.01)
    assert slow.get("/v1/status").status_code == 200
    limited = slow.get("/v1/status")
    assert (code(limited), int(limited.headers["Retry-After"]) > 0) == ((429, "too_many_requests"), True)
    body = json.dumps({"text": "x"}).encode().ljust(64 * 2**20 + 1)
    for content in (body, iter([body])):
        sent = connect().post("/v1/add", content=content, headers={"Content-Type": "application/json"})
        assert code(sent) == (413, "too_large")


def test_errors_have_one_shape_and_logs_and_metrics_hold_no_text(api, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "keepsay.requests")
    api.post("/v1/add", json={"text": "zqcanary"})
    assert code(api.post("/v1/add", json={"txet": "zqcanary"})) == (400, "invalid_input")
    assert code(api.get("/v1/memories/zqcanary")) == (404, "not_found")
    assert code(api.get("/v1/zqcanary")) == (404, "not_found")
    assert code(api.delete("/v1/add")) == (405, "method_not_allowed")
    monkeypatch.setattr("keepsay.Memory.search", lambda self, query: int(query))
    assert code(api.post("/v1/search", json={"query": "zqcanary"})) == (500, "internal")
    metrics = api.get("/metrics").text
    assert 'keepsay_requests_total{method="POST",route="/v1/add",status="200"} 1.0' in metrics
    assert "POST /v1/add 200" in caplog.text
    assert "zqcanary" not in metrics + caplog.text


def test_keys_are_stored_hashed_and_can_be_revoked_on_a_running_server(keepsay, file_store):
    made = json.loads(keepsay("keys", "create", "--user", "ana", "--json").stdout)
    headers = {"Authorization": f"Bearer {made['token']}"}
    with serving(file_store) as server:
        assert httpx.get(f"{server.url}/v1/status", headers=headers).json()["user"] == "ana"
        assert not any(made["token"].encode() in path.read_bytes() for path in Path(file_store).parent.iterdir())
        keepsay("keys", "revoke", made["id"])
        assert httpx.get(f"{server.url}/v1/status", headers=headers).status_code == 401
        assert "--port" in keepsay("serve", "--port", server.url.rpartition(":")[2], check=False).stderr
    assert server.process.returncode == 0
