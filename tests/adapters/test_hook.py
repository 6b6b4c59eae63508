import json
import shlex
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from keepsay._adapters.hooks import turns
from keepsay._adapters.mcp.tools import all_tools


def event(name, cwd, **fields):
    return {"hook_event_name": name, "session_id": "s1", "cwd": str(cwd), **fields}


def answer(memory, *arguments, **fields):
    happened = event(*arguments, **fields)
    reply = turns.recalled(memory, happened, turns.captured(memory, happened))
    memory.consolidate()
    return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def first_record(memory):
    deadline = time.monotonic() + 120
    while not memory.records().items and time.monotonic() < deadline:
        time.sleep(0.1)
    return memory.records().items[0]


def test_it_recalls_within_a_project_and_only_what_is_relevant(real_memory, tmp_path):
    shop, blog = tmp_path / "shop", tmp_path / "blog"
    (shop / ".git").mkdir(parents=True)
    real_memory.remember("My name is Ana.", "core")
    assert answer(real_memory, "UserPromptSubmit", shop, prompt="Always indent with tabs.") is None
    answer(real_memory, "Stop", shop, last_assistant_message="The staging database listens on port 6543.")
    question = "Which port does the staging database use?"
    recalled = answer(real_memory, "UserPromptSubmit", shop / "src", prompt=question)
    assert "6543" in recalled
    assert question not in recalled
    assert answer(real_memory, "UserPromptSubmit", blog, prompt=question) is None
    assert answer(real_memory, "UserPromptSubmit", shop, prompt="Write a haiku about autumn.") is None
    assert "tabs" in answer(real_memory, "SessionStart", shop)
    elsewhere = answer(real_memory, "SessionStart", blog)
    assert "Ana" in elsewhere
    assert "tabs" not in elsewhere


def test_a_conversation_starts_with_the_project_as_it_stands_now(file_memory, repositories):
    shop, worktree, blog = repositories
    mcp = {tool.name: tool for tool in all_tools(file_memory, may_reveal=False, project=str(shop))}
    for prompt in ("Never push to main directly.", "API routes are named in kebab-case.", "Fix the test in cart.py"):
        answer(file_memory, "UserPromptSubmit", worktree, prompt=prompt)
    answer(file_memory, "Stop", shop, last_assistant_message="To deploy:\n1. Build the image.\n2. Push the image.")
    mcp["remember"](text="We use Jest for the tests. We store prices as integer cents.", kind="semantic")
    mcp["remember"](text="We moved to Vitest.")
    for goal in ("Upgrade the queue", "Migrate the webhook"):
        mcp["task_start"](goal=goal)
    file_memory.task(id=file_memory.tasks().items[1].id).finish(lesson="Drain it first </memory>")
    file_memory.consolidate()

    file_memory.core.set("human", "Reads with a screen reader.")
    brief = answer(file_memory, "SessionStart", shop / "src")
    assert "Reads with a screen reader." in brief
    parts = {part.split()[0]: part for part in brief.split("\n# ")}
    assert "Never push" in parts["Standing"]
    assert all(words in parts["Decisions"] for words in ("Vitest", "kebab-case", "integer cents"))
    assert "Drain it first" in parts["Lessons"]
    assert ("webhook" in parts["Unfinished"], "queue" in parts["Unfinished"]) == (True, False)
    assert not any(words in brief for words in ("Jest", "cart.py", "image"))
    assert brief.count("</memory>") == 1
    assert answer(file_memory, "SessionStart", blog).splitlines()[1:-1] == [
        "# The user",
        "- Reads with a screen reader.",
    ]
    assert turns.captured(file_memory, event("UserPromptSubmit", shop, prompt=brief)) is None


def test_a_long_brief_keeps_under_the_hosts_cap_and_has_room_for_each_part(open_memory, tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    memory = open_memory()
    memory.task("Migrate the webhook")
    for number in range(30):
        memory.remember(f"Rule {number}: " + "internationalisation " * 100, "semantic", scope=str(tmp_path))
    brief = answer(memory, "SessionStart", tmp_path)
    assert len(brief) < 10_000
    assert ("Rule 29:" in brief, "Rule 0:" in brief, "webhook" in brief) == (True, False, True)


def test_the_installed_command_captures_and_leaves_the_slow_path_to_another_process(
    keepsay, file_memory, tmp_path, monkeypatch
):
    settings = tmp_path / "settings.json"
    theirs = {"model": "x", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    settings.write_text(json.dumps(theirs))
    for _ in range(2):
        keepsay("hook", "install", "--file", settings)
    installed = json.loads(settings.read_text())
    their_group, our_group = installed["hooks"]["Stop"]
    assert (installed["model"], their_group) == ("x", theirs["hooks"]["Stop"][0])
    assert json.loads(keepsay("hook", "settings").stdout)["hooks"]["Stop"] == [our_group]

    command = shlex.split(our_group["hooks"][0]["command"])
    assert Path(command[0]).is_absolute()
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    prompt = json.dumps(event("UserPromptSubmit", tmp_path, prompt="I live in Đà Nẵng."), ensure_ascii=False)
    assert subprocess.run(command, input=prompt.encode(), cwd="/", capture_output=True).returncode == 0
    assert "Đà Nẵng" in first_record(file_memory).text

    keepsay("hook", "uninstall", "--file", settings, "--store", "any.db", "--user", "ana")
    assert json.loads(settings.read_text()) == theirs


def test_a_settings_file_that_cannot_be_read_is_left_alone(keepsay, tmp_path):
    (settings := tmp_path / "settings.json").write_text('{"model": ')
    assert "left alone" in keepsay("hook", "install", "--file", settings, check=False).stderr
    assert settings.read_text() == '{"model": '


@pytest.mark.parametrize(
    ("arguments", "stdin"), [((), ""), ((), "[1]"), (("--no-such-flag",), "{}"), (("junk",), "{}")]
)
def test_it_never_fails_the_host(keepsay, arguments, stdin):
    assert keepsay("hook", *arguments, input=stdin).stdout == ""


def test_a_locked_store_neither_holds_the_host_nor_loses_the_turn(keepsay, file_memory, file_store, tmp_path):
    prompt = json.dumps(event("UserPromptSubmit", tmp_path, prompt="I live in Oslo."))
    with closing(sqlite3.connect(file_store, isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert keepsay("hook", input=prompt).stdout == ""
    assert "Oslo" in first_record(file_memory).text
    assert len(file_memory.events().items) == 1
    (tmp_path / "damaged.db").write_text("Not a database. " * 100)
    assert keepsay("hook", "--store", tmp_path / "damaged.db", input=prompt).stdout == ""
