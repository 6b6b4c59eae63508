from pathlib import Path

import pytest

from keepsay import InputError, NotFoundError, VaultError

VALUE = "Tr0ub4dor-Heron"
KEY = "sk-proj-q7Lm2Xv9Rt4Bn8Kc1Zp6Wd3Hy5Fg0Js"


def on_disk(store):
    files = [path for path in Path(store).parent.iterdir() if not path.name.endswith("-shm")]
    return b"".join(path.read_bytes() for path in files).lower()


def test_a_value_is_sealed_wherever_its_batch_repeats_it(memory):
    texts = [f"Shall I try {VALUE}?", f"My password is {VALUE}. Yes, {VALUE}", f"Got it: **{VALUE}**"]
    events = memory.add_many([{"text": text} for text in texts])
    (item,) = memory.vault.list()
    assert [event.text for event in events] == [text.replace(VALUE, f"[vault:{item.id}]") for text in texts]


def test_a_later_repeat_is_sealed_by_any_process_until_the_value_is_forgotten(store, open_memory):
    memory, elsewhere = open_memory(store), open_memory(store)
    elsewhere.add("My PIN is 4821")
    item = memory.vault.add("Router", VALUE)
    echo = elsewhere.add(f"I typed {VALUE} for you.", role="assistant", metadata={"typed": [VALUE]})
    assert (echo.text, echo.metadata) == (f"I typed [vault:{item.id}] for you.", {"typed": [f"[vault:{item.id}]"]})
    assert VALUE in memory.for_user("bo").add(f"I typed {VALUE}").text
    memory.vault.forget(item.id)
    assert VALUE in elsewhere.add(f"A band called {VALUE}").text


def test_an_ordinary_word_is_sealed_only_where_it_means_the_password(file_memory):
    file_memory.add("my password is butterfly", at="2026-01-01T10:00")
    for text, role, at, is_sealed in [
        ("Noted: butterfly.", "assistant", "2026-01-01T10:01", True),
        ("I saw a butterfly.", "user", "2026-01-01T10:02", False),
        ("The monarch is a butterfly.", "assistant", "2026-03-01", False),
        ("Try butterfly to log in.", "assistant", "2026-03-01", True),
    ]:
        assert ("butterfly" not in file_memory.add(text, role=role, at=at).text) == is_sealed, text


def test_earlier_copies_are_blanked_and_their_ref_can_still_be_edited(memory):
    early = memory.add(f"Try {VALUE} on the router.", ref="1")
    memory.consolidate()
    memory.add(f"The password is {VALUE}")
    assert memory.get(early.id).text == f"Try {'█' * len(VALUE)} on the router."
    assert memory.add("Try the other router.", ref="1").text == "Try the other router."


@pytest.mark.parametrize("by_hand", [False, True])
def test_earlier_copies_in_metadata_steps_and_old_versions_are_blanked_in_every_store(
    memory, open_memory, tmp_path, by_hand
):
    blanks, other = "█" * len(VALUE), open_memory(tmp_path / "other.db")
    noted = memory.add("Noted.", metadata={"z": f"{KEY}\r\n{VALUE} ok", "a": [1, "kept", VALUE]})
    task = memory.task("Mend the router")
    task.grow(f"type {VALUE}", f"{VALUE} was accepted")
    old = memory.add(f"Try {VALUE}.", ref="1")
    memory.add("Try again.", ref="1")
    memory.sync(tmp_path / "other.db")
    memory.vault.add("Router", VALUE) if by_hand else memory.add(f"The password is {VALUE}")
    memory.vault.forget(memory.vault.search("API key")[0].id)
    memory.sync(tmp_path / "other.db")
    memory.export(tmp_path / "export.jsonl")
    assert VALUE not in (tmp_path / "export.jsonl").read_text()
    moved = open_memory(tmp_path / "moved.db")
    moved.import_files(tmp_path / "export.jsonl")
    for each in (memory, other, moved):
        assert each.get(noted.id).metadata == {"z": f"[vault]\r\n{blanks} ok", "a": [1, "kept", blanks]}
        assert f"type {blanks}\n= {blanks} was accepted" in each.task(id=task.id).state().text
        assert [event.text for event in each.history(old.id)] == [f"Try {blanks}.", "Try again."]


def test_the_list_of_imports_holds_no_credential_from_a_name(file_memory, tmp_path):
    (tmp_path / f"key {KEY}.md").write_text("For the staging server.")
    file_memory.import_files(tmp_path / f"key {KEY}.md")
    assert file_memory.imports()[0].paths == (str(tmp_path / "key [vault].md"),)


def test_a_files_name_leaves_the_disk_with_its_last_event(open_memory, tmp_path):
    (tmp_path / "divorce.md").write_text("# Lawyer\n\nTuesday.\n\n# Bank\n\nFriday.")
    (tmp_path / "store").mkdir()
    memory = open_memory(tmp_path / "store" / "memory.db")
    memory.import_files(tmp_path / "divorce.md")
    first, second = memory.events().items
    memory.forget(first.id)
    assert len(memory.imports()) == 1
    memory.forget(second.id)
    memory.close()
    assert b"divorce" not in on_disk(tmp_path / "store" / "memory.db")


