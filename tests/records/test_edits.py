"""Nothing that a person saves, corrects or restores is silently lost."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from keepsay import InputError
from tests.support.derived import derived_memory

RIVALS = [
    ("I work at Brightside.", "I work at NYU."),
    ("I like tea.", "I don't like tea."),
    ("I am a vegetarian.", "I'm vegetarian"),
    ("I live in Rome.", "I moved from Rome to Oslo. I have a cat."),
]


def current(memory):
    return {record.text for record in memory.records().items}


def set_clock(memory, **offset):
    memory._user_store.runtime.clock = lambda: datetime.now(UTC) + timedelta(**offset)


def topic_of(memory, word):
    return memory.topics.read(memory.topics.grep(word)[0].topic_id)


@pytest.mark.parametrize("lines", RIVALS)
@pytest.mark.parametrize("at_once", [True, False])
def test_every_line_of_core_is_kept(file_memory, lines, at_once):
    text = "\n".join(lines)
    if not at_once:
        file_memory.core.set("human", lines[0])
    assert file_memory.core.set("human", text) == text
    assert file_memory.core.set("persona", text) == text
    file_memory.rebuild()
    assert file_memory.core.get("human") == text
    assert "outdated" not in file_memory.context("quantum").text


@pytest.mark.parametrize("lines", RIVALS)
def test_every_line_of_a_topic_is_kept(file_memory, tell, lines):
    tell(file_memory, "I work at Acme.")
    topic = topic_of(file_memory, "Acme")
    saved = file_memory.topics.edit(topic.id, topic.text + "".join(f"- {line}\n" for line in lines))
    shown = {record.text for section in saved.sections for record in section.records}
    assert shown >= {"The user: I work at Acme.", *lines}


def test_later_news_still_replaces_a_saved_line(file_memory):
    file_memory.core.set("human", "I live in Rome.")
    file_memory.remember("I moved to Oslo.")
    file_memory.consolidate()
    assert file_memory.core.get() == "I moved to Oslo."


def test_a_stale_save_of_core_changes_only_what_the_person_changed(memory, tell):
    tell(memory, "I live in Rome.", "I am a vegetarian.", "I am allergic to nuts.")
    memory.core.set("human", memory.core.get() + "\nOwes Bo money.")
    copy = memory.core.read()
    tell(memory, "I moved to Oslo.", "I work at Acme.", start=9)
    memory.forget(memory.search("money")[0].id)
    memory.rebuild()
    edited = copy.text.replace("The user: I am a vegetarian.", "Eats fish.")
    assert set(memory.core.set("human", edited, version=copy.version).split("\n")) == {
        "The user: I am allergic to nuts.",
        "The user: I moved to Oslo.",
        "The user: I work at Acme.",
        "Eats fish.",
    }
    assert memory.core.read().version != copy.version


@pytest.mark.parametrize("version", ["", "7", 7, "v12", "v" + "0" * 80_000])
def test_a_version_that_was_never_given_saves_nothing(file_memory, version):
    with pytest.raises(InputError, match="Read the block again"):
        file_memory.core.set("human", "Eats fish.", version=version)
    assert file_memory.core.get() == ""


def test_the_command_takes_a_version(keepsay):
    version = json.loads(keepsay("core", "human", "--with-version", "--json").stdout)["version"]
    keepsay("remember", "I live in Rome.")
    assert (
        keepsay("core", "human", "--set", "Eats fish.", "--version", version).stdout == "I live in Rome.\nEats fish.\n"
    )


def test_a_reworded_line_of_a_topic_keeps_its_date(memory, tell):
    first, _ = tell(memory, "My cat is called Miso.", "My cat is called Miso.")
    for old, new in [("Miso", "Mochi"), ("Mochi", "Momo"), ("Momo", "Mochi")]:
        topic = topic_of(memory, "cat")
        memory.topics.edit(topic.id, topic.text.replace(f"{old}. *", f"{new}. *", 1))
        memory.rebuild()
        (record,) = memory.records().items
        assert (record.text, record.at) == (f"The user: My cat is called {new}.", first.at)
    assert memory.search("What is my cat called?")[0].at == first.at


def test_a_restored_line_can_be_reworded(file_memory, tell):
    rome, _ = tell(file_memory, "I live in Rome.", "I moved to Oslo.")
    file_memory.restore(rome.id)
    topic = topic_of(file_memory, "Rome")
    file_memory.topics.edit(topic.id, topic.text.replace("The user: I live in Rome", "I live in Pisa"))
    assert current(file_memory) == {"I live in Pisa.", "The user: I moved to Oslo."}


def test_each_edit_outranks_the_last_while_the_clock_runs_backwards(memory, open_memory, tmp_path):
    record = memory.remember("I live in Rome.")
    event = memory.add("blue gate, round the back")
    steps = [
        (lambda: memory.correct(record.id, "I live in Oslo."), {"I live in Oslo."}),
        (lambda: memory.restore(record.id), {"I live in Oslo.", "I live in Rome."}),
        (lambda: memory.core.set("human", "I live in Oslo."), {"I live in Oslo."}),
        (lambda: memory.core.set("human", "I live in Lima."), {"I live in Lima."}),
        (lambda: memory.core.set("human", ""), set()),
        (lambda: memory.core.set("human", "I live in Lima."), {"I live in Lima."}),
        (lambda: memory.correct(event.id, "green gate"), {"I live in Lima.", "green gate"}),
    ]
    for hours, (step, expected) in enumerate(steps, 1):
        set_clock(memory, hours=-hours)
        step()
        assert current(memory) == expected
    assert memory.get(event.id).superseded
    set_clock(memory, days=-1)
    assert not memory.restore(event.id).superseded
    set_clock(memory, days=-2)
    topic = topic_of(memory, "green gate")
    memory.topics.edit(topic.id, topic.text.replace("- green gate", "- red gate"))
    assert current(memory) == {"I live in Lima.", "red gate"}
    memory.sync(tmp_path / "there.db")
    memory.rebuild()
    assert derived_memory(open_memory(str(tmp_path / "there.db"))) == derived_memory(memory)
    assert current(memory) == {"I live in Lima.", "red gate"}


def test_an_edit_outranks_what_came_from_a_store_whose_clock_is_ahead(open_memory, tmp_path):
    here, there = open_memory(), open_memory(str(tmp_path / "there.db"))
    set_clock(there, days=3)
    there.add_many([{"text": f"filler {n}"} for n in range(30)])
    record = there.remember("The gate is blue.")
    here.sync(tmp_path / "there.db")
    here.correct(record.id, "The gate is green.")
    here.sync(tmp_path / "there.db")
    assert current(here) == current(there) == {"The gate is green."}


@pytest.mark.parametrize("replaced_by", ["news", "correction", "correction of the message"])
def test_what_was_restored_is_the_answer_until_there_is_news(real_memory, tell, replaced_by):
    memory, question = real_memory, "Where do I live?"
    (rome,) = tell(memory, "I live in Rome.")
    old = rome.id if replaced_by == "correction of the message" else memory.records().items[0].id
    if replaced_by == "news":
        tell(memory, "I moved to Oslo.", "I live in Lima now.", start=5)
    else:
        memory.correct(old, "I live in Oslo.")
        memory.correct(old, "Where I live is Lima.")
    memory.restore(old)
    context = memory.context(question)
    for hits in (memory.search(question), context.hits, memory.ask(question).hits):
        assert (hits[0].text, hits[0].superseded) == ("I live in Rome.", False)
    assert "I live in Rome. (the user restored this" in context.text
    memory.remember("I moved to Bern.")
    assert memory.search(question)[0].text == "I moved to Bern."
    assert "restored" not in memory.context(question).text


def test_a_restored_message_without_records_goes_above_its_correction(file_memory):
    event = file_memory.add("blue gate, round the back")
    file_memory.correct(event.id, "the entrance gate is at the front")
    file_memory.restore(event.id)
    assert file_memory.search("entrance gate")[0].id == event.id
