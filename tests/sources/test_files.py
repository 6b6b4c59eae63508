import os

import pytest

from keepsay import InputError
from keepsay._sources import json_records, walk
from keepsay._sources.files import File
from keepsay._sources.formats import Formats
from keepsay._sources.walk import Unreadable
from tests.support.exports import read, texts, tree, write, zipped


def walked(path):
    return [(str(each.path.relative_to(path.parent)), getattr(each, "reason", None)) for each in tree(path)]


def test_folders_and_archives_are_walked_in_place(tmp_path):
    write(tmp_path / "in/a.zip", zipped({"b/inner.zip": zipped({"c.txt": "c"}), "__MACOSX/x": "x", "../up.txt": "u"}))
    write(tmp_path / "in/.git/config", "hidden")
    write(tmp_path / "in/report.docx", zipped({"[Content_Types].xml": "<a/>"}))
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/dangling").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "in/pipe")
    found = [name for name, _ in walked(tmp_path / "in")]
    assert found == ["in/a.zip/up.txt", "in/a.zip/b/inner.zip/c.txt", "in/report.docx"]
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_weights_add_up_to_the_bytes_on_disk(tmp_path):
    found = tree(write(tmp_path / "a.zip", zipped({"a.txt": "a" * 900, "b.zip": zipped({"c.txt": "c"})})))
    assert sum(file.weight for file in found) == pytest.approx(found.weight) == found.path.stat().st_size


def test_archives_past_the_limits_are_refused(tmp_path, monkeypatch):
    nested = "text"
    for _ in range(walk.MAX_ARCHIVE_DEPTH + 1):
        nested = zipped({"z": nested})
    assert "nested more than 3 deep" in walked(write(tmp_path / "deep.zip", nested))[0][1]
    monkeypatch.setattr(walk, "MAX_TEXT_BYTES", 1000)
    bomb = zipped({"z": zipped({"a.txt": "a" * 3_000_000})})
    assert "500 times its size" in walked(write(tmp_path / "bomb.zip", bomb))[0][1]


def test_a_damaged_archive_stops_nothing_else(tmp_path):
    write(tmp_path / "a.zip", zipped({"a.txt": "a"})[:30])
    write(tmp_path / "b.txt", "b")
    damaged, whole = tree(tmp_path)
    assert isinstance(damaged, Unreadable)
    assert "download it again" in damaged.reason
    assert isinstance(whole, File)


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (b"\x89PNG\r\n\x1a\n", "image"),
        (b"\xff\xd8\xff\xe0", "image"),
        (b"RIFF\n\0\0\0WEBP", "image"),
        (b"RIFF\n\0\0\0WAVE", "audio"),
        (b"ID3\4\0", "audio"),
        (b"\0\0\0\x20ftypM4A ", "audio"),
        ("BMW service is due", "text"),
        ("[todo] call Bo", "text"),
        ("She wrote:\n14/03/26, 10:00 - Bo: hi\nand left.", "text"),
        ('{"format": "keepsay", "version": 1}\n', "keepsay"),
    ],
)
def test_content_decides_the_format(tmp_path, content, format):
    [file] = tree(write(tmp_path / "file.txt", content))
    assert Formats().choose(file, named=True) == format


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", {"name": "shop", "version": 2}, "unknown format of JSON.*--format"),
        ("a.txt", [{"sku": 1}], "unknown format of JSON"),
        ("a.json", {"message": "Not found"}, "unknown format of JSON"),
        ("a.json", '[{"text": "a"},]', "not valid JSON"),
        ("a.json", "[" * 100_000, "nested more than 200"),
        ("a.json", f'[{{"text": "a", "n": {"9" * 5000}}}]', "not valid JSON"),
        ("a.json", '[{"text": "a", "n": 1e99999999999999999999}]', "not valid JSON"),
        ("a.csv", "sku,price\n1,2", "not a table of messages"),
        ("a.md", "- a\n" * 200_001, "over 200,000 lines"),
        ("a.xml", "<chat/>", "unknown format.*--format"),
        ("a.docx", zipped({"[Content_Types].xml": "<a/>"}), "save it as PDF"),
        ("a.txt", " \n", "empty"),
        ("a.txt", "café".encode("cp1252") + b" au lait", "--encoding"),
        ("a.txt", "hello".encode("utf-16"), "--encoding"),
        ("a.txt", "hello".encode("utf-16-le"), "--encoding"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_names_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path / name, content))


def test_the_size_limit_is_for_a_record_and_not_for_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_TEXT_BYTES", 200_000)
    assert len(texts(read(write(tmp_path / "a.json", {"messages": [{"text": "a" * 1000}] * 500})))) == 500
    with pytest.raises(InputError, match="record of over"):
        read(write(tmp_path / "b.json", [{"text": "a" * 500_000}]))
