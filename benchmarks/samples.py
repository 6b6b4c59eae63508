"""Samples that are the same on every run."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from benchmarks.datasets import Conversation

T = TypeVar("T")


def stratified(items: Sequence[T], size: int | None, category: Callable[[T], str], skip: int = 0) -> list[T]:
    """Each category keeps its share, and the items their order. A larger sample holds every smaller one.

    With `skip`, it has nothing in common with the sample of that size.
    """
    groups = defaultdict(list)
    for place, item in enumerate(items):
        groups[category(item)].append(place)
    turns = []
    for name, places in groups.items():
        random.Random(name).shuffle(places)
        turns += (((rank + 0.5) / len(places), place) for rank, place in enumerate(places))
    return [items[place] for place in sorted(place for _, place in sorted(turns)[skip:][:size])]


def shortened(conversation: Conversation, sessions: int) -> Conversation:
    """The sessions that hold evidence, and others by lot up to this many. It is easier than the whole."""
    messages = conversation.messages
    kept = {messages[at]["session"] for question in conversation.questions for at in question.evidence}
    others = sorted({message["session"] for message in messages} - kept)
    random.Random(conversation.name).shuffle(others)
    kept.update(others[: max(0, sessions - len(kept))])
    places = {old: new for new, old in enumerate(n for n, each in enumerate(messages) if each["session"] in kept)}
    questions = [replace(each, evidence=tuple(places[at] for at in each.evidence)) for each in conversation.questions]
    return Conversation(f"{conversation.name}-{sessions}", [messages[at] for at in places], questions)
