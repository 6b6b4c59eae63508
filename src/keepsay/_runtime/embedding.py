"""Gives passages their vectors. The slow path does it, and so does a search that finds a small backlog."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from keepsay._base.entries import Entry
from keepsay._models import calibration
from keepsay._runtime.user_store import UserStore
from keepsay._runtime.vector_math import quantize
from keepsay._store import log, properties, vectors
from keepsay._store.passages import Passage
from keepsay._store.tables import chunks
from keepsay._store.users import Tx

PASSAGES_PER_WRITE = 64


class Backlog(NamedTuple):
    """The texts to embed, by their passages' keys, and the embedder that made the store's vectors."""

    texts: Mapping[int, str]
    stored_with: str | None


def backlog_of(tx: Tx, lacking: Sequence[Passage], stored_with: str | None = None) -> Backlog:
    """Give `stored_with` if it is known, which saves reading it."""
    if not lacking:
        return Backlog({}, None)
    entries = log.by_keys(tx, {passage.event_key for passage in lacking})
    texts = {passage.key: text_to_embed(passage, entries[passage.event_key]) for passage in lacking}
    return Backlog(texts, stored_with or properties.get(tx.connection, properties.EMBEDDER))


def embed_passages(user_store: UserStore, backlog: Backlog) -> bool:
    """Saves as it goes, so that an interruption costs little. False if the store began to close first."""
    embedding = user_store.runtime.embedding
    if not backlog.texts or embedding.embedder is None:
        return True
    for keys in chunks(backlog.texts, PASSAGES_PER_WRITE):
        if user_store.runtime.closing.is_set():
            return False
        rows = quantize(embedding.embed([backlog.texts[key] for key in keys], stored_with=backlog.stored_with))
        with user_store.write() as tx:
            embedding.require_match(properties.settle(tx.connection, properties.EMBEDDER, embedding.embedder.name))
            vectors.add(tx, keys, rows)
    calibrate(user_store, backlog.stored_with)
    return True


def calibrate(user_store: UserStore, stored_with: str | None) -> None:
    """Learns the embedder's scale. The store keeps it, so that the embedder is asked only once."""
    embedding = user_store.runtime.embedding
    if embedding.scale or embedding.embedder is None:
        return
    name = properties.SCALE_OF + embedding.embedder.name
    with user_store.read() as tx:
        stored = properties.get(tx.connection, name)
    if stored is None:
        found = calibration.measure(lambda texts, query: embedding.embed(texts, stored_with=stored_with, query=query))
        with user_store.write() as tx:
            stored = properties.settle(tx.connection, name, json.dumps(found))
    embedding.scale = calibration.Scale(*json.loads(stored))


def text_to_embed(passage: Passage, entry: Entry) -> str:
    quoted = entry.text[passage.start : passage.stop]
    return passage.wording or (f"{entry.speaker}: {quoted}" if entry.speaker else quoted)
