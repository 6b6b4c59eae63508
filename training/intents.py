"""Trains the listener: whether a chat message tells, asks, or asks to forget, and with which words it says what.

python -m training.intents [english multilingual]
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from benchmarks.intents import sections
from keepsay._extract.listener import INTENTS
from keepsay._text.passages import Span, sentences
from training.__main__ import BASES, TRAINED, files
from training.encoder import Encoder
from training.fitting import Model, Rates, batches, fit
from training.messages import read_messages

EPOCHS = 4
FILLINGS = 4
SENTENCES_PER_EPOCH = 450
TRAINED_LAYERS = 4
RATES = Rates(deltas=1.5e-3, heads=5e-3)
OPENINGS = ("Hey, ", "Ok, ", "Oh and ", "Actually, ", "Hi! ", "Sorry, ")


class Example(NamedTuple):
    """`subject` is what a request to forget is about."""

    text: str
    intent: str
    subject: Span = Span(0, 0)


def framed(path: Path, chance: random.Random) -> Iterator[Example]:
    """Every intent's frames are filled from the same lists, so that a message's topic tells nothing of its intent."""
    lists = sections(path)
    lists["fact"] = lists["thing"] + 2 * lists.get("question", [])
    for intent in INTENTS:
        for frame in lists[intent]:
            before, slot, after = [*re.split(r"\{(\w+)\}", frame), "", ""][:3]
            for _ in range(FILLINGS if slot else 1):
                filling = chance.choice(lists[slot]) if slot else ""
                opening = chance.choice(OPENINGS) if chance.random() < 0.08 and "other" not in path.stem else ""
                start = len(opening + before)
                text = _as_typed(opening + before + filling + after, chance)
                yield Example(text, intent, Span(start, start + len(filling)))


def spoken(name: str) -> list[Example]:
    """The reader's messages, which are far more varied than any frame: their statements and their questions."""
    found = []
    for message in read_messages(files("messages", name)):
        for span in sentences(message.text):
            is_kept, text = any(span.overlaps(each[0]) for each in message.statements), span.of(message.text)
            if len(text) < 90 and is_kept != text.endswith(("?", "？")):
                found.append(Example(text, "tell" if is_kept else "ask"))
    return found


def _as_typed(text: str, chance: random.Random) -> str:
    text = text.rstrip(".?。？") if chance.random() < 0.4 else text
    return text.lower() if chance.random() < 0.3 else text[0].upper() + text[1:]


def _loss(model: Model, batch: Sequence[Example]) -> Tensor:
    encodings = model.encoder.tokenizer.encode_batch([each.text for each in batch])
    states = model.encoder(*model.encoder.inputs(encodings))
    means = torch.stack([rows[: len(each)].mean(0) for rows, each in zip(states, encodings, strict=True)])
    intents = torch.tensor([INTENTS.index(each.intent) for each in batch])
    error = cross_entropy(model.heads["intent"](means), intents, label_smoothing=0.02)
    for rows, example, encoding in zip(states, batch, encodings, strict=True):
        if example.intent == "forget":
            inside = torch.tensor(
                [start < end and example.subject.overlaps(Span(start, end)) for start, end in encoding.offsets]
            )
            error = error + 2 * cross_entropy(model.heads["subject"](rows[: len(inside)]), inside.long()) / len(batch)
    return error


def train(language: str, checkpoints: Path = Path(".checkpoints")) -> None:
    torch.manual_seed(0)
    checkpoints.mkdir(exist_ok=True)
    # It shares the reader's base, so it needs no download of its own.
    encoder, said, steps = Encoder(BASES[f"{language}-reader"]), spoken(language), []
    encoder.adapt(frozen_layers=len(encoder.layers) - TRAINED_LAYERS)
    for epoch in range(EPOCHS):
        chance = random.Random(epoch)
        examples = [each for path in files("intents", language) for each in framed(path, chance)]
        examples += (
            each._replace(text=_as_typed(each.text, chance)) for each in chance.sample(said, SENTENCES_PER_EPOCH)
        )
        steps += batches(examples, lambda each: len(encoder.tokenizer.encode(each.text)), epoch, 24)
    model = Model(encoder, intent=len(INTENTS), subject=2)
    fit(model, steps, lambda batch: _loss(model, batch), RATES, checkpoints / f"{language}-listener.pt")
    model.save(TRAINED / f"{language}-listener.npz")


if __name__ == "__main__":
    for each in sys.argv[1:] or ("english", "multilingual"):
        train(each)
