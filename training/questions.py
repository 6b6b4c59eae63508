"""Reads blocks of messages with their questions, and pairs them up. The README beside this file has the format."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from keepsay._text.words import terms

NAMES = (
    *("Abena", "Bilal", "Carmen", "Dev", "Edith", "Femi", "Greta", "Hiro", "Imogen", "Jamal", "Katya", "Liam", "Maeve"),
    *("Nils", "Oona", "Pablo", "Rhys", "Shira", "Tess", "Umar", "Vera", "Will", "Ximena", "Yara", "Zach", "Anna Berg"),
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:(do|am|have|don't) )?(I|my|we|our)\b(?!')")
_THIRD_PERSON = {"do": "does", "am": "is", "have": "has", "don't": "doesn't"}

Span = tuple[int, int]


class Said(NamedTuple):
    """A message, and the span that answers each of its questions: None where it takes the whole message."""

    text: str
    answers: dict[str, Span | None]
    # Set only where it matters who speaks, and the speaker is not the one who asks.
    speaker: str | None


class Block(NamedTuple):
    messages: list[Said]
    unanswered: list[str]


class Example(NamedTuple):
    """`text` starts with its speaker, as the product shows it."""

    text: str
    question: str
    answers: bool
    span: Span | None


def read_blocks(paths: Iterable[Path]) -> list[Block]:
    blocks = []
    for block in (each for path in paths for each in path.read_text(encoding="utf-8").strip().split("\n\n")):
        *lines, last = block.splitlines()
        blocks.append(Block(list(map(_said, lines)), last.removeprefix("? ").split(" | ")))
    return blocks


def examples(blocks: Sequence[Block], chatter: Sequence[str], chance: random.Random) -> list[Example]:
    """One pass: each question with its answer, and with the messages that are most easily taken for one."""
    return [each for block in blocks for each in _examples(block, blocks, chatter, chance)]


def _examples(
    block: Block, blocks: Sequence[Block], chatter: Sequence[str], chance: random.Random
) -> Iterator[Example]:
    def nearest(question: str, among: Sequence[Said]) -> Said:
        return max(among, key=lambda said: len({*terms(question)} & {*terms(said.text)}) + 1.5 * chance.random())

    def example(said: Said, question: str, *, other_speaker: bool = False) -> Example:
        name, other = chance.sample(NAMES, 2)
        speaker, asked = _voices(said, question, (name, other), chance, other_speaker=other_speaker)
        before = after = ""
        if chance.random() < 0.3:
            beside = [each.text for each in block.messages if each != said and question not in each.answers]
            extra = chance.choice(beside if beside and chance.random() < 0.5 else chatter)
            before, after = (f"{extra} ", "") if chance.random() < 0.5 else ("", f" {extra}")
        if speaker in NAMES and chance.random() < 0.3:  # Whoever is greeted is not who speaks.
            greeting = chance.choice(["Hey {}! ", "Thanks, {}. ", "Wow, {}! ", "Good to hear from you, {}. "])
            before = greeting.format(name if other_speaker else other) + before
        head = f"{speaker}: {before}"
        answers = question in said.answers and not other_speaker
        span = said.answers[question] if answers else None
        text = head + (said.text.lower() if chance.random() < 0.08 else said.text) + after
        asked = asked.lower().rstrip("?") if chance.random() < 0.12 else asked
        return Example(text, asked, answers, span and (span[0] + len(head), span[1] + len(head)))

    for said in block.messages:
        for question in said.answers:
            yield example(said, question)
            others = [each for each in block.messages if question not in each.answers]
            if others and chance.random() < 0.35:
                yield example(nearest(question, others), question)
            if not said.speaker and re.search(r"\b(?:I|[Mm]y)\b", question) and chance.random() < 0.25:
                yield example(said, question, other_speaker=True)
    for question in block.unanswered:
        yield example(nearest(question, block.messages), question)
        if chance.random() < 0.5:
            yield example(chance.choice(chance.choice([block, chance.choice(blocks)]).messages), question)


def _voices(
    said: Said, question: str, names: tuple[str, str], chance: random.Random, *, other_speaker: bool
) -> tuple[str, str]:
    """Who speaks, and the question in the first person or about the first of `names`."""
    name, other = names
    if said.speaker:
        return said.speaker, question
    if other_speaker:
        return chance.choice([(other, _about(name, question, chance))] * 4 + [(other, question)])
    return (name, _about(name, question, chance)) if chance.random() < 0.4 else ("Me", question)


def _said(line: str) -> Said:
    speaker, line = line[1:].split(": ", 1) if line.startswith("@") else (None, line)
    marked, *groups = line.split(" | ")
    found = enumerate(re.finditer(r"\{.*?\}", marked))
    spans = [(mark.start() - 2 * place, mark.end() - 2 * place - 2) for place, mark in found]
    answers = {
        question: spans[place] if place < len(spans) else None
        for place, group in enumerate(groups)
        for question in group.split(" / ")
    }
    return Said(re.sub("[{}]", "", marked), answers, speaker)


def _about(name: str, question: str, chance: random.Random) -> str:
    """The question as somebody else would ask it: "Where do I keep my bees?" as "Where does Dev keep his bees?"."""
    later = iter([(name, f"{name}'s"), *[chance.choice([("he", "his"), ("she", "her")])] * 9])

    def third_person(found: re.Match[str]) -> str:
        verb = f"{_THIRD_PERSON[found[1].lower()]} " if found[1] else ""
        return verb + next(later)[found[2].lower() in ("my", "our")]

    asked = _FIRST_PERSON.sub(third_person, question)
    asked = re.sub(r"(?<!emind )(?<!ell )\bme\b", lambda _: name if asked == question else "them", asked)
    return asked[0].upper() + asked[1:]
