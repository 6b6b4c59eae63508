"""One filter means the same to every call that takes it."""

import json
import re

import pytest

from keepsay import InputError, NotFoundError
from tests.support.llm import ScriptedLLM, call

ACCOUNTS = {
    "a": {"scope": "web", "speaker": "Åsa", "metadata": {"seats": 3, "plan": "free", "tags": ["EU", "trial"]}},
    "b": {"scope": "api", "session": "s", "metadata": {"seats": 10, "plan": "pro", "from": "2026-03-01"}},
    "c": {"scope": "ops", "session": "s", "metadata": {"seats": 40.5, "plan": "Pro plus", "at": {"city": "Oslo"}}},
    "d": {"scope": "web", "metadata": {"seats": "many", "plan": None}},
    "e": {},
}
PASSING = [
    ({"scope": ["web", "api"]}, "abd"),
    ({"scope": ["ops", None]}, "ce"),
    ({"speaker": ["åSA", "Bo"]}, "a"),
    ({"source": [None], "session": "s"}, "bc"),
    ({"source": "slack"}, ""),
    ({"metadata": {"plan": "pro"}}, "b"),
    ({"metadata": {"plan": None}}, "d"),
    ({"metadata": {"at": {"city": "Oslo"}}}, "c"),
    ({"metadata": {"at": {"city": "Rome"}}}, ""),
    ({"metadata": {"unused": {"city": "Rome"}}}, ""),
    ({"metadata": {"tags": ["EU", "trial"]}}, "a"),
    ({"metadata": {"seats": "*"}}, "abcd"),
    ({"metadata": {"seats": {"eq": 10}}}, "b"),
    ({"metadata": {"seats": {"ne": 10}}}, "acd"),
    ({"metadata": {"seats": {"gte": 10}}}, "bc"),
    ({"metadata": {"seats": {"gt": 3, "lt": 40.5}}}, "b"),
    ({"metadata": {"seats": {"lte": 10}}}, "ab"),
    ({"metadata": {"from": {"gt": "2026-02"}}}, "b"),
    ({"metadata": {"plan": {"in": ["free", "pro"]}}}, "ab"),
    ({"metadata": {"plan": {"nin": ["free", "pro"]}}}, "cd"),
    ({"metadata": {"plan": {"contains": "Pro"}}}, "c"),
    ({"metadata": {"plan": {"icontains": "PRO"}}}, "bc"),
    ({"metadata": {"tags": {"icontains": "eu"}}}, "a"),
    ({"metadata": {"NOT": [{"plan": "free"}, {"seats": 10}]}}, "cde"),
    ({"metadata": {"seats": {"gte": 10}, "OR": [{"plan": "pro"}, {"plan": "free"}]}}, "b"),
    ({"metadata": {"OR": [{"AND": [{"seats": 3}, {"plan": "free"}]}, {"at": "*"}]}, "scope": "web"}, "a"),
]
REFUSED = [
    {"scopes": "web"},
    {"scope": []},
    {"scope": [["web"]]},
    {"metadata": {"seats": {"between": [1, 20]}}},
    {"metadata": {"unused": {"$gte": 1}}},
    {"metadata": {"unused": {"gte": 1, "below": 5}}},
    {"metadata": {"seats": {"in": 3}}},
    {"metadata": {"seats": {"gt": None}}},
    {"metadata": {"OR": {"plan": "pro"}}},
    {"metadata": {"AND": []}},
    {"metadata": {"AND": [{}]}},
    {"metadata": {"$or": [{"plan": "pro"}]}},
    {"metadata": {"OR": [{"seats": n} for n in range(201)]}},
]


