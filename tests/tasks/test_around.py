"""Tasks as the command, the example and the rest of the store meet them."""

import json
import os
import subprocess
import sys
from pathlib import Path


def wander(memory):
    task = memory.task("Book a room")
    task.grow("find rooms", "H-17 and H-42")
    task.compress("Found two rooms.")
    task.grow("book H-17", "Booked \x1b[31m", side_effects=True)
    task.revise(reason="It has stairs.")
    task.grow("book H-42", "Error: full")
    return task


def test_rebuild_and_export_keep_a_task(memory, open_memory, tmp_path):
    task = wander(memory)
    before = task.state(), task.tree()
    memory.rebuild()
    assert (task.state(), task.tree()) == before
    memory.export(tmp_path / "all.jsonl")
    other = open_memory(tmp_path / "other.db")
    other.import_files([tmp_path / "all.jsonl"])
    assert other.task(id=task.id).state() == before[0]


def test_entries_from_another_store_may_arrive_in_any_order(memory, open_memory, tmp_path):
    task, other = wander(memory), open_memory(tmp_path / "other.db")
    file = tmp_path / "all.jsonl"
    memory.export(file)
    header, *entries, end = file.read_text(encoding="utf-8").splitlines(keepends=True)
    file.write_text("".join([header, *reversed(entries), end]), encoding="utf-8")
    other.import_files(file)
    assert other.task(id=task.id).state() == task.state()


def test_the_command_lists_and_draws(file_memory, keepsay):
    task = wander(file_memory)
    assert [(each["id"], each["steps"]) for each in json.loads(keepsay("task", "list", "--json").stdout)] == [
        (task.id, 2)
    ]
    heading, *tree = keepsay("task", "show", task.id[:8], "--steps").stdout.splitlines()
    assert heading.endswith("Book a room (2 steps)")
    assert tree == [
        f"├─ [{task.state().boundaries[0].id[:8]}] Found two rooms.",
        "│  └─ find rooms → H-17 and H-42",
        "├─ ✗ abandoned: It has stairs.",
        "│  └─ book H-17 → Booked \ufffd[31m (side effects)",
        "└─ book H-42 → Error: full (failed)",
    ]
    assert keepsay("task", "state", task.id).stdout == task.state().text + "\n"
    assert "keepsay task list" in keepsay("task", "show", "nonesuch", check=False).stderr


def test_the_example_agent_recovers_from_its_wrong_turn():
    example = Path(__file__).parents[2] / "examples" / "task_agent.py"
    environment = os.environ | {"KEEPSAY_EMBEDDER": "none", "PYTHONIOENCODING": "utf-8"}
    printed = subprocess.check_output([sys.executable, example], env=environment, encoding="utf-8")
    last, following = printed.partition("The last state:")[2].split("The first state of a similar task:")
    assert "BK-4207" in last
    assert "$59" not in last
    assert "check access before booking" in following
