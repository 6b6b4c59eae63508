"""Whether a passage bears on a message at all. A rank cannot say: something is first even when nothing fits."""

import numpy as np
from numpy.typing import NDArray

from keepsay._index import Rows
from keepsay._recall.neighbours import side
from keepsay._recall.signals import Case
from keepsay._text.traits import Trait

ENOUGH = 0.3
# How far holding all of the message's words lifts a passage's closeness in meaning.
WORDS_LIFT = 0.3
ENOUGH_WORDS_ALONE = 0.3


def relevant(case: Case, rows: Rows) -> NDArray[np.bool_]:
    """The answer to a question that bears on the message does so too."""
    before = side(case.view, rows, "previous")
    asked = np.where((before.other[:, 0] > 0) & case.has(Trait.ASKS, before.rows[:, 0]), before.rows[:, 0], rows)
    return _bears(case, rows) | _bears(case, asked)


def _bears(case: Case, rows: Rows) -> NDArray[np.bool_]:
    match = case.match
    share = match.share(rows)
    closeness = match.closeness[rows]
    by_text = np.where(np.isnan(closeness), share >= ENOUGH_WORDS_ALONE, closeness + WORDS_LIFT * share >= ENOUGH)
    return np.asarray(by_text | (share > 0.99) | (case.timing.near[rows] == 1))
