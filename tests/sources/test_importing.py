import json

import pytest

from keepsay import InputError, NotFoundError
from tests.support.exports import NOON, chatgpt_conversation, pdf, write, zipped

CHAT = """\
14/03/26, 10:00 - Ana: I live in Oslo.
14/03/26, 10:01 - Bo: I am allergic to peanuts.
14/03/26, 10:02 - Ana: ok
14/03/26, 10:02 - Ana: ok
14/03/26, 10:03 - Bo: <Media omitted>
"""


def events(memory):
    return memory.events(limit=1000).items


def stored(memory):
    return sorted(event.text for event in events(memory))


def reasons(report, outcome):
    return " ".join(note.reason for note in report.notes if note.outcome == outcome)


def test_a_renamed_longer_export_adds_only_what_is_new(memory, tmp_path):
    old = zipped({"conversations.json": [chatgpt_conversation("a", "I keep bees", "Nice")], "chat.html": "<p>bees"})
    new = {
        "conversations-000.json": [chatgpt_conversation("a", "I keep bees", "Nice", "And goats")],
        "conversations-001.json": [],
        "user.json": {"id": "u"},
    }
    first = memory.import_files(write(tmp_path / "old.zip", old))
    assert (first.imported, first.formats) == (2, {"chatgpt": 1})
    assert memory.search("bees")[0].text == "I keep bees"
    second = memory.import_files([write(tmp_path / "new.zip", zipped(new))])
    assert (second.imported, second.failed) == (1, 0)
    assert stored(memory) == ["And goats", "I keep bees", "Nice"]


def test_equal_messages_survive_a_second_import(file_memory, tmp_path):
    assert file_memory.import_files(write(tmp_path / "a.txt", CHAT)).imported == 4
    longer = write(tmp_path / "b.txt", CHAT + "15/03/26, 09:00 - Ana: ok\n")
    assert file_memory.import_files(longer).imported == 1
    again = file_memory.import_files(longer)
    assert (again.id, again.imported, again.skipped) == (None, 0, 6)
    assert stored(file_memory).count("ok") == 3


def test_files_that_number_their_rows_alike_do_not_replace_each_other(file_memory, tmp_path):
    write(tmp_path / "in/a.csv", "id,speaker,text\n1,Ana,first")
    write(tmp_path / "in/b.csv", "id,speaker,text\n1,Ana,second")
    file_memory.import_files(tmp_path / "in")
    assert stored(file_memory) == ["first", "second"]


def test_only_the_users_own_words_are_facts_about_them(file_memory, tmp_path):
    write(tmp_path / "in/chat.txt", CHAT)
    write(tmp_path / "in/copy.txt", CHAT)
    write(tmp_path / "in/essay.md", "# A baker's life\nI am allergic to shellfish.")
    report = file_memory.import_files(tmp_path / "in", me="Ana")
    file_memory.consolidate()
    assert (file_memory.profile().names, reasons(report, "warning")) == (("Ana",), "")
    core = " ".join(record.text for record in file_memory.records("core").items)
    assert "Oslo" in core
    assert "allergic" not in core


def test_the_user_is_told_when_no_speaker_is_them(file_memory, tmp_path):
    chat = write(tmp_path / "chat.txt", CHAT)
    assert "(Ana, Bo), import again with --me" in reasons(file_memory.import_files(chat), "warning")
    assert "keepsay rebuild" in reasons(file_memory.import_files(chat, me=["ana"]), "warning")


def test_times_are_in_the_users_zone(file_memory, tmp_path):
    file_memory.profile(timezone="Pacific/Auckland")
    file_memory.import_files(write(tmp_path / "a.json", [{"text": "Dentist today", "at": NOON}]))
    assert events(file_memory)[0].at.isoformat() == "2026-03-05T00:00:00+13:00"


def test_a_daily_logs_tomorrow_is_the_day_after_its_name(file_memory, tmp_path):
    file_memory.import_files(write(tmp_path / "memory/2024-02-29.md", "- dentist tomorrow"))
    file_memory.consolidate()
    assert "1 March 2024" in file_memory.context("dentist").text


