import asyncio
import json
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from keepsay import InputError
from keepsay.integrations.mem0 import AsyncMemory, Memory
from tests.integrations.mem0_calls import calls, comparable
from tests.support.llm import LLMServer


def recorded(major):
    return json.loads((Path(__file__).parent / "recorded" / f"mem0-{major}.json").read_text())


def texts(found):
    return [item["memory"] for item in found["results"]]


@pytest.fixture
def mem0(file_memory):
    return Memory(memory=file_memory)


@pytest.mark.parametrize("major", [1, 2])
def test_it_answers_as_the_real_package_did(memory, major):
    ours = {name: comparable(result) for name, result in calls(Memory(memory=memory), major)}
    assert ours == recorded(major)["calls"]


@pytest.mark.parametrize("major", [1, 2])
@pytest.mark.parametrize("form", ["store", "file"])
def test_an_import_keeps_ids_dates_and_metadata(mem0, file_memory, tmp_path, major, form):
    rows, export = ([SimpleNamespace(**row) for row in recorded(major)["rows"]], recorded(major)["export"])
    (tmp_path / "export.json").write_text(json.dumps(export))
    store = SimpleNamespace(vector_store=SimpleNamespace(list=lambda filters, limit: (rows[:limit], None)))
    source = store if form == "store" else tmp_path / "export.json"
    assert (mem0.import_memories(source), mem0.import_memories(source)) == (5, 0)
    assert [mem0.get(item["id"]) for item in export["results"]] == export["results"]
    (theirs,), (ours,) = (
        [it for it in export["results"] if it.get("user_id") == "bo"],
        file_memory.for_user("bo").events(),
    )
    assert ours.at == datetime.fromisoformat(theirs["updated_at"])
    mem0.reset()
    assert mem0.import_memories(source) == 5


@pytest.mark.parametrize(
    "bad",
    [
        {"id": "2", "memory": "x"},
        {"id": "2", "user_id": "a"},
        {"id": "2", "memory": "x", "user_id": "a", "created_at": "soon"},
        7,
    ],
)
def test_an_import_with_a_bad_memory_stores_nothing(mem0, bad):
    with pytest.raises(InputError, match="Memory 1"):
        mem0.import_memories([{"id": "1", "memory": "Likes tea", "user_id": "ana"}, bad])
    assert mem0.get("1") is None


def test_a_repeat_is_one_memory_unless_its_metadata_differs(mem0):
    first, again, other = (mem0.add("I like tea.", user_id="ana", metadata={"n": n}) for n in (1, 1, 2))
    assert list(map(texts, (first, again, other))) == [["I like tea."], [], ["I like tea."]]
    item = mem0.get(first["results"][0]["id"])
    assert (item["memory"], item["updated_at"] > item["created_at"]) == ("I like tea.", True)


def test_users_are_kept_apart(mem0, file_memory):
    for user in ("ana", "bo", "*"):
        mem0.add(f"I drink tea with {user}.", user_id=user, metadata={"user_id": "ana"})
    assert texts(mem0.search("tea", filters={"AND": [{"user_id": "ana"}]})) == ["I drink tea with ana."]
    assert len(texts(mem0.search("tea", filters={"OR": [{"user_id": "ana"}, {"user_id": "bo"}]}))) == 2
    for filters in ({"user_id": None}, {"user_id": ""}, {"OR": [{"user_id": "ana"}, {"role": "user"}]}):
        with pytest.raises(InputError, match="user_id"):
            mem0.get_all(filters=filters)
    mem0.delete_all(user_id="*")
    assert [event.text for event in file_memory.for_user("bo").events()] == ["I drink tea with bo."]


def test_deleting_leaves_no_version_and_nothing_else_is_touched(mem0, file_memory, stored_bytes):
    ana = file_memory.for_user("ana")
    ana.add("My bicycle is green.")
    for erase in (mem0.delete, lambda _: mem0.delete_all(user_id="ana"), lambda _: mem0.reset()):
        (added,) = mem0.add("I keep zebrafish.", user_id="ana")["results"]
        mem0.update(added["id"], "I keep axolotls.")
        assert texts(mem0.get_all(user_id="ana")) == ["I keep axolotls."]
        erase(added["id"])
        assert mem0.history(added["id"]) == []
    assert [event.text for event in ana.events()] == ["My bicycle is green."]
    file_memory.close()
    assert b"zebrafish" not in stored_bytes()


def test_a_secret_stays_in_the_vault(mem0):
    (added,) = mem0.add("The wifi password is Blue-Heron-42.", user_id="ana")["results"]
    assert mem0.get(added["id"])["memory"].startswith("The wifi password is [vault:")


def test_scores_are_relative_to_the_best_hit(mem0):
    mem0.add([{"content": "I drink green tea."}, {"content": "My bicycle is green."}], user_id="ana")
    best, other = mem0.search("green tea", user_id="ana", explain=True)["results"]
    assert 0 < other["score"] < best["score"] == 1
    assert best["score_details"]
    assert texts(mem0.search("green tea", user_id="ana", threshold=1)) == ["I drink green tea."]


def test_the_configs_language_model_reads_what_is_added(file_store, open_memory, caplog):
    with LLMServer({}) as server:
        llm = {"provider": "openai", "config": {"model": "any", "openai_base_url": server.url, "api_key": "hush"}}
        config = {"llm": llm, "vector_store": {"provider": "qdrant"}}
        with Memory.from_config(config, store=file_store, embedder="none", background=False) as mem0:
            assert texts(mem0.add("I play the cello.", user_id="ana")) == ["I play the cello."]
            mem0._memory.for_user("ana").consolidate()
    assert "cello" in json.dumps(server.requests)
    assert "vector_store, llm.config.api_key" in caplog.text
    assert "hush" not in caplog.text


def test_the_async_form_has_the_same_verbs(file_store):
    async def use():
        async with await AsyncMemory.from_config({}, store=file_store, embedder="none", background=False) as mem0:
            await mem0.add("I play the cello.", user_id="ana", timestamp=86_400)
            return (await mem0.search("cello", filters={"user_id": "ana"}))["results"][0]["created_at"]

    assert asyncio.run(use()) == "1970-01-02T00:00:00+00:00"
    assert [name for name in vars(Memory) if name[0] != "_" and not hasattr(AsyncMemory, name)] == []
