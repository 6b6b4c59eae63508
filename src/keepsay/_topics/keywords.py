"""The names and words that tell what records are about. Summaries and the titles of subtopics are made of them."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._extract.claims import UNNAMED_OWNER
from keepsay._records.store.records import Statement
from keepsay._text.names import find_names, opens_sentence
from keepsay._text.secrets import PLACEHOLDER
from keepsay._text.words import STOP_WORDS, fold, terms

READ_CHARACTERS = 400
MAX_NAME_CHARACTERS = 40
# How much more alike than the rest of their topic the records with a word must be, for it to be a keyword.
MIN_COHESION = 0.2
MIN_HOLDERS = 4
SUMMARY_PEOPLE, SUMMARY_KEYWORDS, SUMMARY_CHARACTERS = 3, 5, 120

_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,30}(?![\w'’-])")


class Keyword(NamedTuple):
    words: str
    is_name: bool
    holders: list[Statement]


def subject_name(row: Statement) -> str:
    name = row.fields.get("name")
    return name if isinstance(name, str) and len(name) <= MAX_NAME_CHARACTERS and name != UNNAMED_OWNER else ""


def own_words(row: Statement) -> str:
    """The start of a record, without its speaker's name."""
    text = PLACEHOLDER.sub(".", str(row.fields.get("goal") or row.text)[:READ_CHARACTERS])
    return text.removeprefix(f"{row.fields.get('name')}: ")


def mentions(row: Statement) -> dict[str, bool]:
    """Each name and word in a record, and whether it is a name."""
    text = own_words(row)
    names = [span.of(text) for span in find_names(text) if not opens_sentence(text, span.start)]
    words = (word for word in _WORD.findall(text) if word.islower() and fold(word) not in STOP_WORDS)
    return {name: True for name in names if len(name) <= MAX_NAME_CHARACTERS} | dict.fromkeys(words, False)


def keywords(rows: Sequence[Statement]) -> list[Keyword]:
    """Names, and words whose records are about one matter, as those with "pottery" are and those with "really" not.

    The most telling come first.
    """
    places: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    for place, row in enumerate(rows):
        for mention in mentions(row).items():
            places[mention].append(place)
    matters, subjects, scored = _centred_matters(rows), set(map(subject_name, rows)), []
    for (words, is_name), held in places.items():
        cohesion = _cohesion(matters[held]) if len(held) >= MIN_HOLDERS else 0
        if words not in subjects and (is_name or cohesion >= MIN_COHESION):
            weight = len(held) * max(cohesion, MIN_COHESION)
            scored.append((-weight, Keyword(words, is_name, [rows[place] for place in held])))
    return [keyword for _, keyword in sorted(scored, key=lambda each: (each[0], each[1].words))]


def summary(title: str, rows: Sequence[Statement]) -> str:
    """Whom the records are about, and their keywords. If they have too few, the latest record stands for them."""
    people = [name for name, _ in Counter(filter(None, map(subject_name, rows))).most_common(SUMMARY_PEOPLE)]
    said, chosen = set(terms(" ".join([title, *people]))), list[str]()
    for keyword in keywords(rows):
        if len(chosen) < SUMMARY_KEYWORDS and said.isdisjoint(terms(keyword.words)):
            chosen.append(keyword.words)
            said.update(terms(keyword.words))
    if len(rows) < 2 or len(chosen) < 2:
        return textwrap.shorten(rows[-1].text[:READ_CHARACTERS], SUMMARY_CHARACTERS, placeholder="…") if rows else ""
    named = " and ".join(filter(None, [", ".join(people[:-1]), *people[-1:]]))
    return f"About {': '.join(filter(None, [named, ', '.join(chosen)]))}."


def _centred_matters(rows: Sequence[Statement]) -> NDArray[np.float32]:
    """A unit vector a record, without what all of them share. It is zero for a record that has no matter."""
    width = next((len(row.matter) for row in reversed(rows) if row.matter), 1)
    known = [place for place, row in enumerate(rows) if len(row.matter or b"") == width]
    matters = np.zeros((len(rows), width), np.float32)
    if known:
        matters[known] = _unit(np.array([np.frombuffer(rows[place].matter or b"", np.int8) for place in known], "f"))
        matters[known] -= matters[known].mean(axis=0)
    return _unit(matters)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3), np.float32)


def _cohesion(vectors: NDArray[np.float32]) -> float:
    """The mean cosine over all pairs."""
    pairs = len(vectors) * (len(vectors) - 1)
    return float((np.square(vectors.sum(axis=0)).sum() - np.square(vectors).sum()) / pairs)
