from datetime import UTC, datetime


def tell(memory, *texts):
    """One a day, from the first of January."""
    events = memory.add_many({"text": text, "at": f"2026-01-{day:02}"} for day, text in enumerate(texts, 1))
    memory.consolidate()
    return events


def relations(memory, name):
    """Each in words, with whether it still holds."""
    found = memory.graph.entity(name).relations
    return {f"{each.source_name} {each.type} {each.target_name}": each.until is None for each in found}


def test_a_relation_has_its_date_and_its_evidence(memory):
    first, second = tell(memory, "Hello. I work at Siemens.", "I work at Siemens.")
    (relation,) = memory.graph.entity("Siemens").relations
    assert (relation.source, relation.type) == (memory.graph.entity("me").id, "works_at")
    assert (relation.since, relation.until) == (datetime(2026, 1, 1, tzinfo=UTC), None)
    assert (relation.evidence, relation.sources) == ("I work at Siemens.", (first.id, second.id))


def test_a_relation_ends_with_its_record_and_returns_with_it(memory):
    _, move = tell(memory, "I live in Rome.", "I live in York now.")
    assert relations(memory, "me") == {"The user lives_in York": True, "The user lives_in Rome": False}
    assert memory.graph.entity("Rome").relations[0].until == move.at
    memory.forget(move.id)
    assert relations(memory, "me") == {"The user lives_in Rome": True}


def test_what_was_said_in_passing_outlives_the_record(file_memory):
    tell(file_memory, "My sister Ines lives in Porto.")
    (record,) = file_memory.records().items
    file_memory.correct(record.id, "Ines lives in Lisbon.")
    file_memory.consolidate()
    assert relations(file_memory, "Ines") == {
        "Ines sibling_of The user": True,
        "Ines lives_in Porto": False,
        "Ines lives_in Lisbon": True,
    }


def test_correcting_the_name_ends_a_family_relation(file_memory):
    tell(file_memory, "Ines is my sister.")
    file_memory.correct(file_memory.records().items[0].id, "Rita is my sister.")
    file_memory.consolidate()
    assert relations(file_memory, "me") == {"Ines sibling_of The user": False, "Rita sibling_of The user": True}


def test_forgetting_a_record_takes_its_relation(memory):
    tell(memory, "I live in Rome. I work at Siemens.")
    memory.forget(next(record.id for record in memory.records().items if "Rome" in record.text))
    memory.consolidate()
    assert relations(memory, "me") == {"The user works_at Siemens": True}


def test_a_neighbourhood_leads_with_entities_and_relations(memory):
    tell(memory, "My sister Ines lives in Porto.", "Ines works at Bayer.", "Thanks, Ines!")
    found = memory.graph.neighbourhood("Ines")
    assert [node.text for node in found.nodes[:4]] == ["Ines", "Bayer", "The user", "Porto"]
    assert found.nodes[-1].text == "Thanks, Ines!"
    assert {each.type for each in found.relations} == {"sibling_of", "lives_in", "works_at"}


def test_linking_again_for_another_extractor_changes_nothing(store, open_memory, monkeypatch):
    memory = open_memory(store)
    tell(memory, "My brother Sam moved to Porto because the rent was low.", "My colleague Sam works at Siemens.")
    memory.graph.rename("Porto", "Oporto")
    expected = memory.graph.entities().items, memory.graph.neighbourhood("me", depth=3)
    monkeypatch.setattr("keepsay._extract.extractor.BuiltInExtractor.version", "another")
    reopened = open_memory(store)
    reopened.consolidate()
    assert (reopened.graph.entities().items, reopened.graph.neighbourhood("me", depth=3)) == expected
