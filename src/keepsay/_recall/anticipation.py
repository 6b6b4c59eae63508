"""What a message calls for beyond its own words. Two linear maps of its vector, written by training/anticipation.py.

They were trained on the default embedder's vectors, and mean nothing for another's.
"""

from functools import cache
from pathlib import Path

import numpy as np

from keepsay._models.embedder import DEFAULT_EMBEDDER
from keepsay._recall.match import Scores

TRAINED = Path(__file__).with_name("anticipation.npz")


def towards_constraints(vector: Scores, embedder: str | None) -> Scores:
    """Turns a request's vector towards the facts that should shape the reply: from "a cake" to "I am diabetic"."""
    if embedder != DEFAULT_EMBEDDER:
        return vector
    moved = vector + np.einsum("i,ij->j", vector, _trained("projection"))
    return np.asarray(moved / np.linalg.norm(moved), np.float32)


def needs_no_memory(vector: Scores | None, embedder: str | None) -> float:
    """The chance that a message is small talk, or asks for general knowledge."""
    if vector is None or embedder != DEFAULT_EMBEDDER:
        return 0.0
    weights = _trained("gate")
    return float(1 / (1 + np.exp(-(vector @ weights[:-1] + weights[-1]))))


@cache
def _trained(name: str) -> Scores:
    with np.load(TRAINED) as file:
        return np.asarray(file[name], np.float32)
