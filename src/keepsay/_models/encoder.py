"""Runs a model that this project trained: a published encoder, low-rank changes to its weights, and linear heads.

Only the changes, the heads and a graph without weights ship with Keepsay. The rest is filled in from the download.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from keepsay._base.errors import ModelError
from keepsay._models.hub import folder_with
from keepsay._models.onnx import open_session, session_options

TOKENIZER = "tokenizer.json"
MAX_TOKENS = 128
BATCH_TOKENS = 384
THREADS = min(4, os.cpu_count() or 1)

Floats = NDArray[np.float32]


class Place(NamedTuple):
    """Where a weight lies in a published file. One that is stored in 8 bits has a scale and a zero."""

    offset: int
    type: str
    shape: list[int]
    scale: float | list[float] = 1
    zero: int | list[int] = 0
    transposed: bool = False

    def read(self, file: NDArray[np.uint8], rows: Any = ...) -> Floats:
        stored = np.ndarray(self.shape, self.type, file, self.offset)[rows]
        zero, scale = np.asarray(self.zero, np.float32), np.asarray(self.scale, np.float32)
        values = stored if self.scale == 1 else (stored - zero) * scale
        return np.asarray(values.T if self.transposed else values, np.float32)


class Encoded(NamedTuple):
    """For each token of a text, its characters' start and end, and what the encoder made of it."""

    offsets: NDArray[np.intp]
    states: Floats


class Encoder:
    def __init__(self, trained: Path, folder: Path) -> None:
        """`folder` holds the base model."""
        self.about = about(trained)
        with np.load(trained) as file:
            graph = file["graph"].tobytes()
            self._trained = {name: file[name].astype(np.float32) for name in file.keys() - {"about", "graph"}}
        try:
            self._load(graph, folder / TOKENIZER, folder / self.about["file"])
        except ModelError:
            raise
        except Exception as error:  # The errors of onnxruntime and tokenizers have no narrower base.
            raise ModelError(f"The model in {folder} cannot be loaded: {error}") from error

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(_encodable(text), add_special_tokens=False))

    def encode(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> list[Encoded]:
        """Each text, or pair of texts, up to MAX_TOKENS."""
        encodings = [self._tokens(text) for text in texts]
        batches = list(_batches(encodings))
        with ThreadPoolExecutor(THREADS) as pool:
            results = (pool.map if len(batches) > 1 else map)(
                self._run, ([encodings[place] for place in batch] for batch in batches)
            )
            states = {
                place: rows
                for batch, result in zip(batches, results, strict=True)
                for place, rows in zip(batch, result, strict=True)
            }
        return [Encoded(np.array(each.offsets), states[place][: len(each)]) for place, each in enumerate(encodings)]

    def scores(self, head: str, states: Floats) -> Floats:
        """What a head makes of one state, or of each of several."""
        weight, bias = (self._trained[f"heads.{head}.{part}"] for part in ("weight", "bias"))
        return np.asarray(states @ weight.T + bias, np.float32)

    def odds(self, head: str, states: Floats) -> Floats:
        scores = self.scores(head, states)
        raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(raised / raised.sum(axis=-1, keepdims=True), np.float32)

    def _tokens(self, text: str | tuple[str, str]) -> Encoding:
        if isinstance(text, str):
            return self._tokenizer.encode(_encodable(text))
        return self._tokenizer.encode(_encodable(text[0]), _encodable(text[1]))

    def _load(self, graph: bytes, tokenizer: Path, weights: Path) -> None:
        options = session_options()
        from onnxruntime import OrtValue

        # The table of word vectors is most of the download. It stays on disk, and only the rows in use are read.
        self._file, self._words = np.memmap(weights, mode="r"), Place(*self.about["words"])
        published = {name: Place(*place).read(self._file) for name, place in self.about["needs"].items()}
        if fingerprint(published.values()) != self.about["fingerprint"]:
            raise ModelError(
                f"{weights} does not hold the weights of {self.about['base']} that Keepsay was trained on."
            )
        arrays = [self._changed(name, weight) for name, weight in published.items()]
        values = list(map(OrtValue.ortvalue_from_numpy, arrays))
        options.add_external_initializers(list(published), values)
        self._session = open_session(graph, options)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def _changed(self, name: str, published: Floats) -> Floats:
        if published.ndim == 1 or "embeddings" in name:
            return published.copy()
        down, up = (self._trained.get(name.removesuffix("weight") + part) for part in ("down", "up"))
        return np.ascontiguousarray(published.T if down is None or up is None else published.T + down @ up)

    def _run(self, batch: Sequence[Encoding]) -> Floats:
        ids, parts, mask = np.zeros((3, len(batch), max(map(len, batch))), np.int64)
        for row, each in enumerate(batch):
            ids[row, : len(each)], parts[row, : len(each)], mask[row, : len(each)] = each.ids, each.type_ids, 1
        known = {"words": self._words.read(self._file, ids), "mask": mask.astype(np.float32), "parts": parts}
        (states,) = self._session.run(None, {each.name: known[each.name] for each in self._session.get_inputs()})
        return np.asarray(states, np.float32)


@cache
def about(trained: Path) -> dict[str, Any]:
    """The base model's name and file, where its weights lie in that, and the heads' labels."""
    with np.load(trained) as file:
        return dict(json.loads(file["about"].item()))


def base_folder(trained: Path, *, may_download: bool = True) -> Path:
    return folder_with(about(trained)["base"], (TOKENIZER, about(trained)["file"]), may_download=may_download)


def fingerprint(weights: Iterable[Floats]) -> str:
    """Trained changes fit only the weights that they were trained on. A sample of each is enough to tell."""
    return hashlib.sha256(b"".join(weight.flat[:64].tobytes() for weight in weights)).hexdigest()


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _batches(encodings: Sequence[Encoding]) -> Iterator[list[int]]:
    """Texts of like length go together, so that little of a batch is padding."""
    batch: list[int] = []
    for place in sorted(range(len(encodings)), key=lambda place: len(encodings[place])):
        if len(encodings[place]) * (len(batch) + 1) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
