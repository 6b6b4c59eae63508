import json

import pytest

from keepsay import ConflictError, InputError, NotFoundError
from tests.support.llm import ScriptedLLM


def told(items):
    return [(item.text, item.superseded) for item in items]


@pytest.mark.parametrize("kind", ["core", "episodic", "semantic", "procedural", "resource"])
def test_a_write_is_a_record_at_once_word_for_word(open_memory, kind):
    memory = open_memory(llm=ScriptedLLM("not json"))
    record = memory.remember("House rule: roll 4d6, drop lowest", kind)
    assert (record.kind, record.text) == (kind, "House rule: roll 4d6, drop lowest")
    assert memory.get(record.id[:8]) == record
    assert memory.consolidate().records == {kind: 1}
    for asked in (None, kind):
        (hit,) = memory.search("4d6", kind=asked)
        assert (hit.id, hit.kind, hit.text, hit.sources) == (record.id, kind, record.text, record.sources)
    assert [hit.id for hit in memory.search("4d6", kind="event")] == list(record.sources)


def test_a_write_gives_its_words_to_a_fact_already_known(memory, tell):
    (said,) = tell(memory, "I am a vegetarian.")
    (derived,) = memory.records().items
    written = memory.remember("I'm vegetarian")
    assert (written.text, written.sources[0]) == ("I'm vegetarian", said.id)
    assert memory.remember("I'm vegetarian").id == written.id == memory.get(derived.id).id


def test_each_fact_of_a_write_can_be_replaced(file_memory):
    file_memory.remember("I live in Rome and work at Acme.", at="2024-01-01")
    file_memory.remember("I moved to Oslo.")
    assert told(file_memory.search("Where do I live?")) == [
        ("I moved to Oslo.", False),
        ("I live in Rome and work at Acme.", True),
    ]


def test_a_longer_core_write_stays_whole_when_one_of_its_facts_changes(file_memory):
    record = file_memory.remember("I live in Rome. Carry an inhaler on trips.", "core")
    file_memory.remember("I moved to Oslo.")
    assert f'{record.text} (outdated: "The user: I live in Rome.")' in file_memory.context("quantum").text


def test_correcting_a_write_ends_the_facts_that_were_read_from_it(file_memory):
    fix = file_memory.correct(file_memory.remember("Bo lives in Lima. Bo has a cat.").id, "Wrong person, sorry")
    assert file_memory.records().items == [fix]


@pytest.mark.parametrize(
    ("text", "caption", "value"),
    [
        ("My locker code is 4411", "My locker code", "4411"),
        ("Passport number is X1234567", "Passport number", "X1234567"),
        ("Safe: left 30, right 12", "Safe", "left 30, right 12"),
        ("swordfish is the door word", "A private note", "swordfish is the door word"),
    ],
)
def test_a_write_to_the_vault_is_sealed(file_memory, text, caption, value):
    record = file_memory.remember(text, "vault")
    assert (record.fields["caption"], file_memory.vault.reveal(record.id)) == (caption, value)
    assert value not in repr(file_memory.get(record.id))
    file_memory.forget(record.id)
    assert file_memory.vault.list() == []


def test_a_correction_outlives_a_rebuild_and_an_export(memory, open_memory, tell, tmp_path):
    tell(memory, "I have a cat.", "I have a cat.")
    (cat,) = memory.records().items
    memory.correct(cat.id, "The pet is a ferret.")
    last = memory.correct(cat.id, "The pet is a stoat.")
    history = memory.history(cat.id)
    assert told(history) == [(cat.text, True), ("The pet is a ferret.", True), (last.text, False)]
    memory.rebuild()
    assert memory.history(last.id) == history
    memory.export(tmp_path / "export.jsonl")
    copy = open_memory(str(tmp_path / "copy.db"))
    copy.import_files(tmp_path / "export.jsonl")
    copy.consolidate()
    assert copy.history(last.id) == history


def test_a_correction_holds_when_one_source_is_forgotten_and_goes_with_its_own_entry(memory, tell):
    first, second = tell(memory, "I have a cat.", "I have a cat.")
    fix = memory.correct(memory.records().items[0].id, "It is a ferret.")
    memory.forget(first.id)
    assert memory.get(second.id).superseded
    memory.forget(fix.id)
    assert not memory.get(second.id).superseded


