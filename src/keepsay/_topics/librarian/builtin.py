"""The librarian's built-in form: a record goes to the person or the theme that it and its passage are about."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from keepsay._base.errors import ModelError
from keepsay._extract.claims import OWNER, UNNAMED_OWNER, key_of
from keepsay._extract.rules.lexicon import RELATIONS
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Sort
from keepsay._models.availability import Embedding
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, properties, vectors
from keepsay._store.users import Tx
from keepsay._store.vectors import Vectors
from keepsay._topics import store as topic_store
from keepsay._topics.librarian.areas import OTHER, PEOPLE, STRONG, cued, themes
from keepsay._topics.librarian.phrases import READ_CHARACTERS, actor, key_phrases
from keepsay._topics.librarian.shelves import Place, one_line

# What a theme scores: its cues in the record, these shares of its cues nearby and of its likeness to the passage,
# and a little for being common in the batch.
NEARBY, LIKENESS, COMMON = 0.25, 0.2, 0.3
# What is around a record counts for less when it has cues of its own.
BESIDE_OWN = 0.6
LEAST_SCORE = 0.5
AROUND_CHARACTERS = 300

_ABOUT_THE_OWNER = frozenset({"name", "surname", "nickname", "age", "birthday", "pronouns", "be", "nationality"})
_THEME_OF_ATTRIBUTE = {"home": "hometown", "employer": "employer", "occupation": "job"}
_KIN = ("Family", "Relationships")
_seeds: WeakKeyDictionary[Embedding, NDArray[np.float32]] = WeakKeyDictionary()


class _Source(NamedTuple):
    nearby: str
    vector: Vectors | None


def place(user_store: UserStore, rows: Sequence[Statement]) -> dict[str, Place]:
    with user_store.read() as tx:
        owner = next(iter(user_store.profile(tx).names), UNNAMED_OWNER)
        placed = _by_subject(tx, rows, owner)
        rest = [row for row in rows if row.id not in placed]
        sources, embedder = _sources(tx, rest), properties.get(tx.connection, properties.EMBEDDER)
    placed |= _by_theme(rest, sources, _likeness(user_store.runtime.embedding, embedder, sources))
    with user_store.read() as tx:
        placed |= _by_phrase(tx, [row for row in rows if row.id not in placed])
        # A section that has become a topic, or has been moved to another, takes its new records there.
        homes = topic_store.named(tx, {each.heading for each in placed.values() if each.heading})
    moved = {heading: shelf.title for heading, shelf in homes.items() if not shelf.from_pack}
    return {id: each._replace(title=moved.get(each.heading, each.title)) for id, each in placed.items()}


def _by_subject(tx: Tx, rows: Sequence[Statement], owner: str) -> dict[str, Place]:
    """Who the owner is, and other people. What speakers say of themselves is most of memory, and goes by theme."""
    values = {row.id: str(row.fields.get("value") or "") for row in rows if row.attribute in RELATIONS}
    subjects = {row.id: key_of(values[row.id]) if row.id in values else row.subject for row in rows}
    sorts = {
        words: max(name.sort for name in names) for words, names in entities.meant_by(tx, subjects.values()).items()
    }
    about, placed = "About me" if owner == UNNAMED_OWNER else one_line(f"About {owner}"), {}
    for row in rows:
        name = one_line(values.get(row.id) or actor(row))
        is_work_or_pet = row.id in values and any(themes()[each].area not in _KIN for each in cued(row.attribute))
        if row.fields.get("block") == "persona":
            placed[row.id] = Place("Standing instructions")
        elif row.kind == "vault":
            placed[row.id] = Place("Contact details")
        elif row.subject == OWNER and row.attribute in _ABOUT_THE_OWNER:
            placed[row.id] = Place(about)
        elif sorts.get(subjects[row.id]) == Sort.PERSON and key_of(name) == subjects[row.id] and not is_work_or_pet:
            placed[row.id] = Place(PEOPLE, name)
    return placed


def _sources(tx: Tx, rows: Sequence[Statement]) -> dict[str, _Source]:
    entries, extents = log.by_keys(tx, {row.event_key for row in rows}), defaultdict(list)
    for extent in edge_store.extents(tx, "event_key", entries):
        extents[extent.event_key].append(extent)
    passage = {
        row.id: max((each.key for each in extents[row.event_key] if each.start <= row.start), default=0) for row in rows
    }
    stored = vectors.of_passages(tx, set(passage.values()))
    return {
        row.id: _Source(
            entries[row.event_key].text[max(0, row.start - AROUND_CHARACTERS) : row.start + 2 * AROUND_CHARACTERS],
            stored.get(passage[row.id]),
        )
        for row in rows
    }


def _likeness(
    embedding: Embedding, embedder: str | None, sources: Mapping[str, _Source]
) -> dict[str, NDArray[np.float32]]:
    """How far each theme stands out for a passage, in standard deviations, which suit any embedder's scale."""
    held = {id: source.vector for id, source in sources.items() if source.vector is not None}
    with suppress(ModelError):
        embedding.require_match(embedder)
        if held and embedding not in _seeds:
            _seeds[embedding] = embedding.embed([theme.description for theme in themes()], stored_with=embedder)
        if held:
            products = np.array(list(held.values()), np.float32) @ _seeds[embedding].T
            products -= products.mean(axis=1, keepdims=True)
            return dict(zip(held, products / np.maximum(products.std(axis=1, keepdims=True), 1e-6), strict=True))
    return {}


def _by_theme(
    rows: Sequence[Statement], sources: Mapping[str, _Source], likeness: Mapping[str, NDArray[np.float32]]
) -> dict[str, Place]:
    scores = np.zeros((len(rows), len(themes())), np.float32)
    sure: Counter[int] = Counter()
    for line, row in zip(scores, rows, strict=True):
        own = cued(f"{row.text[:READ_CHARACTERS]} {_THEME_OF_ATTRIBUTE.get(row.attribute, '')}")
        sure.update(theme for theme in own if own[theme] >= STRONG)
        for theme, weight in cued(sources[row.id].nearby).items():
            line[theme] = NEARBY * min(weight, 2 * STRONG)
        if row.id in likeness:
            line += LIKENESS * np.maximum(likeness[row.id] - 1, -1)
        if own:
            line *= BESIDE_OWN
            line[list(own)] += list(own.values())
    common = np.array([COMMON * sure[theme] / (sure[theme] + 3) for theme in range(len(themes()))])
    best = (scores + common * (scores > 0)).argmax(axis=1)
    return {
        row.id: Place(themes()[theme].area, themes()[theme].name)
        for row, line, theme in zip(rows, scores, best, strict=True)
        if line[theme] >= LEAST_SCORE
    }


def _by_phrase(tx: Tx, rows: Sequence[Statement]) -> dict[str, Place]:
    """What fits no theme joins a topic that is named after one of its phrases, or waits for others like it."""
    phrases = key_phrases(rows)
    homes = topic_store.named(tx, (phrase.words for phrase in phrases))
    placed = {row.id: Place(OTHER) for row in rows}
    for phrase in reversed(phrases):
        if (home := homes.get(phrase.words)) and not home.from_pack and key_of(home.title) == key_of(phrase.words):
            placed |= {row.id: Place(home.title) for row in phrase.holders}
    return placed
