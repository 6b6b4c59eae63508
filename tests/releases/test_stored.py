"""What each release stored opens whole. `keep.py` shows what its user did; nothing relies on a record's wording."""

import dataclasses
import gzip
import json
import subprocess
from datetime import datetime
from pathlib import Path

import pytest

from keepsay import NotFoundError
from tests.releases.keep import VAULT_KEY
from tests.support.extractors import Quoting

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
FORGOTTEN_WORDS = ("zanzibar", "quince", "xylophone", "kilimanjaro", "tulip", "marzipan", "wasp")
SECRETS = {"door code": "4711", "locker": "line one\nline twö", "wifi": "Tr0ub4dor&3x"}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=[None, Quoting(3)], ids=["built in", "another extractor"])
def extractor(request, monkeypatch):
    if request.param:
        monkeypatch.setattr("keepsay._api.opening.BuiltInExtractor", lambda: request.param)
    return request.param


@pytest.fixture(params=["sqlite store", "postgres store", "export into sqlite", "export into postgres"])
def kept(request, release, open_memory, tmp_path, monkeypatch, extractor):
    """The memory, and what the release handed out for it."""
    monkeypatch.setenv("KEEPSAY_VAULT_KEY", VAULT_KEY)
    server = request.getfixturevalue("postgres") if "postgres" in request.param else None
    store = server.new_database() if server else tmp_path / "kept.db"
    if request.param == "sqlite store":
        store.write_bytes(gzip.decompress((release / "sqlite.db.gz").read_bytes()))
    elif request.param == "postgres store":
        dump = gzip.decompress((release / "postgres.sql.gz").read_bytes())
        psql = [server.programs / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", store]
        subprocess.run(psql, input=dump, stdout=subprocess.DEVNULL, check=True)
    memory = open_memory(store, "ana", embedder=None)
    handed_out = json.loads(
        (release / f"{'postgres' if request.param == 'postgres store' else 'sqlite'}.json").read_text()
    )
    if "export" in request.param:
        report = memory.import_files(release / "export.jsonl")
        assert (report.failed, report.failed_files) == (0, 0)
        memory.consolidate()
    else:
        assert [each.id for each in memory.imports() if each.events] == [handed_out["named"]["import"]]
        assert memory.for_user("bo").search("golf")[0].text == "I play golf."
        assert "Tomas restores accordions." in memory.topics.read(handed_out["named"]["topic"]).text
        assert "At the door" in [access.detail for access in memory.vault.audit()]
    return memory, handed_out


def test_it_is_whole_as_opened_then_consolidated_then_rebuilt(kept, extractor):
    memory, handed_out = kept
    for step in (memory.status, memory.consolidate, memory.rebuild):
        assert step().failures == []
        for check in (events, ids, corrections, forgetting, core_and_topics, graph, tasks, vault, search):
            check(memory, handed_out["named"], handed_out)
        # This is no edit: it takes an extractor that sees what a later message changes.
        assert extractor or memory.get(handed_out["named"]["outdated by a message"]).superseded
    assert memory.status().pending == {}


def test_its_ids_can_still_be_corrected_and_forgotten(kept):
    memory, handed_out = kept
    named = handed_out["named"]
    memory.consolidate()
    memory.correct(named["restored record"], "I drive a Skoda.")
    memory.forget(named["outdated by a message"])
    memory.rebuild()
    assert memory.get(named["restored record"]).superseded
    assert "Skoda" in current(memory)
    assert "I live in Rome" not in " ".join(event.text for event in memory.events(limit=1000).items)
    memory.forget(everything=True)
    assert [(user.events, user.size) for user in memory.users() if user.name == "ana"] == [(0, 0)]


def test_its_pack_is_added_whole(release, memory):
    pack = memory.packs.add(release / "bees.pack")
    assert (pack.name, pack.title, pack.author, pack.version) == ("bees", "Bees", "Ana", 2)
    for step in (memory.consolidate, memory.rebuild):
        step()
        assert {(record.kind, record.text, record.source) for record in memory.records().items} == {
            ("semantic", "Bees need water in summer.", "pack:bees"),
            ("procedural", "To calm a hive: 1. Light the smoker. 2. Wait a minute.", "pack:bees"),
        }


def current(memory):
    return "\n".join(record.text for record in memory.records(limit=1000).items if not record.superseded)


def assert_same(value, released, *, but=()):
    now = dataclasses.asdict(value)
    for name in released.keys() - {*but}:
        if isinstance(now[name], datetime):
            assert now[name] == datetime.fromisoformat(released[name]), (name, released)
        else:
            assert json.loads(json.dumps(now[name])) == released[name], (name, released)


def events(memory, named, handed_out):
    assert (memory.profile().names, memory.profile().timezone) == (("Ana",), "Europe/Oslo")
    listed = {event.id: event for event in memory.events(limit=1000).items}
    assert listed.keys() == handed_out["events"].keys()
    for id, released in handed_out["events"].items():
        assert_same(listed[id], released)


def ids(memory, named, handed_out):
    """A record's id names that record, or what now stands for the same words."""
    for id, released in handed_out["records"].items():
        found = memory.get(id)
        assert {found.id, *getattr(found, "sources", ())} & {*released["sources"]}, released
        assert memory.get(id[:8]) == found
        if handed_out["events"].get(released["sources"][0], {}).get("type") in ("write", "correction"):
            assert (found.text, found.kind, found.superseded) == tuple(
                map(released.get, ("text", "kind", "superseded"))
            )


def corrections(memory, named, handed_out):
    for name in ("corrected record", "corrected message"):
        assert memory.get(named[name]).superseded, name
    for name in ("record's correction", "message's correction", "restored", "restored record"):
        assert not memory.get(named[name]).superseded, name
    assert memory.history(named["corrected record"])[-1].text == "I work at Northwind."
    assert memory.history(named["corrected message"])[-1].text == "The boat is in berth 12."
    assert "Brightside" not in current(memory)
    assert "Bergen" in current(memory)


def forgetting(memory, named, handed_out):
    for name in ("forgotten message", "forgotten record", "forgotten fact"):
        with pytest.raises(NotFoundError):
            memory.get(named[name])
    assert memory.add("My old nickname was Zanzibar.", ref="gone").text == ""
    assert "I play the cello." in memory.get(named["partly forgotten"]).text
    shown = [
        *(record.text for record in memory.records(outdated=True, limit=1000).items),
        current(memory),
        *(memory.topics.read(topic.id).text for topic in memory.topics.list()),
        *(entity.name for entity in memory.graph.entities().items),
        *(hit.text for word in FORGOTTEN_WORDS for hit in memory.search(word)),
    ]
    assert [word for word in FORGOTTEN_WORDS if word in " ".join(shown).lower()] == []


def core_and_topics(memory, named, handed_out):
    assert memory.core.get("persona") == "Answer briefly."
    assert "I collect old maps." in memory.core.get("human").splitlines()
    assert "vegetarian" not in memory.core.get("human")
    for name in ("dropped from core", "edited in a topic", "dropped from a topic"):
        assert memory.get(named[name]).superseded, name
    filed = [each.text for each in memory.topics.grep("Lisbon|pane|Porto|accordions") if not each.superseded]
    edited, added = sorted(filed)
    assert (edited.endswith("brother Tomas lives in Porto."), added) == (True, "Tomas restores accordions.")


def graph(memory, named, handed_out):
    entity = memory.graph.entity
    assert entity("Bo").id == entity("Robert").id == entity(named["merged"]).id
    assert entity("Kit").id == entity(named["split name"]).id != entity("Katherine").id
    assert [event.id for event in memory.graph.timeline(named["split namesake"]).items] == [named["namesake's message"]]
    for id, released in handed_out["entities"].items():
        assert released["name"] in (entity(id).name, *entity(id).aliases)


def tasks(memory, named, handed_out):
    for id, released in handed_out["tasks"].items():
        assert_same(memory.task(id=id).info(), released)
    task = memory.task(id=named["open task"])
    state = task.state()
    assert [(each.id, each.summary) for each in state.boundaries] == [(named["boundary"], "Found H-42 and H-7.")]
    assert [(each.id, each.observation) for each in state.steps] == [(named["step"], "Booked H-42.")]
    assert "It has no lift" in state.text
    assert "hold H-7" in state.text
    assert task.expand(named["boundary"])[0].observation == "H-42 and H-7 are free."
    assert "two photographs" in current(memory)


def vault(memory, named, handed_out):
    listed = {item.id: item for item in memory.vault.list()}
    assert listed.keys() == handed_out["vault"].keys()
    for id, released in handed_out["vault"].items():
        assert_same(listed[id], released)
    assert {name: memory.vault.reveal(named[name]) for name in SECRETS} == SECRETS
    with pytest.raises(NotFoundError):
        memory.vault.reveal(named["forgotten secret"])


def search(memory, named, handed_out):
    assert [pack.name for pack in memory.packs.list()] == ["bees"]
    for query, words in {
        "Which berth is the boat in?": "berth 12",
        "draft": "second",
        "When are roses pruned?": "March",
        "night train": "Timetable",
        "What do bees need?": "water",
        "When does the ferry leave?": "noon",
    }.items():
        assert words in memory.search(query)[0].text
