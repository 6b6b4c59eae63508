"""The people that a question names, and the passages that they said or that tell of them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsay._base.entries import PACK_SOURCE
from keepsay._base.types import Profile
from keepsay._runtime.snapshot import Rows, Snapshot
from keepsay._text.traits import Trait
from keepsay._text.words import fold, terms

# A name stays in the embedded question if passages about that person number over this share of their own.
THIRD_PERSON_SHARE = 0.25
MAX_SPEAKERS = 16
# In a talk of two, a person says this share. One who says less of a store is a stronger clue, up to this logarithm.
USUAL_SHARE, MOST_RARITY = 0.5, 5.0
# The speaker code of a passage without a speaker. In a user's message, that is the user.
NO_SPEAKER = 0
NO_SESSION = 0

_WORD = re.compile(r"(\w+)(?:['’]s\b)?")
# Names that are also common words count only in the middle of a sentence, capitalised, and not as a date.
_ALSO_WORDS = frozenset({"will", "may", "june", "april", "august", "mark", "bill", "me", "you", "user", "the", "an"})
_NOT_BEFORE_A_NAME = re.compile(r"(?:\A|[.!?]|\d|\b(?:in|on|since|until|last|next))\W*\Z", re.IGNORECASE)


@dataclass(frozen=True)
class NamedPeople:
    """The speakers that a question names, by their codes; the words of their names; and the rest of the question."""

    speakers: tuple[int, ...]
    names: tuple[str, ...]
    rest: str


class Rarity(NamedTuple):
    """The rows that name some speakers or lie in their talks, and the logarithm of how unusually little they say."""

    concerned: NDArray[np.bool_]
    strength: float

    def of(self, rows: Rows | slice) -> NDArray[np.float32]:
        return np.asarray(np.float32(self.strength) * self.concerned[rows])


def named_in(snapshot: Snapshot, text: str, profile: Profile, spellings: Mapping[str, Sequence[str]]) -> NamedPeople:
    """The user counts as a speaker under the profile's names. `spellings` may tie a nickname to a speaker."""
    words = [(match, fold(match[1])) for match in _WORD.finditer(text)]
    said = {word for match, word in words if word not in _ALSO_WORDS or _is_name(text, match)}
    nicknames = {word: _parts(name) for word, others in spellings.items() if word in said for name in others}
    said.update(*nicknames.values())
    everyone = [*snapshot.codes("speaker").items(), *((name, NO_SPEAKER) for name in profile.names)]
    named = [(code, parts) for name, code in everyone if (parts := _parts(name)) and parts[0] in said]
    # "Ana Costa" means her, and not also Ana Silva.
    in_full = {parts[0] for _, parts in named if len(parts) > 1 and said.issuperset(parts)}
    named = [(code, parts) for code, parts in named if parts[0] not in in_full or said.issuperset(parts)]
    speakers = tuple(dict.fromkeys(code for code, _ in named))
    dropped = {part for _, parts in named for part in parts} & said
    dropped |= {word for word, parts in nicknames.items() if dropped.intersection(parts)}
    if not dropped:
        return NamedPeople(speakers, (), text)
    rest = " ".join(_WORD.sub(lambda match: "" if fold(match[1]) in dropped else match[0], text).split())
    return NamedPeople(speakers, tuple(sorted(dropped)), rest) if terms(rest) else NamedPeople(speakers, (), text)


def text_to_embed(snapshot: Snapshot, text: str, profile: Profile) -> str:
    """The question without the speakers' names, which would match whatever spells them, on any subject.

    A name stays where much is told of its bearer in the third person, and their own passages were embedded with it too.
    """
    named = named_in(snapshot, text, profile, {})
    if not named.names:
        return text
    spoken = spoken_by(snapshot, named.speakers)
    if (spoken & (snapshot["speaker"] == NO_SPEAKER)).any():
        return named.rest
    return text if len(telling_of(snapshot, named.names)) > THIRD_PERSON_SHARE * spoken.sum() else named.rest


def telling_of(snapshot: Snapshot, names: Sequence[str]) -> Rows:
    """The rows that tell of these people. Beside "I", "you" or a question, a name is mostly a greeting."""
    rows = _naming(snapshot, names)
    is_talk = snapshot["traits"][rows] & (Trait.FIRST_PERSON | Trait.SECOND_PERSON | Trait.ASKS).value != 0
    return np.asarray(rows[~is_talk | (snapshot["speaker"][rows] == NO_SPEAKER)], np.intp)


def rarity(snapshot: Snapshot, names: Sequence[str], spoken: NDArray[np.bool_]) -> Rarity:
    """`spoken` marks what the bearers of these names said."""
    concerned = spoken.copy()
    concerned[_naming(snapshot, names)] = True
    count = np.count_nonzero(concerned)
    if not 0 < count < USUAL_SHARE * snapshot.size:
        return Rarity(concerned, 0)
    took_part = np.zeros(len(snapshot.codes("session")), np.bool_)
    took_part[snapshot["session"][spoken]] = True
    took_part[NO_SESSION] = False
    concerned |= took_part.take(snapshot["session"])
    return Rarity(concerned, min(math.log(USUAL_SHARE * snapshot.size / count), MOST_RARITY))


def spoken_by(snapshot: Snapshot, speakers: Sequence[int]) -> NDArray[np.bool_]:
    """For every row, whether one of these said it. Documents, screens and packs are not the user's words."""
    found = np.zeros(snapshot.size, np.bool_)
    if NO_SPEAKER in speakers:
        found = (snapshot["speaker"] == NO_SPEAKER) & (snapshot["role"] == snapshot.codes("role").get("user", -1))
        for name in ("document", "frame"):
            found &= snapshot["type"] != snapshot.codes("type").get(name, -1)
        if packs := [code for name, code in snapshot.codes("source").items() if name and name.startswith(PACK_SOURCE)]:
            found &= ~np.isin(snapshot["source"], packs)
    for code in speakers[:MAX_SPEAKERS]:
        if code != NO_SPEAKER:
            found |= snapshot["speaker"] == code
    return found


def by_the_user(snapshot: Snapshot, profile: Profile, rows: Rows) -> NDArray[np.bool_]:
    """Which of these rows have the role "user", and no speaker or one of the profile's names."""
    names = {_parts(name)[:1] for name in profile.names}
    # Codes count up from 0, in the order of the mapping.
    is_user = np.array([not name or _parts(name)[:1] in names for name in snapshot.codes("speaker")])
    return np.asarray(
        is_user[snapshot["speaker"][rows]] & (snapshot["role"][rows] == snapshot.codes("role").get("user"))
    )


def _naming(snapshot: Snapshot, names: Sequence[str]) -> Rows:
    return np.concatenate([np.empty(0, np.intp), *map(snapshot.postings, terms(" ".join(names)))])


def _is_name(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 12) : match.start()]
    return match[0] != match[1] or (match[1].istitle() and not _NOT_BEFORE_A_NAME.search(before))


@lru_cache(maxsize=20_000)
def _parts(name: str | None) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(name or "")))
