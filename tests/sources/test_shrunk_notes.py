def texts(memory):
    return sorted(event.text for event in memory.events().items)


def sections(count):
    return "".join(f"# Day {day}\n\nWalked {day} miles.\n\n" for day in range(count))


def test_a_note_that_lost_most_of_its_text_removes_nothing_without_the_users_word(file_memory, tmp_path):
    note = tmp_path / "walks.md"
    note.write_text(sections(12))
    file_memory.import_files(note)
    whole = texts(file_memory)
    note.write_text(sections(3))
    report = file_memory.import_files(note)
    assert texts(file_memory) == whole
    assert any("lost most" in each.reason for each in report.notes)
    assert file_memory.import_files(note, replace=True).removed == 9


def test_a_small_cut_is_an_edit_that_the_whole_file_undoes(file_memory, tmp_path):
    note = tmp_path / "walks.md"
    for count in (12, 10, 12):
        note.write_text(sections(count))
        file_memory.import_files(note)
        assert len(texts(file_memory)) == count
