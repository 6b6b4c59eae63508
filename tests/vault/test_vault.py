import json
import stat

import pytest

from keepsay import InputError, NotFoundError, VaultError
from tests.support.key_files import vault_key_file

VALUE = "12 Tulip Lane"


@pytest.mark.parametrize(
    ("sensitivity", "caption_shown", "value_shown"),
    [("low", True, True), ("medium", True, False), ("high", False, False)],
)
def test_sensitivity_decides_what_a_context_shows(memory, sensitivity, caption_shown, value_shown):
    item = memory.vault.add("Cabin address", VALUE, sensitivity="low", type="address")
    memory.consolidate()
    memory.vault.set_sensitivity(item.id, sensitivity)
    memory.consolidate()
    text = memory.context("What is the cabin address?").text
    assert ("Cabin" in text, VALUE in text) == (caption_shown, value_shown)
    assert [(each.id, each.sensitivity) for each in memory.vault.search("cabins")] == [(item.id, sensitivity)]
    (hit,) = memory.search("cabin address", kind="vault")
    assert memory.get(hit.id).id == hit.id
    assert memory.vault.reveal(hit.id) == VALUE


def test_reveals_and_changes_are_audited(memory):
    item = memory.vault.add("Safe", "4-8-15")
    memory.vault.reveal(item.id[:6], reason="moving house")
    memory.vault.forget(item.id)
    trail = [(each.action, each.item, each.detail) for each in memory.vault.audit()]
    assert trail == [("forget", item.id, None), ("reveal", item.id, "moving house"), ("sensitivity", item.id, "high")]
    assert memory.for_user("bo").vault.audit() == []


def test_forgetting_a_value_keeps_its_events(memory):
    said = memory.add("The wifi password is hunter22 at the cabin.", ref="1")
    tagged = memory.add("Router set up.", metadata={"password": "hunter22", "room": "hall"})
    task = memory.task("Join the wifi")
    task.grow("connect --password hunter22", "connected")
    (item,) = memory.vault.list()
    memory.vault.set_sensitivity(item.id, "low")
    memory.forget(item.id)
    memory.add("The wifi password is hunter22 at the cabin.", ref="1")
    assert memory.vault.list() == []
    assert memory.get(said.id).text.endswith("█ at the cabin.")
    assert memory.get(tagged.id).metadata == {"password": "[vault]", "room": "hall"}
    assert "connected" in task.state().text


@pytest.mark.parametrize("fault", ["wrong", "missing", "unreadable"])
def test_without_its_key_only_the_vault_is_closed(memory, monkeypatch, fault):
    monkeypatch.setenv("KEEPSAY_VAULT_KEY", "the right key")
    item = memory.vault.add("Cabin address", VALUE, sensitivity="low")
    if fault == "wrong":
        monkeypatch.setenv("KEEPSAY_VAULT_KEY", "another key")
    else:
        monkeypatch.delenv("KEEPSAY_VAULT_KEY")
    if fault == "unreadable":
        vault_key_file().parent.mkdir(parents=True, exist_ok=True)
        vault_key_file().write_text("saved by Notepad", encoding="utf-16")
    for call in (lambda: memory.vault.reveal(item.id), lambda: memory.add("My password is hunter22")):
        with pytest.raises(VaultError, match="cannot be read" if fault == "unreadable" else "KEEPSAY_VAULT_KEY"):
            call()
    memory.add("The cabin has a sauna.")
    text = memory.context("cabin").text
    assert "sauna" in text
    assert VALUE not in text
    assert vault_key_file().exists() == (fault == "unreadable")


def test_a_vault_whose_key_is_lost_starts_afresh_once_it_is_empty(file_memory):
    item = file_memory.vault.add("Safe", "4-8-15")
    assert stat.S_IMODE(vault_key_file().stat().st_mode) == 0o600
    vault_key_file().unlink()
    file_memory.vault.forget(item.id)
    assert file_memory.vault.reveal(file_memory.vault.add("Safe", "16-23-42").id) == "16-23-42"


def test_rotation_covers_every_user_and_retires_the_old_key(memory, monkeypatch):
    monkeypatch.setenv("KEEPSAY_VAULT_KEY", "old")
    vaults = [memory.vault, memory.for_user("bo").vault]
    ids = [vault.add("Safe", "4-8-15").id for vault in vaults]
    with pytest.raises(InputError, match="new key"):
        memory.vault.rotate()
    assert [memory.vault.rotate("new"), memory.vault.rotate("new")] == [2, 2]
    with pytest.raises(VaultError):
        vaults[1].reveal(ids[1])
    monkeypatch.setenv("KEEPSAY_VAULT_KEY", "new")
    assert [vault.reveal(id) for vault, id in zip(vaults, ids, strict=True)] == ["4-8-15"] * 2


def test_rotating_the_key_file_leaves_other_stores_readable(open_memory, file_memory, tmp_path):
    memories = [file_memory, open_memory(tmp_path / "other.db")]
    ids = [each.vault.add("Safe", "4-8-15").id for each in memories]
    file_memory.vault.rotate()
    assert memories[1].vault.reveal(ids[1]) == "4-8-15"
    vault_key_file().write_text(vault_key_file().read_text().split()[-1])
    assert memories[0].vault.reveal(ids[0]) == "4-8-15"


def test_bad_input_is_refused(file_memory):
    vault = file_memory.vault
    for caption, value, sensitivity in [
        ("", "x", "high"),
        ("a", "", "high"),
        ("a", "x", "top"),
        ("PIN 12", "12", "low"),
    ]:
        with pytest.raises(InputError):
            vault.add(caption, value, sensitivity=sensitivity)
    with pytest.raises(NotFoundError):
        vault.reveal("nothing")
    assert vault.list() == []


def test_the_command_takes_values_from_standard_input(keepsay):
    item_id = keepsay("vault", "add", "Cabin address", input=f"{VALUE}\n").stdout.strip()
    (listed,) = json.loads(keepsay("vault", "search", "cabin", "--json").stdout)
    assert listed["id"] == item_id
    assert keepsay("vault", "reveal", item_id[:8]).stdout == f"{VALUE}\n"
    refused = keepsay("vault", "reveal", item_id, env={"KEEPSAY_VAULT_KEY": "wrong"}, check=False)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)


def test_a_contact_said_in_clear_is_listed_and_can_be_sealed(file_memory):
    event = file_memory.add("My email is ana@example.com. I keep bees.")
    file_memory.consolidate()
    (contact,) = file_memory.vault.search("email")
    assert (contact.sensitivity, contact.encrypted) == ("low", False)
    assert file_memory.vault.reveal(contact.id) == "ana@example.com"
    sealed = file_memory.vault.set_sensitivity(contact.id, "medium")
    file_memory.consolidate()
    assert file_memory.vault.list() == [sealed]
    assert file_memory.vault.reveal(sealed.id) == "ana@example.com"
    assert "example" not in file_memory.context("What is my email?").text
    assert file_memory.get(event.id).text.endswith("I keep bees.")
