"""The training loop that both models share, and the file in which a trained model ships."""

import json
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from keepsay._models.encoder import fingerprint
from training.encoder import WORDS, Encoder
from training.graph import graph_of

Example = TypeVar("Example")

WARM_UP_STEPS = 20
CHECKPOINT_STEPS = 50


class Rates(NamedTuple):
    """The learning rates at their peak."""

    deltas: float
    heads: float


class Model(nn.Module):
    """An encoder with deltas, and linear heads on its token states."""

    def __init__(self, encoder: Encoder, **outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = nn.ModuleDict({name: nn.Linear(encoder.width, size) for name, size in outputs.items()})

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def save(self, path: Path, **about: Any) -> None:
        names, encoder = self.encoder.published_names(), self.encoder
        arrays = {
            names.get(name.removeprefix("encoder."), name): each.detach().half().numpy()
            for name, each in self.trained().items()
        }
        graph, needs = graph_of(encoder.base)
        about |= {
            "base": encoder.base.name,
            "file": encoder.base.file,
            "words": encoder.in_file[encoder.prefix + WORDS],
            "needs": {name: encoder.in_file[name] for name in needs},
            "fingerprint": fingerprint(encoder.published[name].numpy() for name in needs),
        }
        np.savez_compressed(path, graph=np.frombuffer(graph, np.uint8), about=json.dumps(about), **arrays)


def batches(
    examples: Sequence[Example], length: Callable[[Example], int], seed: int = 0, size: int = 16
) -> list[list[Example]]:
    """Examples of like length go together, so that little of a batch is padding."""
    chance = random.Random(seed)
    ordered = sorted(examples, key=lambda each: length(each) + 3 * chance.random())
    grouped = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return chance.sample(grouped, len(grouped))


def fit(
    model: Model,
    steps: Sequence[list[Example]],
    loss: Callable[[list[Example]], Tensor],
    rates: Rates,
    checkpoint: Path,
) -> None:
    """Takes each step once. A run that was stopped goes on from its checkpoint; one that ended starts the next."""
    deltas = [each for each in model.encoder.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW([{"params": deltas}, {"params": model.heads.parameters()}])
    done, losses, began = 0, [], time.monotonic()
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["trained"], strict=False)
        if saved["done"] < saved["steps"] == len(steps):
            optimizer.load_state_dict(saved["optimizer"])
            done = saved["done"]
    model.train()
    for step, batch in enumerate(steps[done:], done + 1):
        share = min(step / WARM_UP_STEPS, 1, 1.5 * (1 - (step - 1) / len(steps)))
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * share
        optimizer.zero_grad()
        (error := loss(batch)).backward()
        nn.utils.clip_grad_norm_(model.trained().values(), 1)
        optimizer.step()
        losses.append(error.item())
        if step % CHECKPOINT_STEPS == 0 or step == len(steps):
            state = {"trained": model.trained(), "optimizer": optimizer.state_dict(), "done": step, "steps": len(steps)}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            mean, seconds = np.mean(losses[-CHECKPOINT_STEPS:]), time.monotonic() - began
            print(f"step {step} of {len(steps)}: loss {mean:.3f} after {seconds:.0f} s", flush=True)
    model.eval()
