"""LoCoMo's conversations, then any number of chat-sized messages cut from LongMemEval's, and questions about both."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchmarks import datasets
from keepsay._text.passages import count_words, sentences

Message = dict[str, Any]

START = datetime(2022, 1, 1, tzinfo=UTC)
# 100,000 messages take about two years.
PACE = timedelta(minutes=10)
MESSAGES_PER_REPLY = 2

_session_of = itemgetter("session")


def asked_about(data: Path) -> list[datasets.Conversation]:
    """Every store starts with these. Their sessions are told apart by name, since they share a store."""
    return [
        replace(each, messages=[{**said, "session": f"{each.name} {said['session']}"} for said in each.messages])
        for each in datasets.locomo(data / "locomo")
    ]


def questions(data: Path) -> list[str]:
    found = sorted({question.text for each in (*asked_about(data), *_filler(data)) for question in each.questions})
    return random.Random(0).sample(found, len(found))


def messages(data: Path) -> Iterator[Message]:
    return itertools.chain((said for each in asked_about(data) for said in each.messages), _fill(data, 0, START))


def later_messages(data: Path) -> Iterator[Message]:
    """Others, in sessions of their own, said after all that any store holds."""
    return _fill(data, 1, START + 100_000 * PACE)


@cache
def _filler(data: Path) -> list[datasets.Conversation]:
    return datasets.longmemeval(data / "longmemeval-s")


def _fill(data: Path, seed: int, start: datetime) -> Iterator[Message]:
    """Without end. Each round shuffles the sessions and cuts them anew."""
    chance, times = random.Random(seed), (start + place * PACE for place in itertools.count())
    # Histories share sessions, and each is taken once.
    grouped = (list(turns) for each in _filler(data) for _, turns in itertools.groupby(each.messages, _session_of))
    sessions = list({turns[0]["text"]: turns for turns in grouped}.values())
    for round_number in itertools.count():
        for number, turns in enumerate(chance.sample(sessions, len(sessions))):
            for turn in turns:
                for text in _cut(turn["text"], chance, is_reply=turn["role"] == "assistant"):
                    session = f"{seed}-{round_number}-{number}"
                    yield {"text": text, "role": turn["role"], "session": session, "at": next(times)}


def _cut(text: str, chance: random.Random, *, is_reply: bool) -> list[str]:
    """Runs of sentences. Only a part of an assistant's reply is kept, or replies would be nine tenths of the store."""
    pieces, start, aim = [], None, 0.0
    spans = sentences(text)
    for span in spans:
        if start is None:
            start, aim = span.start, chance.lognormvariate(2.8, 0.6)
        if span is spans[-1] or count_words(text[start : span.end]) >= aim:
            pieces.append(text[start : span.end])
            start = None
    first = chance.randint(0, max(0, len(pieces) - MESSAGES_PER_REPLY))
    return pieces[first : first + MESSAGES_PER_REPLY] if is_reply else pieces
