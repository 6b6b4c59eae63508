"""Whether a passage bears on a message at all. A rank cannot say: something is first even when nothing fits."""

import math

import numpy as np
from numpy.typing import NDArray

from keepsay._recall import people
from keepsay._recall.signals import Case
from keepsay._runtime.index import Rows
from keepsay._text.traits import Trait

# Each bar is for ten passages, and rises with every tenfold more, since more of them match by chance.
CLOSENESS, CLOSENESS_RISE = 0.25, 0.03
WORDS_ALONE, WORDS_ALONE_RISE = 0.3, 0.08
# What holding all of the message's words adds to closeness in meaning, and what being said by someone it names does.
WORDS_LIFT, SPEAKER_LIFT = 0.2, 0.1


def relevant(case: Case, rows: Rows) -> NDArray[np.bool_]:
    """The answer to a question that bears on the message does so too."""
    snapshot, before = case.snapshot, case.snapshot["previous"][rows]
    is_other = (snapshot["speaker"][before] != snapshot["speaker"][rows]) | (
        snapshot["role"][before] != snapshot["role"][rows]
    )
    answers = (before >= 0) & is_other & case.has(Trait.ASKS, before)
    own, asked = _bears(case, np.concatenate([rows, before])).reshape(2, -1)
    return np.asarray(own | (answers & asked))


def _bears(case: Case, rows: Rows) -> NDArray[np.bool_]:
    snapshot, share, closeness = case.snapshot, case.match.share(rows), case.match.closeness[rows]
    tenfolds = max(0, math.log10(snapshot.size / 10))
    is_named = np.isin(snapshot["speaker"][rows], case.naming.speakers)
    by_meaning = closeness + WORDS_LIFT * share + SPEAKER_LIFT * is_named >= CLOSENESS + CLOSENESS_RISE * tenfolds
    by_words = np.isnan(closeness) & (share >= WORDS_ALONE + WORDS_ALONE_RISE * tenfolds)
    # "What did I do yesterday?" shares nothing with its answer but the day.
    by_time = (case.timing.near[rows] == 1) & (is_named | people.is_about_me(case.query.text))
    return np.asarray(by_meaning | by_words | by_time)
