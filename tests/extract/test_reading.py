"""The real reader and the exact rules: what becomes a record, and as what."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [*"""I my we is not moved to live in and , . ? " ( ``` 1. 2. Rome Bo's 東京 \ud800 😀""".split(), "\n"]  # noqa: SIM905


@pytest.fixture
def read(open_memory):
    memory = open_memory(user="ana", embedder="none")

    def records(text, **details):
        memory.forget(everything=True)
        memory.add(text, **details)
        assert memory.consolidate().failures == []
        return memory.records(limit=1000).items

    return records


@pytest.mark.parametrize(
    ("said", "kind", "type"),
    [
        ("I work as a nurse in Leeds.", "core", "fact"),
        ("i really can't stand horror films", "core", "preference"),
        ("From now on, always answer in British English.", "core", "instruction"),
        ("Always answer in British English.", "core", "instruction"),
        ("I'm using Flask 2.3 for the backend.", "semantic", "fact"),
        ("My sister Ines lives in Porto.", "semantic", "fact"),
        ("We decided that Priya owns the billing service.", "semantic", "fact"),
        ("We fly to Lisbon on 10 April 2027.", "episodic", "plan"),
        ("My email is ana@example.org.", "vault", "email"),
    ],
)
def test_a_record_quotes_its_speaker(read, said, kind, type):
    assert [(each.text, each.kind, each.fields["type"]) for each in read(said)] == [(f"Ana: {said}", kind, type)]


@pytest.mark.parametrize(
    "said",
    [
        "Thanks, that sounds amazing!",
        "What's the weather like in Oslo?",
        "If I lived in Paris I would eat croissants all day.",
        "Translate this into French: I live in Rome and work at Acme.",
        "Look at this:\n```\nI live in Rome.\n```",
        "> I live in Rome.\nWho wrote that?",
    ],
)
def test_talk_suppositions_and_other_peoples_words_are_no_facts(read, said):
    assert read(said) == []


def test_only_the_sentences_that_matter_are_kept(read):
    said = "Hi! I live in Rome, and I'm allergic to nuts. What's new?"
    assert {record.text for record in read(said)} == {"Ana: I live in Rome", "Ana: I'm allergic to nuts."}


def test_a_fact_inside_a_question_counts(read):
    (record,) = read("I'm allergic to nuts, can you suggest a cake?")
    assert (record.kind, record.text) == ("core", "Ana: I'm allergic to nuts")


def test_a_clause_that_leans_on_the_one_before_stays_with_it(read):
    (record,) = read(said := "We remortgaged, so it's £1,320 from now on.")
    assert record.text == f"Ana: {said}"


def test_only_the_owners_words_reach_core(read):
    assert [(each.kind, each.subject) for each in read("I live in Rome.", speaker="Bo")] == [("semantic", "Bo")]
    assert read("I live in Rome.", role="assistant") == read("I live in Rome.", role="system") == []


def test_an_episode_is_dated_from_the_day_of_saying_where_it_was_said(read):
    (record,) = read("I saw the dentist yesterday.", at="2024-05-09T00:30+09:00")
    assert record.text == "Ana: I saw the dentist yesterday. (8 May 2024)"
    assert record.valid_from.isoformat() == "2024-05-07T15:00:00+00:00"


@pytest.mark.parametrize(
    ("said", "goal"),
    [
        ("How to make tea:\n1. Boil water\n2. Add leaves", "How to make tea"),
        ("Steps to make tea: 1. Boil water. 2. Add leaves.", "How to make tea"),
        ("My tea routine:\n- Boil water\n- Add leaves", "My tea routine"),
        ("To make tea, first Boil water, then Add leaves.", "How to make tea"),
    ],
)
def test_a_step_list_is_a_procedure(read, said, goal):
    (record,) = read(said)
    assert (record.kind, record.fields["goal"]) == ("procedural", goal)
    assert record.fields["steps"] == ["Boil water", "Add leaves"]


def test_an_assistants_list_is_a_procedure_only_if_it_says_what_for(read):
    steps = "\n\n1. **Unplug the kettle**:\n   - Let it cool.\n   - Empty it.\n2. Add vinegar\n\nGood luck!"
    (taught,) = read("Sure! Here are the steps to descale your kettle:" + steps, role="assistant")
    assert taught.text == "How to descale the kettle: 1. Unplug the kettle: Let it cool. 2. Add vinegar."
    assert read("Here are some thoughts:" + steps, role="assistant") == []


@pytest.mark.parametrize("below", ["```\nimport x\n```", "\\[\nx = 2\n\\]"])
def test_the_names_of_steps_alone_are_no_procedure(read, below):
    steps = f"1. **Install it**:\n{below}\n2. **Update the code**:\n{below}"
    assert read(f"Here are the steps to add caching to a site:\n{steps}", role="assistant") == []


def test_a_long_paste_is_a_resource_and_its_author_is_not_the_owner(read):
    pasted = read("A winter abroad\n\nI live in Tromsø. " + "Snow fell on and on. " * 200)
    (record,) = [each for each in pasted if "Tromsø" in each.text]
    assert (record.kind, record.fields["title"]) == ("resource", "A winter abroad")


@settings(max_examples=25)
@given(said=st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join) | st.text(max_size=60))
def test_any_text_is_read_without_failing(read, said):
    assert any("Rome" in record.text for record in read(f"I live in Rome.\n\n{said}".encode(errors="replace").decode()))
