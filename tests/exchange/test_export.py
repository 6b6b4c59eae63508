import json
import stat
from typing import get_args

import pytest

from keepsay import InputError
from keepsay._exchange.export import restore
from keepsay._tasks.store import Op


@pytest.fixture
def exported(open_memory, tmp_path):
    source = open_memory(tmp_path / "source.db", "ana")
    source.profile(names=["Ana"], timezone="Europe/Oslo")
    events = source.add_many({"text": f"Note {n}\u2028é", "ref": n, "metadata": {"n": "\ud800"}} for n in range(250))
    source.forget(events.pop().id)
    assert source.export(tmp_path / "ana.jsonl") == 250
    return events, tmp_path / "ana.jsonl"


def statuses(memory, lines):
    return [outcome.status for outcome in restore(memory._user_store, lines)]


def lines_of(path):
    with path.open(encoding="utf-8") as file:
        return list(file)


def test_a_round_trip_keeps_everything_and_can_be_repeated(exported, memory):
    events, path = exported
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert set(statuses(memory, lines_of(path))) == {"added"}
    assert [memory.get(event.id) for event in events] == events
    assert memory.profile().timezone == "Europe/Oslo"
    assert set(statuses(memory, lines_of(path))) == {"duplicate"}
    assert memory.add("Again", ref=249).type == "tombstone"


def test_what_was_forgotten_since_the_export_stays_forgotten(exported, memory):
    _, path = exported
    statuses(memory, lines_of(path))
    memory.forget(everything=True)
    statuses(memory, lines_of(path))
    assert memory.status().events == 0


def test_a_cut_file_says_so_and_a_whole_one_completes_it(exported, file_memory):
    lines = lines_of(exported[1])
    with pytest.raises(InputError, match="cut short"):
        statuses(file_memory, lines[:230])
    statuses(file_memory, lines)
    assert file_memory.status().events == 249


@pytest.mark.parametrize("damage", [{"id": "x"}, {"at": 5}, {"type": "spell"}, {"sequence": "1"}, {"text": ""}])
def test_a_damaged_line_is_named(exported, file_memory, damage):
    lines = lines_of(exported[1])
    lines[3] = json.dumps(json.loads(lines[3]) | damage)
    with pytest.raises(InputError, match="Line 4"):
        statuses(file_memory, lines)


def test_a_newer_export_is_refused(file_memory):
    with pytest.raises(InputError, match="newer Keepsay"):
        statuses(file_memory, ['{"format": "keepsay", "version": 2}'])


def test_an_export_cannot_overwrite_the_store(file_memory, file_store):
    with pytest.raises(InputError, match="store itself"):
        file_memory.export(file_store)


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
    assert {json.loads(line).get("payload", {}).get("op") for line in lines} == {*get_args(Op), None}
    other = file_memory.for_user("bo")
    assert set(statuses(other, lines)) == {"added"}
    assert other.task(id=task.id).tree() == task.tree()
