def told(hits):
    return [(hit.text, hit.superseded) for hit in hits]


def test_a_message_and_its_record_take_one_place(memory, tell):
    (event,) = tell(memory, "Hello there. I live in Rome.")
    (hit,) = memory.search("Rome")
    assert (hit.id, hit.kind, hit.kinds, hit.text) == (event.id, "event", ("core",), event.text)
    (hit,) = memory.search("Rome", kind="core")
    assert (hit.id, hit.kind, hit.text, hit.sources) == (
        memory.records().items[0].id,
        "core",
        "I live in Rome.",
        (event.id,),
    )
    assert memory.search("Rome", kind="procedural") == []


def test_a_fact_in_three_wordings_is_one_hit_with_three_sources(memory, tell):
    events = tell(memory, "I'm vegetarian", "I am a vegetarian", "I follow a vegetarian diet")
    for query in ("vegetarian", "Do I follow a vegetarian diet?"):
        (hit,) = memory.search(query)
        assert (hit.kind, hit.sources) == ("core", tuple(event.id for event in events))
        assert hit.text in [event.text for event in events]
    assert memory.context("vegetarian").text.count(f"[{hit.id[:5]}]") == 1
    assert len(memory.search("vegetarian", kind="event")) == 3
    assert memory.search("vegetarian", as_of="2024-01-02")[0].sources == (events[0].id, events[1].id)


def test_a_repeat_does_not_hide_the_rest_of_its_message(file_memory, tell):
    _, longer = tell(file_memory, "I'm vegetarian.", "I'm vegetarian. Table for 6 on the terrace, please.")
    assert longer.id in [hit.id for hit in file_memory.search("vegetarian")]


def test_the_current_fact_is_fetched_when_the_question_matches_only_the_old(open_memory, store, tell):
    memory = open_memory(store, embedder="none")
    tell(
        memory,
        "I live in Rome.",
        *(
            f"I moved to {city}."
            for city in ["Oslo", "Bern", "Lima", "Graz", "Kyiv", "Riga", "Cork", "Nice", "Pisa", "Lyon"]
        ),
    )
    assert told(memory.search("Rome")) == [("I moved to Lyon.", False), ("I live in Rome.", True)]
    assert told(memory.search("Rome", as_of="2024-01-03"))[0] == ("I moved to Bern.", False)
    assert told(memory.search("Rome", until="2024-01-02")) == [("I live in Rome.", True)]


def test_a_question_about_the_past_finds_the_old_fact_first(file_memory, tell):
    tell(file_memory, "I live in Rome.", "I moved to Oslo.")
    assert told(file_memory.search("Where did I use to live?"))[0] == ("I live in Rome.", True)


def test_a_context_says_which_part_is_outdated(file_memory, tell):
    both, *_ = tell(
        file_memory, "I live in Rome. My cat is called Tom.", "I work at Acme.", "I moved to Oslo.", "I quit my job."
    )
    text = file_memory.context("Rome Acme").text
    assert 'My cat is called Tom. (outdated: "The user: I live in Rome.")' in text
    assert "I work at Acme. (outdated)" in text
    assert file_memory.search("What is my cat called?")[0].id == both.id


def test_of_two_unsure_rivals_the_newer_is_first_and_neither_is_outdated(file_memory, tell):
    old, new = tell(file_memory, "Dana is associated with Acme.", "Dana is associated with Initech Global Services.")
    assert told(file_memory.search("What is Dana associated with?")) == [(new.text, False), (old.text, False)]
    assert file_memory.search("Is Dana associated with Acme?")[0].id == old.id


def test_core_is_in_every_context_as_it_stood(memory, tell):
    tell(memory, "I live in Rome.", "I moved to Oslo.")
    assert "# Core\n- The user: I moved to Oslo.\n" in memory.context("quantum").text
    assert "# Core\n- The user: I live in Rome.\n" in memory.context("quantum", as_of="2024-01-01T12:00").text


def test_what_has_expired_is_in_no_context_or_list(file_memory):
    file_memory.remember("I am in hospital.", "core", expires_at="2020-01-01")
    assert (file_memory.context("hospital", as_of=None).text, file_memory.records().items) == ("", [])


def test_a_context_fed_back_adds_no_support(file_memory, tell):
    tell(file_memory, "I live in Rome.")
    before = file_memory.records().items
    for _ in range(3):
        file_memory.add(file_memory.context("Where do I live?").text + "\nok")
        file_memory.consolidate()
    assert file_memory.records().items == before
