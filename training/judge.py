"""Trains the judge: whether a later statement replaces an earlier one, repeats it or stands beside it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.encoder import Encoder
from training.fitting import Model, Rates, batches, fit
from training.pairs import REPLACES, Pair

RATES = Rates(deltas=7e-4, heads=1e-3)
FALSE_SHARE = 0.03


class Boldness(NamedTuple):
    """All scores are multiplied by `scale`, and then `shift` is added to that of a replacement."""

    scale: float = 1
    shift: float = 0


def train(encoder: Encoder, epochs: Sequence[list[Pair]], checkpoint: Path) -> Model:
    model = Model(encoder, verdict=3)

    def loss(batch: list[Pair]) -> Tensor:
        right = torch.tensor([[verdict in pair.right for verdict in range(3)] for pair in batch])
        odds = _scores(model, batch).log_softmax(-1)
        return -odds.masked_fill(~right, -torch.inf).logsumexp(-1).mean() - 0.02 * odds.mean()

    steps = [batch for seed, pairs in enumerate(epochs) for batch in batches(pairs, _length(encoder), seed)]
    fit(model, steps, loss, RATES, checkpoint)
    return model


@torch.no_grad()
def scored(model: Model, pairs: Sequence[Pair]) -> dict[Pair, Tensor]:
    groups = batches(pairs, _length(model.encoder))
    return {pair: scores for batch in groups for pair, scores in zip(batch, _scores(model, batch), strict=True)}


@torch.no_grad()
def calibrate(model: Model, scores: dict[Pair, Tensor], boldness: Boldness) -> None:
    """Scales the head so that its odds are borne out on pairs that it was not trained on, then adds `boldness`."""
    stacked, replaces = torch.stack(list(scores.values())), torch.tensor([pair.right == REPLACES for pair in scores])

    def surprise(scale: float) -> float:
        odds = (scale * stacked).softmax(-1)[:, 0]
        return -torch.where(replaces, odds, 1 - odds).log().mean().item()

    scale = boldness.scale * min(np.linspace(0.4, 1.6, 25).tolist(), key=surprise)
    for each in (*model.heads["verdict"].parameters(), *scores.values()):
        each *= scale
    for each in (model.heads["verdict"].bias, *scores.values()):
        each[0] += boldness.shift


def report(scores: dict[Pair, Tensor]) -> str:
    odds = np.array([each.softmax(-1)[0] for each in scores.values()])
    replaces = np.array([pair.right == REPLACES for pair in scores])
    true, false = odds[replaces], odds[~replaces]
    bar = np.quantile(false, 1 - FALSE_SHARE)
    return (
        f"{len(odds)} pairs: AUC {(true[:, None] > false).mean():.3f};"
        f" above odds of {bar:.3f} lie {(true > bar).mean():.0%} of changes and {FALSE_SHARE:.0%} of the rest"
    )


def _length(encoder: Encoder):
    return lambda pair: len(encoder.tokenizer.encode(pair.later, pair.earlier))


def _scores(model: Model, batch: Sequence[Pair]) -> Tensor:
    """The later statement comes first, where a model that was trained on inference expects the premise."""
    encodings = model.encoder.tokenizer.encode_batch([(pair.later, pair.earlier) for pair in batch])
    return model.heads["verdict"](model.encoder(*model.encoder.inputs(encodings))[:, 0])
