"""What a user has edited, and the ids that they hold, outlast a change of extractor."""

import json

import pytest

from keepsay import ConflictError, InputError, NotFoundError
from keepsay._jobs import run
from tests.support.derived import derived_memory
from tests.support.extractors import Quoting, use

SAID = [
    "Well, I live in Rome, honestly. The tram was late. Oh, I have a cat.",
    "Yeah, I am a vegetarian, you know. Also, I play the cello.",
    "Oh, I work at Brightside. Anyway, I am allergic to peanuts.",
    "Well, my sister lives in Porto. So, I drive a Honda.",
]
OTHERS = pytest.mark.parametrize(
    "other", [Quoting(1), Quoting(3), Quoting(1, blind_to="I")], ids=["sentences", "paragraphs", "blind"]
)


def record(memory, word):
    (found,) = [each for each in memory.records(outdated=True).items if word in each.text]
    return found


def current(memory):
    return " ".join(each.text for each in memory.records().items)


def edit_in_every_way(memory):
    ids = {word: record(memory, word).id for word in ("Rome", "cat", "vegetarian", "Brightside", "peanuts", "Porto")}
    memory.correct(ids["Rome"], "I live in Pisa.")
    memory.core.set("human", "\n".join(line for line in memory.core.get().split("\n") if "vegetarian" not in line))
    memory.correct(ids["Brightside"], "Between jobs.")
    memory.restore(ids["Brightside"])
    memory.forget(ids["peanuts"])
    topic = memory.topics.read(memory.topics.grep("Porto")[0].topic_id)
    memory.topics.edit(topic.id, topic.text.replace("lives in Porto", "lives in Braga"))
    return ids


def assert_edits_hold(memory, ids, other):
    kept = ["Pisa", "Braga", "Brightside", *(() if other.blind_to else ("tram", "cat", "cello", "Honda"))]
    assert [word for word in kept if word not in current(memory)] == []
    assert [word for word in ("Rome", "vegetarian", "peanuts", "Porto") if word in current(memory)] == []
    for word, is_outdated in {"Rome": True, "vegetarian": True, "Porto": True, "Brightside": False}.items():
        assert (word in memory.get(ids[word]).text, memory.get(ids[word]).superseded) == (True, is_outdated)
    assert "Pisa" in memory.history(ids["Rome"])[-1].text
    assert next(hit for hit in memory.search("Rome") if "Rome" in hit.text).superseded
    with pytest.raises(NotFoundError):
        memory.get(ids["peanuts"])


@OTHERS
def test_records_are_made_anew_and_every_edit_holds(memory, tell, other):
    tell(memory, *SAID)
    ids = edit_in_every_way(memory)
    assert use(memory, other).consolidate().pending == {}
    assert "The user: Oh, I have a cat." not in current(memory)
    assert_edits_hold(memory, ids, other)
    before = derived_memory(memory)
    memory.rebuild()
    assert derived_memory(memory) == before
    assert "cat" in memory.get(ids["cat"][:8]).text


@OTHERS
@pytest.mark.parametrize("with_anchors", [True, False], ids=["anchors", "bare ids"])
def test_edits_in_an_export_hold_under_another_extractor(open_memory, tell, tmp_path, other, with_anchors):
    first, path = open_memory(), tmp_path / "export.jsonl"
    tell(first, *SAID)
    ids = edit_in_every_way(first)
    first.export(path)
    if not with_anchors:
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        assert sum(row.get("payload", {}).pop("anchors", None) is not None for row in rows) == 5
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    second = use(open_memory(str(tmp_path / "second.db")), other)
    second.import_files(path)
    second.consolidate()
    assert_edits_hold(second, ids, other)
    assert "cat" in second.get(ids["cat"]).text


@pytest.mark.parametrize("damage", [{"anchors": [["a" * 20, 1]]}, {"anchors": 3}, {"acts_at": 2**70}])
def test_a_damaged_edit_in_an_export_is_refused(open_memory, tmp_path, damage):
    first, path = open_memory(), tmp_path / "export.jsonl"
    first.correct(first.remember("I live in Rome.").id, "I live in Pisa.")
    first.export(path)
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    rows[-2]["payload"] |= damage
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(InputError, match="not as Keepsay wrote it"):
        open_memory(str(tmp_path / "second.db")).import_files(path)


def test_an_edit_reaches_a_synced_store_that_cuts_messages_otherwise(open_memory, tell, tmp_path):
    here = use(open_memory(), Quoting(1))
    tell(here, *SAID)
    here.correct(record(here, "Rome").id, "I live in Pisa.")
    here.sync(tmp_path / "there.db")
    there = open_memory(str(tmp_path / "there.db"))
    assert (record(there, "Rome").superseded, record(there, "cat").superseded) == (True, False)


@OTHERS
def test_an_old_id_is_edited_with_the_reach_that_it_had(file_memory, tell, other):
    event, *_ = tell(file_memory, *SAID)
    cat, cello = record(file_memory, "cat").id, record(file_memory, "cello").id
    use(file_memory, other).consolidate()
    file_memory.forget(cat)
    assert "cat" not in file_memory.get(event.id).text
    assert "tram" in file_memory.get(event.id).text
    fix = file_memory.correct(cello, "It is a viola.")
    file_memory.consolidate()
    assert file_memory.get(cello).superseded_by == fix.id
    assert other.blind_to or "vegetarian" in current(file_memory)
    file_memory.forget(fix.id)
    file_memory.consolidate()
    after = derived_memory(file_memory)
    file_memory.rebuild()
    assert derived_memory(file_memory) == after


def test_a_store_is_queued_when_it_is_opened_and_serves_meanwhile(open_memory, tell):
    first = use(open_memory(), Quoting(3))
    tell(first, *SAID)
    second = open_memory()
    assert second.status().pending == {"rederive": len(SAID)}
    assert SAID[0] in current(second)
    second.consolidate()
    assert "The user: Oh, I have a cat." in current(second)
    assert open_memory().status().pending == {}


def test_a_topic_keeps_its_arrangement_and_refuses_a_copy_of_the_old_records(file_memory, tell):
    tell(use(file_memory, Quoting(3)), "Oh, I have a cat. So, I have a cat.")
    (topic,) = file_memory.topics.list()
    text = file_memory.topics.read(topic.id).text
    heading = file_memory.topics.read(topic.id).sections[0].heading
    copy = file_memory.topics.edit(topic.id, text.replace(f"## {heading}", "## Flatmates"))
    use(file_memory, Quoting(1)).consolidate()
    (section,) = file_memory.topics.read(topic.id).sections
    assert (section.heading, [each.text for each in section.records]) == (
        "Flatmates",
        ["Oh, I have a cat.", "So, I have a cat."],
    )
    with pytest.raises(ConflictError, match="made anew"):
        file_memory.topics.edit(topic.id, copy.text.replace("have a cat", "have a dog"))


def test_a_process_without_the_judge_leaves_comparing_to_one_that_has_it(open_memory, tell, monkeypatch):
    memory = open_memory()
    tell(memory, "I live in Rome.")
    memory.add("I moved to Pisa.")
    while "derive" in memory.status().pending:
        run.run_next(memory._user_store)
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    assert open_memory().consolidate().pending == {"compare": 1}
    memory.consolidate()
    assert record(memory, "Rome").superseded
