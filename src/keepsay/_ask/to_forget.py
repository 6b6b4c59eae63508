"""Finds what a request to forget may mean. It destroys nothing: that is for the person to confirm."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from keepsay._ask.links import links_to
from keepsay._ask.questions import only_asks
from keepsay._base.entries import Entry
from keepsay._base.errors import ModelError
from keepsay._base.types import Event, Hit, Record
from keepsay._extract.reading import likeness
from keepsay._recall import search
from keepsay._recall.filters import Filters
from keepsay._recall.request import query_of
from keepsay._records import reading
from keepsay._records.lookup import shown
from keepsay._records.pairing import MAX_RIVALS
from keepsay._records.store import records, verdicts
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.words import terms

SEARCHED = 8
NEAREST = 3
LEAST_LIKENESS = 0.5
MEANT, MAYBE = 1.0, 0.5


def candidates(user_store: UserStore, subject: str, filters: Filters, last_said: Entry | None) -> list[Hit]:
    """The best match and its history score MEANT, and the rest MAYBE. With no `subject`, the last message is meant."""
    if not terms(subject):
        return [_as_hit(last_said.as_event(), MEANT)] if last_said else []
    found = _matching(user_store, subject, filters)
    meant = [found[0], *reading.history(user_store, found[0].id)] if found else []
    unique = {each.id: each for each in (*meant, *found)}
    return [_as_hit(each, MEANT if each.id in {one.id for one in meant} else MAYBE) for each in unique.values()]


def _matching(user_store: UserStore, subject: str, filters: Filters) -> list[Event | Record]:
    """A record where there is one, so that the other facts of its message can stay."""
    hits = search.search(user_store, query_of(user_store, subject), filters, SEARCHED, relevant_only=True)
    hits = [hit for hit in hits if hit.user in (None, user_store.user) and not only_asks(hit.text)]
    links, matter, wanted = links_to(user_store, hits).values(), _matter_of(user_store, subject), set(terms(subject))

    def fit(row: Statement) -> float:
        alike = likeness([matter], [row.matter]).item() if row.matter and len(row.matter) == len(matter) else 0
        return len(wanted.intersection(terms(row.text))) + alike

    with user_store.read() as tx:
        entries = log.by_ids(tx, (id for id, _, _ in links))
        rows = records.by(tx, "event_key", (entry.key for entry in entries.values()))
        found: list[Entry | Statement] = []
        for id, start, stop in (link for link in links if link[0] in entries):
            inside = [row for row in rows if row.event_id == id and row.start < stop and start < row.stop]
            found.append(max(inside, key=fit) if inside else entries[id])
        if matter and not filters:
            found += (row for row in _on_matter(tx, matter) if not row.has_expired(microseconds(user_store.now())))
        # What the assistant said is seldom what is meant.
        found.sort(key=lambda each: isinstance(each, Entry) and each.role != "user")
        return [shown(user_store, tx, each) for each in found]


def _matter_of(user_store: UserStore, subject: str) -> bytes:
    if understanding := user_store.runtime.understanding:
        with suppress(ModelError):
            return next((each.matter for each in understanding.read([subject], [True])[0].findings), b"")
    return b""


def _on_matter(tx: Tx, matter: bytes) -> Sequence[Statement]:
    """The reader's vectors bring "my address" to "I moved to Oslo", though they share no word."""
    rivals = [each for each in verdicts.rivals(tx, tx.end_key, MAX_RIVALS) if len(each.matter) == len(matter)]
    alike = likeness([matter], [each.matter for each in rivals])[0] if rivals else np.empty(0)
    ids = [rivals[place].id for place in np.argsort(-alike)[:NEAREST] if alike[place] >= LEAST_LIKENESS]
    return sorted(records.by(tx, "id", ids), key=lambda row: ids.index(row.id))


def _as_hit(found: Event | Record, score: float) -> Hit:
    sources = found.sources if isinstance(found, Record) else (found.id,)
    hit = Hit(id=found.id, kind=found.kind, text=found.text, at=found.at, sources=sources, score=score)
    hit = replace(hit, superseded=found.superseded, source=found.source)
    return replace(hit, type=found.type, speaker=found.speaker, role=found.role) if isinstance(found, Event) else hit
