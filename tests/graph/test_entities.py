from itertools import permutations
from pathlib import Path

import pytest

from keepsay import InputError, NotFoundError


def tell(memory, *said):
    """Each is a text, or a speaker and a text."""
    turns = [{"text": each} if isinstance(each, str) else {"speaker": each[0], "text": each[1]} for each in said]
    events = memory.add_many(turns)
    memory.consolidate()
    return events


def groups(memory):
    return {frozenset({each.name, *each.aliases}) for each in memory.graph.entities(limit=1000).items} - {
        frozenset({"The user"})
    }


def texts(page):
    return [event.text for event in page.items]


def test_entities_have_types(memory):
    tell(memory, "My friend Bo Lind lives in Oslo.", "I work at Siemens.", "I drive a Volvo.")
    found = {each.name: each.type for each in memory.graph.entities().items}
    assert found == {
        "The user": "person",
        "Bo Lind": "person",
        "Oslo": "place",
        "Siemens": "organisation",
        "Volvo": "thing",
    }
    assert [each.name for each in memory.graph.entities(type="place").items] == ["Oslo"]
    assert [each.name for each in memory.graph.entities(type="organisation").items] == ["Siemens"]
    assert [each.name for each in memory.graph.entities(type="thing").items] == ["Siemens", "Volvo"]
    assert [each.name for each in memory.graph.entities("LIN").items] == ["Bo Lind"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["My sister Ines lives abroad."], [{"Ines", "my sister"}]),
        (["I have an older brother called Tom."], [{"Tom", "my brother"}]),
        (["My brother is Adrian."], [{"Adrian", "my brother"}]),
        (["My friend Alexandra, Lexi for short, rang."], [{"Alexandra", "Lexi"}]),
        (["Ines is my sister."], [{"Ines", "my sister"}]),
        (["My dog's name is Rex."], [{"Rex", "my dog"}]),
        (["I asked Ines, my sister, about it."], [{"Ines", "my sister"}]),
        (["Thanks Ines, my sister loved it."], [{"Ines"}, {"my sister"}]),
        (["my sister ines lives abroad"], [{"ines", "my sister"}]),
        (["My sister Ines called.", "My sister Rita called."], [{"Ines"}, {"Rita"}, {"my sister"}]),
        (["My friend Bo called."], [{"Bo"}]),
        ([("Bo", "My wife Eva sings.")], [{"Bo"}, {"Eva", "Bo's wife"}]),
        ([("Katarina", "Hello!"), ("Bo", "Hey Kat, how are you?")], [{"Katarina", "Kat"}, {"Bo"}]),
        ([("Robert", "Call me Bob.")], [{"Robert", "Bob"}]),
        (["I met Katarina, also known as Kai."], [{"Katarina", "Kai"}]),
        (["I met Sam Reed.", "Sam said hello."], [{"Sam Reed", "Sam"}]),
        ([("Sam", "I met Sam Reed.")], [{"Sam Reed"}, {"Sam"}]),
        (["Painting helps. Here's why. Life's short. Will do. Happy Holidays!"], []),
    ],
)
def test_which_names_are_one_entity(file_memory, said, expected):
    tell(file_memory, *said)
    assert groups(file_memory) == set(map(frozenset, expected))


def test_namesakes_stay_apart(memory):
    said = ["My brother Sam works at Tesco.", "My colleague Sam works at Siemens.", "My colleague Sam is ill."]
    for text in said:
        tell(memory, text)
    for step in (memory.status, memory.rebuild):
        step()
        brother, colleague = sorted(memory.graph.entities("Sam").items, key=lambda each: each.aliases, reverse=True)
        assert memory.graph.entity("my brother") == brother
        assert texts(memory.graph.timeline(brother.id)) == said[:1]
        assert texts(memory.graph.timeline(colleague.id)) == said[1:]
    assert memory.graph.merge(colleague.id, brother.id).mentions == brother.mentions + colleague.mentions


