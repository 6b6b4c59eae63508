import json
import os
import sys
from types import SimpleNamespace

import pytest

from keepsay import ImportNote, InputError
from tests.support.exports import write, zipped


class Calls:
    name = "calls"

    def recognises(self, file):
        return file.head.startswith("CALLS")

    def read(self, file):
        for line in file.lines():
            if line.startswith("!"):
                raise InputError("the log is broken here")
            if ":" in line:
                speaker, text = line.split(":")
                yield {"speaker": speaker, "text": text.strip()}


def yielding(*items, name="mine"):
    return SimpleNamespace(name=name, recognises=lambda file: True, read=lambda file: items)


def stored(memory):
    return sorted(event.text for event in memory.events(limit=1000).items)


@pytest.fixture
def any_file(tmp_path):
    return write(tmp_path / "data.bin", b"\xff\xfe\0")


def test_an_importer_gets_its_files_from_archives_and_leaves_the_rest(file_memory, tmp_path):
    members = {"a.txt": "CALLS\nAna: ok\nAna: ok\n", "b.txt": "A note.", "c.bin": b"\xfe\xfe"}
    report = file_memory.import_files(write(tmp_path / "a.zip", zipped(members)), importers=[Calls()])
    assert (report.formats, report.skipped) == ({"calls": 1, "text": 1}, 1)
    assert stored(file_memory) == ["A note.", "ok", "ok"]
    assert {(each.source, each.speaker) for each in file_memory.events(session="a").items} == {("calls", "Ana")}
    renamed = write(tmp_path / "longer.txt", members["a.txt"] + "Bo: bye\n")
    assert file_memory.import_files(renamed, importers=[Calls]).imported == 1
    assert file_memory.undo_import(report.id) == 1


def test_its_name_is_a_format(file_memory, tmp_path):
    path = write(tmp_path / "a.txt", "Ana: no heading")
    assert file_memory.import_files(path, importers=[Calls()], format="calls").formats == {"calls": 1}


def test_a_file_that_it_refuses_fails_alone(file_memory, tmp_path):
    write(tmp_path / "in/a.log", "CALLS\nAna: first\n!\nAna: lost")
    write(tmp_path / "in/b.log", "CALLS\nBo: second")
    report = file_memory.import_files(tmp_path / "in", importers=[Calls()])
    assert (report.failed_files, stored(file_memory)) == (1, ["first", "second"])


def test_notes_and_bad_items_are_reported(file_memory, any_file):
    notes = [ImportNote(outcome="skipped", reason="poll", count=2, where=("line 4",))] * 2
    bad = ["text", {"words": "x"}, {"text": "x", "at": "never"}, {"text": "x", "type": "tombstone"}]
    report = file_memory.import_files(any_file, importers=[yielding(*notes, *bad, {"text": "Kept."})])
    assert (report.imported, report.skipped, report.failed, report.failed_files) == (1, 4, 4, 0)
    assert report.notes[-1] == ImportNote(outcome="skipped", reason="poll", count=4, where=(f"{any_file}, line 4",))


def test_refs_documents_and_secrets_work_as_in_the_built_in_formats(file_memory, any_file):
    file_memory.import_files(any_file, importers=[yielding({"text": "Tusday at ten", "ref": "m1"})])
    items = [{"text": "My password is hunter2-Xq9!", "type": "document"}, {"text": "Tusday", "ref": "m1"}]
    assert file_memory.import_files(any_file, importers=[yielding(*items)]).updated == 1
    assert [event.type for event in file_memory.events().items if "password" in event.text] == ["document"]
    assert "hunter2" not in " ".join(stored(file_memory))


def test_a_stream_is_stored_while_it_is_read(file_memory, tmp_path):
    shares, held = [], []

    def read(file):
        with file.open() as stream:
            yield from ({"text": line.decode()} for line in stream)
        held.append(len(stored(file_memory)))

    path = write(tmp_path / "a.zip", zipped({"a.box": "".join(f"line {n}\n" for n in range(250))}))
    importer = SimpleNamespace(name="box", recognises=lambda file: file.path.suffix == ".box", read=read)
    file_memory.import_files(path, importers=[importer], progress=lambda share, _: shares.append(share))
    assert held[0] >= 200
    assert 0 < shares[0] < shares[1] < 1


@pytest.mark.parametrize(
    ("importers", "cause"),
    [
        (Calls(), "as a list"),
        ([object()], "not an importer"),
        ([yielding(name="pack:bees")], "cannot be named"),
        ([yielding(name="keepsay")], "cannot be named"),
    ],
)
def test_what_is_no_importer_is_refused(file_memory, any_file, importers, cause):
    with pytest.raises(InputError, match=cause):
        file_memory.import_files(any_file, importers=importers)


def test_installed_importers_serve_the_command_and_a_broken_one_is_a_warning(tmp_path, keepsay):
    module = 'name = "shout"\ndef recognises(file): return file.path.suffix == ".shout"\n'
    write(tmp_path / "site/shouting.py", module + 'def read(file): yield {"text": file.text().upper()}\n')
    write(tmp_path / "site/shouting-1.dist-info/METADATA", "Name: shouting\nVersion: 1\n")
    points = "[keepsay.importers]\nshout = shouting\nbroken = shouting:missing\n"
    write(tmp_path / "site/shouting-1.dist-info/entry_points.txt", points)
    installed = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path])}
    report = json.loads(keepsay("import", write(tmp_path / "a.shout", "bees"), "--json", env=installed).stdout)
    assert report["formats"] == {"shout": 1}
    assert "importer broken cannot be loaded" in report["notes"][0]["reason"]
    assert "BEES" in keepsay("search", "bees").stdout
