"""What the graphs lead a search to, as `explain` shows it."""

from datetime import UTC, datetime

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


def chain(memory, question, **options):
    """The last words of the facts on the longest chain that was followed."""
    paths = [hit.explanation.path for hit in memory.search(question, explain=True, **options)]
    longest = max((path for path in paths if path and path[0].startswith("fact: ")), key=len, default=())
    return [step.split()[-1] for step in longest]


def reached(memory, question, graph):
    hits = memory.search(question, 100, explain=True)
    return {hit.text: hit.explanation for hit in hits if f"{graph} graph" in hit.explanation.signals}


def test_a_chain_follows_current_facts_and_skips_replaced_ones(memory):
    events = tell(memory, FACTS)
    assert chain(memory, CAPITAL) == ["Haddad.", "Kenya.", "Nairobi."]
    assert chain(memory, CAPITAL, as_of=events[4].at) == ["Whitlock.", "Peru.", "Lima."]
    assert chain(memory, CAPITAL, since=events[4].at) == []


def test_a_chain_crosses_an_alias(file_memory):
    tell(file_memory, ["My manager is Omar.", *FACTS[3:5]])
    assert chain(file_memory, CAPITAL) == ["Omar.", "Kenya.", "Nairobi."]


def test_a_question_of_one_step_has_no_chain(file_memory):
    tell(file_memory, FACTS)
    assert chain(file_memory, "Who is my manager?") == []


def test_search_answers_through_a_chain_and_shows_the_path(file_memory):
    tell(file_memory, [*FACTS, *(f"The capital of the country Zone{n} is Town{n}." for n in range(30))])
    (hit,) = (hit for hit in file_memory.search(CAPITAL, limit=4, explain=True) if "Nairobi" in hit.text)
    assert len(hit.explanation.path) == 3


def test_the_end_of_a_chain_that_is_all_of_the_question_comes_first(file_memory):
    tell(file_memory, ["My sister Ines lives in Porto.", "Ines works at Bayer.", "My sister is working late."])
    assert file_memory.search("Where does my sister work?")[0].text == "Ines works at Bayer."


def test_a_chain_goes_from_a_relation_to_a_fact(memory):
    tell(memory, ["Ines works at Bayer.", "Bayer is based in Leverkusen.", "Roche is based in Basel."])
    assert chain(memory, "Where is Ines's employer based?") == ["Bayer.", "Leverkusen."]


def test_a_chain_keeps_to_the_role_and_the_namesake_that_were_asked_for(file_memory):
    said = {"brother": "My brother Sam works at Tesco.", "colleague": "My colleague Sam works at Siemens."}
    tell(file_memory, [*said.values(), "My sister Ines works at Bayer."])
    for role, text in said.items():
        hits = file_memory.search(f"Where does my {role} work?", explain=True)
        assert hits[0].text == text
        assert [hit.text for hit in hits if "fact: " in "".join(hit.explanation.path)] == [text]


def test_why_leads_from_an_effect_to_its_cause(memory):
    tell(memory, ["My knee hurts", "That's why I swim"])
    why = reached(memory, "Why do I swim?", "causal")["My knee hurts"]
    assert why.path == ("match 1", "causal: its cause")
    assert why.signals["cause"] > 0
    assert reached(memory, "swim", "causal") == {}


def test_only_a_survey_follows_likeness(file_memory):
    tell(
        file_memory, ["The boat has a leaking outboard fuel pump", "It rained", "Fixed the leaking outboard fuel pump"]
    )
    hits = (file_memory.search(asked, explain=True) for asked in ("Summarise the boat", "the boat"))
    assert ["semantic" in str([hit.explanation for hit in each]) for each in hits] == [True, False]


def test_a_hub_does_not_flood_the_walk(file_memory):
    tell(file_memory, ["I saw Kai at Acme.", *(f"Day {n} at Acme" for n in range(80)), "I rang Kai."])
    assert set(reached(file_memory, "saw", "entity")) - {"I saw Kai at Acme."} == {"I rang Kai."}


def test_an_entity_is_reached_under_all_of_its_names(memory):
    tell(memory, ["My sister Ines called.", "It rained.", "My sister took up the cello."])
    assert "My sister took up the cello." in reached(memory, "Tell me about Ines", "entity")


def test_a_question_for_places_reaches_the_passages_that_name_one(file_memory):
    tell(file_memory, ["I visited Oslo.", "I visited the dentist."])
    assert set(reached(file_memory, "Which cities have I visited?", "entity")) == {"I visited Oslo."}
