"""`keepsay task`: list tasks, draw one's tree, print its state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import json_option, limit_option, max_tokens_option
from keepsay._adapters.cli.printing import counted, reference, show
from keepsay._api.host.basics import truncate

if TYPE_CHECKING:
    from keepsay import Memory, TaskInfo, TaskNode

_LINE_TOKENS = 30


@click.group("task")
def task_command() -> None:
    """Look at agents' tasks, with their steps and dead ends."""


@task_command.command("list")
@limit_option(50)
@json_option
@with_memory
def list_command(memory: Memory, limit: int, as_json: bool) -> None:
    """List tasks, newest first."""
    page = memory.tasks(limit=limit)
    lines = [*map(_heading, page.items), *(["There are more; raise --limit."] if page.next else [])]
    show(page.items, as_json, lambda: "\n".join(lines) or "No tasks yet. An agent starts one with memory.task(goal).")


@task_command.command("show")
@click.argument("id")
@click.option("--steps", is_flag=True, help="Also draw the steps behind each summary.")
@json_option
@with_memory
def show_command(memory: Memory, id: str, steps: bool, as_json: bool) -> None:
    """Draw a task's tree. The start of its id is enough."""
    task = memory.task(id=id)
    info, tree = task.info(), task.tree()
    show({"task": info, "tree": tree}, as_json, lambda: "\n".join([_heading(info), *_branches(tree, "", steps)]))


@task_command.command("state")
@click.argument("id")
@max_tokens_option(2000)
@json_option
@with_memory
def state_command(memory: Memory, id: str, max_tokens: int, as_json: bool) -> None:
    """Print what the task's agent sees now."""
    state = memory.task(id=id).state(max_tokens)
    show(state, as_json, lambda: state.text)


def _heading(info: TaskInfo) -> str:
    when = f"{info.updated_at:%Y-%m-%d %H:%M}"
    return f"{reference(info.id)}  {when}  {info.status:<9}  {_brief(info.goal)} ({counted(info.steps, 'step')})"


def _branches(nodes: Sequence[TaskNode], indent: str, steps: bool) -> Iterator[str]:
    for node in nodes:
        joint, stem = ("└─ ", "   ") if node is nodes[-1] else ("├─ ", "│  ")
        yield indent + joint + _label(node)
        if steps or node.kind == "branch":
            yield from _branches(node.children, indent + stem, steps)


def _label(node: TaskNode) -> str:
    if node.kind == "branch":
        return f"✗ abandoned: {_brief(node.text)}"
    if node.kind == "subgoal":
        doubt = f" (doubtful: {_brief(' '.join(node.problems))})" if node.problems else ""
        return f"[{reference(node.id)}] {_brief(node.text)}{doubt}"
    flags = " (failed)" * node.failed + " (side effects)" * node.side_effects
    return " → ".join(_brief(text) for text in (node.text, node.observation) if text) + flags


def _brief(text: str) -> str:
    return truncate(" ".join(text.split()), _LINE_TOKENS)
