"""Trains the built-in models again, one at a time, and writes them into the package.

python -m training [english-reader english-judge multilingual-reader multilingual-judge]
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import torch

from training import judge, reader
from training.encoder import Base, Encoder
from training.fitting import Model
from training.messages import read_messages
from training.pairs import REPLACES, Pair, case_pairs, diary_pairs, labelled_pairs, small_talk_pairs

DATA = Path(__file__).parent / "data"
TRAINED = Path(__file__).parents[1] / "src/keepsay/_extract/trained"
MULTILINGUAL = Base("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
BASES = {
    # The default embedder's own file, so that the reader needs no download of its own.
    "english-reader": Base("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "english-judge": Base("cross-encoder/nli-deberta-v3-xsmall"),
    "multilingual-embedder": MULTILINGUAL,
    "multilingual-reader": MULTILINGUAL,
    "multilingual-judge": MULTILINGUAL,
}
EPOCHS = {"english-reader": 5, "english-judge": 3, "multilingual-reader": 4, "multilingual-judge": 3}
# So changed, each judge passes under 3% of development pairs falsely.
BOLDNESS = {"english-judge": judge.Boldness(shift=0.2), "multilingual-judge": judge.Boldness(scale=1.5, shift=0.7)}
# Taken off the log odds of keeping a sentence. This reader would keep a tenth of the development data's small talk.
SHYNESS = {"multilingual-reader": 2.2}


def files(folder: str, model: str, *, development: bool = False) -> list[Path]:
    """A file whose name starts with "dev" has a writer of its own and is never trained on. "other" is not English."""
    found = [path for path in sorted((DATA / folder).glob("*.txt")) if path.stem.startswith("dev") == development]
    return [path for path in found if model.startswith("multilingual") or "other" not in path.stem]


def pairs(model: str, seed: int, *, development: bool = False) -> list[Pair]:
    chance = random.Random(seed)
    cases, labelled, diaries = (files(each, model, development=development) for each in ("changes", "pairs", "diaries"))
    return case_pairs(cases, chance) + labelled_pairs(labelled) + diary_pairs(diaries, chance)


def train(name: str, epochs: int, checkpoint: Path, folder: Path) -> None:
    torch.manual_seed(0)
    encoder, development = Encoder(BASES[name]), pairs(name, 0, development=True)
    if name.endswith("embedder"):  # It is used as published, and needs only a graph.
        Model(encoder).save(folder / f"{name}.npz")
        return
    encoder.adapt()
    if name.endswith("reader"):
        messages = read_messages(files("messages", name))
        if name.startswith("english"):  # It would only guess at other languages, so it learns to keep nothing of them.
            messages += [replace(each, statements=()) for each in read_messages([DATA / "messages/other.txt"])[::3]]
        model = reader.train(encoder, messages, _changes(pairs(name, 0)), epochs, checkpoint)
        model.heads["keep"].bias.data[1] -= SHYNESS.get(name, 0)
        model.save(folder / f"{name}.npz", labels=reader.LABELS)
        print(reader.report_matter(model, _changes(development)))
        print(reader.report(model, read_messages(files("messages", name, development=True))))
    else:
        chats = read_messages(files("messages", name))
        passes = [pairs(name, epoch) + small_talk_pairs(chats, random.Random(epoch)) for epoch in range(epochs)]
        model = judge.train(encoder, passes, checkpoint)
        judge.calibrate(model, scores := judge.scored(model, development), BOLDNESS[name])
        model.save(folder / f"{name}.npz")
        print(judge.report(scores))


def _changes(pairs: list[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair.right == REPLACES]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=list(BASES))
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--checkpoints", type=Path, default=Path(".checkpoints"))
    parser.add_argument("--to", type=Path, default=TRAINED)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    arguments.checkpoints.mkdir(exist_ok=True)
    for each in arguments.models:
        train(each, arguments.epochs or EPOCHS.get(each, 0), arguments.checkpoints / f"{each}.pt", arguments.to)
