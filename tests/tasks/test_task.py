import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsay import ConflictError, InputError, NotFoundError
from keepsay._tasks import path


def actions(task):
    """Every action that the state stands for, in order."""
    state = task.state()
    summarised = [step for boundary in state.boundaries for step in task.expand(boundary.id)]
    return [step.action for step in (*summarised, *state.steps)]


def test_a_summary_replaces_its_steps_and_expands_back(memory):
    task = memory.task("Rebook the flight")
    first = task.grow("look up the booking", "Booking QX7PLM leaves on Monday\nfrom gate four")
    assert "Booking QX7PLM leaves on Monday\nfrom gate four" in task.state().text
    boundary = task.compress("Found booking QX7PLM.")
    task.grow("list flights", "NB12")
    expected = (
        f"# Goal: Rebook the flight\n# Done\n[{boundary.id[:6]}] Found booking QX7PLM.\n# Steps\n> list flights\n= NB12"
    )
    assert memory.task(id=task.id).state().text == expected
    assert task.expand(boundary.id[:6]) == task.expand(first.id) == [first]


def test_revise_leaves_a_hint_the_side_effects_and_the_checkpoint(memory):
    task = memory.task("Book a room")
    task.grow("find rooms", "H-17 and H-42")
    task.compress(checkpoint={"cart": []})
    task.grow("read reviews", "lovely view")
    charge = task.grow("pay the deposit", "receipt R-991", side_effects=True)
    wrong = task.compress("Chose the attic.", checkpoint={"cart": ["H-17"]})
    task.grow("write to the host", "welcome")

    revision = task.revise(to=wrong.id, reason="It has stairs.")

    assert (revision.steps, revision.side_effects, revision.checkpoint) == (3, [charge], {"cart": []})
    text = task.state().text
    assert all(kept in text for kept in ("H-42", "It has stairs.", "still stand", "pay the deposit"))
    assert not any(gone in text for gone in ("reviews", "lovely", "R-991", "attic", "host"))
    assert [step.action for step in task.expand(wrong.id)] == ["read reviews", "pay the deposit"]
    assert task.grow("find rooms", "the same").warning is None
    assert "It has stairs." in task.grow("Read  reviews", "again").warning
    assert "tried before" in task.state().text


def test_a_bad_target_gets_the_valid_ones(memory):
    task, other = memory.task("One"), memory.task("Two")
    boundaries = []
    for each in (task, task, other):
        step = each.grow("act", "seen")
        boundaries.append(each.compress())
    kept, abandoned, foreign = boundaries
    task.revise(to=abandoned.id, reason="wrong")
    for target in ("nonsense", "%", abandoned.id, foreign.id, step.id):
        with pytest.raises(InputError, match=f"Valid targets: {task.id}.*{kept.id}"):
            task.revise(to=target, reason="again")
    assert actions(task) == ["act"]


def test_forced_summaries_stay_part_of_their_subgoal(memory):
    task = memory.task("Read the logs", raw_tokens=40, checkpoint="start")
    for number in range(12):
        task.grow(f"read log L{number}", f"entry E{number} is in order")
    state = task.state()
    assert state.boundaries
    assert state.steps[-1].action == "read log L11"
    assert all(f"E{number}" in state.text for number in range(12))
    boundary = task.compress("Read L0 to L11.")
    assert (task.state().boundaries, boundary.steps, task.maintain().ok) == ([boundary], 12, True)
    assert task.revise(to=boundary.id, reason="wrong logs").checkpoint == "start"
    assert actions(task) == []


def test_a_long_task_folds_and_stays_within_budget(memory):
    task = memory.task("Audit the invoices")
    task.grow("ask the owner", "Never pay supplier Norr.")
    for number in range(60):
        task.grow(f"read invoice INV-{number}", f"It comes to ${number}.50")
        task.compress()
    assert len(task.state().boundaries) <= 12 + 1
    assert len(actions(task)) == 61
    small = task.state(max_tokens=400)
    assert small.tokens <= 400
    assert all(kept in small.text for kept in ("Audit the invoices", "Never pay supplier Norr.", "INV-59"))


def test_maintain_names_the_first_faulty_boundary_and_leaves_a_note(memory):
    task = memory.task("Pay the bill")
    assert task.maintain().ok
    task.grow("find the bill", "Bill B7 is for $80")
    task.compress("Found it.")
    task.grow("pay", "Error: card declined")
    faulty = task.compress("Paid $80 for B7.")
    task.grow("thank the clerk", "Goodbye")
    task.compress("Said thanks.")

    verdict = task.maintain()

    assert (verdict.ok, verdict.return_to, len(verdict.problems)) == (False, faulty.id, 1)
    assert "claims success" in task.state().text
    task.revise(to=verdict.return_to, reason="Use another card.")
    assert "declined" not in task.state().text
    assert task.maintain().ok


def test_a_value_from_an_abandoned_branch_is_not_trusted(memory):
    task = memory.task("Get a quote")
    task.grow("ask Norr", "Quote Q-111")
    task.revise(reason="Norr is closed.")
    task.grow("ask Syd", "Quote Q-222")
    task.compress("Got quote Q-111.")
    assert task.maintain().problems == ("No step contains Q-111.",)


OPERATIONS = st.lists(
    st.tuples(st.sampled_from(["grow"] * 5 + ["compress"] * 3 + ["maintain", "revise"]), st.integers(0, 9)),
    min_size=15,
    max_size=45,
)


