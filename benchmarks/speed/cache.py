"""The default embedder behind a file, so that building a store again costs no embedding. It is never timed."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder


class CachedEmbedder:
    name = DEFAULT_EMBEDDER

    def __init__(self, folder: Path) -> None:
        self._path = folder / "vectors.db"
        self._embedder = open_embedder(self.name)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        with closing(sqlite3.connect(self._path, timeout=600)) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
            held = dict(cache.execute(f"SELECT * FROM vectors WHERE text IN ({','.join('?' * len(texts))})", texts))
            lacking = [text for text in dict.fromkeys(texts) if text not in held]
            new = {text: row.tobytes() for text, row in zip(lacking, self._embedder.embed(lacking), strict=True)}
            cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
        return np.array([np.frombuffer(held.get(text) or new[text], np.float32) for text in texts])
