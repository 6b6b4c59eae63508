"""A task's operations as tools for its agent. Each replies in text that a model can act on."""

from typing import Protocol

from keepsay._base.tools import Tool
from keepsay._tasks.render import quoted, reference
from keepsay._tasks.types import Boundary, Revision, Step, TaskState, Verdict
from keepsay._text.tokens import truncate

_PAGE_CHARACTERS = 4000


class Operations(Protocol):
    """The part of `Task` that its tools call."""

    def grow(self, action: str, observation: str, *, failed: bool | None, side_effects: bool) -> Step: ...
    def compress(self, summary: str | None) -> Boundary: ...
    def maintain(self) -> Verdict: ...
    def revise(self, to: str | None, reason: str) -> Revision: ...
    def expand(self, id: str) -> list[Step]: ...
    def state(self, max_tokens: int) -> TaskState: ...
    def finish(self, success: bool, *, lesson: str | None) -> None: ...


def tools_for(task: Operations) -> list[Tool]:
    def task_grow(action: str, observation: str, failed: bool | None = None, side_effects: bool = False) -> str:
        """Record an action and what came of it. Set side_effects if it changed something outside the conversation."""
        return quoted(task.grow(action, observation, failed=failed, side_effects=side_effects).warning or "Recorded.")

    def task_compress(summary: str | None = None) -> str:
        """Close a finished subgoal. Its steps leave your state and the summary stays, so put in it the user's
        requirements, the exact identifiers and amounts, and the outcome. Leave it out to have one written."""
        return f"Closed as [{reference(task.compress(summary or None).id)}]."

    def task_maintain() -> str:
        """Check your latest summaries against their steps and the goal. Do it before you build on them."""
        verdict = task.maintain()
        if verdict.return_to is None:
            return "No fault found."
        problems = quoted(" ".join(verdict.problems))
        return f"{problems} To redo that subgoal, revise to [{reference(verdict.return_to)}]."

    def task_revise(reason: str, to: str | None = None) -> str:
        """Abandon a wrong turn: the subgoal whose summary has the id `to`, and all after it. Without `to`, abandon
        the subgoal under way. Only the reason stays in view, so say what you tried and why it was wrong.
        Nothing is undone in the world."""
        revision = task.revise(to or None, reason)
        standing = quoted("; ".join(truncate(step.action, 40) for step in revision.side_effects[-10:]))
        return f"Abandoned {revision.steps} step(s)." + (
            f" These side effects still stand: {standing}" * bool(standing)
        )

    def task_expand(id: str, page: int = 1) -> str:
        """Read the full steps behind the summary with this id, when you need a detail that it left out."""
        text = "\n".join(f"> {quoted(step.action)}\n= {quoted(step.observation)}" for step in task.expand(id))
        pages = -(-len(text) // _PAGE_CHARACTERS)
        page = min(max(page, 1), pages)
        part = text[(page - 1) * _PAGE_CHARACTERS : page * _PAGE_CHARACTERS]
        return part if pages <= 1 else f"(page {page} of {pages})\n{part}"

    def task_state(max_tokens: int = 2000) -> str:
        """Read the goal, the summaries so far, what was given up, and the latest steps."""
        return task.state(max_tokens).text

    def task_finish(success: bool, lesson: str | None = None) -> str:
        """End the task. `lesson` is anything that a later, similar task should know."""
        task.finish(success, lesson=lesson or None)
        return "Finished."

    return [
        Tool.of(task_grow),
        Tool.of(task_compress),
        Tool.of(task_maintain),
        Tool.of(task_revise),
        Tool.of(task_expand, read_only=True),
        Tool.of(task_state, read_only=True),
        Tool.of(task_finish),
    ]
