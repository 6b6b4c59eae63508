import json
import os
import random
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from keepsay import InputError, Memory, StoreError, SyncReport, VaultError
from keepsay._exchange import sync as syncing

NOTHING = SyncReport(sent=0, received=0)


def entries(memory):
    with tempfile.TemporaryDirectory() as folder:
        memory.export(file := Path(folder, "log.jsonl"))
        _, *rows, _ = map(json.loads, file.read_bytes().splitlines())
    current = {event.id for event in memory.events(limit=1000).items}
    return sorted((row["id"], row["type"], row["text"], row["id"] in current) for row in rows)


def texts(memory):
    return sorted(text for _, _, text, _ in entries(memory) if text)


def records(memory):
    memory.consolidate()
    return sorted((each.id, each.text, each.superseded) for each in memory.records(outdated=True, limit=999).items)


@pytest.fixture
def device(open_memory, tmp_path):
    return open_memory(tmp_path / "device.db")


def test_entries_go_both_ways_once_and_other_users_stay_put(device, memory, store):
    device.profile(names=["Ana"])
    said = device.add("I keep bees.", at="2026-06-10T09:00+02:00", session="a", metadata={"n": 1})
    device.for_user("bo").add("I keep goats.")
    memory.add("The shed is red.")
    assert device.sync(store) == SyncReport(sent=1, received=1)
    assert device.sync(store) == NOTHING
    assert memory.get(said.id) == said
    assert memory.profile().names == ("Ana",)
    assert device.search("shed")[0].text == "The shed is red."
    assert texts(memory.for_user("bo")) == []


def test_corrections_travel_and_the_forgotten_stays_forgotten(device, memory, store):
    home, secret = device.remember("Ana lives in Rome."), device.add("I hid the zebra.", ref="z")
    device.sync(store)
    device.correct(home.id, "Ana lives in Oslo.")
    memory.forget(secret.id)
    device.sync(store)
    device.add("I hid the zebra.", ref="z")
    assert device.sync(store) == NOTHING
    for each in (device, memory):
        each.consolidate()
        assert "Oslo" in each.search("Where does Ana live?")[0].text
        assert "zebra" not in " ".join(texts(each))


def test_a_forgotten_fact_does_not_return_with_another_stores_copy_of_its_message(device, file_memory, file_store):
    for each in (device, file_memory):
        each.add("I live in Rome. I work at Acme.", ref="1")
    (rome,) = [id for id, text, _ in records(device) if "Rome" in text]
    device.forget(rome)
    device.sync(file_store)
    assert entries(device) == entries(file_memory)
    (left,) = texts(device)
    assert ("Rome" in left, "Acme" in left) == (False, True)


def test_vault_values_travel_only_when_asked_for(device, memory, store):
    device.add("The wifi password is hunter22 here.")
    device.sync(store)
    (item,) = memory.vault.list()
    assert not item.available
    with pytest.raises(VaultError, match="--vault"):
        memory.vault.reveal(item.id)
    assert device.sync(store, vault=True).vault_values == 1
    assert memory.vault.reveal(item.id) == "hunter22"
    memory.vault.forget(item.id)
    device.sync(store, vault=True)
    assert device.vault.list() == memory.vault.list() == []


def test_vault_values_are_sealed_again_with_each_stores_own_key(open_memory, tmp_path, monkeypatch):
    def opened(name, key):
        monkeypatch.setenv("KEEPSAY_VAULT_KEY", key)
        return open_memory(tmp_path / name)

    def values(name, key):
        vault = opened(name, key).vault
        return sorted(vault.reveal(item.id) for item in vault.list() if item.available)

    opened("a.db", "key-a").vault.add("Door", "4711-a")
    opened("b.db", "key-b").vault.add("Safe", "0815-b")
    with pytest.raises(VaultError, match="no vault values"):
        opened("a.db", "key-a").sync(tmp_path / "b.db", vault=True)
    assert (values("a.db", "key-a"), values("b.db", "key-b")) == (["4711-a"], ["0815-b"])

    monkeypatch.delenv("KEEPSAY_VAULT_KEY")
    key_file = Path(os.environ["KEEPSAY_CONFIG"]).with_name("vault.key")
    key_file.parent.mkdir(exist_ok=True)
    key_file.write_text("key-a\nkey-b\n")
    assert open_memory(tmp_path / "a.db").sync(tmp_path / "b.db", vault=True).vault_values == 2
    assert values("a.db", "key-a") == values("b.db", "key-b") == ["0815-b", "4711-a"]


def test_an_interrupted_sync_resumes_where_it_stopped(device, file_memory, file_store, monkeypatch):
    device.add_many([{"text": f"Note {number}"} for number in range(5)])
    admit, pages = syncing.admit, []

    def failing_once(user_store, tx, page):
        pages.append(len(page))
        if len(pages) == 2:
            raise StoreError("The connection was lost.")
        return admit(user_store, tx, page)

    monkeypatch.setattr(syncing, "PAGE", 2)
    monkeypatch.setattr(syncing, "admit", failing_once)
    with pytest.raises(StoreError):
        device.sync(file_store)
    assert device.sync(file_store) == SyncReport(sent=3, received=0)
    assert entries(device) == entries(file_memory)
    device.sync(file_store)
    pages.clear()
    assert (device.sync(file_store), pages) == (NOTHING, [])


def test_a_store_restored_from_a_backup_loses_nothing(open_memory, device, tmp_path):
    other, backup = tmp_path / "other.db", tmp_path / "backup.db"
    open_memory(other).close()
    shutil.copy(other, backup)
    for text in ("Before the restore.", "After the restore."):
        with open_memory(other) as there:
            there.add(text)
        device.sync(other)
        shutil.copy(backup, other)
    assert texts(device) == ["After the restore.", "Before the restore."]