def test_an_obsidian_notes_links_name_entities(file_memory, tmp_path):
    (tmp_path / "notes/.obsidian").mkdir(parents=True)
    (tmp_path / "notes/note.md").write_text("It pairs well with a [[memory palace]].")
    file_memory.import_files(tmp_path / "notes")
    file_memory.consolidate()
    assert groups(file_memory) == {frozenset({"memory palace"})}
    assert "It pairs well" in texts(file_memory.graph.timeline("Memory Palace"))[0]


def test_a_renamed_entity_keeps_its_id_and_answers_to_both_names(memory):
    tell(memory, "My sister Ines called.", "I met Kai.")
    before = memory.graph.entity("Ines")
    renamed = memory.graph.rename("my sister", "Ines Costa")
    assert (renamed.id, renamed.name, renamed.aliases) == (before.id, "Ines Costa", ("Ines", "my sister"))
    tell(memory, "I met Ines Costa.")
    assert len(memory.graph.timeline("Ines").items) == 2
    assert memory.graph.rename("Ines Costa", "Inês").name == "Inês"
    assert memory.graph.merge("Inês", "Kai").name == "Kai"


def test_a_new_name_is_forgotten_with_the_last_event_of_its_entity(file_memory, file_store):
    first, second = tell(file_memory, "My friend Kai called.", "I met Kai.")
    file_memory.graph.rename("Kai", "Quillonia")
    file_memory.forget(first.id)
    assert file_memory.graph.entity("Kai").name == "Quillonia"
    file_memory.forget(second.id)
    file_memory.close()
    assert not any(b"quillonia" in file.read_bytes().lower() for file in Path(file_store).parent.iterdir())


def test_two_people_with_one_first_name_stay_apart_in_any_order(file_memory):
    for number, said in enumerate(permutations(["I met Sam Reed.", "I met Sam Cole.", "Sam said hello."])):
        memory = file_memory.for_user(f"user-{number}")
        for text in said:
            tell(memory, text)
        assert groups(memory) == {frozenset({name}) for name in ("Sam Reed", "Sam Cole", "Sam")}


def test_i_is_the_speaker_and_the_owner_has_the_profiles_names(memory):
    memory.profile(names=["Ana"])
    tell(memory, "I like figs.", ("Ana", "I like tea."), ("Bo", "I like golf."), ("Bo", "I saw Ana today."))
    assert texts(memory.graph.timeline("me")) == ["I like figs.", "I like tea.", "I saw Ana today."]
    assert texts(memory.graph.timeline("Bo")) == ["I like golf.", "I saw Ana today."]
    assert memory.graph.entities("ana").items == [memory.graph.entity("me")]


def test_an_assistant_mentions_entities_and_makes_none(file_memory):
    moved = file_memory.add("I moved to Oslo.")
    file_memory.add("Try these Key Steps for settling in Oslo.", role="assistant")
    file_memory.consolidate()
    assert groups(file_memory) == {frozenset({"Oslo"})}
    assert file_memory.graph.entity("oslo").mentions == 2
    file_memory.forget(moved.id)
    assert groups(file_memory) == set()


def test_a_secrets_placeholder_is_no_name(file_memory):
    tell(file_memory, "For my notes, the password for the gauge server is tR7-heron-Qx42.")
    assert file_memory.graph.entities("vault").items == []


def test_the_newest_merge_or_split_wins(memory):
    tell(memory, "I met Katarina.", "I met Kai.", "My sister Ines called.")
    merged = memory.graph.merge("Kai", "Katarina")
    assert (merged.name, merged.aliases, merged.mentions) == ("Katarina", ("Kai",), 2)
    assert memory.graph.split("Kai").aliases == ()
    assert memory.graph.merge("Katarina", "Kai").name == "Kai"
    memory.graph.split("my sister")
    tell(memory, "My sister Ines called again.")
    assert groups(memory) == {frozenset({"Kai", "Katarina"}), frozenset({"Ines"}), frozenset({"my sister"})}


def test_one_name_is_split_by_memories(memory):
    _, second = tell(memory, "My friend Sam lives in Oslo.", "My friend Sam lives in Quito.")
    other = memory.graph.split("Sam", memories=[second.id[:8]])
    assert texts(memory.graph.timeline(other.id)) == [second.text]
    assert {each.target_name for each in other.relations} == {"The user", "Quito"}
    assert {each.target_name for each in memory.graph.entity("Sam").relations} == {"The user", "Oslo"}
    assert memory.graph.merge(other.id, "Sam").mentions == 2


