"""Fuzzes what reads files. Each is read, or refused with a KeepsayError, and the memory stays usable."""

import base64
import hashlib
import itertools
import json
from contextlib import suppress
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_ssh_private_key
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsay import InputError, KeepsayError
from tests.support.exports import read, write
from tests.support.key_files import pack_key_file

KEPT = Path(__file__).parents[1] / "store/formats"
ODD = st.sampled_from([None, 2**70, -1, 1.5, "", "x\0", "0001-01-01T00:00:00Z", [[1]], {"a": 1}])
PIECES = {
    "whatsapp": ["3/4/26", "31/02/9999", "2026-03-04", ", ", "25:61", "9:05 PM", " - ", "[", "] ", "Bo: ", "\u200e"],
    "subtitles": ["WEBVTT", "1", "00:00:01.000", "99:99,9", " --> ", "<v Bo>", "<", "NOTE ", "Bo: "],
    "csv": ["text", "speaker", "time", ",", "\t", ";", '"', "2026-03-04", "1e999", "-1"],
    "markdown": ["---", "date: ", "2026-13-01", "# ", "```", "[[", "![a](", "> ", "- "],
    "email": ["From: ", "Date: ", "Content-Type: ", "text/html", "; charset=", "=?x?b?", "<a@b>", "> ", "-- ", "("],
    "html": ["<p>", "<script>", "<title>", "</", "<![", "<!--", "&#", "99999999999;", ">"],
}


def places(value):
    """Every member of every container in a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damage(value, data):
    container, key = data.draw(st.sampled_from(list(places(value))))
    if data.draw(st.booleans()):
        container[key] = data.draw(ODD)
    else:
        del container[key]


def assert_usable(memory):
    assert memory.consolidate().failures == []
    memory.context("Where do I live?")
    for info in memory.tasks().items:
        with suppress(KeepsayError):
            task = memory.task(id=info.id)
            task.state(), task.tree(), task.maintain()


@pytest.fixture
def users(open_memory):
    memory = open_memory(embedder="none")
    return (memory.for_user(f"user {n}") for n in itertools.count())


@pytest.mark.parametrize("types", [("task",), ("tombstone", "correction", "secret", "pack")], ids="-".join)
@settings(max_examples=40)
@given(data=st.data())
def test_an_edited_export(users, tmp_path, types, data):
    header, *rows, end = map(json.loads, (KEPT / "0001.jsonl").read_text(encoding="utf-8").splitlines())
    rows = [row for row in rows if row["type"] in types]
    row = data.draw(st.sampled_from(rows))
    damage(row.get("payload", row) if data.draw(st.booleans()) else row, data)
    memory = next(users)
    with suppress(KeepsayError):
        memory.import_files(write(tmp_path / "edited.jsonl", "\n".join(map(json.dumps, [header, *rows, end]))))
    assert_usable(memory)


@given(data=st.data())
def test_a_pack_that_is_well_signed_and_badly_made(users, tmp_path, data):
    first, _, *lines = (KEPT / "0001.pack").read_bytes().splitlines()
    manifest, *items = map(json.loads, lines)
    memory = next(users)
    manifest["author_key"] = memory.packs.key()
    key = load_ssh_private_key(pack_key_file().read_bytes(), password=None)
    damage(data.draw(st.sampled_from([manifest, *items])), data)
    body = "".join(json.dumps(item) + "\n" for item in items).encode()
    line = json.dumps(manifest | {"sha256": hashlib.sha256(body).hexdigest()}).encode()
    pack = b"\n".join([first, base64.b64encode(key.sign(first + b"\n" + line)), line, body])
    try:
        memory.packs.add(write(tmp_path / "odd.pack", pack))
    except InputError:
        assert (memory.packs.list(), memory.status().events) == ([], 0)
    assert_usable(memory)


@pytest.mark.parametrize("format", PIECES)
@given(data=st.data())
def test_a_text_file(tmp_path, format, data):
    pieces = data.draw(st.lists(st.sampled_from([*PIECES[format], "\n", "\n", "word"]), max_size=25))
    with suppress(InputError):
        items = read(write(tmp_path / "odd.txt", "".join(pieces)), format)
        assert all(item.text.strip() for item in items if hasattr(item, "text"))
