import pytest

from tests.support.llm import ScriptedLLM


@pytest.fixture(autouse=True)
def no_trained_models(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


@pytest.fixture
def key(api):
    for name in ("ana", "acme", "wiki", "bo"):
        api.post("/v1/add", params={"user": name}, json={"text": f"A heron of {name}"})

    def create(**asked):
        return {"Authorization": f"Bearer {api.post('/v1/keys', json=asked).json()['token']}"}

    return create


def found(api, headers, query=""):
    answer = api.post(f"/v1/search?{query}", json={"query": "heron"}, headers=headers)
    return sorted(hit["user"] for hit in answer.json()) if answer.is_success else answer.status_code


def test_a_key_reads_and_writes_only_the_shared_memories_that_it_names(api, key):
    ana = key(user="ana", shared={"acme": "read", "wiki": "write"})
    queries = ("", "shared=acme", "shared=", "user=acme", "shared=bo", "user=bo", "user=acme&shared=bo")
    expected = [["acme", "ana", "wiki"], ["acme", "ana"], ["ana"], ["acme"], 403, 403, 403]
    assert [found(api, ana, query) for query in queries] == expected
    assert [found(api, {}, query) for query in ("user=bo", "user=bo&shared=acme")] == [["bo"], ["acme", "bo"]]

    def add(headers, query):
        return api.post(f"/v1/add?{query}", json={"text": "More"}, headers=headers).status_code

    assert [add(ana, query) for query in ("", "user=wiki", "user=acme", "user=bo")] == [200, 200, 403, 403]
    assert add(key(user="ana", scopes=["read"], shared={"wiki": "write"}), "user=wiki") == 403
    assert [user["events"] for user in api.get("/v1/users").json()["items"]] == [1, 2, 1, 2]


def test_a_question_to_a_shared_memory_spends_the_askers_budget(api, key, file_memory):
    ana = key(user="ana", scopes=["read"], shared={"acme": "read"})
    file_memory._user_store.runtime.llm = ScriptedLLM("A heron.")
    assert api.post("/v1/ask?user=acme", json={"question": "Which bird?"}, headers=ana).json()["text"] == "A heron."
    assert [len(file_memory.for_user(name).status().usage) for name in ("ana", "acme")] == [1, 0]


def test_a_misspelled_user_is_refused_where_it_would_choose_the_wrong_memory(api, key):
    api.post("/v1/add", json={"text": "The server's own heron"})
    ana, member = key(user="ana"), key(user="ana", shared={"wiki": "write"})
    for name in ("usr", "User", "users", "uesr", "user_id", "userId", "user_name", "user[]"):
        for headers in ({}, member):
            assert api.post(f"/v1/forget?{name}=wiki", json={"everything": True}, headers=headers).status_code == 400
    assert found(api, {}, "_=1&trace=a&user_agent=b") == ["default"]
    assert found(api, ana, "user_id=7") == found(api, {}, "user=ana&user_id=7") == ["ana"]
    routes = (each for path in api.get("/openapi.json").json()["paths"].values() for each in path.values())
    declared = {each["name"] for route in routes for each in route.get("parameters", ())} - {"user", "shared"}
    assert found(api, {}, "&".join(f"{name}=x" for name in declared)) == ["default"]


def test_no_route_gives_a_guest_a_vault_value_even_sealed(api, key):
    secret = {"caption": "heron safe", "value": "Quokka-4815", "sensitivity": "low"}
    item = api.post("/v1/vault?user=wiki", json=secret).json()
    ana = key(user="ana", scopes=["read", "write", "reveal"], shared={"wiki": "write"})
    for user, headers, is_shown in (("wiki", {}, True), ("wiki", ana, False), ("ana", ana, False)):
        text = api.post("/v1/context", params={"user": user}, json={"query": "safe"}, headers=headers).text
        assert "heron safe" in text
        assert ("Quokka-4815" in text) == is_shown
    paths = api.get("/openapi.json").json()["paths"]
    closed = [(method, path) for path in paths for method in paths[path] if "vault" in path or "export" in path]
    assert len(closed) > 5
    for method, path in closed:
        assert api.request(method, f"{path.format(id=item['id'])}?user=wiki", json={}, headers=ana).status_code == 403


def test_deleting_a_user_ends_their_keys_and_all_access_to_their_name(api, key):
    ana, bo = key(user="ana"), key(user="bo", shared={"ana": "read", "acme": "read"})
    assert api.delete("/v1/users/ana").json() == {"forgotten": 1}
    assert api.delete("/v1/users/ana").status_code == 404
    api.post("/v1/add?user=ana", json={"text": "Another Ana's heron"})
    assert (found(api, ana), found(api, bo)) == (401, ["acme", "bo"])
    (left,) = api.get("/v1/keys").json()
    assert (left["shared"], "token" in left) == ({"acme": "read"}, False)
    api.delete(f"/v1/keys/{left['id']}")
    assert found(api, bo) == 401
    api.post("/v1/add", params={"user": "a/b ü"}, json={"text": "Odd"})
    assert api.delete("/v1/users/a%2Fb%20%C3%BC").json() == {"forgotten": 1}


def test_an_administrator_sets_a_quota_and_gives_away_no_scope_that_they_lack(api, key):
    ana = key(user="ana")
    assert api.patch("/v1/limits?user=ana", json={"quota": {"events": 1}}).is_success
    assert api.get("/v1/limits", headers=ana).json() == {"retention": {}, "quota": {"events": 1}}
    assert api.post("/v1/add", json={"text": "More"}, headers=ana).json()["error"]["code"] == "over_quota"
    assert api.post("/v1/imports?name=a.txt", content="A note.", headers=ana).json()["error"]["code"] == "over_quota"
    assert api.post("/v1/keys", json={"admin": True, "scopes": ["reveal"]}, headers=key(admin=True)).status_code == 403
    assert api.delete("/v1/users/bo", headers=key(admin=True, scopes=["read"])).status_code == 403
    assert [api.post("/v1/keys", json=each).status_code for each in ({}, {"admin": True, "user": "ana"})] == [400, 400]
