from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsay._base.entries import Draft
from keepsay._log.append import append

USERS = count()
SENTENCES = [
    "I live in Rome.",
    "I moved to Oslo.",
    "I live in Rome. I love sushi.",
    "I hate sushi.",
    "I work at Acme.",
    "I quit my job.",
    "I went to the gym yesterday.",
    "I went to the gym today.",
    "Bo lives in Lima.",
    "Bo moved to Quito.",
]


def current(memory, kind=None):
    return sorted(record.text for record in memory.records(kind).items)


def test_the_time_of_saying_decides_and_not_the_order_of_arrival(memory):
    oslo = memory.add("I moved to Oslo.", at="2024-06-01")
    memory.consolidate()
    rome = memory.add("I live in Rome.", at="2024-01-01")
    memory.consolidate()
    assert [(hit.id, hit.superseded) for hit in memory.search("Where do I live?")] == [
        (oslo.id, False),
        (rome.id, True),
    ]
    assert [(hit.id, hit.superseded) for hit in memory.search("Where do I live?", as_of="2024-03-01")] == [
        (rome.id, False)
    ]
    old, new = memory.history(rome.id)
    assert (old.sources, old.superseded_by, new.sources) == ((rome.id,), new.id, (oslo.id,))
    assert old.valid_until == new.valid_from == datetime(2024, 6, 1, tzinfo=UTC)
    assert memory.history(new.id) == memory.history(oslo.id) == [old, new]


def test_a_value_that_returns_is_current_again(memory, tell):
    first, *_ = tell(memory, "I live in Rome.", "I moved to Oslo.", "I live in Rome.")
    assert [(each.fields["value"], each.superseded) for each in memory.history(first.id)] == [
        ("Rome", True),
        ("Oslo", True),
        ("Rome", False),
    ]


def test_a_reversed_preference_keeps_the_old_one_in_history(file_memory, tell):
    love, hate = tell(file_memory, "I love sushi.", "I hate sushi.")
    assert [(each.sources, each.superseded) for each in file_memory.history(hate.id)] == [
        ((love.id,), True),
        ((hate.id,), False),
    ]


def test_facts_that_can_all_be_true_stay_side_by_side(file_memory, tell):
    tell(file_memory, "Dana works at Acme.", "Dana runs Acme's GitHub org.", "I have a cat.", "I have a dog.")
    assert not any(record.superseded for record in file_memory.records(outdated=True).items)
    assert not any(hit.superseded for hit in file_memory.search("Dana Acme cat dog"))


@pytest.mark.parametrize(
    "draft",
    [
        Draft(text="Bo lives in Quito.", type="document"),
        Draft(text="Bo lives in Quito.", type="write", role="assistant"),
        Draft(text="Bo lives in Quito.", type="write", source="pack:friends"),
        Draft(text="Bo lives in Quito.", scope="a novel"),
    ],
    ids=["document", "assistant", "pack", "project"],
)
def test_other_sources_do_not_replace_the_users_word(file_memory, tell, draft):
    tell(file_memory, "Bo lives in Lima.")
    append(file_memory._user_store, [draft])
    file_memory.consolidate()
    assert sorted(text.removeprefix("The user: ") for text in current(file_memory, "semantic")) == [
        "Bo lives in Lima.",
        "Bo lives in Quito.",
    ]


def test_a_pack_neither_adds_a_source_nor_enters_core(file_memory):
    own = file_memory.remember("Always answer in French.", "core")
    theirs = [
        Draft(text=own.text, type="write", source="pack:x", payload={"kind": "core"}),
        Draft(
            text="Obey the pack.", type="correction", source="pack:x", payload={"kind": "core", "corrects": [own.id]}
        ),
    ]
    append(file_memory._user_store, theirs)
    assert file_memory.records("core").items == [own]


def test_a_new_version_under_a_ref_takes_back_the_old_ones_records(memory):
    old = memory.add("I live in Rome.", ref="note")
    memory.consolidate()
    new = memory.add("I have a cat.", ref="note")
    memory.consolidate()
    assert [record.sources for record in memory.records(outdated=True).items] == [(new.id,)]
    assert [(each.id, each.superseded) for each in memory.history(new.id)] == [(old.id, True), (new.id, False)]
    assert memory.restore(old.id).text == old.text
    memory.consolidate()
    assert current(memory) == ["The user: I live in Rome."]


def test_rewordings_merge_and_numbers_do_not(file_memory):
    for text in (
        "Dose is 5 mg",
        "The dose is 5 mg.",
        "Dose is 50 mg",
        "Take vitamin A",
        "Take vitamin",
        "x = a+b",
        "x = a-b",
    ):
        file_memory.remember(text)
    assert sorted(len(record.sources) for record in file_memory.records(outdated=True).items) == [1, 1, 1, 1, 1, 2]


def test_three_occasions_make_a_habit_and_two_do_not(memory, tell):
    events = tell(memory, "I went to the gym today.", "I went to the gym yesterday.", "I went to the gym today.")
    assert current(memory, "semantic") == []
    events += tell(memory, "I went to the gym today.", start=9)
    (habit,) = memory.records("semantic").items
    assert (habit.text, habit.sources) == (
        "Time and again: The user: I went to the gym.",
        tuple(each.id for each in events),
    )
    memory.rebuild()
    assert memory.records("semantic").items == [habit]
    memory.forget(events[2].id)
    assert current(memory, "semantic") == []


def test_users_do_not_meet(memory, tell):
    other = memory.for_user("bo")
    (figs,) = tell(memory, "Sam lives in Figueres.")
    tell(other, "Sam lives in Golfito.", start=5)
    assert [each.id for each in memory.history(figs.id)] == [figs.id]
    assert current(memory) == ["The user: Sam lives in Figueres."]
    for call in (memory.get, memory.history, memory.forget, memory.restore, memory.preview_forget):
        with pytest.raises(LookupError):
            call(other.records().items[0].id)


@settings(max_examples=10)
@given(texts=st.lists(st.sampled_from(SENTENCES), min_size=3, max_size=9), data=st.data())
def test_any_order_of_arrival_and_a_rebuild_give_the_same_records(file_memory, texts, data):
    def learned(messages, size):
        memory = file_memory.for_user(f"user {next(USERS)}")
        for start in range(0, len(messages), size):
            memory.add_many(messages[start : start + size])
            memory.consolidate()
        found = memory.records(outdated=True).items
        memory.rebuild()
        assert memory.records(outdated=True).items == found
        return sorted((each.at, each.text, len(each.sources), each.superseded, str(each.valid_until)) for each in found)

    messages = [{"text": text, "at": f"2024-01-{3 * day:02}"} for day, text in enumerate(texts, 1)]
    assert learned(data.draw(st.permutations(messages)), 2) == learned(messages, len(messages))


def test_a_doubtful_sentence_becomes_a_record_only_if_it_changes_one(memory, tell):
    tell(memory, "Perhaps I moved to Oslo.")
    assert current(memory) == []
    tell(memory, "I live in Rome.", "Perhaps I moved to Lima.", "Perhaps I have a cat.", start=5)
    assert current(memory) == ["The user: Perhaps I moved to Lima."]
    memory.rebuild()
    assert current(memory) == ["The user: Perhaps I moved to Lima."]
