"""The entities that a question names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from keepsay._base.types import Profile
from keepsay._extract.claims import OWNER, Batch, key_of
from keepsay._graph.linker.links import Named, role_name
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name, Sort
from keepsay._graph.vocabulary import ROLE_PHRASE
from keepsay._recall.evidence import Query
from keepsay._store.users import Tx
from keepsay._text.words import STOP_WORDS

Entities = Mapping[str, Sequence[Name]]

MAX_WORDS = 48
MAX_NAME_WORDS = 10

_POSSESSIVE = re.compile(r"['’]s\b")


@dataclass(frozen=True)
class Phrases:
    """Runs of a question's words as keys, any of which may be a name. `proper` ones are written like one."""

    every: frozenset[str]
    proper: frozenset[str]


def phrases_of(query: Query) -> Phrases:
    # A long prompt tends to ask last.
    words, profile = query.text[-20 * MAX_WORDS :].split()[-MAX_WORDS:], query.profile
    text, batch = " ".join(words), Batch(entries=(), profile=profile)
    plain = _POSSESSIVE.sub("", text)
    marked = (word for at, word in enumerate(plain.split()) if not word.islower() and (at or len(words) < 3))
    capitals = set(key_of(" ".join(marked)).split())
    every, proper = set(), set()
    for tokens in {tuple(key_of(each).split()[: 2 * MAX_WORDS]) for each in (text, plain)}:
        for start, first in enumerate(tokens):
            if first in STOP_WORDS and first not in capitals:
                continue
            for stop in range(start + 1, min(len(tokens), start + MAX_NAME_WORDS) + 1):
                is_proper = not capitals.isdisjoint(tokens[start:stop])
                if (is_proper or stop - start <= 3) and not STOP_WORDS.issuperset(tokens[start:stop]):
                    every.add(phrase := " ".join(tokens[start:stop]))
                    if is_proper:
                        proper.add(phrase)
    roles = {role.words for match in ROLE_PHRASE.finditer(text) if (role := role_name(batch, Named(OWNER, ""), match))}
    own = {OWNER for name in profile.names if key_of(name) in every}
    return Phrases(frozenset(every | roles | own), frozenset(proper | roles | own))


def entities_named(tx: Tx, phrases: Phrases) -> Entities:
    """Each phrase that names an entity, with all of its names. A thing's name of one word needs its capital."""
    meant = entities.meant_by(tx, phrases.every)
    return {
        words: meant[words]
        for words in longest(meant)
        if words in phrases.proper or " " in words or any(name.sort > Sort.THING for name in meant[words])
    }


def longest(phrases: Iterable[str]) -> list[str]:
    """Those that are no part of another: "New York" does not name "York"."""
    listed = sorted(phrases)
    return [
        each
        for each in listed
        if not any(f" {each} " in f" {other} " for other in listed if other != each and other[0] != "@")
    ]


def spellings(found: Entities, profile: Profile) -> dict[str, tuple[str, ...]]:
    """For each name in the question, as a key, the other ways in which its entity is written."""
    others = {
        words: [
            spelling
            for name in names
            if name.words != words
            for spelling in (profile.names if name.words == OWNER else [name.spelling])
        ]
        for words, names in found.items()
    }
    return {words: tuple(listed) for words, listed in others.items() if listed}
