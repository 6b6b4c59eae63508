"""Whose words a question is after."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from keepsay._base.types import Profile
from keepsay._runtime.index import Rows, Snapshot
from keepsay._text.traits import Trait
from keepsay._text.words import fold, terms

FAIR_PART = 0.25
MAX_SPEAKERS = 16

_WORD = re.compile(r"(\w+)(?:['’]s\b)?")
_ME = re.compile(r"\b(?:i|my|mine|we|our)\b", re.IGNORECASE)
_YOU_SAID = re.compile(
    r"\b(?:you(?:['’]ve| have| had)? (?:\w+ly )?(?:said|told|gave|wrote|made|[a-z]{2,20}[^e]ed)|did you"
    r"|your (?:\w+ )?(?:advice|answer|suggestion|recommendation)s?|the assistant)\b",
    re.IGNORECASE,
)
# Names that are also common words count only in the middle of a sentence, capitalised, and not as a date.
_ALSO_WORDS = frozenset({"will", "may", "june", "april", "august", "mark", "bill", "me", "you", "user", "the", "an"})
_NOT_BEFORE_A_NAME = re.compile(r"(?:\A|[.!?]|\d|\b(?:in|on|since|until|last|next))\W*\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Naming:
    """The speakers that a question names, by their codes, and what is left of it without their names."""

    speakers: tuple[int, ...]
    names: tuple[str, ...]
    rest: str


def naming(snapshot: Snapshot, text: str, spellings: Mapping[str, Sequence[str]]) -> Naming:
    """`spellings` may tie a nickname to a speaker."""
    words = [(match, fold(match[1])) for match in _WORD.finditer(text)]
    said = {word for match, word in words if word not in _ALSO_WORDS or _is_name(text, match)}
    nicknames = {word: _parts(name) for word, others in spellings.items() if word in said for name in others}
    said.update(*nicknames.values())
    named = {
        code: parts for name, code in snapshot.codes("speaker").items() if (parts := _parts(name)) and parts[0] in said
    }
    # "Ana Costa" means her, and not also Ana Silva.
    in_full = {parts[0] for parts in named.values() if len(parts) > 1 and said.issuperset(parts)}
    named = {code: parts for code, parts in named.items() if parts[0] not in in_full or said.issuperset(parts)}
    dropped = {part for parts in named.values() for part in parts} & said
    dropped |= {word for word, parts in nicknames.items() if dropped.intersection(parts)}
    rest = " ".join(_WORD.sub(lambda match: "" if fold(match[1]) in dropped else match[0], text).split())
    if not dropped or not terms(rest):
        return Naming(tuple(named), (), text)
    return Naming(tuple(named), tuple(sorted(dropped)), rest)


def to_embed(snapshot: Snapshot, text: str) -> str:
    """Passages are embedded with their speaker, so a name would match all that they said, and is left out.

    It stays where memory also holds a fair part about them in the third person.
    """
    named = naming(snapshot, text, {})
    spoken = np.count_nonzero(spoken_by(snapshot, named.speakers))
    return text if len(speaking_of(snapshot, named.names)) > FAIR_PART * spoken else named.rest


def speaking_of(snapshot: Snapshot, names: Sequence[str]) -> Rows:
    """The rows that tell of these people. Beside "I", "you" or a question, a name is mostly a greeting."""
    rows = np.concatenate([np.empty(0, np.intp), *map(snapshot.postings, terms(" ".join(names)))])
    is_talk = snapshot["traits"][rows] & (Trait.FIRST_PERSON | Trait.SECOND_PERSON | Trait.ASKS).value != 0
    return np.asarray(rows[~is_talk | (snapshot["speaker"][rows] == 0)], np.intp)


def spoken_by(snapshot: Snapshot, speakers: Sequence[int]) -> NDArray[np.bool_]:
    found = np.zeros(snapshot.size, np.bool_)
    for code in speakers[:MAX_SPEAKERS]:
        found |= snapshot["speaker"] == code
    return found


def is_about_me(text: str) -> bool:
    return bool(_ME.search(text))


def asks_for_the_assistant(text: str) -> bool:
    return bool(_YOU_SAID.search(text))


def own_words(snapshot: Snapshot, text: str, profile: Profile, rows: Rows) -> NDArray[np.bool_]:
    """Which rows are the user's own, if the question is about the user."""
    names = {_parts(name)[:1] for name in profile.names}
    if not is_about_me(text) and not any(_parts(word)[:1] in names for word in _WORD.findall(text)):
        return np.zeros(len(rows), np.bool_)
    codes = [code for name, code in snapshot.codes("speaker").items() if not name or _parts(name)[:1] in names]
    return np.asarray(
        np.isin(snapshot["speaker"][rows], codes) & (snapshot["role"][rows] == snapshot.codes("role").get("user"))
    )


def _is_name(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 12) : match.start()]
    return match[0] != match[1] or (match[1].istitle() and not _NOT_BEFORE_A_NAME.search(before))


@lru_cache(maxsize=20_000)
def _parts(name: str | None) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(name or "")))
