"""A new kind of derived data is listed once, and everything that changes the log reaches it."""

import pytest
from sqlalchemy import text

from keepsay._api import derived
from keepsay._log.derived import Derived


class Shouts(Derived):
    """Keeps each message in capitals, which can be made again, and a note, which cannot."""

    name = "shouts"

    def add(self, user_store, tx, entries):
        for entry in entries:
            run(tx, "INSERT INTO shouts VALUES (:key, :text)", key=entry.key, text=entry.text.upper())

    def retract(self, user_store, tx, retraction):
        for key in retraction.keys:
            run(tx, "DELETE FROM shouts WHERE key = :key", key=key)

    def clear(self, user_store, tx):
        run(tx, "DELETE FROM shouts")

    def attach(self, tx, entry, attachment):
        if attachment is not None:
            run(tx, "INSERT INTO notes VALUES (:key, :text)", key=entry.key, text=attachment)

    def attachments(self, tx, event_keys):
        return {key: note for key, note in run(tx, "SELECT * FROM notes") if key in event_keys}


def run(tx, sql, **values):
    return tx.connection.execute(text(sql), values)


def sql(memory, statement):
    with memory._user_store.write() as tx:
        result = run(tx, statement)
        return sorted(result.scalars()) if result.returns_rows else None


@pytest.fixture
def opened(open_memory, tmp_path, monkeypatch):
    monkeypatch.setattr(derived, "DERIVED", [*derived.DERIVED, Shouts()])

    def open_one(name):
        memory = open_memory(tmp_path / name)
        for table in ("shouts", "notes"):
            sql(memory, f"CREATE TABLE {table} (key INTEGER PRIMARY KEY, text TEXT)")
        return memory

    return open_one


def shouts(memory):
    return sql(memory, "SELECT text FROM shouts")


def test_it_follows_new_versions_forgetting_and_blanking(opened):
    memory = opened("a.db")
    first = memory.add("one")
    memory.add("two", ref="note")
    memory.add("three", ref="note")
    assert shouts(memory) == ["ONE", "THREE"]
    memory.forget(first.id)
    memory.add("my password is hunter2!x")
    memory.vault.forget(memory.vault.list()[0].id)
    assert [shout.rstrip("█") for shout in shouts(memory)] == ["MY PASSWORD IS ", "THREE"]
    memory.forget(everything=True)
    assert shouts(memory) == []


def test_a_rebuild_makes_it_again(opened):
    memory = opened("a.db")
    memory.add("one")
    sql(memory, "UPDATE shouts SET text = 'damaged'")
    memory.rebuild()
    assert shouts(memory) == ["ONE"]


def test_an_export_and_a_sync_carry_it(opened, tmp_path):
    memory, imported, synced = opened("a.db"), opened("b.db"), opened("c.db")
    event = memory.add("one")
    sql(memory, "INSERT INTO notes SELECT key, 'noted' FROM shouts")
    memory.export(tmp_path / "export.jsonl")
    imported.import_files(tmp_path / "export.jsonl")
    memory.sync(tmp_path / "c.db")
    for other in (imported, synced):
        assert (shouts(other), sql(other, "SELECT text FROM notes")) == (["ONE"], ["noted"])
    memory.forget(event.id)
    memory.sync(tmp_path / "c.db")
    assert shouts(synced) == []
