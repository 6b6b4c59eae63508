"""A question's cosines in an index that holds only signs: rough for every row, closer for some, exact for the best."""

import numpy as np
from numpy.typing import NDArray

from keepsay._runtime import vector_math
from keepsay._runtime.snapshot import Rows, Snapshot
from keepsay._runtime.vector_math import Floats

# How well the count of differing signs follows the cosine, as a correlation.
FIDELITY = 0.75
_ESTIMATED, _MEASURED = 1, 2


class Estimates:
    """`estimates[rows]` gives cosines that are exact where they have been measured. NaN where there is no vector."""

    def __init__(self, snapshot: Snapshot, vector: Floats) -> None:
        assert snapshot.centre is not None
        self._snapshot, self._vector = snapshot, vector
        self._direction = vector_math.across(vector, snapshot.centre)
        matrix, lengths, self._sample_signs = snapshot.sample()
        # The exact cosines of a sample show what an agreement of signs is worth, whatever the embedder.
        self.sample = snapshot.cosines_with(vector, matrix, lengths)
        agreement = vector_math.agreement(self._direction, self._sample_signs)
        self._slope = np.mean((agreement - agreement.mean()) * self.sample) / max(agreement.var(), 1e-9)
        self._offset = self.sample.mean() - self._slope * agreement.mean()
        self._cosines, self._known = np.zeros(snapshot.size, np.float32), np.zeros(snapshot.size, np.uint8)
        self.lifted, self._lifts = np.empty(0, np.intp), np.empty(0, np.float32)

    def __getitem__(self, rows: Rows) -> Floats:
        if len(new := self._lacking(rows, _ESTIMATED)):
            agreement = vector_math.agreement(self._direction, self._snapshot["vector"].take(new, axis=0))
            # A length of NaN stays NaN.
            self._note(new, agreement * self._slope + self._offset + 0 * self._snapshot["length"][new], _ESTIMATED)
        return np.asarray(self._cosines[rows])

    def measure(self, rows: Rows) -> None:
        """Reads these rows' vectors from the store."""
        if len(new := self._lacking(rows, _MEASURED)):
            self._note(new, self._snapshot.similarities(self._vector, new), _MEASURED)

    def lift(self, rows: Rows, cosines: Floats) -> None:
        """From now on these rows are at least this close."""
        self.lifted, self._lifts = rows, cosines
        np.fmax.at(self._cosines, rows, cosines)

    def scan(self, unit: float) -> Floats:
        """For every row, about how far its cosine lies above some level. A standard deviation counts `unit`."""
        usual = vector_math.differing_signs(self._direction, self._sample_signs)
        found = vector_math.differing_signs(self._direction, self._snapshot["vector"])
        found[self._snapshot.unembedded()] = usual.mean()
        found *= -unit * FIDELITY / max(float(usual.std()), 1)
        return found

    def _lacking(self, rows: Rows, state: int) -> Rows:
        rows = np.ravel(rows)
        return np.asarray(rows[self._known[rows] < state])

    def _note(self, rows: Rows, cosines: NDArray[np.floating], state: int) -> None:
        self._cosines[rows], self._known[rows] = cosines, state
        self.lift(self.lifted, self._lifts)
