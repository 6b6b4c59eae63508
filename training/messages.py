"""Reads marked messages, whose format is described in the README beside this file."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from keepsay._text.passages import Span, sentences

KINDS = ("me", "like", "rule", "fact", "event", "plan")
AREAS = (
    *("identity", "home", "family", "partner", "friends", "pets", "health", "wellbeing", "food", "fitness", "work"),
    *("study", "money", "belongings", "appearance", "transport", "travel", "hobbies", "arts", "entertainment"),
    *("outdoors", "devices", "software", "business", "community", "admin", "assistant"),
)
TYPES = ("", "person", "pet", "org", "place", "project")
RELATIONS = (
    *("", "partner", "parent", "child", "sibling", "relative", "friend", "colleague", "boss", "client", "carer"),
    *("neighbour", "pet", "lives_in", "from", "works_at", "studies_at", "member_of", "works_on", "visits", "left"),
)

_MARK = re.compile(r"\[(\w+)/(\w+) |\]|\{([^{}:]+):(\w+)(?::(\w+)(\^?))?\}")


@dataclass(frozen=True)
class Message:
    text: str
    # Each statement's span, kind and area.
    statements: tuple[tuple[Span, int, int], ...]
    # Each name's span, type and relation, and whether the relation is somebody else's.
    names: tuple[tuple[Span, int, int, bool], ...]
    is_excerpt: bool = False


def read_messages(paths: Iterable[Path]) -> list[Message]:
    found = []
    for path in paths:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                found.append(parse(line))
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error}") from error
    return found


def parse(line: str) -> Message:
    text, reached, statements, names, opened = "", 0, [], [], None
    for mark in _MARK.finditer(line):
        text, reached = text + line[reached : mark.start()], mark.end()
        kind, area, name, type, relation, of_other = mark.groups()
        if name:
            span = Span(len(text), len(text) + len(name))
            names.append((span, TYPES.index(type), RELATIONS.index(relation or ""), bool(of_other)))
            text += name
        elif bool(kind) == bool(opened):
            raise ValueError("the brackets do not match")
        elif kind:
            opened = len(text), KINDS.index(kind), AREAS.index(area)
        else:
            statements.append((Span(opened[0], len(text)), *opened[1:]))
            opened = None
    text += line[reached:]
    if opened or "{" in text or not text.strip():
        raise ValueError("a mark is left open, or the line is empty")
    return Message(text, tuple(statements), tuple(names))


def excerpts(messages: Iterable[Message], chance: random.Random) -> Iterator[Message]:
    """The statements of longer messages, and some of their other sentences, each alone: a record is read so."""
    for message in messages:
        marked = [span for span, *_ in message.statements]
        others = [each for each in sentences(message.text) if not any(map(each.overlaps, marked))]
        long_enough = [each for each in others if each.end - each.start > 25]
        for span in (*marked, *chance.sample(long_enough, min(len(long_enough), 1))):
            if span != (0, len(message.text)):
                own = _moved([mark for mark in message.statements if mark[0] == span], -span.start)
                yield Message(span.of(message.text), own, (), is_excerpt=True)


def varied(messages: list[Message], chance: random.Random) -> list[Message]:
    """Some in lower case and some joined to another, so that neither capitals nor length gives a label away."""
    pending, made = chance.sample(messages, len(messages)), []
    while pending:
        message = pending.pop()
        while pending and message.text[-1] in ".!?。" and len(message.text) < 300 and chance.random() < 0.25:
            message = _joined(message, pending.pop())
        lower = message.text.lower()
        made.append(
            replace(message, text=lower) if chance.random() < 0.1 and len(lower) == len(message.text) else message
        )
    return made


def _joined(first: Message, second: Message) -> Message:
    shift = len(first.text) + 1
    statements = first.statements + _moved(second.statements, shift)
    return Message(f"{first.text} {second.text}", statements, first.names + _moved(second.names, shift))


def _moved(marks: Iterable[tuple], shift: int) -> tuple:
    return tuple((Span(span.start + shift, span.end + shift), *rest) for span, *rest in marks)
