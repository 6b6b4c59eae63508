"""Reads pairs of an earlier and a later message. The README beside this file describes their three formats."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from keepsay._text.passages import sentences
from training.messages import Message

# What the later message may do to the earlier. A pair that is only known to stay true has two right answers.
REPLACES, REPEATS, BESIDE, STAYS = (0,), (1,), (2,), (1, 2)


class Pair(NamedTuple):
    earlier: str
    later: str
    right: tuple[int, ...]


def fields(paths: Iterable[Path]) -> Iterator[list[str]]:
    for path in paths:
        yield from (line.split(" | ") for line in path.read_text(encoding="utf-8").splitlines())


def labelled_pairs(paths: Iterable[Path]) -> list[Pair]:
    return [Pair(earlier, later, REPLACES if label == "R" else STAYS) for label, earlier, later in fields(paths)]


def case_pairs(paths: Iterable[Path], chance: random.Random) -> list[Pair]:
    """Each ending is seen with the fact that it ends and with a neighbour, so its wording alone cannot decide."""
    pairs = []
    for first, second, ends_first, ends_second, ends_neither, repeats in fields(paths):
        shares = {
            Pair(first, ends_first, REPLACES): 1,
            Pair(second, ends_second, REPLACES): 1,
            Pair(second, ends_first, BESIDE): 0.7,
            Pair(first, ends_second, BESIDE): 0.7,
            Pair(first, ends_neither, STAYS): 1,
            Pair(second, ends_neither, STAYS): 0.3,
            Pair(first, repeats, REPEATS): 0.3,
            Pair(first, second, BESIDE): 0.3,
            # The same in the other order: a plain statement after news of a change.
            Pair(ends_first, first, REPLACES): 0.2,
            Pair(ends_second, first, BESIDE): 0.15,
        }
        pairs += (pair for pair, share in shares.items() if chance.random() < share)
    return pairs


def diary_pairs(paths: Iterable[Path], chance: random.Random) -> list[Pair]:
    """A diary's entries are all true together. They are the usual rivals of a new statement in a real store."""
    return [
        Pair(chance.choice(entries[:place]), later, STAYS)
        for entries in fields(paths)
        for place, later in enumerate(entries[1:], 1)
    ]


def small_talk_pairs(messages: Iterable[Message], chance: random.Random) -> list[Pair]:
    """In a chat, a sentence that states nothing lasting ends nothing, whether it follows a fact or other talk."""
    kept, talk = [], []
    for message in (each for each in messages if len(sentences(each.text)) > 2):
        for span in sentences(message.text):
            is_kept = any(span.overlaps(statement) for statement, *_ in message.statements)
            (kept if is_kept else talk).append(span.of(message.text))
    return [Pair(chance.choice(chance.choice((kept, kept, talk))), later, STAYS) for later in talk]
