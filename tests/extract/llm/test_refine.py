"""The model's part of the slow path, through the public API."""

import json
import threading

import pytest

from keepsay._extract.llm.kinds import MANAGERS
from keepsay._text.tokens import estimate_tokens
from tests.extract.llm.scripts import MAX_CALLS_PER_SHEET, MAX_PROMPT_TOKENS, fact, proposing, replies
from tests.support.extractors import Quoting, use
from tests.support.llm import Completion, LLMServer, ScriptedLLM, Status

ROME, OSLO = "Ahora resido en Roma.", "Me mudé a Oslo."
LIVES_IN_ROME = fact("resido en Roma", "Ana reside en Roma.", "ciudad", "Roma")
LIVES_IN_OSLO = fact("mudé a Oslo", "Ana se mudó a Oslo.", "casa", "Oslo", relation="replaces", known=1)
EVERY_KIND = {manager.kind: [] for manager in MANAGERS}


def current(memory):
    return [record.text for record in memory.records("core").items]


def test_a_models_fact_is_recorded_replaced_and_rebuilt_without_calls(store, open_memory):
    proposals = [{"core": [LIVES_IN_ROME]}, {"core": [LIVES_IN_OSLO]}]
    llm = ScriptedLLM(**replies(core=[]) | {"Proposals": proposals})
    memory = open_memory(store, "Ana", llm)
    memory.add(ROME, at="2026-01-01")
    memory.consolidate()
    assert current(memory) == ["Ana reside en Roma."]
    oslo = memory.add(OSLO, at="2026-06-01")
    memory.consolidate()
    assert current(memory) == ["Ana se mudó a Oslo."]
    assert {hit.text: hit.superseded for hit in memory.search("Roma Oslo")} == {OSLO: False, ROME: True}

    calls = len(llm.requests)
    assert memory.rebuild().usage[0].accepted == 2
    assert (current(memory), len(llm.requests)) == (["Ana se mudó a Oslo."], calls)
    memory.forget(oslo.id)
    assert current(memory) == ["Ana reside en Roma."]


def test_a_new_extractor_keeps_a_models_proposals_and_costs_no_calls(open_memory):
    unread = open_memory(user="Ana")
    unread.add("Oh, I live in Rome.", at="2026-01-01")
    unread.consolidate()
    llm = proposing(core=[LIVES_IN_OSLO])
    memory = open_memory(user="Ana", llm=llm)
    memory.add(OSLO, at="2026-06-01")
    memory.consolidate()
    assert current(memory) == ["Ana se mudó a Oslo."]
    calls = len(llm.requests)
    use(memory, Quoting(blind_to="Oslo")).consolidate()
    assert (current(memory), len(llm.requests)) == (["Ana se mudó a Oslo."], calls)
    assert [each.text for each in memory.records(outdated=True).items if each.superseded] == ["Oh, I live in Rome."]


def test_a_fact_that_rules_and_model_both_find_is_one_record(open_memory):
    same = fact("I live in Oslo", "Ana lives in Oslo.", "city", "Oslo")
    memory = open_memory(user="Ana", llm=proposing(core=[same], semantic=[same]))
    memory.add("I live in Oslo.")
    assert memory.consolidate().usage[0].accepted == 1
    assert len(memory.records().items) == 1


def test_the_same_words_under_another_slot_are_one_record(open_memory):
    same = fact("My parrot adores mango", "Ana's parrot adores mango.", "food", "mango")
    memory = open_memory(user="Ana", llm=proposing(semantic=[same]))
    memory.add("My parrot adores mango.")
    assert memory.consolidate().usage[0].accepted == 1
    assert [record.text for record in memory.records().items] == [same["text"]]


def test_a_model_that_wants_a_repeated_fact_gone_is_refused_and_counted(open_memory):
    denial = fact("I am vegetarian", "Ana is not vegetarian.", "diet", "vegetarian", holds=False, relation="replaces")
    memory = open_memory(user="Ana", llm=proposing(core=[denial | {"known": 1}, denial | {"known": 99}]))
    memory.add_many([{"text": "I am vegetarian."}] * 2)
    assert memory.consolidate().usage[0].dropped == {"no change": 1, "unknown candidate": 1}
    (record,) = memory.records("core").items
    assert ("not" in record.text, len(record.sources)) == (False, 2)


