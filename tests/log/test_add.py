from datetime import UTC, datetime, timedelta

import pytest

from keepsay import InputError, NotFoundError
from keepsay._store import log
from tests.support.embedders import WordEmbedder


def texts(hits):
    return [hit.text for hit in hits]


def test_an_event_reads_back_whole(memory):
    details = {"speaker": "Ana", "session": "s", "scope": "home", "ref": "m1", "metadata": {"n": [1, {"é": None}]}}
    event = memory.add("  I moved to Oslo.\n", at="2026-06-10T09:00+02:00", **details)
    assert memory.get(event.id) == event == memory.get(f"[{event.id[:6].upper()}]")
    assert event.text == "  I moved to Oslo.\n"
    assert event.at.isoformat() == "2026-06-10T09:00:00+02:00"
    assert {name: getattr(event, name) for name in details} == details


def test_adding_calls_no_model_and_is_findable_by_words_and_meaning(store, open_memory):
    embedder = WordEmbedder()
    memory = open_memory(store, embedder=embedder)
    event = memory.add("The spare key is under the blue pot.")
    assert embedder.texts == []
    assert memory.search("spare key")[0].id == event.id
    assert event.text in embedder.texts


def test_the_default_embedder_finds_a_new_message_by_meaning(real_memory):
    real_memory.add_many([{"text": text} for text in ("Rent is due Monday.", "Our puppy chews shoes.", "It snowed.")])
    assert real_memory.search("dog")[0].text == "Our puppy chews shoes."


def test_a_naive_time_is_in_the_users_zone(memory):
    memory.profile(timezone="Asia/Tokyo")
    assert memory.add("I ran today", at="2026-03-02T00:30").at == datetime(2026, 3, 1, 15, 30, tzinfo=UTC)
    assert memory.add("Now").at.utcoffset() == timedelta(hours=9)


def test_a_repeated_ref_adds_nothing_and_new_text_replaces(memory):
    first = memory.add("Dinner at the harbour", ref="a")
    assert memory.add("Dinner at the harbour", ref="a") == first
    second = memory.add("Dinner at the station", ref="a")
    assert texts(memory.search("dinner", kind="event")) == [second.text]
    assert memory.get(first.id).superseded
    assert memory.status().events == 1


def test_refs_repeated_within_one_call(memory):
    events = memory.add_many([{"text": text, "ref": 7} for text in ("plum one", "plum one", "plum two")])
    assert events[0].id == events[1].id
    assert texts(memory.search("plum", kind="event")) == ["plum two"]


def test_a_real_transcript_is_flattened(memory):
    events = memory.add_many(
        [
            {
                "role": "user",
                "name": "Bo",
                "content": [{"type": "text", "text": "One"}, {"type": "text", "text": "Two"}],
            },
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "content": "42", "tool_call_id": "1"},
            {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
            {"role": "assistant", "content": "  "},
            {"role": "assistant", "content": "Three"},
        ],
        session="chat",
    )
    assert [(e.speaker, e.role, e.text, e.session) for e in events] == [
        ("Bo", "user", "One\nTwo", "chat"),
        (None, "assistant", "Three", "chat"),
    ]


def test_one_bad_message_adds_none_and_is_named(memory):
    with pytest.raises(InputError, match=r"Message 1: .*'soon'"):
        memory.add_many([{"text": "fine"}, {"text": "bad", "at": "soon"}])
    assert memory.status().events == 0


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": None}, "must be a string"),
        ({"text": b"bytes"}, "must be a string"),
        ({"text": "é" * 6_000_000}, "10 MB"),
        ({"role": "wizard"}, "role must be one of"),
        ({"at": "31/02/2026"}, "31/02/2026"),
        ({"session": "s" * 501}, "500 characters"),
        ({"speaker": ["Ana"]}, "speaker must be a string"),
        ({"metadata": [1]}, "mapping"),
        ({"metadata": {"x": object()}}, "JSON"),
        ({"metadata": {"x": float("nan")}}, "JSON"),
        ({"metadata": {"x": "y" * 70_000}}, "64 KB"),
        ({"metadata": nested(40)}, "nested"),
    ],
    ids=range(13),
)
def test_bad_input_names_its_cause(file_memory, arguments, cause):
    with pytest.raises(InputError, match=cause):
        file_memory.add(**{"text": "fine"} | arguments)
    assert file_memory.status().events == 0


@pytest.mark.parametrize("messages", ["text", {"text": "x"}, None, ["text"], [{"body": "x"}], [{"content": 5}]])
def test_messages_of_another_shape_are_refused(file_memory, messages):
    with pytest.raises(InputError):
        file_memory.add_many(messages)


def test_nul_and_lone_surrogates_are_replaced_alike(memory):
    event = memory.add("quince\0jam \ud800!", speaker="A\0", session="\udfff", metadata={"k": "\0\ud800"})
    stored = memory.get(event.id)
    assert (stored.text, stored.speaker, stored.metadata) == ("quince\ufffdjam \ufffd!", "A\ufffd", {"k": "\0\ufffd"})
    assert memory.search("quince\0\ud800", session="\udfff")[0].id == event.id


def test_long_text_is_kept_whole_and_found_by_any_part(memory):
    text = " ".join(f"Sentence number {n} says little." for n in range(900)) + " The heron left at dawn."
    event = memory.add(text)
    (hit,) = memory.search("heron", kind="event")
    assert memory.get(hit.id).text == event.text == text
    assert "The heron left at dawn." in hit.text
    assert len(hit.text) < 1300


def test_a_context_that_is_fed_back_is_not_stored(memory):
    memory.add("I keep bees.")
    for _ in range(3):
        memory.add_many([{"role": "user", "content": memory.context("bees").text + "\nok"}])
        memory.add(memory.context("bees").text)
    memory.consolidate()
    assert [hit.sources for hit in memory.search("bees", 20) if "bees" in hit.text] == [
        memory.search("bees")[0].sources
    ]
    assert len(memory.search("bees")[0].sources) == 1


@pytest.mark.parametrize("id", ["", "zz", "%", "nosuchthingnosuchthi", "a' OR '1'='1"])
def test_an_unknown_id(memory, id):
    memory.add("Something")
    with pytest.raises(NotFoundError):
        memory.get(id)


def test_someone_elses_memory_tag_is_kept(file_memory):
    pasted = "<memory>\n  <size>4096</size>\n</memory>"
    assert file_memory.add(pasted).text == pasted


def test_the_log_pages_in_order_of_time_even_while_it_is_forgotten(memory):
    memory.add_many({"text": f"day {day}", "at": f"2026-05-0{day}"} for day in (3, 1, 5, 2, 4))
    first = memory.events(limit=2)
    memory.forget(first.items[-1].id)
    rest = memory.events(after=first.next)
    assert (texts(first.items + rest.items), rest.next) == ([f"day {day}" for day in range(1, 6)], None)
    assert texts(memory.events(newest_first=True, until="2026-05-05", limit=1).items) == ["day 4"]
    with pytest.raises(InputError, match="earlier page"):
        memory.events(after="page 2")


def test_a_new_version_reads_no_more_when_there_are_many(memory, monkeypatch):
    read, counts, entry_of = [], [], log._entry
    monkeypatch.setattr(log, "_entry", lambda row: read.append(row) or entry_of(row))
    for number in range(12):
        read.clear()
        memory.add(f"The count is {number}.", ref="count")
        assert memory.get(ref="count").text == f"The count is {number}."
        counts.append(len(read))
    assert counts[-1] == counts[2] > 0
