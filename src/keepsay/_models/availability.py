"""The embedder with its failures handled: it may be off, missing, or not the one that the store was made with."""

import logging
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keepsay._base.errors import ModelError
from keepsay._models import calibration
from keepsay._models.custom import unit_vectors
from keepsay._models.embedder import DEFAULT_EMBEDDER, Embedder

PAUSE_SECONDS = 60

logger = logging.getLogger("keepsay")


class Embedding:
    def __init__(self, embedder: Embedder | None) -> None:
        self.use(embedder)

    def use(self, embedder: Embedder | None) -> None:
        """Nothing that was learned of another embedder holds for this one."""
        self.embedder = embedder
        self.problem: str | None = None
        # None until it has been measured, or read from the store.
        self.scale = calibration.DEFAULT if embedder is None or embedder.name == DEFAULT_EMBEDDER else None
        self._paused_until = 0.0
        self._has_warned = False
        self._size: int | None = None

    def embed(self, texts: Sequence[str], *, stored_with: str | None, query: bool = False) -> NDArray[np.float32]:
        """Vectors that fit those made by `stored_with`. After a failure it pauses, so that searches stay quick."""
        if self.embedder is None:
            raise ModelError("The embedder is switched off.")
        if self.problem and time.monotonic() < self._paused_until:
            raise ModelError(self.problem)
        try:
            self.require_match(stored_with)
            found = self._embed_or_pause(self.embedder, texts, query)
        except ModelError as error:
            self.problem = str(error)
            if not self._has_warned:
                self._has_warned = True
                logger.warning("Searching by words alone. %s", error)
            raise
        self.problem = None
        return found

    def require_match(self, stored_with: str | None) -> None:
        if self.embedder and stored_with not in (None, self.embedder.name):
            raise ModelError(
                f"This store's vectors were made by {stored_with}, not by {self.embedder.name}."
                " Name that embedder, or switch with `keepsay rebuild --reembed`."
            )

    def wake(self) -> None:
        self._paused_until = 0.0

    def _embed_or_pause(self, embedder: Embedder, texts: Sequence[str], query: bool) -> NDArray[np.float32]:
        try:
            vectors = unit_vectors(embedder, texts, query=query)
            self._size = self._size or vectors.shape[1]
            if texts and vectors.shape[1] != self._size:
                raise ModelError(
                    f"The embedder {embedder.name} returned vectors of size {vectors.shape[1]} after some of size"
                    f" {self._size}. They must all be of one size."
                )
            return vectors
        except ModelError as error:
            self._paused_until = time.monotonic() + (PAUSE_SECONDS if error.retry_after is None else error.retry_after)
            raise