def test_edits_outlive_rebuild_export_and_sync(memory, open_memory, tmp_path):
    *_, moved = tell(memory, "I met Katarina.", "I met Kai.", "My friend Sam called.", "I met Sam.")
    memory.graph.merge("Kai", "Katarina")
    memory.graph.rename(memory.graph.split("Sam", memories=[moved.id]).id, "Samuel")
    memory.graph.rename("Katarina", "Kata")
    expected = set(memory.graph.entities().items)
    memory.rebuild()
    memory.export(tmp_path / "log.jsonl")
    memory.sync(tmp_path / "synced.db")
    restored = open_memory(tmp_path / "restored.db")
    restored.import_files(tmp_path / "log.jsonl")
    for each in (memory, restored, open_memory(tmp_path / "synced.db")):
        each.consolidate()
        assert set(each.graph.entities().items) == expected


def test_forgetting_the_edits_undoes_them(memory):
    events = memory.add_many(
        {"text": text, "at": "2020-01-01"} for text in ("I met Kai.", "I met Eva.", "I met Sam.", "Sam said no.")
    )
    memory.consolidate()
    expected = set(memory.graph.entities().items)
    memory.graph.merge("Kai", "Eva")
    memory.graph.rename("Eva", "Eva Lind")
    memory.graph.split("Sam", memories=[events[3].id])
    memory.forget(since="2021-01-01")
    assert set(memory.graph.entities().items) == expected


def test_forgetting_takes_the_names_and_aliases_that_only_it_supported(memory):
    first, _, cole, _ = tell(memory, "My sister Ines called.", "My sister sings.", "I met Sam Cole.", "I met Sam Reed.")
    memory.forget(first.id)
    memory.forget(cole.id)
    assert groups(memory) == {frozenset({"my sister"}), frozenset({"Sam Reed", "Sam"})}
    before = memory.graph.entities().items
    memory.rebuild()
    assert memory.graph.entities().items == before


def test_a_forgotten_name_leaves_the_file(file_memory, file_store):
    own, _, _ = tell(file_memory, ("Quillonia", "Hello!"), ("Bo", "Hey Qui, how are you?"), "I met Kai.")
    file_memory.graph.merge("Kai", "Quillonia")
    file_memory.forget(own.id)
    file_memory.close()
    assert not any(b"quillonia" in file.read_bytes().lower() for file in Path(file_store).parent.iterdir())


def test_users_do_not_share_entities(memory):
    tell(memory, "Sam likes figs.")
    tell(other := memory.for_user("bo"), "Sam likes golf.")
    assert texts(memory.graph.timeline("Sam")) == ["Sam likes figs."]
    assert "figs" not in repr(other.graph.neighbourhood("Sam", depth=3))


def test_entities_are_paged(memory):
    tell(memory, "We saw Oslo, Rome and Lima.", "We left Rome.")
    first = memory.graph.entities(limit=2)
    rest = memory.graph.entities(limit=2, after=first.next)
    assert [each.name for each in first.items + rest.items] == ["The user", "Rome", "Lima", "Oslo"]
    assert rest.next is None


def test_bad_arguments_are_refused(file_memory):
    _, other = tell(file_memory, "I met Kai in Oslo.", "It rained.")
    graph = file_memory.graph
    for call in (lambda: graph.merge("Kai", "Nobody"), lambda: graph.timeline("No one"), lambda: graph.entity("%")):
        with pytest.raises(NotFoundError):
            call()
    for call in (
        lambda: graph.split("Kai"),
        *(lambda to=to: graph.rename("Kai", to) for to in ("Oslo", "me", " ", "?", "a\x1bb", "x" * 101, None)),
        lambda: graph.rename("me", "Ana"),
        lambda: graph.split("Kai", memories=[other.id]),
        lambda: graph.entities(type="animal"),
        lambda: graph.entities(after="x"),
        lambda: graph.timeline(after=3),
        lambda: graph.neighbourhood("Kai", depth=4),
        lambda: graph.entity(None),
    ):
        with pytest.raises(InputError):
            call()
