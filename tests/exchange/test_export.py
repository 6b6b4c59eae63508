import json
import os
import stat
import subprocess
import sys

import pytest

from keepsay import InputError


@pytest.fixture
def exported(open_memory, tmp_path):
    source = open_memory(tmp_path / "source.db", "ana")
    source.profile(names=["Ana"], timezone="Europe/Oslo")
    events = source.add_many({"text": f"Note {n}\u2028é", "ref": n, "metadata": {"n": "\ud800"}} for n in range(250))
    source.forget(events.pop().id)
    assert source.export(tmp_path / "ana.jsonl") == 250
    return events, tmp_path / "ana.jsonl"


def imported(memory, path, lines):
    path.with_name("edited.jsonl").write_text("".join(lines), encoding="utf-8")
    return memory.import_files(path.with_name("edited.jsonl"))


def lines_of(path):
    with path.open(encoding="utf-8") as file:
        return list(file)


def test_a_round_trip_keeps_everything_and_can_be_repeated(exported, memory):
    events, path = exported
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert memory.import_files(path).imported >= 249
    assert [memory.get(event.id) for event in events] == events
    assert memory.profile().timezone == "Europe/Oslo"
    assert memory.import_files(path).imported == 0
    assert memory.add("Again", ref=249).type == "tombstone"


def test_the_whole_profile_comes_along(open_memory, memory, tmp_path):
    source = open_memory(tmp_path / "source.db", "ana")
    order = {"title": "Order", "properties": {"number": {"type": "string"}}}
    chosen = source.profile(instructions="Keep order numbers.", record_types=[order])
    source.export(tmp_path / "ana.jsonl")
    memory.import_files(tmp_path / "ana.jsonl")
    assert (memory.profile().instructions, memory.profile().record_types) == (chosen.instructions, chosen.record_types)


def test_what_was_forgotten_since_the_export_stays_forgotten(exported, memory):
    _, path = exported
    memory.import_files(path)
    memory.forget(everything=True)
    memory.import_files(path)
    assert memory.status().events == 0


def test_a_cut_file_says_so_and_a_whole_one_completes_it(exported, file_memory):
    lines = lines_of(exported[1])
    assert "cut short" in str(imported(file_memory, exported[1], lines[:230]).notes)
    file_memory.import_files(exported[1])
    assert file_memory.status().events == 249


@pytest.mark.parametrize("damage", [{"id": "x"}, {"at": 5}, {"type": "spell"}, {"sequence": "1"}, {"text": ""}])
def test_a_damaged_line_is_named(exported, file_memory, damage):
    lines = lines_of(exported[1])
    lines[3] = json.dumps(json.loads(lines[3]) | damage) + "\n"
    with pytest.raises(InputError, match="Line 4"):
        imported(file_memory, exported[1], lines)


def test_a_newer_export_is_refused(file_memory, tmp_path):
    with pytest.raises(InputError, match="newer Keepsay"):
        imported(file_memory, tmp_path / "new", ['{"format": "keepsay", "version": 2}'])


def test_an_export_cannot_overwrite_the_store(file_memory, file_store):
    with pytest.raises(InputError, match="store itself"):
        file_memory.export(file_store)


def test_an_export_goes_through_a_link_and_leaves_it_a_link(file_memory, tmp_path):
    link, file = tmp_path / "link", tmp_path / "file"
    link.symlink_to(file)
    with pytest.raises(InputError, match="is a link"):
        file_memory.export(link)
    file.touch()
    file_memory.export(link)
    assert link.is_symlink()
    assert json.loads(lines_of(file)[-1]) == {"end": 0}


def test_standard_output_gets_the_export_alone_under_any_name(file_memory, file_store, tmp_path):
    file_memory.add("Zoë keeps bees.")
    link, file = tmp_path / "stdout", tmp_path / "redirected"
    link.symlink_to(file)
    file.write_text("earlier\n")
    with file.open("a") as output:
        command = [sys.executable, "-m", "keepsay", "export", link, "--store", file_store]
        subprocess.run(command, stdout=output, env=os.environ | {"KEEPSAY_EMBEDDER": "none"}, check=True)
    earlier, _, entry, end = lines_of(file)
    assert (earlier, json.loads(entry)["text"], json.loads(end)) == ("earlier\n", "Zoë keeps bees.", {"end": 1})


def test_every_operation_of_a_task_passes_the_checks_of_an_import(file_memory, tmp_path):
    task = file_memory.task("Sort the post", raw_tokens=20)
    for n in range(14):
        task.grow(f"read letter {n}", "A bill. " * 10)
        task.grow("file it", "My password is hunter22")
        task.compress(f"Paid ${n}99.")
    task.revise(task.maintain().return_to, "The sums were wrong.")
    task.finish(success=False, lesson="Use a calculator.")
    file_memory.vault.forget(file_memory.vault.list()[0].id)
    file_memory.export(tmp_path / "task.jsonl")
    lines = lines_of(tmp_path / "task.jsonl")
    assert {json.loads(line).get("payload", {}).get("op") for line in lines} == {
        None,
        "open",
        "step",
        "summary",
        "fold",
        "verdict",
        "revise",
        "finish",
        "experience",
    }
    other = file_memory.for_user("bo")
    assert not other.import_files(tmp_path / "task.jsonl").failed
    assert other.task(id=task.id).tree() == task.tree()
