"""Gives passages their vectors. The slow path does it, and so does a search that finds a small backlog."""

import json
from collections.abc import Sequence

from keepsay._base.entries import Entry
from keepsay._models import calibration
from keepsay._runtime.index import quantize
from keepsay._runtime.user_store import UserStore
from keepsay._store import log, properties, vectors
from keepsay._store.passages import Passage
from keepsay._store.tables import chunks

PASSAGES_PER_WRITE = 64


def embed_passages(user_store: UserStore, lacking: Sequence[Passage]) -> bool:
    """Saves as it goes, so that an interruption costs little. False if the store began to close first."""
    embedding = user_store.runtime.embedding
    if not lacking or embedding.embedder is None:
        return True
    with user_store.read() as tx:
        stored_with = properties.get(tx.connection, properties.EMBEDDER)
        entries = log.by_keys(tx, {passage.event_key for passage in lacking})
    for chunk in chunks((passage for passage in lacking if passage.event_key in entries), PASSAGES_PER_WRITE):
        if user_store.runtime.closing.is_set():
            return False
        texts = [text_to_embed(passage, entries[passage.event_key]) for passage in chunk]
        rows = quantize(embedding.embed(texts, stored_with=stored_with))
        with user_store.write() as tx:
            embedding.require_match(properties.settle(tx.connection, properties.EMBEDDER, embedding.embedder.name))
            vectors.add(tx, [passage.key for passage in chunk], rows)
    calibrate(user_store, stored_with)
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
