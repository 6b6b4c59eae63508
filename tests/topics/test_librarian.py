import json
import re
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import event

from keepsay import ModelError, NotFoundError, PackItem
from keepsay._jobs.run import run_next
from keepsay._store.database import sqlite_driver
from keepsay._topics.librarian import flush, tidy
from keepsay._topics.store import topics as topic_store
from tests.support.llm import ScriptedLLM
from tests.support.topics import library, remember

RUNS = [f"Ines ran {km} km on the treadmill." for km in range(3, 3 + tidy.OWN_TOPIC_FACTS)]


def shelving(*placements, summaries=(), merges=()):
    return {
        "placements": [{"fact": fact, "topic": topic, "heading": heading} for fact, topic, heading in placements],
        "summaries": [{"topic": topic, "summary": summary} for topic, summary in summaries],
        "merges": [{"topic": topic, "into": into} for topic, into in merges],
    }


def filed(memory):
    with memory._user_store.read() as tx:
        return sum(facts for _, facts, _, _ in topic_store.counted(tx))


def assert_each_record_once(memory):
    documents = [memory.topics.read(topic.id) for topic in memory.topics.list()]
    shown = [record.id for each in documents for part in each.sections for record in part.records]
    shown += (record.id for each in documents for record in each.history)
    assert Counter(shown) == Counter(record.id for record in memory.records(outdated=True, limit=10_000).items)
    assert len({each.title.casefold() for each in documents}) == len(documents)


def test_the_trained_reader_files_plain_facts_under_their_areas(real_memory):
    said = {
        "Pets and animals": "I have a cat called Miso.",
        "Work and career": "I work as a nurse at the city hospital.",
        "Home": "I live in a small flat in Lyon.",
        "Sport and fitness": "I go running three times a week.",
    }
    real_memory.add_many({"text": text} for text in said.values())
    real_memory.consolidate()
    assert library(real_memory) == {title: [f"The user: {text}"] for title, text in said.items()}


def test_the_embedder_overrules_an_area_that_is_far_off(open_memory):
    memory = open_memory(embedder=None)
    remember(memory, "I ran out of money and savings, and cannot pay my bills.", "I ran five miles for exercise.")
    assert {title: len(texts) for title, texts in library(memory).items()} == {"Money": 1, "Sport and fitness": 1}


def test_records_of_one_matter_outvote_a_lone_area(file_memory):
    remember(file_memory, "I lit the kiln.")
    assert list(library(file_memory)) == ["Home"]
    remember(file_memory, *(f"I glazed {count} pottery cups." for count in range(5)), "I fixed the kiln.")
    assert "I fixed the kiln." in library(file_memory)["Arts and crafts"]


def test_the_buffer_is_flushed_when_full_or_idle(file_memory):
    user_store = file_memory._user_store
    file_memory.remember("I play the cello.")
    flush.upkeep(user_store, False)
    assert filed(file_memory) == 0
    assert file_memory.search("cello")
    later = user_store.now() + flush.IDLE + timedelta(seconds=1)
    user_store.runtime.clock = lambda: later
    flush.upkeep(user_store, False)
    assert filed(file_memory) == 1
    for number in range(flush.FULL):
        file_memory.remember(f"I baked {number} loaves.", "episodic")
    flush.upkeep(user_store, False)
    assert filed(file_memory) == 1 + flush.FULL


def test_a_person_gets_a_topic_that_goes_back_and_its_links_follow(memory):
    runs = remember(memory, "I swam in the pool.", *RUNS)[1:]
    assert library(memory) == {"Ines": RUNS, "Sport and fitness": ["I swam in the pool."]}
    running = memory.topics.read("ines")
    assert [link.title for link in running.related] == ["Sport and fitness"]
    for record in runs[2:]:
        memory.forget(record.id)
    assert list(library(memory)) == ["Sport and fitness"]
    merged = memory.topics.read(running.id)
    assert merged == memory.topics.read("Ines") == memory.topics.read(running.id[:8])
    assert [section.heading for section in merged.sections] == ["Timeline", "Ines"]


def test_no_topic_outgrows_the_limit_even_with_nothing_to_tell_its_facts_apart(file_memory):
    remember(file_memory, *(f"Reading {number}." for number in range(3 * tidy.MAX_FACTS)))
    assert max(topic.facts for topic in file_memory.topics.list()) <= tidy.MAX_FACTS
    assert_each_record_once(file_memory)


