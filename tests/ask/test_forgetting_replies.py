"""A forgotten fact leaves the replies that drew on it, and the messages that repeat it can go too."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from keepsay import InputError
from tests.support.llm import ScriptedLLM


@pytest.fixture
def talk():
    """Has `chat` answer a message with the given words."""

    def turn(memory, message, reply, session=None):
        memory._user_store.runtime.llm = ScriptedLLM(reply)
        assert memory.chat(message, session=session).text == reply
        memory._user_store.runtime.llm = None

    return turn


def replies(memory):
    return [each.text for each in memory.events().items if each.role == "assistant"]


def said(memory, words):
    return next(each for each in memory.events().items if words in each.text)


@pytest.mark.parametrize("how", ["event", "record", "session", "expiry"])
def test_a_forgotten_fact_is_in_no_reply_result_or_new_answer(memory, talk, how):
    now = datetime.now(UTC)
    fact = memory.add("My sister Ines lives in Seville.", session="told", expires_at=now + timedelta(days=1))
    memory.add("My brother Teo lives in Lima.")
    memory.consolidate()
    talk(memory, "Where does my sister live?", "Your sister lives in Seville. Glad to help!", "s")
    talk(memory, "Where does my brother live?", "Your brother lives in Lima. Glad to help!", "s")
    talk(memory, "Say the first again.", "Seville.", "s")
    memory.rebuild()
    if how == "expiry":
        memory._user_store.runtime.clock = lambda: now + timedelta(days=2)
    elif how == "record":
        memory.forget(next(each.id for each in memory.records().items if "Seville" in each.text))
    else:
        assert memory.forget(**{"id": fact.id} if how == "event" else {"session": "told"}) == 3
    assert replies(memory) == ["Your brother lives in Lima. Glad to help!"]
    memory.consolidate()
    assert "Seville" not in f"{memory.search('Seville')} {memory.chat('Where does my sister live?').text}"


def test_the_reply_to_a_fact_goes_with_it_and_the_next_acknowledgement_stays(file_memory, talk):
    talk(file_memory, "I am allergic to peanuts.", "Noted.", "s")
    talk(file_memory, "The shed is red.", "Noted.", "s")
    preview = file_memory.preview_forget(said(file_memory, "peanuts").id)
    assert [each.text for each in preview.events] == ["I am allergic to peanuts.", "Noted."]
    file_memory.forget(preview.events[0].id)
    assert [each.text for each in file_memory.events().items] == ["The shed is red.", "Noted."]


def test_a_models_habits_of_phrase_link_no_replies(file_memory, talk):
    habit = "Thanks for telling me, I will remember that {}."
    talk(file_memory, "I am allergic to peanuts.", habit.format("you are allergic to peanuts"), "s")
    talk(file_memory, "The shed is red.", habit.format("the shed is red"), "s")
    talk(file_memory, "Suggest a snack.", "Apples, since peanuts are out.", "s")
    file_memory.forget(said(file_memory, "I am allergic").id)
    assert replies(file_memory) == [habit.format("the shed is red")]


def test_a_reply_in_other_words_goes_and_so_does_one_that_drew_only_on_it(file_memory, talk):
    fact = file_memory.add("My sister Ines lives in Seville.")
    talk(file_memory, "Where does my sister Ines live?", "Sevilla, Andalucía.", "s")
    talk(file_memory, "Name a region.", "Andalucía.", "s")
    talk(file_memory, "Name a colour.", "Green.", "s")
    file_memory.forget(fact.id)
    assert replies(file_memory) == ["Green."]


def test_core_memory_takes_only_the_replies_that_used_it(file_memory, talk):
    file_memory.add("I live in Rome. I work at Acme.")
    file_memory.consolidate()
    talk(file_memory, "Suggest an outing.", "Stroll through Rome.")
    talk(file_memory, "Who pays me?", "Acme does.")
    talk(file_memory, "What is two and two?", "Four.")
    file_memory.forget(next(each.id for each in file_memory.records().items if "Rome" in each.text))
    assert replies(file_memory) == ["Acme does.", "Four."]


def test_a_fact_forgotten_while_the_reply_streams_is_not_stored_again(open_memory):
    memory = open_memory(llm=ScriptedLLM("In Seville."))
    fact = memory.add("My sister Ines lives in Seville.")
    reply = memory.chat("Where does my sister Ines live?")
    memory.forget(fact.id)
    assert (reply.text, replies(memory)) == ("In Seville.", [])


def test_the_link_travels_in_an_export(file_memory, talk, tmp_path):
    fact = file_memory.add("My sister Ines lives in Seville.")
    talk(file_memory, "Where does my sister Ines live?", "In Seville.")
    file_memory.export(tmp_path / "all.jsonl")
    other = file_memory.for_user("bo")
    other.import_files(tmp_path / "all.jsonl")
    assert replies(other) == ["In Seville."]
    other.forget(fact.id)
    other.import_files(tmp_path / "all.jsonl")
    assert (replies(other), replies(file_memory)) == ([], ["In Seville."])


@pytest.mark.parametrize("forgetter_syncs", [True, False])
def test_a_reply_goes_when_another_store_forgets_what_it_drew_on(open_memory, talk, tmp_path, forgetter_syncs):
    here, there = open_memory(tmp_path / "here.db"), open_memory(tmp_path / "there.db")
    fact = here.add("My sister Ines lives in Seville.")
    here.sync(tmp_path / "there.db")
    talk(here, "Where does my sister Ines live?", "In Seville.")
    there.forget(fact.id)
    there.sync(tmp_path / "here.db") if forgetter_syncs else here.sync(tmp_path / "there.db")
    assert replies(here) == replies(there) == []
    again = here.sync(tmp_path / "there.db")
    assert (again.sent, again.received) == (0, 0)


TRANSCRIPT = [
    ("user", "My cat is called Biscuit."),
    ("assistant", "Biscuit is a lovely name!"),
    ("user", "My dog is called Rex."),
    ("user", "What is my cat called?"),
    ("assistant", "It's Biscuit."),
    ("user", "Biscuit the cat sleeps all day."),
]
REPEATS = ["Biscuit is a lovely name!", "It's Biscuit.", "Biscuit the cat sleeps all day."]


def add_transcript(memory):
    return memory.add_many([{"role": role, "content": text} for role, text in TRANSCRIPT], session="s")[0]


def test_a_transcripts_repeats_are_listed_and_go_only_when_asked(memory):
    fact = add_transcript(memory)
    assert [each.text for each in memory.preview_forget(fact.id).repeats] == REPEATS
    assert memory.forget(fact.id, repeats=True) == 4
    assert [each.text for each in memory.events().items] == ["My dog is called Rex.", "What is my cat called?"]
    assert memory.forget(add_transcript(memory).id) == 1
    with pytest.raises(InputError, match="id"):
        memory.forget(session="s", repeats=True)


def test_the_command_shows_repeats_and_takes_them(keepsay, file_memory):
    fact = add_transcript(file_memory)
    shown = json.loads(keepsay("forget", fact.id, "--dry-run", "--json").stdout)
    assert [each["text"] for each in shown["repeats"]] == REPEATS
    assert "Forgot 4 events" in keepsay("forget", fact.id, "--repeats").stdout
    assert "It's Biscuit." in keepsay("forget", add_transcript(file_memory).id).stderr
