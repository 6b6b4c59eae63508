"""Trains the answerer: whether a message answers a question, and with which of its words.

python -m training.answerer
"""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.encoder import Base, Encoder
from training.fitting import Model, Rates, batches, fit
from training.messages import read_messages
from training.questions import Example, examples, read_blocks

DATA = Path(__file__).parent / "data"
TRAINED = Path(__file__).parents[1] / "src/keepsay/_extract/trained/english-answerer.npz"
# The English judge's own base, so that the answerer needs no download of its own.
BASE = Base("cross-encoder/nli-deberta-v3-xsmall")
EPOCHS = 3
RATES = Rates(deltas=1e-3, heads=2e-3)


def train(encoder: Encoder, epochs: Sequence[list[Example]], checkpoint: Path) -> Model:
    model = Model(encoder, answers=2, span=2)

    def loss(batch: list[Example]) -> Tensor:
        answers, spans, right = _scores(model, batch)
        wanted = torch.tensor([each.answers for each in batch])
        error = functional.cross_entropy(answers, wanted.long(), label_smoothing=0.02)
        return error + (functional.cross_entropy(spans, right, reduction="none").mean(1) * wanted).mean()

    steps = [batch for seed, epoch in enumerate(epochs) for batch in batches(epoch, _length(encoder), seed, 24)]
    fit(model, steps, loss, RATES, checkpoint)
    return model


def _length(encoder: Encoder):
    return lambda each: len(encoder.tokenizer.encode(each.text, each.question))


def _scores(model: Model, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """The scores for answering, each token's for starting and ending the span, and the right two tokens.

    The message comes first, where a model that was trained on inference expects the premise. Token 0 means no span.
    """
    encodings = model.encoder.tokenizer.encode_batch([(each.text, each.question) for each in batch])
    words, mask, parts = model.encoder.inputs(encodings)
    states = model.encoder(words, mask, parts)
    right = []
    for each, encoding in zip(batch, encodings, strict=True):
        start, end = each.span or (0, 0)
        tokens = zip(encoding.offsets, encoding.sequence_ids, strict=True)
        inside = [n for n, ((left, stop), part) in enumerate(tokens) if part == 0 and stop > start and left < end]
        right.append((inside[0], inside[-1]) if inside else (0, 0))
    spans = model.heads["span"](states) + (mask[..., None] - 1) * 1e4
    return model.heads["answers"](states[:, 0]), spans, torch.tensor(right)


def main(checkpoint: Path = Path(".checkpoints/english-answerer.pt")) -> None:
    torch.manual_seed(0)
    checkpoint.parent.mkdir(exist_ok=True)
    blocks = read_blocks(sorted((DATA / "answers").glob("*.txt")))
    messages = read_messages([DATA / "messages/a.txt"])
    chatter = [each.text for each in messages if not (each.statements or each.names) and len(each.text) < 90]
    encoder = Encoder(BASE)
    encoder.adapt()
    epochs = [examples(blocks, chatter, random.Random(seed)) for seed in range(EPOCHS)]
    train(encoder, epochs, checkpoint).save(TRAINED)


if __name__ == "__main__":
    main()
