"""What a live chat costs. The model is scripted and the clock is passed in."""

import random
from datetime import UTC, datetime, timedelta

from keepsay._jobs import run
from tests.extract.llm.scripts import proposing


class Chat:
    def __init__(self, memory):
        self.memory, self.now = memory, datetime(2026, 3, 2, 9, tzinfo=UTC)
        memory._user_store.runtime.clock = lambda: self.now

    def wait(self, seconds):
        """Does what the background thread would."""
        for step in (0, seconds):
            self.now += timedelta(seconds=step)
            while run.run_next(self.memory._user_store):
                pass


def sheets(llm):
    return [request.messages[0].text for request in llm.requests if request.schema.__name__ == "Proposals"]


def test_messages_wait_for_a_lull_while_built_in_records_cover_the_wait(open_memory):
    llm = proposing()
    chat = Chat(open_memory(user="Ana", llm=llm))
    for text in ("My rent is £850 a month.", "Thanks, that's all for now!", "Morning! Rent's gone up to £920."):
        chat.memory.add(text)
        chat.wait(200)
    assert (llm.requests, chat.memory.status().pending) == ([], {"refine": 3})
    assert [record.text for record in chat.memory.records()] == ["Ana: Rent's gone up to £920."]
    chat.wait(101)
    (sheet,) = sheets(llm)
    assert (sheet.count('{"event"'), chat.memory.status().pending) == (2, {})


def test_small_talk_costs_nothing(open_memory):
    llm = proposing()
    memory = open_memory(llm=llm)
    memory.add_many([{"text": "Thanks, that was all."}, {"text": "You're welcome!", "role": "assistant"}])
    assert (memory.consolidate().pending, memory.rebuild().pending, llm.requests) == ({}, {}, [])


def test_a_chat_that_never_pauses_is_still_read(open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    llm, pauses = proposing(), random.Random(0)
    chat = Chat(open_memory(llm=llm))
    for number in range(100):
        chat.memory.add(f"Note {number}")
        chat.wait(pauses.uniform(5, 120))
    assert 3 <= sum(request.schema.__name__ == "Linking" for request in llm.requests) <= 4
    assert len(llm.requests) <= 10
