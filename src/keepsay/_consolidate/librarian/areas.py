"""A general outline of life and work: areas, the themes within them, and words that point to each theme.

In areas.txt, a cue that ends in "?" has other meanings too, and "_" joins the words of a phrase.
"""

from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from keepsay._text.words import terms

PEOPLE, OTHER = "People", "Other notes"
WEAK, STRONG, PHRASE = 0.5, 1.0, 1.5


class Theme(NamedTuple):
    area: str
    name: str
    cues: tuple[str, ...]

    @property
    def description(self) -> str:
        return f"{self.name}: {', '.join(cue.rstrip('?').replace('_', ' ') for cue in self.cues[:6])}"


@cache
def themes() -> list[Theme]:
    found = []
    for block in files(__package__).joinpath("areas.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        area, *lines = block.split("\n")
        for name, _, cues in (line.partition(": ") for line in lines):
            found.append(Theme(area.removeprefix("# "), name, tuple(cues.split())))
    return found


@cache
def areas() -> frozenset[str]:
    return frozenset({PEOPLE, OTHER, *(theme.area for theme in themes())})


@cache
def general_names() -> frozenset[str]:
    """Titles and headings that come from the outline, and so quote nobody."""
    return areas() | {theme.name for theme in themes()}


def cued(text: str) -> Counter[int]:
    """How strongly a text's words point to themes, by their places in `themes()`."""
    words, cues = terms(text, keep_stop_words=True), _cues()
    scores: Counter[int] = Counter()
    for cue in cues.keys() & {*words, *map(" ".join, pairwise(words))}:
        scores.update(cues[cue])
    return scores


@cache
def _cues() -> dict[str, dict[int, float]]:
    found: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for place, theme in enumerate(themes()):
        for cue in theme.cues:
            weight = WEAK if cue.endswith("?") else PHRASE if "_" in cue else STRONG
            found[" ".join(terms(cue, keep_stop_words=True))].setdefault(place, weight)
    return dict(found)