@pytest.fixture(autouse=True)
def no_understanding(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def with_accounts(memory):
    for day, (ref, labels) in enumerate(ACCOUNTS.items(), 1):
        memory.add(f"The invoice for account {ref * 4} is late.", ref=ref, at=f"2026-04-0{day}", **labels)
    return memory


def refs(found):
    return "".join(sorted(each.ref for each in found))


def test_a_filter_picks_the_same_events_everywhere(memory):
    with_accounts(memory)
    for where, expected in PASSING:
        grepped = next(tool for tool in memory.tools(**where) if tool.name == "grep")(pattern="invoice")
        assert refs(memory.search("invoice", **where)) == expected, where
        assert refs(memory.events(**where)) == expected, where
        assert "".join(ref for ref in ACCOUNTS if f"account {ref * 4}" in grepped) == expected, where


def test_forget_takes_what_events_lists(memory):
    for number, (where, expected) in enumerate([*PASSING[:3], *PASSING[-3:]]):
        own = with_accounts(memory.for_user(f"user {number}"))
        task = own.task("Chase the invoices")
        assert own.forget(**where) == len(expected)
        assert {event.ref for event in own.events()} == ACCOUNTS.keys() - set(expected)
        assert [each.id for each in own.tasks()] == [task.id]


def test_the_users_name_picks_their_own_words(memory, tmp_path):
    ana, acme = memory.for_user("ana_1", shared=["acme"]), memory.for_user("acme")
    ana.profile(names=["Ana Costa", "Nita"])
    said = {"a": {}, "b": {"speaker": "Nita"}, "c": {"speaker": "Bo"}, "d": {"role": "assistant"}}
    for ref, labels in said.items():
        ana.add(f"The invoice for account {ref * 4} is late.", ref=ref, **labels)
    ana.remember("The invoice for account eeee is late.", ref="e")
    (tmp_path / "invoice.md").write_text("# Invoices\n\nAn invoice is due within a month.")
    ana.import_files(tmp_path / "invoice.md")
    acme.add("Every invoice goes to Oslo.", ref="f")

    for name in ("ana_1", "ANA COSTA", "Nita"):
        assert refs(ana.search("invoice", speaker=name)) == refs(ana.events(speaker=name)) == "abe"
    assert refs(ana.search("invoice", speaker=["Bo", "acme"])) == "cf"
    assert len(ana.records(speaker="Nita").items) == 1
    assert ana.forget(speaker="Nita") == 3
    assert len(ana.events().items) == 3


def test_forget_spares_a_ref_whose_metadata_has_since_changed(file_memory):
    file_memory.add("The ticket is open.", ref="t", metadata={"state": "open"})
    file_memory.add("The ticket is closed.", ref="t", metadata={"state": "closed"})
    assert file_memory.forget(metadata={"state": "open"}) == 0
    assert file_memory.get(ref="t").text == "The ticket is closed."


def test_an_unknown_filter_or_operator_is_an_error(file_memory):
    memory = with_accounts(file_memory)
    for where in REFUSED:
        for method in (memory.search, memory.context, memory.ask, memory.chat):
            with pytest.raises(InputError):
                method("invoice", **where)
        for method in (memory.events, memory.records, memory.forget, memory.tools):
            with pytest.raises(InputError):
                method(**where)
    assert refs(memory.events()) == "abcde"


@pytest.mark.parametrize(
    "held", [{"k": "*"}, {"k": {"gte": 1}}, {"k": {"in": "Oslo"}}, {"OR": [{"k": 5}]}, {"OR": "x"}]
)
def test_a_stored_value_that_looks_like_an_operator_is_still_matched_as_a_value(file_memory, held):
    file_memory.add("An invoice", ref="a", metadata=held)
    file_memory.add("Another invoice", ref="b", metadata={"k": 5})
    assert refs(file_memory.search("invoice", metadata=held)) == "a"


def test_a_filter_applies_before_ranking_and_paging(memory):
    memory.add_many({"text": f"Invoice invoice {n}", "ref": str(n), "metadata": {"n": n}} for n in range(2100))
    where = {"metadata": {"n": {"in": [7, 2050, 2099]}}}
    assert {hit.ref for hit in memory.search("invoice", 3, **where)} == {"7", "2050", "2099"}
    first = memory.events(limit=2, **where)
    last = memory.events(limit=2, after=first.next, **where)
    assert ([event.ref for event in (*first, *last)], last.next) == (["7", "2050", "2099"], None)


def test_records_are_filtered_by_their_sources_a_page_at_a_time(memory):
    for n, thing in enumerate(["kiln", "loom", "forge", "lathe", "press", "anvil", "mill"]):
        memory.remember(f"Oil the {thing}.", "procedural", at=f"2026-04-0{n + 1}", metadata={"n": n})
    where = {"metadata": {"n": {"in": [1, 2, 4, 6]}}}
    first = memory.records(limit=2, **where)
    last = memory.records(limit=2, after=first.next, **where)
    assert [record.text[8:-1] for record in (*first, *last)] == ["mill", "press", "forge", "loom"]
    assert last.next is None


def test_no_tool_shows_what_the_filters_leave_out(open_memory, monkeypatch):
    monkeypatch.delenv("KEEPSAY_UNDERSTANDING")  # Entities come from the trained reader.
    file_memory = open_memory()
    other = file_memory.remember("Ines Rocha keeps the zebra ledger.", "semantic", scope="api")
    file_memory.add("Ines Rocha sent the zebra invoice.", scope="api", session="s")
    own = file_memory.add("Ines Rocha paid the heron invoice.", scope="web", session="s")
    file_memory.vault.add("zebra invoice portal", "Heron-4815")
    file_memory.consolidate()
    (topic, *_) = file_memory.topics.list()
    calls = [
        ("search", {"query": "invoice"}),
        ("search", {"query": "invoice", "kind": "vault"}),
        ("timeline", {"since": "2020-01-01"}),
        ("read", {"reference": own.id}),
        ("follow", {"start": "Ines Rocha"}),
        ("read_topic", {"topic": topic.id}),
    ]
    everything, web = ({tool.name: tool for tool in file_memory.tools(scope=scope)} for scope in (None, "web"))
    for name, arguments in calls:
        assert "zebra" in everything[name](arguments), name
        assert "zebra" not in web[name](arguments), name
    assert "heron" in web["read"](reference=own.id)
    assert re.findall(r"\((\d+)\)", web["list_topics"]()) in ([], ["1"]), "at most the one fact of that scope"
    with pytest.raises(NotFoundError):
        web["read"](reference=other.id)


def test_ask_and_chat_recall_only_what_passes(open_memory):
    quoting = with_accounts(open_memory())
    assert refs(quoting.ask("Which invoice is late?", scope="api").hits) == "b"
    llm = ScriptedLLM(call("grep", pattern="invoice"), "That one.")
    memory = open_memory(llm=llm)
    memory.ask("Which invoice is late?", scope="api")
    reply = memory.chat("Which invoice is late?", scope="api")
    assert (reply.text, refs(reply.hits)) == ("That one.", "b")
    assert {ref for ref in ACCOUNTS for request in llm.requests if f"account {ref * 4}" in request.text} == {"b"}
    assert [event.scope for event in memory.events(session=reply.session)] == ["api", "api"]


def test_a_hit_has_its_events_labels_with_secrets_still_sealed(memory):
    memory.add("The invoice is late.", scope="web", ref="i-1", metadata={"n": 1, "password": "Heron-4815-x"})
    for hit in (*memory.search("invoice"), *memory.context("invoice").hits):
        assert (hit.scope, hit.ref, hit.metadata["n"], hit in {hit}) == ("web", "i-1", 1, True)
        assert hit.metadata["password"].startswith("[vault:")
    assert memory.search("invoice", metadata={"password": {"contains": "Heron"}}) == []


def test_a_repeated_fact_has_the_labels_of_the_source_that_passes(file_memory):
    for scope in ("web", "api"):
        file_memory.remember("Invoices are due in 30 days.", "semantic", scope=scope, at="2026-04-01")
    for scope in ("web", "api"):
        assert [hit.scope for hit in file_memory.search("invoices", scope=scope)] == [scope]


def test_get_by_ref(memory, tmp_path):
    memory.add("Draft one", ref="doc")
    current = memory.add("Draft two", ref="doc")
    assert memory.get(ref="doc") == current
    (tmp_path / "chat.jsonl").write_text(json.dumps({"text": "An imported heron"}))
    memory.import_files(tmp_path / "chat.jsonl")
    hit = memory.search("heron")[0]
    assert memory.get(ref=hit.ref, source=hit.source).id == hit.id
    with pytest.raises(NotFoundError):
        memory.for_user("bo").get(ref="doc")
    with pytest.raises(InputError):
        memory.get(current.id, ref="doc")
    memory.forget(current.id)
    with pytest.raises(NotFoundError):
        memory.get(ref="doc")
