import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select

from keepsay import InputError, NotFoundError, QuotaError
from keepsay._store.tables import all_tables


@pytest.fixture(autouse=True)
def no_trained_models(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def names(memory):
    return [user.name for user in memory.users()]


def texts(memory):
    return sorted(event.text for event in memory.events())


def rows_by_table(memory):
    with memory._user_store.read() as tx:
        tables = (table for table in all_tables().sorted_tables if table.name != "properties")
        return {table.name: tx.connection.scalar(select(func.count()).select_from(table)) for table in tables}


def days_ago(days):
    return datetime.now(UTC) - timedelta(days)


def test_users_are_listed_by_name_with_their_size_and_last_add(memory):
    began = datetime.now(UTC)
    for name in ("bo", "Zoë", "ana"):
        memory.for_user(name).add("Smørrebrød", at="2020-01-01", metadata={"n": 1})
    bo = memory.for_user("bo")
    fact = bo.remember("The boat is in berth 12.")
    first = memory.users(limit=2)
    (listed,) = memory.users(after=first.next)
    assert [(user.name, user.events, user.size) for user in first] == [("Zoë", 1, 19), ("ana", 1, 19)]
    assert (listed.name, listed.events) == ("bo", 2)
    assert began <= first.items[1].last_active <= listed.last_active
    bo.forget(fact.id)
    (after,) = memory.users(after="ana")
    assert (after.events, after.size, after.last_active) == (1, 19, listed.last_active)


def test_reading_an_unknown_user_creates_nothing(memory, tmp_path):
    memory.for_user("ana").add("A heron")
    before, nobody = rows_by_table(memory), memory.for_user("nobody")
    assert nobody.search("heron") == nobody.topics.list() == nobody.vault.list() == nobody.imports() == []
    assert nobody.events().items == nobody.records().items == nobody.tasks().items == []
    assert nobody.context("heron").text == nobody.core.get("human") == ""
    assert not nobody.ask("Which bird?").found
    assert nobody.export(tmp_path / "nothing.jsonl") == nobody.forget(everything=True) == nobody.rebuild().events == 0
    assert nobody.profile().names == ("Nobody",)
    with pytest.raises(NotFoundError):
        nobody.vault.reveal("abcdefgh")
    assert rows_by_table(memory) == before
    nobody.profile(timezone="Europe/Oslo")
    assert names(memory) == ["ana", "nobody"]


def test_deleting_a_user_leaves_no_row_and_no_byte_of_theirs(memory, store, tmp_path):
    memory.add("Ana Berg keeps herons.")
    memory.consolidate()
    before, doomed = rows_by_table(memory), memory.for_user("zacharias")
    (tmp_path / "note.md").write_text("# Quokkas\n\nIda Lund feeds quokkas because they are hungry.")
    doomed.import_files(tmp_path / "note.md")
    doomed.correct(doomed.remember("Ida Lund keeps quokkas.").id, "Ida Lund keeps two quokkas.")
    doomed.vault.reveal(doomed.vault.add("quokka safe", "Heron-4815").id)
    doomed.task("Count quokkas").grow("look", "two")
    doomed.limits(quota={"events": 50})
    doomed.consolidate()
    doomed.add("A quokka whose jobs still wait")
    events = memory.users(after="z").items[0].events
    assert memory.delete_user("zacharias") == events > 5
    assert rows_by_table(memory) == before
    assert doomed.search("quokka") == []
    assert memory.search("herons")
    with pytest.raises(NotFoundError, match="no user"):
        memory.delete_user("zacharias")
    memory.close()
    if "://" not in store:
        held = b"".join(file.read_bytes() for file in Path(store).parent.iterdir()).lower()
        assert [word for word in (b"heron", b"quokka", b"zacharias") if word in held] == [b"heron"]


def test_a_memory_that_was_open_follows_its_name_and_never_reads_the_next_user(memory, store, open_memory):
    elsewhere = open_memory(store, "bo")
    elsewhere.add("The first Bo's heron")
    assert elsewhere.search("heron")
    memory.delete_user("bo")
    memory.for_user("cy").add("Cy's heron")
    assert elsewhere.search("heron") == []
    assert [hit.text for hit in elsewhere.for_user("cy").search("heron")] == ["Cy's heron"]
    memory.for_user("bo").add("The second Bo's heron")
    assert [hit.text for hit in elsewhere.search("heron")] == ["The second Bo's heron"]
    memory.delete_user("bo")
    elsewhere.add("The third")
    assert texts(memory.for_user("bo")) == ["The third"]


def test_a_user_who_is_deleted_during_a_job_stays_deleted(file_memory, open_memory, monkeypatch):
    worker = open_memory(user="bo")
    worker.add("A heron")
    embedder = worker._user_store.runtime.embedding.embedder
    embed = embedder.embed

    def embed_while_deleted(*args, **options):
        file_memory.delete_user("bo")
        return embed(*args, **options)

    monkeypatch.setattr(embedder, "embed", embed_while_deleted)
    assert worker.consolidate().events == 0
    assert not any(rows_by_table(file_memory).values())


def test_a_quota_refuses_the_whole_write_and_forgetting_makes_room(store, open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_QUOTA", '{"events": 2}')
    memory = open_memory(store)
    with pytest.raises(QuotaError, match="events: 2"):
        memory.add_many([{"text": "one"}, {"text": "two"}, {"text": "three"}])
    assert names(memory) == []
    first, _ = memory.add("one"), memory.add("two", ref="2")
    for write in (lambda: memory.remember("three"), lambda: memory.task("three"), lambda: memory.add("2", ref="2")):
        with pytest.raises(QuotaError):
            write()
    memory.add("two", ref="2")
    memory.for_user("bo").add("Bo has his own")
    assert memory.limits(quota={"size": 5}).quota == {"size": 5}
    memory.forget(first.id)
    memory.add("é")
    with pytest.raises(QuotaError, match="bytes: 5"):
        memory.add("a")
    memory.forget(everything=True)
    assert memory.limits().quota == {"size": 5}
    assert memory.limits(quota={}).quota == {"events": 2}


def test_a_users_retention_takes_the_place_of_the_stores(store, open_memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_RETENTION", json.dumps({"*": 30, "vault": None}))
    memory = open_memory(store)
    own = {"ana": {}, "bo": {"*": 5}, "cy": {"*": None}}
    for name, retention in own.items():
        user = memory.for_user(name)
        user.limits(retention=retention)
        user.add_many({"text": f"{age} days", "at": days_ago(age)} for age in (1, 10, 50))
        user.consolidate()
    assert [len(texts(memory.for_user(name))) for name in own] == [2, 1, 3]
    ana = memory.for_user("ana")
    ana.vault.add("safe", "Heron-4815")
    memory._user_store.runtime.clock = lambda: days_ago(-100)
    assert ana.consolidate().events == 0
    assert [item.caption for item in ana.vault.list()] == ["safe"]


@pytest.mark.parametrize(
    "limits",
    [
        {"quota": {"bytes": 1}},
        {"quota": {"events": -1}},
        {"quota": {"size": True}},
        {"quota": 5},
        {"retention": {"*": 0}},
    ],
)
def test_a_bad_limit_is_refused(file_memory, limits):
    with pytest.raises(InputError):
        file_memory.limits(**limits)
    assert names(file_memory) == []
