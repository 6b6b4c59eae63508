"""An export on a machine that has never seen the first one's vault key."""

import json

import httpx
import pytest

from keepsay import InputError, VaultError
from tests.support.key_files import vault_key_file
from tests.support.serving import AUTHORIZED, serving


@pytest.fixture
def moved(open_memory, tmp_path, monkeypatch, caplog):
    """The export, the old machine's key file, and the id of its vault item."""
    old = open_memory(tmp_path / "old.db")
    item = old.vault.add("door code", "4711-abc")
    old.add("I keep bees.")
    old.export(tmp_path / "all.jsonl")
    key_file = vault_key_file()
    assert str(key_file) in caplog.text
    monkeypatch.setenv("KEEPSAY_CONFIG", str(tmp_path / "new" / "config.toml"))
    return tmp_path / "all.jsonl", key_file.read_text(), item.id


def test_the_values_are_sealed_again_with_the_key_here(moved, memory):
    export, key, id = moved
    own = memory.vault.add("bike lock", "0815-xyz")
    assert memory.import_files(export, vault_key=key).notes == ()
    assert [memory.vault.reveal(each) for each in (id, own.id)] == ["4711-abc", "0815-xyz"]
    assert memory.vault.rotate() == 2


@pytest.mark.parametrize("wrong_key", [None, "not the key"])
def test_without_the_key_the_rest_arrives_and_the_report_asks_for_it(moved, file_memory, wrong_key):
    export, key, id = moved
    (note,) = file_memory.import_files(export, vault_key=wrong_key).notes
    assert (note.outcome, "--vault-key" in note.reason) == ("warning", True)
    assert file_memory.search("bees")
    with pytest.raises(VaultError, match="--vault-key"):
        file_memory.vault.reveal(id)
    file_memory.import_files(export, vault_key=key)
    assert file_memory.vault.reveal(id) == "4711-abc"
    assert [note.outcome for note in file_memory.import_files(export).notes] == ["skipped"]


def test_the_commands_name_the_key_and_read_it_from_a_pipe(moved, keepsay, file_memory, tmp_path):
    export, key, id = moved
    assert "--vault-key" in keepsay("import", export).stdout
    keepsay("import", export, "--vault-key", input=key)
    assert file_memory.vault.reveal(id) == "4711-abc"
    for target in ("-", tmp_path / "again.jsonl"):
        assert str(tmp_path / "new" / "vault.key") in keepsay("export", target).stderr


def test_the_server_names_the_key_and_takes_it_in_a_header(moved, file_memory, file_store):
    export, key, id = moved
    with serving(file_store) as served, httpx.Client(base_url=served.url, headers=AUTHORIZED, timeout=60) as api:
        api.post("/v1/imports", content=export.read_bytes(), headers={"Keepsay-Vault-Key": key.strip()})
        assert file_memory.vault.reveal(id) == "4711-abc"
        assert "KEEPSAY_VAULT_KEY" in json.loads(api.get("/v1/export").text.partition("\n")[0])["vault"]


@pytest.fixture
def with_imports(open_memory, tmp_path):
    old = open_memory(tmp_path / "old.db")
    lines = [f"13/01/2026, 10:0{n} - Ana: Message {n}\n" for n in range(3)]
    for name, held in (("first.txt", lines[:2]), ("second.txt", lines)):
        (tmp_path / name).write_text("".join(held))
        old.import_files(tmp_path / name, me="Ana")
    old.export(tmp_path / "all.jsonl")
    return old.imports(), tmp_path / "all.jsonl"


def test_imports_can_be_listed_and_undone_after_a_move(with_imports, memory):
    past, export = with_imports
    for _ in range(2):
        memory.import_files(export)
        assert memory.imports() == past
    assert [(each.events, each.shared) for each in past] == [(1, 2), (2, 0)]
    assert [memory.undo_import(each.id) for each in reversed(past)] == [0, 3]


@pytest.mark.parametrize(("line", "damage"), [(0, {"imports": [{"id": 5}]}), (1, {"held_by": [["x", None]]})])
def test_a_damaged_history_is_refused(with_imports, file_memory, line, damage):
    export = with_imports[1]
    rows = [json.loads(each) for each in export.read_text().splitlines()]
    rows[line] |= damage
    export.write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(InputError, match="not as Keepsay wrote it"):
        file_memory.import_files(export)