def test_the_reason_for_a_reveal_holds_no_sealed_value(memory):
    memory.vault.reveal(memory.vault.add("Router", VALUE).id, reason=f"{VALUE} was refused")
    assert memory.vault.audit()[0].detail == "[vault] was refused"


def test_a_value_expires_with_its_message(memory):
    event = memory.add(f"The password is {VALUE}", expires_at="2020-01-01")
    with pytest.raises(NotFoundError):
        memory.vault.reveal(event.text.split()[-1])
    memory.add(f"The password is {VALUE}", expires_at="2020-01-01")
    assert memory.vault.list() == []


def test_a_known_value_is_sealed_as_the_name_of_a_field(memory):
    item = memory.vault.add("Router", VALUE)
    assert memory.add("Tried.", metadata={VALUE: True}).metadata == {f"[vault:{item.id}]": True}


def test_a_pack_holds_no_value_that_came_in_clear_from_another_store(open_memory, file_memory, tmp_path):
    file_memory.vault.add("Router", VALUE)
    open_memory(tmp_path / "other.db").add(f"The router took {VALUE} at last.")
    file_memory.sync(tmp_path / "other.db")
    file_memory.packs.create(tmp_path / "router.pack", file_memory.packs.choose(everything=True, sources=True))
    friend = file_memory.for_user("bo")
    friend.packs.add(tmp_path / "router.pack")
    assert [hit.text for hit in friend.search("router took")][:1] == ["The router took [vault] at last."]


@pytest.mark.parametrize("label", ["session", "scope", "speaker"])
def test_a_label_is_sealed_and_still_filters(memory, label):
    mine, other = {label: f"deploy {KEY}"}, {label: f"deploy {KEY}2"}
    event = memory.add("The otters are fed.", **mine)
    memory.add("The otters are asleep.", **other)
    assert KEY not in repr(event)
    for where in (mine, {label: getattr(event, label)}):
        assert [hit.text for hit in memory.search("otters", **where)] == [event.text]
    if label != "speaker":
        assert memory.events(**mine).items == [event]
        assert memory.forget(**mine) == 1
        assert len(memory.vault.list()) == 1


def test_a_sealed_label_filters_after_an_export_and_says_when_the_key_is_wrong(
    open_memory, file_memory, tmp_path, monkeypatch
):
    file_memory.add("Before.", session=KEY)
    file_memory.export(tmp_path / "export.jsonl")
    moved = open_memory(tmp_path / "moved.db")
    moved.import_files(tmp_path / "export.jsonl")
    moved.add("After.", session=KEY)
    assert [event.text for event in moved.events(session=KEY).items] == ["Before.", "After."]
    monkeypatch.setenv("KEEPSAY_VAULT_KEY", "wrong")
    with pytest.raises(VaultError):
        open_memory(tmp_path / "moved.db").forget(session=KEY)


def test_headings_and_labels_never_reach_the_disk_and_forget_takes_their_pointers(file_memory, file_store, tmp_path):
    (tmp_path / "note.md").write_text(f"# Wifi password: {VALUE}\n\nThe router is in the hall.\n")
    file_memory.import_files(tmp_path / "note.md")
    file_memory.add("Deployed.", session=KEY, scope=KEY, speaker=KEY, ref=KEY)
    file_memory.consolidate()
    assert not any(part in on_disk(file_store) for part in (b"tr0ub4dor", KEY[8:].lower().encode()))
    for item in file_memory.vault.list():
        file_memory.vault.forget(item.id)
    assert file_memory.vault.list() == []
    assert "[vault:" not in repr(file_memory.events().items)


def test_each_caption_is_an_item_and_adding_lowers_nothing(memory):
    said = memory.add(f"My bank password is {VALUE}")
    bank = memory.vault.add("Bank", VALUE)
    guest = memory.vault.add("Guest network", VALUE, sensitivity="low")
    assert memory.vault.add("Bank", VALUE, sensitivity="low").id == bank.id
    assert {item.caption: item.sensitivity for item in memory.vault.list()} == {"Bank": "high", "Guest network": "low"}
    assert bank.id in said.text
    assert bank.id in memory.add(f"Again: {VALUE}").text
    memory.vault.forget(guest.id)
    assert memory.vault.reveal(bank.id) == VALUE


def test_a_sensitivity_that_a_sync_changes_is_audited(open_memory, file_memory, tmp_path):
    item, other = file_memory.vault.add("Bank", VALUE), open_memory(tmp_path / "other.db")
    file_memory.sync(tmp_path / "other.db", vault=True)
    other.vault.set_sensitivity(item.id, "low")
    file_memory.sync(tmp_path / "other.db")
    assert [access.detail for access in file_memory.vault.audit()] == ["low", "high"]


def test_a_value_comes_back_exactly_or_is_refused(memory):
    for value in [" padded\t", "one\r\ntwo\n\n", "nul\0esc\x1b", "e\u0301 ﬁ 🔑"]:
        assert memory.vault.reveal(memory.vault.add("Odd", value).id) == value
    with pytest.raises(InputError, match="Unicode"):
        memory.vault.add("Odd", "half \ud800")
