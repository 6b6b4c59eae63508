"""Importing again, or undoing, takes away only what the user meant it to."""

import json
import random
import subprocess
import sys
import warnings
import zipfile
from contextlib import suppress

import pytest

from keepsay import InputError
from tests.support.exports import NOON, chatgpt_conversation, write, zipped


def stored(memory):
    return sorted(event.text for event in memory.events(limit=1000).items)


def warned(report):
    return " ".join(note.reason for note in report.notes if note.outcome == "warning")


def chat(numbers):
    return "".join(f"14/03/26, {n // 60:02}:{n % 60:02} - Ana: message {n}\n" for n in numbers)


def said(numbers):
    return sorted(f"message {n}" for n in numbers)


def test_notes_of_one_name_in_two_folders_both_stay(file_memory, tmp_path):
    for folder in ("home", "work"):
        file_memory.import_files(write(tmp_path / folder / "notes.md", f"About {folder}."))
    assert stored(file_memory) == ["About home.", "About work."]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse names that are not Unicode")
def test_names_that_are_shown_alike_are_different_files(file_memory, tmp_path):
    for name, text in (("caf\udce9.md", "One."), ("caf\udce8.md", "Two.")):
        file_memory.import_files(write(tmp_path / name, text))
    assert stored(file_memory) == ["One.", "Two."]


def test_another_archive_at_the_same_path_replaces_only_on_the_users_word(memory, tmp_path):
    memory.import_files(write(tmp_path / "export.zip", zipped({"notes.md": "About bees."})))
    path = write(tmp_path / "export.zip", zipped({"notes.md": "About boats."}))
    assert "--replace" in warned(memory.import_files(path))
    assert "--replace" in warned(memory.import_files(path))
    assert stored(memory) == ["About bees.", "About boats."]
    assert memory.import_files(path, replace=True).removed == 1
    assert stored(memory) == ["About boats."]


def test_an_edited_note_in_the_same_archive_is_updated(file_memory, tmp_path):
    for month in ("May", "June"):
        file_memory.import_files(write(tmp_path / "a.zip", zipped({"plan.md": f"# Who\nBo\n# When\n{month}"})))
    assert stored(file_memory) == ["When\nJune", "Who\nBo"]


