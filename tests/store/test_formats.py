"""What was stored in each released format opens whole. The files in formats/ are never edited."""

import gzip
from pathlib import Path

import pytest

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(autouse=True)
def their_vault_key(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_VAULT_KEY", "the key of the kept stores")


def assert_whole(memory):
    assert memory.consolidate().pending == {}
    assert memory.profile().timezone == "Europe/Oslo"
    first = memory.events(session="chat").items[0]
    assert (first.text, first.ref, first.metadata) == ("I live in Rome.", "m1", {"mood": "calm"})
    assert [each.superseded for each in memory.history(first.id)] == [True, False]
    assert {record.kind for record in memory.records().items} >= {
        "core",
        "episodic",
        "semantic",
        "procedural",
        "resource",
    }
    for query, words in {
        "Where do I live?": "Oslo",
        "Which berth is the boat in?": "berth 12",
        "draft": "second",
        "When are roses pruned?": "March",
        "night train": "Timetable",
        "What do bees need?": "water",
        "slow path": "Still waiting",
    }.items():
        assert words in memory.search(query)[0].text
    assert memory.add("Something to forget.", ref="gone").text == ""
    assert memory.core.get("persona") == "Answer briefly."
    assert memory.vault.reveal(memory.vault.search("door code")[0].id) == "4711"
    assert memory.graph.entity("Ines").type == "person"
    assert memory.topics.grep("Bergen")
    assert [pack.name for pack in memory.packs.list()] == ["bees"]
    state = memory.task(id=memory.tasks().items[0].id).state().text
    assert "Booked H-42." in state
    assert "It has no lift" in state


@pytest.mark.parametrize("kept", sorted(FORMATS.glob("*.db.gz")), ids=lambda path: path.name)
def test_a_kept_store_opens_and_rebuilds(kept, open_memory, tmp_path):
    (tmp_path / "kept.db").write_bytes(gzip.decompress(kept.read_bytes()))
    memory = open_memory(tmp_path / "kept.db", "ana", embedder=None)
    assert_whole(memory)
    assert (len(memory.imports()), memory.for_user("bo").search("golf")[0].text) == (1, "I play golf.")
    memory.rebuild()
    assert_whole(memory)


@pytest.mark.parametrize("kept", sorted(FORMATS.glob("*.jsonl")), ids=lambda path: path.name)
def test_a_kept_export_imports(kept, store, open_memory):
    memory = open_memory(store, "ana", embedder=None)
    memory.import_files(kept)
    assert_whole(memory)


@pytest.mark.parametrize("kept", sorted(FORMATS.glob("*.pack")), ids=lambda path: path.name)
def test_a_kept_pack_can_be_added(kept, file_memory):
    file_memory.packs.add(kept)
    assert file_memory.search("bees")[0].text == "Bees need water in summer."
