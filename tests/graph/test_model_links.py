import pytest

from tests.extract.llm.scripts import NOTHING
from tests.support.llm import ScriptedLLM

SAID = [
    {"speaker": "Roberto", "text": "the landlord doubled our rent"},
    {"speaker": "Eva", "text": "bobby and i are leaving for lisbon"},
]


def name(event, name, type="person", same_as=""):
    return {"event": event, "name": name, "type": type, "same_as": same_as}


def cause(cause_event, cause, effect_event, effect):
    return locals() | {"basis": "implied"}


GOOD = {
    "names": [name(2, "Bobby", same_as="Roberto"), name(2, "Lisbon", "place")],
    "causes": [cause(1, "doubled our rent", 2, "leaving for Lisbon")],
}


def learned(memory):
    found = memory.graph.neighbourhood("Eva", depth=2)
    causal = [(edge.evidence, edge.weight) for edge in found.edges if edge.type == "causal"]
    return {(each.name, each.type, each.aliases) for each in memory.graph.entities().items}, causal


def test_a_models_links_are_kept_through_rebuild_and_export(store, open_memory, tmp_path):
    llm = ScriptedLLM(Proposals=NOTHING, Linking=GOOD)
    memory = open_memory(store, llm=llm)
    memory.add_many(SAID)
    memory.consolidate()
    expected = (
        {("Roberto", "person", ("bobby",)), ("Eva", "person", ()), ("lisbon", "place", ())},
        [((SAID[0]["text"], SAID[1]["text"]), 0.6)],
    )
    assert learned(memory) == expected
    calls = len(llm.requests)
    memory.rebuild()
    memory.export(tmp_path / "log.jsonl")
    restored = open_memory(tmp_path / "restored.db")
    restored.import_files(tmp_path / "log.jsonl")
    restored.consolidate()
    assert (learned(memory), learned(restored), len(llm.requests)) == (expected, expected, calls)


def test_a_rebuild_brings_back_nothing_of_a_forgotten_event(open_memory):
    memory = open_memory(llm=ScriptedLLM(Proposals=NOTHING, Linking=GOOD))
    first, _ = memory.add_many(SAID)
    memory.consolidate()
    memory.forget(first.id)
    expected = {("bobby", "person", ()), ("Eva", "person", ()), ("lisbon", "place", ())}, []
    assert learned(memory) == expected
    memory.rebuild()
    assert learned(memory) == expected


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"names": [name(2, "Madrid")]}, "unsupported"),
        ({"names": [name(2, "bob")]}, "unsupported"),
        ({"names": [name(9, "lisbon")]}, "unknown event"),
        ({"names": [name(2, "bobby", same_as="Bob Dylan")]}, "unknown candidate"),
        ({"causes": [cause(1, "the roof fell in", 2, "leaving")]}, "unsupported"),
        ({"causes": [cause(0, "rent", 2, "leaving")]}, "unknown event"),
    ],
)
def test_what_the_events_do_not_bear_out_is_dropped_and_counted(open_memory, reply, reason):
    memory = open_memory(llm=ScriptedLLM(Proposals=NOTHING, Linking={"names": [], "causes": []} | reply))
    memory.add_many(SAID)
    assert memory.consolidate().usage[0].dropped == {reason: 1}
    unaided = open_memory(user="unaided")
    unaided.add_many(SAID)
    unaided.consolidate()
    assert learned(memory) == learned(unaided)


def test_the_model_sees_an_events_neighbourhood(open_memory):
    nothing = {"names": [], "causes": []}
    linked = nothing | {"causes": [cause(2, "Acme cut our pay", 1, "resigned from Acme")]}
    memory = open_memory(llm=ScriptedLLM(Proposals=NOTHING, Linking=[nothing, linked]))
    old = memory.add("Today Acme cut our pay. I hate working at Acme.", session="one")
    memory.consolidate()
    new = memory.add("I resigned from Acme.", session="two")
    memory.consolidate()
    causal = [edge for edge in memory.graph.neighbourhood(new.id).edges if edge.type == "causal"]
    assert [(edge.source, edge.target) for edge in causal] == [(old.id, new.id)]