def test_members_of_one_name_all_stay(file_memory, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, text in (("a.md", "One."), ("a.md", "Two."), ("../a.md", "Three.")):
            archive.writestr(name, text)
    for _ in range(2):
        file_memory.import_files(tmp_path / "a.zip", replace=True)
        assert stored(file_memory) == ["One.", "Three.", "Two."]


def test_a_part_stays_until_the_last_file_that_has_it_loses_it(memory, tmp_path):
    for name in "ab":
        memory.import_files(write(tmp_path / f"{name}.md", f"# Shared\ntext\n# Own\n{name}"))
    assert memory.import_files(write(tmp_path / "b.md", "# Own\nb")).removed == 0
    assert "Shared\ntext" in stored(memory)
    assert memory.import_files(write(tmp_path / "a.md", "# Own\na")).removed == 1
    assert stored(memory) == ["Own\na", "Own\nb"]


WORDS = ["we keep bees behind the barn", "the boat is in berth twelve", "lunch is at noon on Friday"]
ROWS = [{"ref": f"m{n}", "speaker": "Ana", "text": text} for n, text in enumerate(WORDS)]
EXPORTS = {
    "chat.txt": "".join(f"14/03/26, 10:0{n} - Ana: {text}\n" for n, text in enumerate(WORDS)),
    "call.txt": "WEBVTT\n\n" + "".join(f"0{n}:00.000 --> 0{n}:09.000\n<v P{n}>{w}\n\n" for n, w in enumerate(WORDS)),
    "conversations.json": json.dumps([chatgpt_conversation(str(n), text) for n, text in enumerate(WORDS)]),
    "rows.jsonl": "".join(json.dumps(row) + "\n" for row in ROWS),
    "rows.csv": "ref,speaker,text\n" + "".join(f'm{n},Ana,"{text}"\n' for n, text in enumerate(WORDS)),
    "plain.csv": "ref,speaker,text\n" + "".join(f"m{n},Ana,{text}\n" for n, text in enumerate(WORDS)),
    "page.html": "<html><body>" + "".join(f"<h1>{n}</h1><p>{text}</p>" for n, text in enumerate(WORDS)) + "</body>",
    "notes.zip": zipped({"a.md": "\n\n".join(WORDS)}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_damaged_copy_of_an_export_removes_nothing(file_memory, tmp_path, name):
    path = write(tmp_path / name, EXPORTS[name])
    file_memory.import_files(path)
    good, whole = set(stored(file_memory)), path.read_bytes()
    cuts = random.Random(1).sample(range(len(whole)), 12)
    copies = [b"", b"Sorry, this download has expired.", *(whole[:cut] for cut in cuts)]
    copies += [whole[:cut] + b"\xff\xfe" + whole[cut + 2 :] for cut in cuts[:3]]
    copies += [whole[:cut] + bytes(len(whole) - cut) for cut in cuts[:6]]
    for copy in copies:
        with suppress(InputError):
            file_memory.import_files(write(path, copy))
        assert good <= set(stored(file_memory)), copy


@pytest.mark.parametrize("ending", ['{"ref": "m9", "te', '{"text": "x", "at": "never"}\n'])
def test_a_file_with_a_fault_adds_what_is_new_and_replaces_nothing(memory, tmp_path, ending):
    memory.import_files(write(tmp_path / "a.jsonl", EXPORTS["rows.jsonl"]))
    lines = json.dumps(ROWS[0] | {"text": "we keep b###"}) + '\n{"text": "new"}\n'
    for dry_run in (True, False):
        report = memory.import_files(write(tmp_path / "b.jsonl", lines + ending), dry_run=dry_run, replace=True)
        assert (report.imported, report.updated, "left as it is" in warned(report)) == (1, 0, True)
    assert stored(memory) == sorted([*WORDS, "new"])


def test_a_slack_edit_is_not_reverted_when_the_day_that_holds_it_is_damaged(file_memory, tmp_path):
    first = {"type": "message", "user": "U1", "ts": f"{NOON}.1", "text": "Tusday"}
    edit = {"type": "message", "subtype": "message_changed", "ts": f"{NOON}.2", "message": first | {"text": "Tuesday"}}
    write(tmp_path / "slack/general/2026-03-04.json", [first])
    later = write(tmp_path / "slack/general/2026-03-05.json", [edit])
    file_memory.import_files(tmp_path / "slack")
    write(later, later.read_text()[:-20])
    assert file_memory.import_files(tmp_path / "slack").failed_files == 1
    assert stored(file_memory) == ["Tuesday"]


def test_a_note_that_stops_in_the_middle_of_a_line_is_taken_for_cut_short(file_memory, tmp_path):
    path = write(tmp_path / "a.md", "# Shop\nmilk and eggs\n# Call\nBo\n")
    file_memory.import_files(path)
    assert "--replace" in warned(file_memory.import_files(write(path, "# Shop\nmilk and e")))
    assert {"Shop\nmilk and eggs", "Call\nBo"} <= set(stored(file_memory))
    file_memory.import_files(write(path, "# Shop\nmilk\n"))
    assert stored(file_memory) == ["Shop\nmilk"]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_undo_memory_holds_what_the_remaining_imports_held(memory, tmp_path, seed):
    chance, held = random.Random(seed), {}
    for number in range(10):
        if held and chance.random() < 0.35:
            memory.undo_import(id := chance.choice(list(held)))
            del held[id]
        else:
            numbers = range(start := chance.randrange(6), start + chance.randint(1, 6))
            held[memory.import_files(write(tmp_path / f"{number}.txt", chat(numbers))).id] = numbers
        assert stored(memory) == said(set().union(*held.values()))
        listed = {past.id: past.events + past.shared for past in memory.imports()}
        assert listed == {id: len(numbers) for id, numbers in held.items()}


def test_a_later_export_at_the_same_path_keeps_what_it_held(memory, tmp_path):
    first = memory.import_files(write(tmp_path / "chat.txt", chat(range(4))))
    assert memory.import_files(tmp_path / "chat.txt").id is None
    second = memory.import_files(write(tmp_path / "chat.txt", chat(range(2, 4))))
    assert (memory.undo_import(first.id), stored(memory)) == (2, said([2, 3]))
    assert (memory.undo_import(second.id), stored(memory), memory.imports()) == (2, [], [])


def test_undo_keeps_what_came_from_another_store(file_memory, open_memory, tmp_path):
    other = open_memory(str(tmp_path / "other.db"))
    other.import_files(write(tmp_path / "first.json", [{"ref": "m1", "text": "Tuesday"}]))
    file_memory.sync(tmp_path / "other.db")
    report = file_memory.import_files(write(tmp_path / "a.json", [{"ref": "m1", "text": "Tuesday"}, {"text": "More"}]))
    assert (file_memory.undo_import(report.id), stored(file_memory)) == (1, ["Tuesday"])


@pytest.mark.parametrize("after", [100, 250])
def test_an_import_that_is_undone_while_it_runs_stops_and_leaves_nothing(memory, tmp_path, after):
    counts = []

    def undo(share, imported):
        counts.append(imported)
        if imported >= after and (running := memory.imports()):
            memory.undo_import(running[0].id)

    report = memory.import_files(write(tmp_path / "chat.txt", chat(range(250))), progress=undo)
    assert (report.id, report.imported, "undone" in warned(report)) == (None, 0, True)
    assert (stored(memory), memory.imports(), max(counts) < after + 100) == ([], [], True)
    assert memory.import_files(tmp_path / "chat.txt").imported == 250


def test_another_process_can_undo_a_running_import(file_memory, file_store, tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")

    def undo(share, imported):
        for running in file_memory.imports():
            command = ["keepsay", "import", "--undo", running.id, "--store", file_store, "--user", file_memory.user]
            subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)

    report = file_memory.import_files(write(tmp_path / "chat.txt", chat(range(250))), progress=undo)
    assert ("undone" in warned(report), stored(file_memory), file_memory.imports()) == (True, [], [])
