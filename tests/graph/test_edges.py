import json

import pytest


def edges(memory, event, kind, **options):
    return [edge for edge in memory.graph.neighbourhood(event.id, **options).edges if edge.type == kind]


def causes(memory, *said):
    turns = [{"text": each} if isinstance(each, str) else {"speaker": each[0], "text": each[1]} for each in said]
    events = memory.add_many(turns)
    memory.consolidate()
    return {edge.evidence for event in events for edge in edges(memory, event, "causal")}


@pytest.mark.parametrize(
    ("said", "cause", "effect"),
    [
        (["I quit because the pay was low."], "the pay was low", "I quit"),
        (["Because it rained, we stayed in."], "it rained", "we stayed in"),
        (["The flight was late due to fog."], "fog", "The flight was late"),
        (["The rent doubled, so we left."], "The rent doubled", "we left"),
        (["I sold the bike since I never rode it."], "I never rode it", "I sold the bike"),
        (["The reason I left Acme was the commute."], "the commute", "I left Acme"),
        (["off dairy bc it hurts"], "it hurts", "off dairy"),
        (["The leak led to mould."], "The leak", "mould"),
        (["My knee hurts. That's why I swim."], "My knee hurts", "I swim"),
        (["My knee hurts", "that's why I swim"], "My knee hurts", "I swim"),
        (["I sold the car", "because parking is awful"], "parking is awful", "I sold the car"),
        (["The long commute made me look for a flat."], "The long commute", "made me look for a flat"),
    ],
)
def test_a_stated_cause_is_an_edge_with_its_evidence(file_memory, said, cause, effect):
    assert causes(file_memory, *said) == {(cause, effect)}


@pytest.mark.parametrize(
    "said",
    [
        [("Ana", "I moved to Oslo."), ("Bo", "I bought a bike.")],
        ["It was so good, and I think so too."],
        ["Did you leave because of the rent?"],
        ["I left, but not because of the rent."],
        ["I have been well since I moved."],
        ["The train is due to arrive at noon."],
        ["Will do. That's why I swim."],
        ["It was great because of you."],
        ["Yellow leaves can be caused by many things."],
        ["I think that's why I swim."],
        ["I saw the show and it really made me think twice."],
        ["I trained hard, so I could run with Bo."],
        [("Bo", "My knee hurts"), ("Ana", "That's why I swim")],
        [("Bo", "Why did you move?"), ("Ana", "I don't know, really.")],
        [("Bo", "Why not come along?"), ("Ana", "I will bring some cake.")],
    ],
)
def test_no_cause_is_made_up(file_memory, said):
    assert causes(file_memory, *said) == set()


def test_edges_go_with_their_event(memory):
    first, second = memory.add_many([{"text": "My knee hurts"}, {"text": "That's why I swim"}])
    memory.consolidate()
    assert [(edge.source, edge.target) for edge in edges(memory, second, "causal")] == [(first.id, second.id)]
    memory.forget(first.id)
    assert "knee" not in repr(memory.graph.neighbourhood(second.id, depth=3))


def test_an_old_event_that_arrives_late_takes_its_place_in_time(memory):
    first, last = (memory.add(f"Day {day}", at=f"2026-01-0{day}") for day in (1, 3))
    memory.consolidate()
    middle = memory.add("Day 2", at="2026-01-02")
    found = {(edge.source, edge.target) for edge in edges(memory, first, "temporal", depth=2)}
    assert found == {(first.id, middle.id), (middle.id, last.id)}


@pytest.mark.parametrize("of", [None, "Ines"])
@pytest.mark.parametrize("newest_first", [False, True])
def test_a_timeline_is_paged(memory, of, newest_first):
    days = [3, 1, 2, 2, 5, 4]
    memory.add_many({"text": f"My sister Ines rang on day {day}.", "at": f"2026-01-0{day}"} for day in days)
    memory.consolidate()
    options = {"since": "2026-01-02", "until": "2026-01-05", "limit": 1, "newest_first": newest_first}
    pages = [memory.graph.timeline(of, **options)]
    while pages[-1].next:
        pages.append(memory.graph.timeline(of, after=pages[-1].next, **options))
    assert [event.at.day for page in pages for event in page.items] == sorted([2, 2, 3, 4], reverse=newest_first)


def test_a_memorys_timeline_is_what_it_is_linked_to(file_memory):
    events = file_memory.add_many({"text": f"Note {number}"} for number in range(5))
    assert file_memory.graph.timeline(events[2].id).items == events[1:4]


def test_semantic_edges_are_bounded_for_each_passage(memory):
    events = memory.add_many({"text": f"the kayak trip down the river, take {number}"} for number in range(20))
    memory.consolidate()
    degrees = [
        sum(each.id in (edge.source, edge.target) for edge in edges(memory, each, "semantic")) for each in events
    ]
    assert max(degrees) == 8


def test_an_old_passage_is_found_by_a_shared_word(memory, monkeypatch):
    monkeypatch.setattr("keepsay._graph.linker.similar.RECENT", 5)
    old = memory.add("the sourdough starter needs rye flour daily")
    memory.add_many({"text": f"note{n} on item{n} for box{n}"} for n in range(10))
    memory.consolidate()
    new = memory.add("my sourdough starter likes rye flour best")
    memory.consolidate()
    assert [(edge.source, edge.target) for edge in edges(memory, new, "semantic")] == [(old.id, new.id)]


def test_a_neighbourhood_keeps_to_its_limit(memory):
    memory.add_many({"text": f"I met Kai on day {day}."} for day in range(30))
    memory.consolidate()
    found = memory.graph.neighbourhood("Kai", depth=2, limit=5)
    ids = {node.id for node in found.nodes}
    assert (found.nodes[0].text, len(ids), found.truncated) == ("Kai", 5, True)
    assert {end for edge in found.edges for end in (edge.source, edge.target)} == ids


def test_the_commands(keepsay):
    keepsay("add", "My sister Ines moved to Porto because the rent was low.")
    keepsay("add", "I met Nini.")
    assert "also my sister, Nini" in keepsay("graph", "merge", "Nini", "Ines").stdout
    assert len(json.loads(keepsay("graph", "timeline", "my sister", "--json").stdout)["items"]) == 2
    assert '"the rent was low" > "My sister Ines moved' in keepsay("graph", "neighbourhood", "Porto").stdout
    assert "Nini  (person, 1 mention)" in keepsay("graph", "split", "Nini").stdout
    assert "Inez  (person" in keepsay("graph", "rename", "Ines", "Inez").stdout
    assert "Inez lives in Porto  (said " in keepsay("graph", "entity", "my sister").stdout
    assert "Porto  (place" in keepsay("graph", "entities", "--type", "place").stdout


def test_forgetting_part_of_an_event_keeps_the_edges_of_the_rest(memory):
    before = causes(memory, "I live in Rome. The rent doubled.", "That's why I took a second job.")
    memory.forget(memory.search("Rome", kind="core")[0].id)
    memory.consolidate()
    assert {edge.evidence for edge in edges(memory, memory.events().items[0], "causal")} == before != set()
