"""Puts any embedder's cosines on the default embedder's scale, so that one set of bars serves all.

A bar must stand clear of what unrelated texts score, which is 0.04 ± 0.07 with the default and 0.7 ± 0.02 with e5.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# Each question is answered by its own statement, and has nothing to do with the others.
PROBES = (
    ("Which train goes to the airport?", "The airport train leaves from platform nine."),
    ("What does my aunt grow?", "My aunt keeps an orchard and grows pears."),
    ("Why was the invoice rejected?", "Accounts sent the invoice back because the tax number was missing."),
    ("Which instrument am I learning?", "I have been learning the clarinet since the spring."),
    ("When is the roof being repaired?", "The builders come on the 12th to fix the roof."),
    ("What causes my headaches?", "Bright light often gives me a headache."),
    ("How long are the logs kept?", "We delete server logs after thirty days."),
    ("Who coaches the hockey team?", "Our hockey coach is a retired firefighter."),
    ("What colour is the new sofa?", "We picked a dark green sofa for the living room."),
    ("What does the parrot eat?", "The parrot gets seeds and a slice of mango every day."),
    ("Where did I study chemistry?", "I took my chemistry degree in Uppsala."),
    ("Which novel is the club reading?", "This month our book club has chosen a novel about whalers."),
)
# With less spread than this an embedder tells nothing apart, so its cosines are left as they are.
LEAST_SPREAD = 0.002
# An embedder whose unrelated texts score this near the default's shares its scale. So few probes cannot better that.
SAME_LEVEL = 0.05


class Scale(NamedTuple):
    """An embedder's cosines on the probes."""

    # The mean and the standard deviation between a question and another's statement.
    unrelated: float
    spread: float
    # The mean between two unrelated statements.
    apart: float

    def of_question(self, cosines: Floats) -> Floats:
        """Changes a question's cosines with passages in place."""
        if self != DEFAULT:
            cosines -= self.unrelated
            cosines *= DEFAULT.spread / self.spread
            cosines += DEFAULT.unrelated
            cosines.clip(-1, 1, out=cosines)
        return cosines

    def of_passages(self, cosines: Floats) -> Floats:
        """Equal texts have a cosine of 1 on every scale."""
        return cosines if self == DEFAULT else 1 - (1 - cosines) * np.float32((1 - DEFAULT.apart) / (1 - self.apart))


DEFAULT = Scale(0.038, 0.075, 0.048)


def measure(embed: Callable[[Sequence[str], bool], Floats]) -> Scale:
    """`embed` takes texts and whether they are questions, and gives unit vectors."""
    questions, statements = embed([each for each, _ in PROBES], True), embed([each for _, each in PROBES], False)
    asked, own = np.einsum("id,jd->ij", questions, statements), np.eye(len(PROBES), dtype=np.bool_)
    among = np.einsum("id,jd->ij", statements, statements)
    found = Scale(*(round(float(each), 4) for each in (asked[~own].mean(), asked[~own].std(), among[~own].mean())))
    is_usable = min(found.spread, 1 - found.apart) >= LEAST_SPREAD
    return found if is_usable and abs(found.unrelated - DEFAULT.unrelated) > SAME_LEVEL else DEFAULT
