"""Vectors from a sentence model that is published without an ONNX graph, run on one that ships with Keepsay."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsay._models.encoder import Encoder, about, base_folder

MAX_CHARACTERS = 4000


class EncoderEmbedder:
    def __init__(self, graph: Path) -> None:
        self._graph = graph
        self.name: str = about(graph)["base"]

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        encoded = self._encoder.encode([text[:MAX_CHARACTERS] for text in texts])
        vectors = np.array([each.states.mean(axis=0) for each in encoded], np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12), np.float32)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._graph, base_folder(self._graph))