def test_an_edited_note_updates_what_came_from_it(memory, tmp_path):
    notes = tmp_path / "notes"
    write(notes / "2024-02-29.md", "- dentist tomorrow\n- lunch in Rome\n")
    write(notes / "plan.md", "# Plan\nShip in May.")
    memory.import_files(notes)
    write(notes / "2024-02-29.md", "- woke early\n- dentist tomorrow\n- lunch in Oslo\n")
    report = memory.import_files(notes / "2024-02-29.md")
    assert (report.imported, report.removed, report.skipped) == (2, 1, 1)
    assert stored(memory) == ["Plan\nShip in May.", "dentist tomorrow", "lunch in Oslo", "woke early"]
    write(notes / "2024-02-29.md", "- lunch in Rome\n")
    memory.import_files(notes)
    assert stored(memory) == ["Plan\nShip in May.", "lunch in Rome"]


def test_text_that_moves_between_files_stays_and_follows_its_new_file(file_memory, tmp_path):
    write(tmp_path / "in/a.md", "# One\nkept\n# Two\nmoved")
    file_memory.import_files(tmp_path / "in")
    write(tmp_path / "in/a.md", "# One\nkept")
    moved = write(tmp_path / "in/b.md", "# Two\nmoved")
    report = file_memory.import_files(tmp_path / "in")
    assert (report.imported, report.removed) == (0, 0)
    file_memory.import_files(write(moved, "# Two\nedited"))
    assert stored(file_memory) == ["One\nkept", "Two\nedited"]


def test_a_second_scan_under_one_name_leaves_the_first(file_memory, tmp_path):
    for text in ("A lease.", "A will."):
        file_memory.import_files(write(tmp_path / "scan.pdf", pdf(text)))
    assert stored(file_memory) == ["A lease.", "A will."]


def test_a_note_that_cannot_be_read_loses_nothing(file_memory, tmp_path):
    write(tmp_path / "in/a.md", "first")
    write(tmp_path / "in/b.md", "second")
    file_memory.import_files(tmp_path / "in")
    write(tmp_path / "in/a.md", "café au lait".encode("cp1252"))
    assert file_memory.import_files(tmp_path / "in").failed_files == 1
    assert stored(file_memory) == ["first", "second"]
    file_memory.import_files(tmp_path / "in", encoding="cp1252")
    assert stored(file_memory) == ["café au lait", "second"]


def test_undo_removes_one_import_and_restores_what_it_replaced(memory, tmp_path):
    memory.add("Said directly")
    memory.import_files(write(tmp_path / "a.json", [{"ref": "m1", "text": "Tusday"}]))
    path = write(tmp_path / "b.json", [{"ref": "m1", "text": "Tuesday"}, {"text": "More"}])
    second = memory.import_files(path)
    assert (second.imported, second.updated) == (2, 1)
    newest, _ = memory.imports()
    assert (newest.id, newest.events, newest.paths, newest.finished) == (second.id, 2, (str(path),), True)
    with pytest.raises(NotFoundError):
        memory.for_user("bo").undo_import(second.id)
    assert memory.undo_import(second.id[:6]) == 2
    assert (stored(memory), len(memory.imports())) == (["Said directly", "Tusday"], 1)
    assert memory.import_files(path).imported == 2


def test_what_was_forgotten_stays_forgotten(file_memory, tmp_path):
    chat = write(tmp_path / "chat.txt", CHAT)
    file_memory.import_files(chat)
    file_memory.forget(next(event.id for event in events(file_memory) if "Oslo" in event.text))
    for dry_run in (True, False):
        report = file_memory.import_files(chat, dry_run=dry_run)
        assert (report.imported, "forgotten earlier" in reasons(report, "skipped")) == (0, True)


def test_forgetting_everything_leaves_no_file_name(file_memory, file_store, tmp_path):
    file_memory.import_files(write(tmp_path / "divorce-papers.txt", "Signed."))
    file_memory.forget(everything=True)
    file_memory.close()
    assert not any(b"divorce" in path.read_bytes() for path in (tmp_path / "store").iterdir())


