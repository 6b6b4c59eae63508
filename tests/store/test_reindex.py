"""A store whose passages were read by an earlier release gets today's words and dates."""

import importlib
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from keepsay._text.traits import Traits
from keepsay._text.words import fold, stem
from tests.support.embedders import WordEmbedder

MIGRATION = importlib.import_module("keepsay._store.migrations.versions.0006_reindex")
SAID = ["Je vais chez l'ophtalmologue", "La regata es el 25 de julio de 2026", "Plums are ripe", "Sold the bike"]


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def upgraded(store, open_memory, embedder, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    memory = open_memory(store, embedder=embedder)
    with monkeypatch.context() as earlier:
        earlier.setattr("keepsay._log.indexing.terms", lambda text: [stem(word) for word in fold(text).split()])
        earlier.setattr("keepsay._log.indexing.traits", lambda text, at: Traits(0, 0, 0))
        events = [memory.add(text, at=f"2026-01-0{day}", session=text) for day, text in enumerate(SAID, 1)]
        memory.consolidate()
    with memory._user_store.write() as tx, Operations.context(MigrationContext.configure(tx.connection)):
        MIGRATION.upgrade()
    return memory, events


def test_every_process_gets_the_new_words_and_dates_with_no_embedding(upgraded, store, open_memory, embedder):
    memory, _ = upgraded
    other = open_memory(store, embedder="none")
    assert other.search("ophtalmologue") == []
    assert other.status().pending == {"reindex": len(SAID)}
    embedder.texts.clear()
    assert memory.consolidate().pending == {}
    assert embedder.texts == []
    assert other.search("ophtalmologue")[0].text == SAID[0]
    assert other.search("What happened yesterday?", now="2026-07-26")[0].text == SAID[1]


@pytest.mark.parametrize("reindexed", [False, True])
def test_forgetting_leaves_neither_the_old_words_nor_the_new(upgraded, store, reindexed):
    memory, events = upgraded
    if reindexed:
        memory.consolidate()
    memory.forget(events[0].id)
    memory.consolidate()
    assert SAID[0] not in [hit.text for hit in memory.search("ophtalmologue")]
    if store.endswith(".db"):
        assert b"phtalmolog" not in b"".join(path.read_bytes() for path in Path(store).parent.glob("memory.db*"))
        with closing(sqlite3.connect(store)) as database:
            database.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")