@pytest.mark.parametrize("last_step", ["add", "forget"])
def test_what_a_restored_store_does_next_reaches_the_other(open_memory, device, tmp_path, last_step):
    path, backup = tmp_path / "a.db", tmp_path / "backup.db"
    device.add("From the device.")
    with open_memory(path) as a:
        early = a.add("Early.")
        a.backup(backup)
        a.add("Lost by the restore.")
        a.sync(tmp_path / "device.db")
    shutil.copy(backup, path)
    a = open_memory(path)
    a.add("Late.") if last_step == "add" else a.forget(early.id)
    a.sync(tmp_path / "device.db")
    expected = ["From the device.", "Lost by the restore.", *(["Early.", "Late."] if last_step == "add" else [])]
    assert texts(a) == texts(device) == sorted(expected)


@pytest.mark.parametrize("seed", range(8))
def test_stores_converge_through_backups_copies_and_restores(open_memory, tmp_path, seed):
    chance, paths = random.Random(seed), [tmp_path / f"{number}.db" for number in range(3)]
    stores = [open_memory(path, embedder="none") for path in paths]
    # What each store and each copy has heard of: the texts added, and those forgotten.
    heard, copies = [(frozenset(), frozenset())] * 3, []

    def sync(one, other):
        stores[one].sync(paths[other])
        heard[one] = heard[other] = (heard[one][0] | heard[other][0], heard[one][1] | heard[other][1])
        assert texts(stores[one]) == texts(stores[other]) == sorted(heard[one][0] - heard[one][1])

    for step in range(40):
        place, action = chance.randrange(3), chance.choice(["add", "add", "forget", "copy", "restore", "sync", "sync"])
        memory, (added, forgotten) = stores[place], heard[place]
        if action == "add":
            heard[place] = (added | {memory.add(f"Note {step}").text}, forgotten)
        elif action == "forget" and (events := memory.events().items):
            event = chance.choice(sorted(events, key=lambda each: each.text))
            memory.forget(event.id)
            heard[place] = (added, forgotten | {event.text})
        elif action == "copy":
            copies.append((tmp_path / f"copy{step}.db", heard[place]))
            if chance.random() < 0.5:
                memory.backup(copies[-1][0])
            else:
                memory.close()
                shutil.copy(paths[place], copies[-1][0])
                stores[place] = open_memory(paths[place], embedder="none")
        elif action == "restore" and copies:
            memory.close()
            copy, heard[place] = chance.choice(copies)
            shutil.copy(copy, paths[place])
            stores[place] = open_memory(paths[place], embedder="none")
        elif action == "sync":
            sync(place, (place + chance.choice([1, 2])) % 3)

    for one in (0, 1, 0):
        sync(one, one + 1)
    assert entries(stores[0]) == entries(stores[1]) == entries(stores[2])


def test_a_profile_that_was_forgotten_does_not_return(device, file_memory, file_store):
    file_memory.profile(names=["Ana"])
    file_memory.add("I keep bees.")
    device.sync(file_store)
    device.forget(everything=True)
    device.sync(file_store)
    assert device.profile().names == ()


def test_a_store_cannot_sync_with_itself(file_memory, file_store):
    with pytest.raises(InputError, match="itself"):
        file_memory.sync(file_store)


def test_the_command_creates_the_other_store(keepsay, file_memory, tmp_path):
    file_memory.add("I keep bees.")
    assert json.loads(keepsay("sync", tmp_path / "new.db", "--json").stdout)["sent"] == 1
    assert "bees" in keepsay("search", "bees", "--store", tmp_path / "new.db").stdout


CITIES = st.sampled_from(["Rome", "Oslo", "Lima"])
STEPS = st.lists(
    st.tuples(
        st.sampled_from(["add", "add with ref", "correct", "forget event", "forget record", "sync", "sync"]),
        st.integers(0, 2),
        st.integers(0, 5),
        CITIES,
    ),
    min_size=6,
    max_size=16,
)


@settings(max_examples=15, phases=[Phase.generate])
@given(STEPS)
def test_stores_converge_after_any_history(steps):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        paths = [Path(folder, f"{number}.db") for number in range(3)]
        stores = [stack.enter_context(Memory(path, embedder="none", background=False)) for path in paths]
        forgotten = set()

        def sync(one, other):
            return syncing.sync(stores[one % 3]._user_store, stores[other % 3]._user_store, vault=False)

        for action, place, pick, city in steps:
            memory = stores[place]
            if action.startswith("add"):
                ref = None if action == "add" else str(pick % 2)
                memory.add(f"I live in {city}. I work at Acme{pick}.", at=f"2026-01-0{pick + 1}", ref=ref)
            elif action == "sync":
                sync(place, place + 1 + pick % 2)
            elif action == "forget event":
                if live := [id for id, _, text, _ in entries(memory) if text]:
                    forgotten.add(live[pick % len(live)])
                    memory.forget(live[pick % len(live)])
            elif known := [id for id, _, outdated in records(memory) if not outdated]:
                id = known[pick % len(known)]
                memory.correct(id, f"I live in {city}.") if action == "correct" else memory.forget(id)

        for one in (0, 1, 0):
            sync(one, one + 1)
        assert sync(2, 0) == NOTHING
        assert entries(stores[0]) == entries(stores[1]) == entries(stores[2])
        assert records(stores[0]) == records(stores[1]) == records(stores[2])
        assert forgotten.isdisjoint(id for id, *_ in entries(stores[0]))
