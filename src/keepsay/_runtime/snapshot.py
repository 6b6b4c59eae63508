"""One user's passages as numpy columns, as one transaction sees them, so that ranking reads no rows."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from keepsay._models import calibration
from keepsay._runtime import vector_math
from keepsay._runtime.postings import Postings
from keepsay._runtime.vector_math import Floats, Signs
from keepsay._store import passages, vectors
from keepsay._store.users import Tx
from keepsay._store.vectors import Vectors

Rows = NDArray[np.intp]
Array = TypeVar("Array", bound=NDArray[Any])

EVERY_ROW = slice(None)
SAMPLE = 2_000


@dataclass(frozen=True)
class Snapshot:
    """The passages as of one transaction, in order of their keys.

    `snapshot[name]` is a column: key, event, start, words, traits, first_day, last_day, reworded, at (microseconds),
    previous and next (rows in the session's order of time, or -1), length (of its vector, NaN until it has one), or
    a label as a code. The column vector holds signs around `centre` if there is one, and else whole vectors.
    """

    tx: Tx
    # Its index's, which guards the postings.
    lock: AbstractContextManager[Any]
    embedder: str | None
    size: int
    columns: dict[str, NDArray[Any]]
    labels: dict[str, dict[str | None, int]]
    centre: Floats | None
    postings_cache: Postings = field(repr=False)
    derived: dict[object, NDArray[Any]] = field(repr=False)
    samples: dict[int, tuple[Vectors, Floats, Signs]] = field(repr=False)
    scale: calibration.Scale = calibration.DEFAULT

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name][: self.size]

    @property
    def dimensions(self) -> int:
        """0 until there is a vector."""
        return int(self.columns["vector"].shape[1]) if self.centre is None else len(self.centre)

    def codes(self, label: str) -> dict[str | None, int]:
        """The code of each value of a label. None is 0."""
        return self.labels[label]

    def once(self, derive: Callable[["Snapshot"], Array]) -> Array:
        """An array that depends on the columns alone, worked out once until they change. Do not write to it."""
        if derive not in self.derived:
            self.derived[derive] = derive(self)
        return self.derived[derive]  # type: ignore[return-value]

    def unembedded(self) -> Rows:
        """The rows that have no vector yet."""
        return self.once(_unembedded)

    def rows(self, passage_keys: Any) -> Rows:
        """The rows of those passages that are in this snapshot."""
        return places_in(self["key"], np.asarray(passage_keys, np.int64))[0]

    def rows_holding(self, event_keys: Any, offsets: Any) -> Rows:
        """For each event key and offset in its text, the row of the passage that holds it, or -1."""
        events, wanted = np.unique(np.asarray(event_keys, np.int64), return_inverse=True)
        first, stop = (self["event"].searchsorted(events, side, self["by_event"]) for side in ("left", "right"))
        counts = stop - first
        near = self["by_event"][np.repeat(stop - counts.cumsum(), counts) + np.arange(counts.sum())]
        near = near[~self["reworded"][near]]
        if not len(near):
            return np.full(len(wanted), -1, np.intp)
        # One number orders both by event and by offset. An event's passages are stored in their order.
        starts = (np.searchsorted(events, self["event"][near]) << 32) + self["start"][near]
        firsts = np.searchsorted(starts, wanted << 32)
        places = np.maximum(firsts, np.searchsorted(starts, (wanted << 32) + offsets, "right") - 1)
        rows = near[places.clip(max=len(near) - 1)]
        return np.where(self["event"][rows] == events[wanted], rows, -1)

    def postings(self, term: str) -> Rows:
        """The rows that hold a term, ascending."""
        with self.lock:
            rows, covered = self.postings_cache.take(term)
        if covered < self.size:
            keys = self["key"]
            if len(found := passages.postings(self.tx, term, int(keys[covered]) - 1, int(keys[-1]))):
                rows = np.concatenate([rows, self.rows(found)])
        with self.lock:
            self.postings_cache.put(term, rows, max(covered, self.size))
        return rows[: np.searchsorted(rows, self.size)]

    def similarities(self, query: Floats, rows: Rows | slice = EVERY_ROW) -> Floats:
        """Each row's calibrated cosine with a question's vector; NaN where the row has no vector yet."""
        return self.cosines_with(query, *self._vectors(rows))

    def cosines_with(self, query: Floats, matrix: Vectors, lengths: Floats) -> Floats:
        packed = vector_math.quantize(query)[None]
        # The lengths are read first: another thread may store a vector meanwhile, and it sets the length last.
        found = lengths * vector_math.lengths(packed)
        return self.scale.of_question(np.divide(vector_math.products(packed, matrix)[0], found, out=found))

    def cosines(self, rows: Rows, others: Rows) -> Floats:
        """Between each of some rows and each of the others; 0 where either has no vector."""
        if not self.dimensions:
            return np.zeros((len(rows), len(others)), np.float32)
        (left, its), (right, theirs) = self._vectors(rows), self._vectors(others)
        found = self.scale.of_passages(vector_math.products(left, right) / np.outer(its, theirs))
        found[np.isnan(found)] = 0
        return found

    def sample(self) -> tuple[Vectors, Floats, Signs]:
        """The vectors, lengths and signs of rows from all over an index of signs. It is drawn anew as that grows."""
        stage = int(10 * math.log1p(self.size - len(self.unembedded())))
        if (found := self.samples.get(stage)) is None:
            rows = np.flatnonzero(~np.isnan(self["length"]))
            rows = rows[:: len(rows) // SAMPLE + 1]
            matrix, lengths = self._vectors(rows)
            held = ~np.isnan(lengths)
            self.samples.clear()
            found = self.samples[stage] = matrix[held], lengths[held], self["vector"][rows[held]]
        return found

    def _vectors(self, rows: Rows | slice) -> tuple[Vectors, Floats]:
        """With their lengths."""
        if self.centre is None:
            lengths = self["length"][rows]
            return self["vector"][rows], lengths
        keys, places = np.unique(self["key"][rows], return_inverse=True)
        matrix, held = np.zeros((len(keys), len(self.centre)), np.int8), np.zeros(len(keys), np.bool_)
        for found, batch in vectors.of_passages(self.tx, keys.tolist()):
            matrix[at := keys.searchsorted(found)], held[at] = batch, True
        return matrix[places], np.where(held[places], self["length"][rows], np.float32("nan"))


def _unembedded(snapshot: Snapshot) -> Rows:
    return np.flatnonzero(np.isnan(snapshot["length"]))


def places_in(ascending: NDArray[np.int64], wanted: NDArray[np.int64]) -> tuple[Rows, NDArray[np.bool_]]:
    """The places of the wanted values that are present, and which of them those are."""
    places = np.searchsorted(ascending, wanted)
    present = places < len(ascending)
    present[present] = ascending[places[present]] == wanted[present]
    return places[present], present
