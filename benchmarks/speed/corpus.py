"""Any number of chat-sized messages, cut from public conversations, and those conversations' questions."""

import itertools
import random
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks import datasets
from keepsay._text.passages import count_words, sentences

Message = dict[str, Any]

START = datetime(2022, 1, 1, tzinfo=UTC)
# 100,000 messages take about two years.
PACE = timedelta(minutes=10)
SESSION_TURNS = 30
MESSAGES_PER_REPLY = 2

_SYLLABLES = ("an", "bel", "cor", "da", "el", "fi", "gus", "hal", "is", "jo", "ka", "lin", "mar", "no", "ra", "ven")


def conversations(data: Path) -> list[datasets.Conversation]:
    return datasets.locomo(data / "locomo") + datasets.beam(data / "beam") + datasets.longmemeval(data / "longmemeval")


def questions(data: Path) -> list[str]:
    found = sorted({question.text for each in conversations(data) for question in each.questions})
    return random.Random(0).sample(found, len(found))


def messages(data: Path, seed: int = 0, start: datetime = START) -> Iterator[Message]:
    """Without end. Each round shuffles the sessions, cuts them anew, and changes the speakers' names and numbers."""
    chance, sessions = random.Random(seed), _sessions(conversations(data))
    speakers = sorted({turn["speaker"] for turns in sessions for turn in turns if "speaker" in turn})
    changing = re.compile(rf"\b(?:{'|'.join(map(re.escape, speakers))}|\d\d?)\b")
    times = (start + place * PACE for place in itertools.count())
    changes: dict[str, str] = {}
    for round_number in itertools.count():
        for number, turns in enumerate(chance.sample(sessions, len(sessions))):
            for turn in turns:
                said = _changed(turn["text"], changing, changes)
                for text in _cut(said, chance, is_reply=turn.get("role") == "assistant"):
                    yield {
                        "text": text,
                        "speaker": changes.get(turn.get("speaker", ""), turn.get("speaker")),
                        "role": turn.get("role", "user"),
                        "session": f"{seed}-{round_number}-{number}",
                        "at": next(times),
                    }
        changes = {name: "".join(chance.sample(_SYLLABLES, 3)).title() for name in speakers}
        changes |= {str(number): str(chance.randint(1, 28)) for number in range(1, 100)}


def later_messages(data: Path) -> Iterator[Message]:
    """Others, in sessions of their own, said after all that any store holds."""
    return messages(data, seed=1, start=START + 100_000 * PACE)


def _sessions(talks: Sequence[datasets.Conversation]) -> list[list[Message]]:
    whole = [
        list(turns) for talk in talks for _, turns in itertools.groupby(talk.messages, lambda turn: turn["session"])
    ]
    return [turns[start : start + SESSION_TURNS] for turns in whole for start in range(0, len(turns), SESSION_TURNS)]


def _changed(text: str, changing: re.Pattern[str], changes: dict[str, str]) -> str:
    return changing.sub(lambda found: changes.get(found[0], found[0]), text)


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