@pytest.mark.parametrize("text", ["blue gate, round the back", "I live in Rome."])
def test_a_message_can_be_corrected_and_restored(memory, text):
    event = memory.add(text, at="2999-01-01")
    fix = memory.correct(event.id, "Scratch that one entirely")
    memory.consolidate()
    assert told(memory.history(event.id)) == told(memory.history(fix.id)) == [(text, True), (fix.text, False)]
    assert told(memory.search(text)) == [(fix.text, False), (text, True)]
    assert not memory.restore(event.id).superseded
    memory.rebuild()
    assert told(memory.search(text))[0] == (text, False)
    assert not any("Restored" in hit.text for hit in memory.search("restored"))


def test_correcting_one_fact_of_a_message_spares_the_others(file_memory, tell):
    (event,) = tell(file_memory, "I live in Rome. I have a cat.")
    file_memory.correct(event.id, "I live in Oslo.")
    assert [record.text for record in file_memory.records().items] == ["I live in Oslo.", "The user: I have a cat."]


def test_a_replacement_can_be_undone_until_the_next_one(memory, tell):
    rome, *_ = tell(memory, "I live in Rome.", "I moved to Oslo.", "I moved to Lima.")
    old = memory.history(rome.id)[0]
    with pytest.raises(ConflictError, match="already outdated"):
        memory.correct(old.id, "I live in Pisa.")
    assert not memory.restore(old.id).superseded
    memory.rebuild()
    assert [record.fields["value"] for record in memory.records().items] == ["Lima", "Rome"]
    memory.remember("I moved to Bern.")
    assert [record.fields["value"] for record in memory.records().items] == ["Bern"]


def test_listing_pages_through_every_record_once(memory):
    made = [memory.remember(f"note {n}", kind, at="2024-01-01") for n in range(4) for kind in ("semantic", "resource")]
    seen, after = [], None
    while after or not seen:
        page = memory.records(limit=3, after=after)
        seen, after = seen + page.items, page.next
        memory.forget(page.items[-1].id)
    assert seen == made[::-1]


def test_bad_input_changes_nothing(file_memory):
    record = file_memory.remember("Keep this.", ref="a")
    calls = [
        lambda: file_memory.remember(" "),
        lambda: file_memory.remember("x", "event"),
        lambda: file_memory.remember("x", "vault", scope="a"),
        lambda: file_memory.correct(record.id, ""),
        lambda: file_memory.correct(None, "x"),
        lambda: file_memory.records("topic"),
        lambda: file_memory.records(after="9" * 30),
        lambda: file_memory.core.set("robot", "x"),
        lambda: file_memory.core.set("human", "x" * 5_001),
    ]
    for call in calls:
        with pytest.raises(InputError):
            call()
    with pytest.raises(NotFoundError):
        file_memory.correct("zzzzzzzz", "x")
    assert file_memory.records().items == [record]
    file_memory.forget(record.id)
    with pytest.raises(InputError, match="forgotten"):
        file_memory.remember("Keep this.", ref="a")


def test_core_blocks_are_edited_by_line_and_lose_nothing(memory, tell):
    tell(memory, "I live in Rome.", "I am a vegetarian.")
    assert memory.core.get("human") == "The user: I live in Rome.\nThe user: I am a vegetarian."
    edited = "The user: I am a vegetarian.\nPrefers mornings."
    assert memory.core.set("human", edited) == edited
    assert memory.core.set("persona", "You are Atlas.\n\nBe terse.") == "You are Atlas.\nBe terse."
    memory.rebuild()
    assert memory.core.get("human") == edited
    assert "- Persona: You are Atlas.\n" in memory.context("anything").text
    (rome,) = memory.search("Rome", kind="core", limit=1)
    assert rome.superseded
    memory.restore(rome.id)
    assert "Rome" in memory.core.get("human")
    assert memory.core.set("persona", "") == ""


def test_a_full_block_keeps_its_limit_and_the_rest_stays_searchable(file_memory):
    for n in range(14):
        file_memory.remember(f"item{n}x " + "long " * 80, "core")
    block = file_memory.core.get("human")
    assert 4_500 < len(block) <= 5_000
    assert "item13x" in block
    assert "item0x" not in block
    assert file_memory.search("item0x", kind="core")[0].text.startswith("item0x")


def test_the_commands(keepsay):
    id = keepsay("remember", "I live in Rome.").stdout.strip()
    keepsay("correct", id[:8], "I live in Oslo.")
    history = json.loads(keepsay("history", id, "--json").stdout)
    assert [(each["text"], each["superseded"]) for each in history] == [
        ("I live in Rome.", True),
        ("I live in Oslo.", False),
    ]
    assert "outdated" not in keepsay("restore", id).stdout
    assert "--after=" in keepsay("records", "--kind", "core", "-n", 1).stdout
    assert keepsay("core", "persona", "--set", "-", input="Be terse.").stdout == "Be terse.\n"
