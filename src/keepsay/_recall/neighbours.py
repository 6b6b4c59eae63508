"""What was said around a passage. Distance is in words, so a burst of short messages reads like one long one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from keepsay._recall.match import Scores
from keepsay._runtime.index import Rows, Snapshot

STEPS = 8
NEAR_WORDS, FAR_WORDS = 40, 100
SITTING = 12 * 3_600_000_000
# One voice alone may be a talk, but is often a list of unrelated notes, above all with no session.
LONE_VOICE, LONE_VOICE_IN_SESSION = 0.2, 0.5


@dataclass(frozen=True)
class Side:
    """The passages before or after some rows, nearest first, each with a weight that is 0 where there is none."""

    rows: Rows
    # The rest of the speaker's turn, the other party's turn beside it, and anything within reach.
    turn: Scores
    other: Scores
    wide: Scores
    # Near 1 where the talk begins or ends close by on this side.
    edge: Scores


def side(snapshot: Snapshot, rows: Rows, direction: Literal["previous", "next"]) -> Side:
    links, steps = snapshot[direction], [rows]
    for _ in range(STEPS):
        steps.append(links[steps[-1]])  # `present` masks whatever follows the first -1.
    chain = np.stack(steps, axis=1)
    near = chain[:, 1:]
    present = np.logical_and.accumulate((near >= 0) & (np.abs(np.diff(snapshot["at"][chain])) < SITTING), axis=1)
    changes = ((np.diff(snapshot["speaker"][chain]) != 0) | (np.diff(snapshot["role"][chain]) != 0)) & present
    turns = changes.cumsum(axis=1)
    words = snapshot["words"][near].astype(np.float32) * present
    between = words.cumsum(axis=1) - words
    talk = np.where(changes.any(axis=1), 1, np.where(snapshot["session"][rows] != 0, LONE_VOICE_IN_SESSION, LONE_VOICE))
    linked = present * np.where(snapshot["event"][near] == snapshot["event"][rows, None], 1, talk[:, None])
    close = (linked * np.exp(-between / NEAR_WORDS)).astype(np.float32)
    return Side(
        rows=np.where(present, near, rows[:, None]),
        turn=close * (turns == 0),
        other=close * (turns == 1),
        wide=(linked * np.exp(-between / FAR_WORDS)).astype(np.float32),
        edge=np.asarray(
            (snapshot["session"][rows] != 0) * ~present[:, -1] * np.exp(-words.sum(axis=1) / FAR_WORDS), np.float32
        ),
    )
