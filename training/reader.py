"""Trains the reader: which sentences are worth keeping and as what, whom they name, and what each could bear on."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from keepsay._extract.reader import clauses
from keepsay._text.passages import Span, sentences
from training.encoder import Encoder
from training.fitting import Model, Rates, batches, fit
from training.messages import AREAS, KINDS, RELATIONS, TYPES, Message, excerpts, varied
from training.pairs import Pair

LABELS = {"kind": KINDS, "area": AREAS, "name": TYPES, "relation": RELATIONS}
# For each head, how much it counts in the loss. Keeping is the decision that matters most.
WEIGHTS = {"keep": 2, "alone": 2, "part": 0.7, "joins": 0.5, "kind": 0.7, "area": 0.5}
WEIGHTS |= {"name": 6, "relation": 0.5, "of_other": 0.3}
MATTER_SIZE = 96
PAIRS_PER_STEP = 32
RATES = Rates(deltas=1.5e-3, heads=8e-3)


def train(encoder: Encoder, messages: list[Message], changes: list[Pair], epochs: int, checkpoint: Path) -> Model:
    """Each epoch sees every message, and half of the excerpts and of the changes."""
    sizes = {name: len(LABELS.get(name, (False, True))) for name in WEIGHTS}
    model = Model(encoder, matter=MATTER_SIZE, **sizes)

    def loss(batch: list[Message] | list[Pair]) -> Tensor:
        if isinstance(batch[0], Pair):
            return _matter_loss(model, batch)
        scored = _scored(model, batch)
        return sum(WEIGHTS[name] * cross_entropy(*scored[name], label_smoothing=0.02) for name in scored)

    steps = []
    for epoch in range(epochs):
        chance = random.Random(epoch)
        alone = list(excerpts(messages, chance))
        own = batches(varied(messages, chance) + alone[epoch % 2 :: 2], lambda each: _length(encoder, each.text), epoch)
        own += batches(changes[epoch % 2 :: 2], lambda pair: _length(encoder, pair.later), epoch, PAIRS_PER_STEP)
        steps += chance.sample(own, len(own))
    fit(model, steps, loss, RATES, checkpoint)
    return model


def _matter_loss(model: Model, changes: Sequence[Pair]) -> Tensor:
    """A change should lie nearer to what it replaces than to the other statements of its batch, and both are kept."""
    earlier, later = (_whole(model, texts) for texts in list(zip(*changes, strict=True))[:2])
    first, second = (normalize(model.heads["matter"](states)) for states in (earlier, later))
    likeness, own = 15 * second @ first.T, torch.arange(len(changes))
    kept = cross_entropy(model.heads["keep"](torch.cat([earlier, later])), torch.ones(2 * len(own), dtype=torch.long))
    return cross_entropy(likeness, own) + cross_entropy(likeness.T, own) + WEIGHTS["keep"] * kept


def _whole(model: Model, texts: Sequence[str]) -> Tensor:
    encodings = model.encoder.tokenizer.encode_batch(list(texts))
    states = model.encoder(*model.encoder.inputs(encodings))
    return torch.stack([rows[1 : len(each) - 1].mean(0) for rows, each in zip(states, encodings, strict=True)])


@torch.no_grad()
def report_matter(model: Model, changes: Sequence[Pair]) -> str:
    earlier, later = (_whole(model, texts) for texts in list(zip(*changes, strict=True))[:2])
    likeness = normalize(model.heads["matter"](later)) @ normalize(model.heads["matter"](earlier)).T
    ahead = (likeness > likeness.diag()[:, None]).sum(1)
    among = ", ".join(f"{(ahead < count).float().mean():.0%} in the nearest {count}" for count in (1, 3, 5))
    kept = model.heads["keep"](later).argmax(1).float().mean()
    return f"Of {len(changes)} changes, {kept:.0%} are kept, and what they replace is {among}"


@torch.no_grad()
def report(model: Model, messages: list[Message]) -> str:
    """Each head's accuracy and, where the first label means "nothing", the precision and recall of the others."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for batch in batches(messages, lambda each: _length(model.encoder, each.text)):
        for name, (scores, labels) in _scored(model, batch).items():
            for guess, label in zip(scores.argmax(-1).tolist(), labels.tolist(), strict=True):
                hit = guess == label
                counts[name].update(all=1, right=hit, guessed=guess > 0, wanted=label > 0, found=hit and label > 0)
    return "\n".join(
        f"{name}: accuracy {count['right'] / count['all']:.3f}"
        + f", precision {count['found'] / max(count['guessed'], 1):.3f}, recall {count['found'] / count['wanted']:.3f}"
        * (name not in ("kind", "area"))
        for name, count in counts.items()
    )


def _length(encoder: Encoder, text: str) -> int:
    return len(encoder.tokenizer.encode(text))


def _scored(model: Model, batch: Sequence[Message]) -> dict[str, tuple[Tensor, Tensor]]:
    """For each head, its scores for the spans that it judges, and their labels. A span is the mean of its tokens."""
    encodings = model.encoder.tokenizer.encode_batch([message.text for message in batch])
    states = model.encoder(*model.encoder.inputs(encodings))
    shares, labels = defaultdict(list), defaultdict(list)
    for row, (message, encoding) in enumerate(zip(batch, encodings, strict=True)):
        tokens = [Span(*offsets) for offsets in encoding.offsets]
        for name, span, label in _labelled(message, tokens):
            if inside := [
                place for place, token in enumerate(tokens) if token.end > token.start and token.overlaps(span)
            ]:
                share = torch.zeros(states.shape[:2])
                share[row, inside] = 1 / len(inside)
                shares[name].append(share.flatten())
                labels[name].append(int(label))
    return {
        name: (model.heads[name](torch.stack(shares[name]) @ states.flatten(0, 1)), torch.tensor(labels[name]))
        for name in shares
    }


def _labelled(message: Message, tokens: Sequence[Span]) -> Iterator[tuple[str, Span, int]]:
    # It has a head of its own, since a whole message as terse as "Renamed it to main." is news worth keeping.
    if message.is_excerpt:
        yield "alone", Span(0, len(message.text)), bool(message.statements)
        return
    for sentence in sentences(message.text):
        statement = next((each for each in message.statements if each[0].overlaps(sentence)), None)
        yield "keep", sentence, statement is not None
        if statement:
            span, kind, area = statement
            yield from (("kind", sentence, kind), ("area", sentence, area))
            if sentence.start:
                yield "joins", sentence, span.start < sentence.start
            parts = {
                clause: any(clause.overlaps(each) for each, *_ in message.statements)
                for clause in clauses(message.text, sentence)
            }
            # Where a question is marked whole, the marks do not say which of its clauses tell something.
            if len(parts) > 1 and (sentence.of(message.text)[-1] in ".!。" or not all(parts.values())):
                yield from (("part", *each) for each in parts.items())
    for token in tokens:
        yield "name", token, next((type for span, type, *_ in message.names if span.overlaps(token)), 0)
    for span, _, relation, of_other in message.names:
        yield "relation", span, relation
        if relation:
            yield "of_other", span, of_other
