"""Trains what recall expects of a message, on the default embedder's vectors. It needs only numpy.

python -m training.anticipation
"""

from pathlib import Path

import numpy as np

from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder
from keepsay._recall.anticipation import TRAINED
from training.pairs import fields

DATA = Path(__file__).parent / "data"
STEPS, RATE, MOMENTUM = 60, 0.5, 0.8
SHARPNESS, SHRINKAGE = 15, 0.03
GATE_ROUNDS, GATE_SHRINKAGE = 8, 3e-4


def projection(facts: np.ndarray, messages: np.ndarray) -> np.ndarray:
    """A change to a message's vector that makes its own fact likely among all facts. Each fact has a few messages."""
    asked, wanted = messages.reshape(-1, facts.shape[1]), facts.repeat(messages.shape[1], axis=0)
    change, speed = np.zeros((2, facts.shape[1], facts.shape[1]), np.float32)
    for _ in range(STEPS):
        moved = asked + asked @ change
        lengths = np.linalg.norm(moved, axis=1, keepdims=True)
        moved /= lengths
        chances = np.exp(SHARPNESS * (moved @ facts.T - 1))
        slope = SHARPNESS * (chances @ facts / chances.sum(axis=1, keepdims=True) - wanted)
        slope = (slope - moved * (slope * moved).sum(axis=1, keepdims=True)) / lengths
        speed = MOMENTUM * speed + asked.T @ slope / len(asked) + SHRINKAGE * change
        change -= RATE * speed
    return change


def gate(general: np.ndarray, personal: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with both sorts weighing alike. The last weight is the bias."""
    inputs = np.pad(np.vstack([general, personal]), ((0, 0), (0, 1)), constant_values=1)
    is_general = np.arange(len(inputs)) < len(general)
    parts = np.where(is_general, 0.5 / len(general), 0.5 / len(personal))
    found = np.zeros(inputs.shape[1])
    for _ in range(GATE_ROUNDS):
        chances = 1 / (1 + np.exp(-inputs @ found))
        curve = (inputs.T * parts * chances * (1 - chances)) @ inputs + GATE_SHRINKAGE * np.eye(len(found))
        found -= np.linalg.solve(curve, (parts * (chances - is_general)) @ inputs + GATE_SHRINKAGE * found)
    return found


def main() -> None:
    embed = open_embedder(DEFAULT_EMBEDDER).embed
    cases = np.array([embed(case) for case in fields(sorted((DATA / "bearings").glob("*.txt")))])
    general, personal = (
        np.asarray(embed((DATA / "needs" / name).read_text(encoding="utf-8").splitlines()))
        for name in ("general.txt", "personal.txt")
    )
    # The few look-ups count five times, to hold their own against the many requests.
    personal = np.vstack([*cases[:, 1:], personal.repeat(5, axis=0)])
    np.savez_compressed(
        TRAINED,
        projection=projection(cases[:, 0], cases[:, 1:]).astype(np.float16),
        gate=gate(general, personal).astype(np.float16),
    )


if __name__ == "__main__":
    main()
