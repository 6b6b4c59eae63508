"""A general outline of life and work: areas, the themes within them, and words that point to each theme.

In areas.txt, a cue that ends in "?" has other meanings too, and "_" joins the words of a phrase.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from keepsay._text.words import fold

PEOPLE, OTHER = "People", "Other notes"
WEAK, STRONG, PHRASE = 0.5, 1.0, 1.5

_WORD = re.compile("[a-z0-9]+")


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
    words, cues = _WORD.findall(fold(text)), _cues()
    scores: Counter[int] = Counter()
    for cue in cues.keys() & {*words, *map("_".join, pairwise(words))}:
        scores.update(cues[cue])
    return scores


@cache
def _cues() -> dict[str, dict[int, float]]:
    found: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for place, theme in enumerate(themes()):
        for cue in theme.cues:
            weight, word = WEAK if cue.endswith("?") else PHRASE if "_" in cue else STRONG, cue.rstrip("?")
            found[word][place] = weight
            for form in _inflected(word):
                found[form].setdefault(place, weight)
    return dict(found)


def _inflected(word: str) -> tuple[str, str, str]:
    """Not stems, which would take "active" for "activism" and "box" for "boxing"."""
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"
    root = word + word[-1] if re.fullmatch("[^aeiou]+[aeiou][^aeiouwxy]", word) else word.removesuffix("e")
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s"), f"{root}ed", f"{root}ing"