def test_a_large_topic_splits_by_a_word_whose_facts_share_a_matter(file_memory):
    pots = [f"I really made {count} pottery." for count in range(8)]
    others = [f"I {'really ' * (count < 5)}did {word} {count}." for count in range(12) for word in ("cello", "sketch")]
    remember(file_memory, *pots, *others)
    remember(file_memory, "I sold my pottery.")
    found = library(file_memory)
    assert len(found) == 2
    word = next(title for title in found if ": " in title).removeprefix("Arts and crafts: ")
    assert word in ("cello", "sketch", "pottery")
    assert found[f"Arts and crafts: {word}"] == [
        text for text in [*pots, *others, "I sold my pottery."] if word in text
    ]
    remember(file_memory, f"I miss the {word}.")
    assert library(file_memory)[f"Arts and crafts: {word}"][-1] == f"I miss the {word}."


def test_what_was_left_over_without_the_reader_is_filed_once_it_is_there(open_memory, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("KEEPSAY_UNDERSTANDING", "none")
        remember(without := open_memory(), "I played the cello.")
        assert list(library(without)) == ["Other notes"]
    memory = open_memory()
    memory.consolidate()
    assert list(library(memory)) == ["Arts and crafts"]


def test_a_forgotten_word_leaves_titles_headings_summaries_and_the_file(open_memory, file_store):
    reply = shelving((1, "Zorblax", "Zorblax"), (2, "Zorblax", "Zorblax days"), summaries=[("Zorblax", "On Zorblax.")])
    memory = open_memory(llm=ScriptedLLM(Shelving=reply))
    doomed, _ = remember(memory, "I met Zorblax.", "I sailed to Madeira.")
    before = memory.topics.read("Zorblax")
    assert before.summary == "On Zorblax."
    memory.forget(doomed.id)
    assert memory.topics.read(before.id).title == "Travel"
    with pytest.raises(NotFoundError):
        memory.topics.read("Zorblax")
    assert "Zorblax" not in memory.topics.edit(before.id, before.text).text
    memory.close()
    assert not any(b"zorblax" in path.read_bytes().lower() for path in Path(file_store).parent.iterdir())


def test_forgetting_everything_leaves_no_topic(memory):
    remember(memory, "I swam in the pool.", *RUNS)
    memory.forget(everything=True)
    with memory._user_store.read() as tx:
        assert not [
            row for table in (topic_store.topics, topic_store.links) for row in tx.connection.execute(table.select())
        ]


def test_a_pack_keeps_to_its_own_topic_and_users_to_theirs(file_memory, tmp_path):
    other, item = file_memory.for_user("bo"), PackItem(kind="semantic", text=RUNS[0], at=file_memory._user_store.now())
    other.packs.create(tmp_path / "a.pack", [item], title="Tips")
    pack = file_memory.packs.add(tmp_path / "a.pack")
    remember(file_memory, RUNS[1])
    assert library(file_memory) == {f"From the pack {pack.name}": RUNS[:1], "Sport and fitness": RUNS[1:2]}
    assert other.topics.list() == []
    with pytest.raises(NotFoundError):
        other.topics.read(file_memory.topics.list()[0].id)


def test_a_model_places_merges_and_is_not_asked_again_by_a_rebuild(open_memory, store):
    first = shelving((1, "Allotment", "Beds"), (2, "Compost", ""), (9, "Nowhere", ""))
    llm = ScriptedLLM(Shelving=[first, shelving((1, "allotment", "Beds"), merges=[("Compost", "Allotment")])])
    memory = open_memory(store, llm=llm)
    remember(memory, "I dug the allotment.", "I turned the compost.", "I played the cello.")
    compost = memory.topics.read("Compost").id
    remember(memory, "I sowed beans.")
    allotment = ["I dug the allotment.", "I sowed beans.", "I turned the compost."]
    assert library(memory) == {"Allotment": allotment, "Arts and crafts": ["I played the cello."]}
    assert memory.topics.read(compost).title == "Allotment"
    listed = memory.topics.list()
    memory.rebuild()
    memory.consolidate()
    assert (memory.topics.list(), len(llm.requests)) == (listed, 2)


def test_a_model_may_not_name_a_topic_with_words_from_another(open_memory):
    reply = shelving((1, "After Zorblax", ""), (2, "Friends", ""), summaries=[("Friends", "A cello, and friends.")])
    memory = open_memory(llm=ScriptedLLM(Shelving=reply))
    remember(memory, "I played the cello.", "I met Zorblax.")
    assert library(memory) == {"Friends": ["I met Zorblax."], "Arts and crafts": ["I played the cello."]}
    assert "cello" not in memory.topics.read("Friends").text


def test_a_failing_model_is_asked_once_and_the_built_in_form_files_everything(open_memory):
    llm = ScriptedLLM(Shelving=ModelError("It is down."))
    memory = open_memory(llm=llm)
    remember(memory, *(f"I baked {number} loaves." for number in range(flush.FULL + 5)))
    assert (len(llm.requests), filed(memory)) == (1, flush.FULL + 5)


def test_prompt_and_queries_of_a_flush_do_not_grow_with_the_library(open_memory):
    def one_topic_each(request):
        facts = re.findall(r'{"fact": (\d+), "text": "Box (\d+)', request.text)
        return shelving(*((int(fact), f"Box {number}", "") for fact, number in facts))

    llm = ScriptedLLM(Shelving=one_topic_each)
    memory, costs, queries = open_memory(llm=llm), [], []
    with memory._user_store.read() as tx:
        sqlite_driver(tx.connection).set_trace_callback(queries.append)
    for start in range(100, 220, 30):
        for number in range(start, start + 30):
            memory.remember(f"Box {number} arrived.", "episodic")
        queries.clear()
        flush.upkeep(memory._user_store, True)
        costs.append((len(llm.requests[-1].text), len(queries)))
    assert len(memory.topics.list()) == 120
    assert costs[1] == costs[-1]


def test_what_a_second_worker_has_filed_meanwhile_stands(open_memory):
    def slow(request):
        flush.upkeep(open_memory()._user_store, True)
        return shelving((1, "Cello", ""))

    memory = open_memory(llm=ScriptedLLM(Shelving=slow))
    remember(memory, "I played the cello.")
    assert library(memory) == {"Arts and crafts": ["I played the cello."]}


def test_a_plan_made_while_something_was_forgotten_is_dropped(open_memory):
    def forgetting(request):
        open_memory().forget(doomed.id)
        return shelving((1, "Zorblax", ""), (2, "Zorblax", ""))

    memory = open_memory(llm=ScriptedLLM(Shelving=[forgetting, shelving()]))
    doomed = memory.remember("I met Zorblax.", "episodic")
    remember(memory, "I played the cello.")
    assert library(memory) == {"Arts and crafts": ["I played the cello."]}


class Death(BaseException):
    pass


NAMES = st.sampled_from(["Ines", "ines", "Sport and fitness", "Other notes", "Home", "Overview", "Rome", "A", ""])
NAME = NAMES | st.text(max_size=90)
REPLIES = st.one_of(
    st.builds(
        lambda placements, summaries, merges: json.dumps(shelving(*placements, summaries=summaries, merges=merges)),
        st.lists(st.tuples(st.integers(-1, 6), NAME, NAME), max_size=10),
        st.lists(st.tuples(NAMES, NAME), max_size=2),
        st.lists(st.tuples(NAMES, NAMES), max_size=3),
    ),
    st.text(max_size=5),
)
FACTS = [*RUNS, "I live in Rome.", "I moved to Oslo.", "I swam in Rome.", "I wired the flux capacitor.", "I love Rome."]
STEPS = st.tuples(st.lists(st.sampled_from(FACTS), min_size=1, max_size=6), st.integers(0, 90), st.booleans())


@settings(max_examples=25)
@given(replies=st.lists(REPLIES, min_size=1, max_size=4), steps=st.lists(STEPS, min_size=2, max_size=4))
def test_no_fact_is_lost_or_doubled_whatever_the_model_says_and_wherever_a_flush_dies(
    open_memory, monkeypatch, replies, steps
):
    """A death is an exception that nothing catches, before some statement: the open transaction is rolled back."""
    for name, small in {"MAX_FACTS": 4, "MANY_FACTS": 3, "OWN_TOPIC_FACTS": 3}.items():
        monkeypatch.setattr(tidy, name, small)
    memory, left = open_memory(llm=ScriptedLLM(Shelving=replies)), [-1]
    plain = open_memory()
    plain.forget(everything=True)

    def tick(*call):
        left[0] -= 1
        if left[0] == -1:
            raise Death

    with memory._user_store.read() as tx:
        event.listen(tx.connection.engine, "before_cursor_execute", tick)
    for texts, statements, forgets in steps:
        events = [plain.add(text) for text in texts]
        while run_next(plain._user_store):
            pass
        left[0] = statements
        with suppress(Death):
            flush.upkeep(memory._user_store, True)
        left[0] = -1
        if forgets:
            plain.forget(events[0].id)
    flush.upkeep(memory._user_store, True)
    assert_each_record_once(memory)
    memory.close()
    plain.close()
