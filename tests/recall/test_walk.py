from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from keepsay._recall import walk as walking
from keepsay._recall.named import entities_named, phrases_of, spellings
from keepsay._recall.order import causes_first, with_landmark
from keepsay._recall.question import read_question
from keepsay._recall.request import query_of

FACTS = [
    "My manager is Dana Whitlock.",
    "Dana Whitlock was born in Peru.",
    "The capital of Peru is Lima.",
    "Omar Haddad was born in Kenya.",
    "The capital of Kenya is Nairobi.",
    "My manager is Omar Haddad.",
]
CAPITAL = "What is the capital of the country where my manager was born?"


def tell(memory, texts):
    events = memory.add_many(
        {"text": text, "at": datetime(2026, 1, 1, n // 60, n % 60, tzinfo=UTC)} for n, text in enumerate(texts)
    )
    memory.consolidate()
    return events


def walked(memory, text, anchors=(), off=(), barred=(), **options):
    """Rows are the places of the texts told."""
    user_store = memory._user_store
    query = replace(query_of(user_store, text, **options), off=frozenset(off))
    with user_store.read() as tx:
        snapshot = user_store.snapshot(tx)
        rows = np.arange(snapshot.size)
        fit = np.isin(rows, anchors).astype(np.float32)
        named = entities_named(tx, phrases_of(query))
        return walking.walk(snapshot, query, read_question(text, query.now), named, fit, ~np.isin(rows, barred))


def test_a_chain_follows_current_facts_and_skips_replaced_ones(memory):
    events = tell(memory, FACTS)
    found = walked(memory, CAPITAL)
    assert found.chain == [5, 3, 4]
    assert [step.split()[-1] for step in found.path(4)] == ["Haddad.", "Kenya.", "Nairobi."]
    assert walked(memory, CAPITAL, as_of=events[4].at).chain == [0, 1, 2]
    assert walked(memory, CAPITAL, off=["entity"]).chain == []
    assert walked(memory, CAPITAL, barred=[3]).chain == []


def test_a_chain_crosses_an_alias(file_memory):
    tell(file_memory, ["My manager is Omar.", *FACTS[3:5]])
    assert walked(file_memory, CAPITAL).chain == [0, 1, 2]


def test_a_question_of_one_step_has_no_chain(file_memory):
    tell(file_memory, FACTS)
    assert walked(file_memory, "Who is my manager?").chain == []


def test_search_answers_through_a_chain_and_shows_the_path(file_memory):
    tell(file_memory, [*FACTS, *(f"The capital of the country Zone{n} is Town{n}." for n in range(30))])
    (hit,) = (hit for hit in file_memory.search(CAPITAL, limit=4, explain=True) if "Nairobi" in hit.text)
    assert len(hit.explanation.path) == 3


def test_the_end_of_a_chain_that_is_all_of_the_question_comes_first(file_memory):
    tell(file_memory, ["My sister Ines lives in Porto.", "Ines got a new job at Bayer.", "My sister is working late."])
    assert file_memory.search("Where does my sister work?")[0].text == "Ines got a new job at Bayer."


def test_why_leads_from_an_effect_to_its_cause(memory):
    tell(memory, ["My knee hurts", "That's why I swim"])
    why, other = (walked(memory, text, [1]) for text in ("Why do I swim?", "swimming"))
    assert why.path(0) == ("match 1", "causal: its cause")
    assert "causal: its effect" not in why.path(1)
    assert why.scores["causal"][0] > other.scores["causal"][0] > 0
    assert walked(memory, "Why do I swim?", [1], off=["intent"]).scores["causal"][0] == other.scores["causal"][0]


@pytest.mark.parametrize("graph", walking.GRAPHS)
def test_each_graph_can_be_switched_off(file_memory, graph):
    tell(file_memory, ["I paddle the river with Kai because it is calm", "Rain", "I paddle the calm river with Kai"])
    scores = walked(file_memory, "paddling", [0], off=[graph]).scores
    assert {name for name in scores if scores[name].any()} == set(walking.GRAPHS) - {graph}


def test_a_hub_does_not_flood_the_walk(file_memory):
    tell(file_memory, ["I saw Kai at Acme.", *(f"Day {n} at Acme" for n in range(80)), "I rang Kai."])
    assert np.flatnonzero(walked(file_memory, "seen", [0]).scores["entity"]).tolist() == [81]


def test_an_entity_is_reached_under_all_of_its_names(memory):
    tell(memory, ["My sister Ines called.", "It rained.", "My sister took up the cello."])
    assert walked(memory, "Tell me about Ines").path(2) == ("question", "entity: Ines")
    with memory._user_store.read() as tx:
        query = query_of(memory._user_store, "What does my sister play?")
        assert spellings(entities_named(tx, phrases_of(query)), query.profile) == {"@owner sister": ("Ines",)}


def test_causes_come_before_their_effects(file_memory):
    tell(file_memory, ["It rained", "I sold the car", "because parking is awful"])
    with file_memory._user_store.read() as tx:
        rain, effect, cause = file_memory._user_store.snapshot(tx)["key"].tolist()
        assert causes_first(tx, [rain, effect, cause]) == [rain, cause, effect]


def test_an_event_dates_a_question(file_memory):
    events = tell(file_memory, ["I run by the river.", "I moved to Oslo.", "I run in the forest."])
    now = events[-1].at
    with file_memory._user_store.read() as tx:
        snapshot = file_memory._user_store.snapshot(tx)
        before, after, unknown = (
            with_landmark(snapshot, read_question(f"Where did I run {when}?", now))
            for when in ("before I moved", "after moving to Oslo", "before the wedding")
        )
    assert (before.windows[0].until, after.windows[0].since, unknown.windows) == (events[1].at, events[1].at, ())


def test_a_question_for_places_reaches_the_passages_that_name_one(file_memory):
    tell(file_memory, ["I visited Oslo.", "I met Kai.", "I have been to the Azores."])
    assert np.flatnonzero(walked(file_memory, "Which cities have I seen?", [0, 1, 2]).scores["entity"]).tolist() == [
        0,
        2,
    ]


@pytest.mark.parametrize(("who", "day"), [("I", 3), ("Bo", 2)])
def test_a_landmark_is_dated_by_the_one_it_happened_to(file_memory, who, day):
    for number, speaker in enumerate(["Eva", "Bo", None], 1):
        event = file_memory.add("I moved house.", speaker=speaker, at=f"2026-01-0{number}T12:00Z")
    with file_memory._user_store.read() as tx:
        question = read_question(f"What happened before {who} moved?", event.at)
        assert with_landmark(file_memory._user_store.snapshot(tx), question).windows[0].until.day == day