@settings(max_examples=12)
@given(operations=OPERATIONS)
def test_the_state_is_always_exactly_the_active_path(memory, monkeypatch, operations):
    for name, value in {"MAX_RAW_STEPS": 2, "MAX_SUMMARIES": 4, "_NEVER_FOLDED": 2}.items():
        monkeypatch.setattr(path, name, value)
    task, names = memory.task("Wander"), (f"go{number}z" for number in count())
    active, ends, starts = [], [0], {task.id: 0}
    for operation, choice in operations:
        if operation == "grow":
            active.append(next(names))
            task.grow(active[-1], "seen", failed=choice == 0)
        elif operation == "maintain":
            task.maintain()
        elif operation == "compress" and len(active) > ends[-1]:
            starts[task.compress(" ".join(active[ends[-1] :]) if choice % 2 else None).id] = ends[-1]
            ends.append(len(active))
        elif operation == "revise":
            shown = 0
            for boundary in task.state().boundaries:
                starts.setdefault(boundary.id, shown)
                shown += boundary.steps
            targets = [(None, ends[-1]), *sorted(starts.items(), key=lambda pair: -pair[1])]
            target, start = targets[choice % len(targets)]
            if start < len(active):
                assert task.revise(to=target, reason="wrong").steps == len(active) - start
                active, ends = active[:start], [end for end in ends if end <= start]
                starts = {id: at for id, at in starts.items() if id in (task.id, *_boundary_ids(task))}
        assert list(dict.fromkeys(re.findall(r"go\d+z", task.state(max_tokens=5000).text))) == active
    assert actions(task) == active


def _boundary_ids(task):
    pending = [node for node in task.tree() if not node.abandoned]
    for node in pending:
        pending += node.children
    return [node.id for node in pending]


def test_concurrent_writers_lose_and_repeat_nothing(memory, store, open_memory):
    task = memory.task("Share the work")

    def work(name):
        with open_memory(store) as own:
            mine = own.task(id=task.id)
            for number in range(15):
                mine.grow(f"{name} {number}", "ok")
                if name == "a" and number % 4 == 0:
                    mine.compress()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, "abc"))
    done = actions(task)
    assert len(done) == 45
    for name in "abc":
        assert [each for each in done if each[0] == name] == [f"{name} {number}" for number in range(15)]


def test_a_task_survives_a_crash_of_its_process(memory, store):
    task = memory.task("Carry on")
    script = (
        "import os, sys, keepsay; keepsay.Memory(sys.argv[1]).task(id=sys.argv[2]).grow('dig', 'gold'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, str(store), task.id], check=False).returncode == 9
    assert actions(task) == ["dig"]


def test_tasks_belong_to_one_user(memory):
    task = memory.task("Private")
    with pytest.raises(NotFoundError):
        memory.for_user("other").task(id=task.id)
    assert memory.for_user("other").tasks().items == []


def test_listing_and_tree(memory):
    memory.task("Older").finish(success=False)
    task = memory.task("Newer")
    task.grow("one", "1")
    task.compress("First part.")
    task.grow("two", "2")
    task.revise(reason="No good.")
    task.grow("three", "3")
    first = memory.tasks(limit=1)
    rest = memory.tasks(limit=1, after=first.next)
    listed = [(info.goal, info.status, info.steps) for info in first.items + rest.items]
    assert (listed, rest.next) == ([("Newer", "open", 2), ("Older", "failed", 0)], None)
    assert [(node.kind, node.text, [(c.text, c.abandoned) for c in node.children]) for node in task.tree()] == [
        ("subgoal", "First part.", [("one", False)]),
        ("branch", "No good.", [("two", True)]),
        ("step", "three", []),
    ]


def test_tools_run_the_operations(memory):
    task = memory.task("Pay the bill")
    tools = {tool.name: tool for tool in task.tools()}
    assert json.loads(json.dumps(tools["task_revise"].schema))["required"] == ["reason"]
    tools["task_grow"]('{"action": "pay", "observation": "%s", "side_effects": true}' % ("word " * 1000))
    shown = re.search(r"\[\w+\]", tools["task_compress"](summary="Paid $99."))[0]
    assert tools["task_expand"](id=shown, page=2).startswith("(page 2 of 2)")
    assert shown in tools["task_maintain"]()
    assert "still stand: pay" in tools["task_revise"](to=shown, reason="Wrong amount.")
    assert "Wrong amount." in tools["task_state"]()
    tools["task_finish"](success=False)
    with pytest.raises(ConflictError, match="finished"):
        task.grow("more", "work")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda task: task.grow({"tool": "x"}, "seen"),
        lambda task: task.grow(" ", ""),
        lambda task: task.grow("read", "x" * 1_000_001),
        lambda task: task.compress(""),
        lambda task: task.compress(checkpoint={1, 2}),
        lambda task: task.revise(to=7, reason="why"),
        lambda task: task.state(max_tokens=0),
    ],
)
def test_bad_input_changes_nothing(memory, misuse):
    task = memory.task("Stay whole")
    task.grow("act\0\ud800", "seen\0")
    before = task.state()
    with pytest.raises(InputError):
        misuse(task)
    assert task.state() == before


def test_the_database_does_no_more_work_as_the_task_grows(file_memory):
    task, instructions = file_memory.task("Keep going"), count()

    def advance(subgoals):
        for _ in range(subgoals):
            task.grow("pay", "paid", side_effects=True)
            task.revise(reason="wrong")
            task.grow("pay", "paid")
            task.compress("Paid.")

    def measure():
        start = next(instructions)
        advance(4)
        task.state()
        return next(instructions) - start

    with file_memory._user_store.read() as tx:
        tx.connection.connection.driver_connection.set_progress_handler(lambda: next(instructions) < 0, 10)
    advance(16)
    early = measure()
    advance(80)
    assert 10 < measure() < early * 1.2
