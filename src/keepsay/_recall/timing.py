"""How passages stand to the times that a question names."""

import re
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._recall.evidence import Query
from keepsay._recall.question import Question, Window
from keepsay._runtime.index import Snapshot
from keepsay._store.tables import microseconds
from keepsay._text.dates import find_dates
from keepsay._text.words import terms

DAY = 86_400_000_000
# People tell of things for some days after they happen, and less long before.
DAYS_TOLD_AFTER, DAYS_TOLD_BEFORE = 7, 3
MAX_WINDOWS = 4
SHORT_QUESTION = 200

_ANY_EVENT = frozenset(
    terms("happened say said tell told talk discuss mention go went get got up done during anything")
)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|said|told|ha(?:ve|s) (?:i|we|you|\w+ been)|[a-z]{2,20}[^e]ed)\b", re.I)


class Timing(NamedTuple):
    """For every row. `near` is 1 for what was said in a window or speaks of it, and fades with the days outside."""

    near: NDArray[np.float32]
    spoken_of: NDArray[np.bool_]
    right_side: NDArray[np.bool_]


def timing(snapshot: Snapshot, query: Query, question: Question) -> Timing:
    near, spoken_of, right_side = np.zeros(snapshot.size, np.float32), *np.zeros((2, snapshot.size), np.bool_)
    for window in question.windows[:MAX_WINDOWS]:
        since, until = microseconds(window.since), microseconds(window.until)
        if window.open_ended:
            right_side |= (snapshot["at"] >= since) & (snapshot["at"] < until)
            continue
        spoken_of |= _speaks_of(snapshot, window)
        # "What shall I cook today?" is not a question about what was said today.
        if window.until <= query.now or _LOOKS_BACK.search(query.text):
            early = (since - snapshot["at"]).astype(np.float32) / (DAYS_TOLD_BEFORE * DAY)
            late = (snapshot["at"] - until).astype(np.float32) / (DAYS_TOLD_AFTER * DAY)
            near = np.maximum(near, np.exp(-np.maximum(early, late).clip(0, 20)))
            near[spoken_of] = 1
    return Timing(near, spoken_of, right_side)


def asks_only_a_time(text: str, now: datetime) -> bool:
    """As "What happened in March?" does. Its meaning then says nothing of the answer."""
    dates = find_dates(text, now) if len(text) <= SHORT_QUESTION else []
    return bool(dates) and _ANY_EVENT.union(*(terms(date.phrase) for date in dates)).issuperset(terms(text))


def _speaks_of(snapshot: Snapshot, window: Window) -> NDArray[np.bool_]:
    """A time in the window, and not a far longer one that merely holds it."""
    first, last = snapshot["first_day"], snapshot["last_day"]
    since, until = window.since.toordinal(), window.until.toordinal()
    return np.asarray((first < until) & (last >= since) & (last - first <= 4 * (until - since)))
