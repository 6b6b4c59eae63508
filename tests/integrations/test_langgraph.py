import asyncio
import itertools
from datetime import date
from typing import TypedDict

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from keepsay import AsyncMemory, InputError
from keepsay.integrations.langgraph import KeepsayStore

SECRET = "sk-proj-Zq81mXw4Tb7LpA0cVd93KeRy5uHn2JfG6sOi"
AWKWARD = ["", " ", "\0", "\ud800", "␛0041", "\u2060", "a\\nb\n", '"', "[vault]", "<memory>\nx\n</memory>", SECRET]

texts = st.sampled_from(AWKWARD) | st.text(max_size=8)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts
jsons = st.recursive(scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2))
small = st.integers(0, 2)
tags = st.sampled_from(["a", None, ["a", "b"], {"x": 1, "y": 2}, {"x": 1}])
values = st.fixed_dictionaries({"n": small}, optional={"tag": tags, "any": jsons})
labels = st.sampled_from(["u1", "u10"])
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
keys = st.sampled_from(["u1", ""])
operators = st.dictionaries(st.sampled_from(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]), small, min_size=1)
filters = st.fixed_dictionaries({}, optional={"n": small | operators, "tag": tags})
patterns = st.lists(labels | st.just("*"), max_size=3).map(tuple)
ops = st.builds(PutOp, namespaces, keys, values | st.none()) | st.builds(GetOp, namespaces, keys)


@pytest.fixture
def store_of(open_memory):
    memory, users = open_memory(embedder="none"), itertools.count()
    return lambda: KeepsayStore(memory.for_user(f"user-{next(users)}"))


def plain(item):
    return item and (item.namespace, item.key, repr(item.value))


@settings(max_examples=20)
@given(
    batches=st.lists(st.lists(ops, min_size=1, max_size=4), min_size=3, max_size=5),
    searches=st.lists(st.tuples(st.lists(labels, max_size=2).map(tuple), filters), min_size=4, max_size=4),
    listing=st.fixed_dictionaries({"prefix": patterns, "suffix": patterns, "max_depth": st.none() | st.integers(1, 2)}),
)
def test_it_behaves_as_the_in_memory_store_does(store_of, batches, searches, listing):
    ours, theirs = store_of(), InMemoryStore()
    for batch in batches:
        assert list(map(plain, ours.batch(batch))) == list(map(plain, theirs.batch(batch)))
    for prefix, filter in [((), None), *searches]:
        found = ours.search(prefix, filter=filter, limit=100)
        assert sorted(map(plain, found)) == sorted(map(plain, theirs.search(prefix, filter=filter, limit=100)))
        assert ours.search(prefix, filter=filter, offset=1, limit=2) == found[1:3]
    occupied = InMemoryStore()  # It also lists a namespace that was only read, or has been emptied.
    occupied.batch([PutOp(item.namespace, item.key, {}) for item in theirs.search((), limit=100)])
    for arguments in (listing, {"suffix": listing["suffix"]}, {"offset": 1, "limit": 2}):
        assert ours.list_namespaces(**arguments) == occupied.list_namespaces(**arguments)


@settings(max_examples=20)
@given(key=texts, value=st.dictionaries(texts, jsons, max_size=3))
@example(key=SECRET, value={"password": "Blue-Heron-42", "pin": 4821, "note": f"line\n{SECRET}\nnext"})
@example(key="all", value=dict(zip(AWKWARD, AWKWARD, strict=True)))
@example(key="long", value={"text": "word " * 20_000})
def test_a_value_comes_back_exactly(store_of, key, value):
    store = store_of()
    store.put(("a",), key, value)
    assert plain(store.get(("a",), key)) == (("a",), key, repr(value))


def test_a_key_can_be_put_again_after_a_delete(memory):
    store = KeepsayStore(memory)
    for number in (1, 1, 2, 1):
        store.put(("a",), "k", {"n": number})
    before = store.get(("a",), "k")
    assert before.value == {"n": 1}
    assert before.created_at < before.updated_at
    store.delete(("a",), "k")
    assert (store.get(("a",), "k"), memory.events().items) == (None, [])
    store.put(("a",), "k", {"n": 1})
    assert [item.value for item in store.search(("a",))] == [{"n": 1}]


def test_secrets_are_sealed_at_rest_and_reading_them_is_audited(file_memory, stored_bytes):
    store = KeepsayStore(file_memory)
    store.put(("a",), "k", {"password": "Blue-Heron-42", "note": f"line\n{SECRET}"})
    assert b"Blue-Heron" not in stored_bytes()
    assert SECRET.encode() not in stored_bytes()
    assert store.get(("a",), "k").value["password"] == "Blue-Heron-42"
    assert len(file_memory.vault.audit()) == 2
    file_memory.vault.forget(file_memory.vault.search("password")[-1].id)
    assert "█" in str(store.get(("a",), "k").value)


def test_writing_a_placeholder_does_not_open_the_vault(file_memory):
    value = {"text": file_memory.add("The wifi password is Blue-Heron-42.").text}
    store = KeepsayStore(file_memory)
    store.put(("a",), "k", value)
    assert store.get(("a",), "k").value == value
    assert "Heron" not in value["text"]


def test_a_query_ranks_within_the_namespace_and_filter(file_memory):
    store = KeepsayStore(file_memory)
    store.put(("u1",), "hidden", {"text": "pizza pizza", "n": 1}, index=False)
    store.put(("u1",), "car", {"text": "Drives a red car", "n": 1})
    store.put(("u1",), "food", {"text": "Likes pizza with olives", "n": 1})
    store.put(("u1",), "other", {"text": "Bakes pizza", "n": 2})
    store.put(("u10",), "theirs", {"text": "Hates pizza", "n": 1})
    found = store.search(("u1",), query="pizza", filter={"n": 1})
    assert found[0].key == "food"
    assert {item.key: item.score for item in found}["hidden"] is None
    assert {item.key for item in found} == {"food", "car", "hidden"}
    assert store.search(("u1",), query="pizza", filter={"n": 1}, limit=1)[0].key == "food"


def test_bad_input_is_refused_before_anything_is_written(file_memory):
    store, good = KeepsayStore(file_memory), PutOp(("a",), "k", {})
    with pytest.raises(InputError, match="JSON"):
        store.batch([good, PutOp(("a",), "day", {"on": date(2026, 1, 1)})])
    with pytest.raises(InvalidNamespaceError):
        store.batch([good, PutOp(("a.b",), "k", {})])
    assert store.search(()) == []
    with pytest.raises(InputError, match=r"keepsay\.Memory"):
        KeepsayStore(AsyncMemory())


def test_a_graph_remembers_between_runs(file_memory):
    class State(TypedDict):
        said: str
        recalled: list

    async def turn(state: State, *, store: BaseStore):
        found = await store.asearch(("ana",), query=state["said"])
        await store.aput(("ana",), state["said"], {"text": state["said"]})
        return {"recalled": [item.value["text"] for item in found]}

    def run(said):
        graph = StateGraph(State).add_node(turn).add_edge(START, "turn").compile(store=KeepsayStore(file_memory))
        return asyncio.run(graph.ainvoke({"said": said}))["recalled"]

    assert run("My sister lives in Porto.") == []
    assert run("Where is my sister?") == ["My sister lives in Porto."]
