import logging
from pathlib import Path

import pytest

from keepsay import NotFoundError, VaultError
from tests.support.embedders import WordEmbedder
from tests.support.llm import ScriptedLLM

KEY = "sk-proj-q7Lm2Xv9Rt4Bn8Kc1Zp6Wd3Hy5Fg0Js"
PASSWORD = "Tr0ub4dorHeron"
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
SETUP = (
    f"export OPENAI_API_KEY={KEY}\nThe database is postgresql://ana:{PASSWORD}@db/app, a risk-based fix in {COMMIT}."
)


def revealed(memory):
    return sorted(memory.vault.reveal(item.id) for item in memory.vault.list())


def test_credentials_leave_a_placeholder_and_the_rest_stays(memory):
    event = memory.add(SETUP)
    key, password = sorted(memory.vault.list(), key=lambda item: item.type)
    assert event.text == SETUP.replace(KEY, f"[vault:{key.id}]").replace(PASSWORD, f"[vault:{password.id}]")
    assert (key.caption, key.sensitivity, key.sources) == ("export OPENAI_API_KEY=…", "high", (event.id,))
    assert memory.vault.reveal(key.id) == KEY
    assert memory.vault.reveal(f"[vault:{password.id}]") == PASSWORD


def test_no_credential_reaches_disk_logs_models_or_exports(open_memory, file_store, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    embedder, llm = WordEmbedder(), ScriptedLLM("I do not know.")
    memory = open_memory(llm=llm, embedder=embedder)
    memory.add(SETUP, metadata={"login": {"password": PASSWORD}, "notes": [KEY]}, ref=f"https://x.test/?token={KEY}")
    memory.add_many([{"role": "assistant", "content": f"Use {KEY} then."}])
    memory.remember(f"The deploy key is {KEY}")
    memory.task(f"Deploy with {KEY}").grow(f"login --password {PASSWORD}", f"issued {KEY}")
    memory.consolidate()
    shown = [memory.search(f"is {KEY} valid?"), memory.context(f"my password is {PASSWORD}, right?")]
    shown.append(memory.ask(f"Where did I use {KEY}?").hits)
    memory.export(tmp_path / "export.jsonl")

    assert llm.requests
    files = [*Path(file_store).parent.iterdir(), tmp_path / "export.jsonl"]
    seen = [*embedder.texts, *(request.text for request in llm.requests), caplog.text, repr(shown)]
    seen += (path.read_bytes().decode("latin-1") for path in files if not path.name.endswith("-shm"))
    for secret in (KEY[8:], PASSWORD):
        assert not [text[:200] for text in seen if secret.lower() in text.lower()]
    assert revealed(memory) == [PASSWORD, KEY]


def test_a_repeated_value_is_one_item_that_goes_with_its_last_event(memory):
    first = memory.add(f"The zebra service takes {KEY}", at="2026-01-01")
    second = memory.add(f"The otter service takes {KEY}", at="2026-01-02")
    assert [item.sources for item in memory.vault.list()] == [(first.id, second.id)]
    memory.forget(first.id)
    (item,) = memory.vault.list()
    assert (item.caption, memory.vault.reveal(item.id)) == ("The otter service takes …", KEY)
    memory.forget(second.id)
    with pytest.raises(NotFoundError):
        memory.vault.reveal(item.id)


def test_a_ref_repeats_only_with_the_same_value_even_after_a_rotation(file_memory):
    event = file_memory.add(f"My password is {PASSWORD}", ref="1")
    file_memory.vault.rotate()
    assert file_memory.add(f"My password is {PASSWORD}", ref="1").id == event.id
    assert file_memory.add(f"My password is {PASSWORD}2", ref="1").id != event.id


def test_an_export_restores_values_under_the_same_key(open_memory, file_memory, tmp_path):
    file_memory.add(SETUP)
    file_memory.vault.add("Gym locker", "17-04-33", sensitivity="medium")
    file_memory.export(tmp_path / "export.jsonl")
    restored = open_memory(tmp_path / "new.db")
    restored.import_files(tmp_path / "export.jsonl")
    restored.rebuild()
    assert restored.vault.list() == file_memory.vault.list()
    assert revealed(restored) == ["17-04-33", PASSWORD, KEY]


def test_users_do_not_share_items_or_their_ids(memory):
    other = memory.for_user("bo")
    memory.add(KEY)
    (item,) = memory.vault.list()
    other.add(f"Look at [vault:{item.id}]")
    with pytest.raises(VaultError, match="stayed on the device"):
        other.vault.reveal(item.id)
    assert item.id not in other.add(KEY).text
