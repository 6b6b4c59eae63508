"""An embedder for tests of logic: quick, and alike for texts that share words."""

import zlib

import numpy as np

from keepsay._text.words import terms


class WordEmbedder:
    def __init__(self, name="words", dimensions=128):
        self.name = name
        self.dimensions = dimensions
        self.texts = []

    def embed(self, texts, *, query=False):
        self.texts += texts
        rows = np.zeros((len(texts), self.dimensions), np.float32)
        for row, text in zip(rows, texts, strict=True):
            for term in terms(text) or [""]:
                row += np.random.default_rng(zlib.crc32(term.encode())).standard_normal(self.dimensions)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