def test_an_explicit_write_is_not_the_models_to_judge(open_memory):
    llm = proposing()
    memory = open_memory(llm=llm)
    memory.remember("House rule: roll 4d6, drop lowest")
    memory.consolidate()
    assert (memory.search("4d6")[0].text, [each.schema.__name__ for each in llm.requests]) == (
        "House rule: roll 4d6, drop lowest",
        ["Shelving"],
    )


@pytest.mark.parametrize(
    "fault",
    [
        "Usage limit reached, resets at 5pm",
        Completion(None, reasoning="Let me think."),
        Completion('{"core": [{"event": 1, "quo', finish_reason="length"),
        Status(429, headers={"Retry-After": "600"}),
    ],
    ids=["notice", "empty", "cut", "limit"],
)
def test_a_fault_stays_visible_loses_nothing_and_is_retried_after_a_restart(open_memory, fault):
    with LLMServer(**replies(core=[]) | {"Proposals": [fault, {"core": [LIVES_IN_ROME]}]}) as server:
        memory = open_memory(user="Ana", llm=server.spec)
        memory.add(ROME)
        status = memory.consolidate()
        assert (status.pending, [failure.stage for failure in status.failures]) == ({"refine": 1}, ["refine"])
        assert ([hit.text for hit in memory.search("Roma")], current(memory)) == ([ROME], [])
        memory.close()
        reopened = open_memory(user="Ana", llm=server.spec)
        assert (reopened.consolidate().pending, current(reopened)) == ({}, ["Ana reside en Roma."])


def test_calls_are_by_the_batch_and_prompts_do_not_grow_with_the_store(open_memory):
    open_memory().add_many({"text": f"My friend Pat{n} works at Firm{n}. I like tea{n}."} for n in range(200))
    open_memory().consolidate()
    llm = proposing(**EVERY_KIND)
    memory = open_memory(llm=llm)
    memory.add_many({"text": "We talked about my friend and about tea for most of the day. " * 5} for _ in range(33))
    assert memory.consolidate().pending == {}
    assert sum(each.schema.__name__ != "Shelving" for each in llm.requests) <= MAX_CALLS_PER_SHEET + 1
    assert max(estimate_tokens(request.text) for request in llm.requests) <= MAX_PROMPT_TOKENS


def test_a_spent_budget_keeps_the_work_done_and_leaves_the_rest_pending(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_LLM_DAILY_CALLS", "10")
    llm = proposing(core=[])
    open_memory(llm=llm).add_many({"text": f"Note {n}. " + "It went on and on. " * 100} for n in range(100))
    first, restarted = open_memory(llm=llm).consolidate(), open_memory(llm=llm).consolidate()
    assert len(llm.requests) == restarted.usage[0].calls == 10
    assert 0 < first.pending["refine"] == restarted.pending["refine"] < 100
    assert "budget" in restarted.failures[0].error
    monkeypatch.setenv("KEEPSAY_LLM_DAILY_CALLS", "1000")
    assert open_memory(llm=llm).consolidate().pending == {}


def test_add_returns_while_the_model_sleeps_and_what_is_forgotten_meanwhile_stays_gone(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_LLM_LULL", "0")
    asked, released = threading.Event(), threading.Event()

    def slowly(_):
        asked.set()
        released.wait(60)
        return {"core": [LIVES_IN_ROME]}

    llm = ScriptedLLM(**replies(core=[LIVES_IN_ROME]) | {"Proposals": slowly})
    memory = open_memory(user="Ana", llm=llm, background=True)
    event = memory.add(ROME)
    assert asked.wait(60)
    memory.add("Hola.")
    memory.forget(event.id)
    released.set()
    assert (memory.consolidate().pending, current(memory)) == ({}, [])


def test_no_prompt_holds_a_secret_or_another_users_words(open_memory):
    llm = proposing(**EVERY_KIND)
    memory = open_memory(user="a", llm=llm)
    memory.for_user("b").add("Sam likes golf.")
    memory.for_user("b").consolidate()
    llm.requests.clear()
    memory.add("Sam likes figs. The database is postgres://app:s3cretPw9@db/main")
    memory.consolidate()
    sent = json.dumps([request.text for request in llm.requests])
    assert ("figs" in sent, "golf" in sent, "s3cretPw9" in sent) == (True, False, False)
