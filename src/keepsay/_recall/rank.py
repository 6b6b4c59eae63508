"""Scores passages against a question."""

import numpy as np
from numpy.typing import NDArray

from keepsay._index import View
from keepsay._recall.evidence import Query, Ranked
from keepsay._text.words import terms


def rank(view: View, query: Query, allowed: NDArray[np.bool_], limit: int) -> list[Ranked]:
    """The best of the allowed rows, best first."""
    words = np.zeros(view.size, np.float32)
    for term in set(terms(query.text)):
        rows = view.postings(term)
        words[rows] += np.log(1 + (view.size - len(rows) + 0.5) / (len(rows) + 0.5))
    words /= max(float(words.max(initial=0)), 1e-9)
    meaning = np.zeros_like(words) if query.vector is None else 2 * np.nan_to_num(view.similarities(query.vector))
    scores = words + meaning
    rows = np.flatnonzero(allowed & (scores != 0))
    return [
        Ranked(
            key=int(view["key"][row]),
            score=float(scores[row]),
            relevant=bool(meaning[row] > 0.6 or words[row] > 0.99),
            signals={"words": float(words[row]), "meaning": float(meaning[row])},
        )
        for row in rows[np.argsort(-scores[rows], kind="stable")[:limit]]
    ]