def test_a_dry_run_counts_as_the_import_will_and_changes_nothing(file_memory, tmp_path):
    write(tmp_path / "in/a.md", "# Wifi\nMy password is hunter2-Xq9!\n# Old\ngone")
    file_memory.import_files(tmp_path / "in")
    before = stored(file_memory)
    assert "hunter2" not in " ".join(before)
    write(tmp_path / "in/a.md", "# Wifi\nMy password is hunter2-Xq9!\n# New\nhere")
    write(tmp_path / "in/chat.txt", CHAT)
    write(tmp_path / "in/copy.txt", CHAT)
    dry = file_memory.import_files(tmp_path / "in", me="Ana", dry_run=True)
    assert (stored(file_memory), file_memory.profile().names, dry.id) == (before, (), None)
    real = file_memory.import_files(tmp_path / "in", me="Ana")
    assert vars(dry) == vars(real) | {"id": None}
    assert (real.imported, real.removed) == (5, 1)


def test_an_interrupted_import_is_finished_by_running_it_again(file_memory, tmp_path):
    def interrupt(done, imported):
        raise KeyboardInterrupt

    chat = write(tmp_path / "chat.txt", "14/03/26, 10:02 - Ana: ok\n" * 150)
    with pytest.raises(KeyboardInterrupt):
        file_memory.import_files(chat, progress=interrupt)
    (past,) = file_memory.imports()
    assert 0 < past.events < 150
    assert not past.finished
    shares = []
    assert file_memory.import_files(chat, progress=lambda done, _: shares.append(done)).imported == 150 - past.events
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_a_cut_off_export_keeps_what_came_before_the_cut(file_memory, tmp_path):
    whole = json.dumps([chatgpt_conversation("a", "kept"), chatgpt_conversation("b", "cut")])
    report = file_memory.import_files(write(tmp_path / "a.json", whole[:-60]))
    assert (stored(file_memory), report.failed_files) == (["kept"], 1)


def test_a_record_past_a_limit_fails_alone(file_memory, tmp_path):
    report = file_memory.import_files(write(tmp_path / "a.json", [{"text": "a", "speaker": "x" * 501}, {"text": "b"}]))
    assert (stored(file_memory), report.failed, report.failed_files) == (["b"], 1, 0)


def test_a_format_given_for_a_folder_holds_only_for_files_that_could_be_in_it(file_memory, tmp_path):
    write(tmp_path / "in/ideas.md", "- sail more")
    write(tmp_path / "in/ideas.note", "- read more")
    write(tmp_path / "in/photo.png", b"\x89PNG\r\n")
    write(tmp_path / "in/blob.bin", b"\xfe\xfe\x01")
    report = file_memory.import_files(tmp_path / "in", format="journal")
    assert (report.formats, report.skipped, report.failed) == ({"journal": 2}, 2, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"paths": "missing.txt"}, "no file or folder at missing.txt"),
        ({"paths": []}, "Give the path"),
        ({"paths": None}, "Give the path"),
        ({"paths": "odd.json"}, "odd.json: unknown format of JSON.*--format"),
        ({"paths": "empty"}, "no files"),
        ({"format": "word"}, "one of audio, chatgpt"),
        ({"format": "csv"}, "no header row"),
        ({"encoding": "hex"}, "not an encoding"),
        ({"date_order": "us"}, "dmy, mdy"),
        ({"me": [""]}, "name is empty"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(file_memory, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "chat.txt", CHAT)
    write(tmp_path / "odd.json", {"name": "shop"})
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=cause):
        file_memory.import_files(**{"paths": "chat.txt", "me": "Ana"} | arguments)
    assert (stored(file_memory), file_memory.profile().names, file_memory.imports()) == ([], (), [])


def test_keepsays_own_export_is_restored_with_its_ids(file_memory, open_memory, tmp_path):
    event = file_memory.add("I keep bees")
    file_memory.export(tmp_path / "backup.jsonl")
    other = open_memory(str(tmp_path / "other.db"))
    assert other.import_files(tmp_path / "backup.jsonl", dry_run=True).imported == 1
    assert other.import_files(tmp_path / "backup.jsonl").imported == 1
    assert other.get(event.id).text == "I keep bees"
    assert other.import_files(tmp_path / "backup.jsonl", dry_run=True).imported == 0
