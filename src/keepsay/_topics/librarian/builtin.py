"""The built-in librarian: a record goes to the topic of its subject, or else to that of its area."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from keepsay._base.errors import ModelError
from keepsay._extract.claims import OWNER, key_of
from keepsay._extract.reading import likeness
from keepsay._models.availability import Embedding
from keepsay._records.store import records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, properties
from keepsay._store.users import Tx
from keepsay._topics.areas import AREA_TITLES, AREAS, CONTACTS, INSTRUCTIONS, OTHER
from keepsay._topics.filing import Place, one_line, subtitle
from keepsay._topics.keywords import mentions, own_words, subject_name
from keepsay._topics.store import topics as topic_store

# The records nearest in matter vote on a record's area. They are sought among this many of the latest filed.
VOTERS, VOTERS_AMONG = 7, 500
MIN_LIKENESS = 0.5
# A voter's weight is its likeness, and the record's own is this.
OWN_WEIGHT = 1.5
# The embedder overrules an area whose description trails the best by this many standard deviations. The best takes its
# place if it stands this far above the mean; otherwise the record is left over.
OVERRULING_LEAD, CONVINCING = 1.8, 2.2

_descriptions: WeakKeyDictionary[Embedding, NDArray[np.float32]] = WeakKeyDictionary()


class _About(NamedTuple):
    area: str
    matter: bytes


def place(user_store: UserStore, rows: Sequence[Statement]) -> dict[str, Place]:
    """By each record's id."""
    about = _known(rows)
    about |= _read(user_store, [row for row in rows if row.id not in about])
    with user_store.read() as tx:
        earlier = records.by(tx, "id", [each.record_id for each in topic_store.latest_filings(tx, VOTERS_AMONG)])
        embedder = properties.get(tx.connection, properties.EMBEDDER)
    areas = _voted(about, _known(earlier) | about)
    with suppress(ModelError):
        areas |= _overruled(user_store.runtime.embedding, embedder, [row for row in rows if row.id in areas], areas)
    with user_store.read() as tx:
        return _in_topics(tx, rows, {row.id: _general_title(row, areas.get(row.id, "")) for row in rows})


def _known(rows: Sequence[Statement]) -> dict[str, _About]:
    return {row.id: _About(str(row.fields["area"]), row.matter) for row in rows if row.matter and "area" in row.fields}


def _read(user_store: UserStore, rows: Sequence[Statement]) -> dict[str, _About]:
    """For records that the trained reader did not make, such as a language model's. The longest finding counts."""
    if understanding := user_store.runtime.understanding:
        with suppress(ModelError):
            readings = understanding.read([own_words(row) for row in rows], [True] * len(rows))
            longest = {
                row.id: max(reading.findings, key=lambda each: each.span.end - each.span.start)
                for row, reading in zip(rows, readings, strict=True)
                if reading.findings
            }
            return {id: _About(finding.area, finding.matter) for id, finding in longest.items()}
    return {}


def _voted(about: Mapping[str, _About], voters: Mapping[str, _About]) -> dict[str, str]:
    areas = {}
    for id, own in about.items():
        others = [each for other, each in voters.items() if other != id and len(each.matter) == len(own.matter)]
        votes = Counter({own.area: OWN_WEIGHT})
        if others:
            (alike,) = likeness([own.matter], [each.matter for each in others])
            for nearest in alike.argsort()[-VOTERS:]:
                votes[others[nearest].area] += alike[nearest] * (alike[nearest] >= MIN_LIKENESS)
        areas[id] = votes.most_common(1)[0][0]
    return areas


def _overruled(
    embedding: Embedding, embedder: str | None, rows: Sequence[Statement], areas: Mapping[str, str]
) -> dict[str, str]:
    """A second opinion: the reader's area and matter come from one model, and so tend to be wrong together."""
    if not rows:
        return {}
    if embedding not in _descriptions:
        _descriptions[embedding] = embedding.embed([text for _, text in AREAS.values()], stored_with=embedder)
    alike = embedding.embed([own_words(row) for row in rows], stored_with=embedder) @ _descriptions[embedding].T
    # Standard deviations suit any embedder's scale.
    standing = (alike - alike.mean(axis=1, keepdims=True)) / np.maximum(alike.std(axis=1, keepdims=True), 1e-6)
    overruled = {}
    for row, line in zip(rows, standing, strict=True):
        scores = dict(zip(AREAS, line.tolist(), strict=True))
        best = max(scores, key=scores.__getitem__)
        if scores[best] - scores.get(areas[row.id], 0) >= OVERRULING_LEAD:
            overruled[row.id] = best if scores[best] >= CONVINCING else ""
    return overruled


def _general_title(row: Statement, area: str) -> str:
    if row.fields.get("block") == "persona":
        return INSTRUCTIONS
    return CONTACTS if row.kind == "vault" else AREA_TITLES.get(area, OTHER)


def _in_topics(tx: Tx, rows: Sequence[Statement], titles: Mapping[str, str]) -> dict[str, Place]:
    """Follows an area's title through renames and merges, and prefers a narrower topic if there is one."""
    homes = {
        title: topic.title for title, topic in topic_store.named(tx, titles.values()).items() if not topic.from_pack
    }
    others = _other_subjects(tx, rows)
    narrower = {
        row.id: [
            *filter(None, [others.get(row.id)]),
            *(
                subtitle(homes.get(titles[row.id], titles[row.id]), words)
                for words in (*mentions(row), subject_name(row))
                if words
            ),
        ]
        for row in rows
        if titles[row.id] not in (INSTRUCTIONS, CONTACTS)
    }
    found = topic_store.named(tx, {title for each in narrower.values() for title in each})
    places = {}
    for row in rows:
        own = (
            found[title].title for title in narrower.get(row.id, ()) if title in found and not found[title].from_pack
        )
        places[row.id] = Place(next(own, homes.get(titles[row.id], titles[row.id])), others.get(row.id, ""))
    return places


def _other_subjects(tx: Tx, rows: Sequence[Statement]) -> dict[str, str]:
    """The name that each record is about, unless that is the owner's or its own speaker's."""
    entries = log.by_keys(tx, {row.event_key for row in rows})
    return {
        row.id: one_line(name)
        for row in rows
        if (name := subject_name(row)) and row.subject not in (OWNER, key_of(entries[row.event_key].speaker or ""))
    }
