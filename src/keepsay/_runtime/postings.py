"""The rows of the terms that were last searched for, so that only newer rows are read from the word index."""

from collections import OrderedDict

import numpy as np
from numpy.typing import NDArray

MAX_TERMS = 2_000
MAX_BYTES = 24 << 20
# What Python's own objects take for each term.
_TERM_BYTES = 330


class Postings:
    """Each term has its rows, and how many rows of the index they cover."""

    def __init__(self) -> None:
        self._terms: OrderedDict[str, tuple[NDArray[np.intp], int]] = OrderedDict()
        self.nbytes = 0

    def take(self, term: str) -> tuple[NDArray[np.intp], int]:
        if term not in self._terms:
            return np.empty(0, np.intp), 0
        rows, covered = self._terms.pop(term)
        self.nbytes -= rows.nbytes + _TERM_BYTES
        return rows, covered

    def put(self, term: str, rows: NDArray[np.intp], covered: int) -> None:
        self.take(term)
        self._terms[term] = rows, covered
        self.nbytes += rows.nbytes + _TERM_BYTES
        while len(self._terms) > MAX_TERMS or self.nbytes > MAX_BYTES:
            self.take(next(iter(self._terms)))
