"""A program written against a release keeps working. The snapshots were taken from the releases themselves."""

import copy
import hashlib
import inspect
import json
from pathlib import Path

import pytest

from keepsay import Memory
from tests.releases import surface

KEPT = Path(__file__).parent
FIRST = json.loads((KEPT / "0.1.0/surface.json").read_text(encoding="utf-8"))
GONE = object()


def test_what_a_release_wrote_is_never_changed():
    listed = dict(reversed(line.split()) for line in (KEPT / "SHA256SUMS").read_text().splitlines())
    files = {path.relative_to(KEPT).as_posix(): path for path in KEPT.glob("[0-9]*/*")}
    assert {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()} == listed


def test_today_accepts_all_that_each_release_did(tmp_path):
    today = surface.describe(tmp_path)
    for snapshot in KEPT.glob("*/surface.json"):
        assert list(surface.breaks(json.loads(snapshot.read_text(encoding="utf-8")), today)) == []


def test_a_change_to_the_product_is_noticed(tmp_path, monkeypatch):
    from keepsay._adapters.cli import COMMANDS, sync

    monkeypatch.delattr(Memory, "preview_forget")
    monkeypatch.setattr(inspect.unwrap(Memory.search), "__defaults__", (5,))
    monkeypatch.delitem(COMMANDS, "worker")
    monkeypatch.setattr(sync, "show", lambda report, *_: print(json.dumps({"sent": "many"})))
    assert set(surface.breaks(FIRST, surface.describe(tmp_path))) >= {
        "python Memory.preview_forget(): is gone",
        "python Memory.search() defaults limit: was 10, and is 5",
        "commands keepsay worker: is gone",
        "output keepsay sync gives: $.sent was number, and is string",
        "output keepsay sync gives: $.received is gone",
    }


def changed(*path, to):
    today = part = copy.deepcopy(FIRST)
    for name in path[:-1]:
        part = part[name]
    if to is GONE:
        del part[path[-1]]
    else:
        part[path[-1]] = to(part[path[-1]]) if callable(to) else to
    return list(surface.breaks(FIRST, today))


@pytest.mark.parametrize(
    ("path", "to"),
    [
        (("python", "Hit"), GONE),
        (("python", "Hit", "attributes"), lambda names: names[1:]),
        (("python", "InputError", "is"), ["Exception", "InputError", "KeepsayError"]),
        (("python", "Memory.search()", "positions"), ["query", "kind", "limit"]),
        (("python", "Memory.search()", "keywords"), lambda names: [name for name in names if name != "speaker"]),
        (("python", "Memory.add()", "requires"), ["text", "speaker"]),
        (("python", "Memory.export()", "returns"), ["dict"]),
        (("python", "AsyncMemory.add()", "awaited"), False),
        (("commands", "keepsay search", "takes", "-n"), GONE),
        (("commands", "keepsay add", "takes", "--role"), "string=user"),
        (("commands", "keepsay add", "repeats"), []),
        (("routes", "POST /v1/add", "takes", "application/json.speaker"), "string"),
        (("routes", "POST /v1/add", "requires"), lambda paths: [*paths, "application/json.session"]),
        (("routes", "POST /v1/search", "gives", "200 application/json[].score"), "null|number"),
        (("tools", "mcp remember", "takes", "scope"), GONE),
        (("output", "keepsay search", "gives", "$[].text"), GONE),
    ],
)
def test_each_kind_of_loss_is_a_break(path, to):
    assert changed(*path, to=to)


@pytest.mark.parametrize(
    ("path", "to"),
    [
        (("python", "Hit", "attributes"), lambda names: [*names, "colour"]),
        (("python", "Memory.search()", "positions"), ["query", "limit", "kind"]),
        (("commands", "keepsay add", "takes", "--role"), "string"),
        (("routes", "POST /v1/search", "takes", "application/json.scope"), "array|null|string"),
        (("routes", "POST /v1/add", "requires"), lambda paths: [*paths, "application/json.place.name"]),
        (("output", "keepsay search", "gives", "$[].colour"), "string"),
    ],
)
def test_an_addition_is_no_break(path, to):
    assert changed(*path, to=to) == []
