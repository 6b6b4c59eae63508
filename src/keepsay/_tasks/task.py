"""A task as its agent sees it. All of it is in the store, so any process can take it up."""

import logging
from functools import lru_cache
from typing import Any

from keepsay._base import checks
from keepsay._base.entries import Draft
from keepsay._base.errors import InputError, ModelError, NotFoundError
from keepsay._base.tools import Tool
from keepsay._base.types import Page
from keepsay._log.append import append
from keepsay._records.lookup import SHORTEST_REFERENCE
from keepsay._runtime.user_store import UserStore
from keepsay._tasks import experience
from keepsay._tasks import store as task_store
from keepsay._tasks.check import check
from keepsay._tasks.maintain import maintain
from keepsay._tasks.path import Path, as_boundary, as_step, sealed_text
from keepsay._tasks.reading import looks_failed
from keepsay._tasks.render import StateParts, render
from keepsay._tasks.summarise import shorten
from keepsay._tasks.tools import tools_for
from keepsay._tasks.tree import describe, tree_of
from keepsay._tasks.types import RAW_TOKENS, Boundary, Revision, Step, TaskInfo, TaskNode, TaskState, Verdict
from keepsay._text.tokens import estimate_tokens

MAX_CHARACTERS = 1_000_000
MAX_CHECKPOINT_BYTES = 1 << 20


class Task:
    """Working memory for one long task: `grow` it after each action, and prompt the agent with its `state`."""

    def __init__(self, user_store: UserStore, id: str, goal: str) -> None:
        self._user_store = user_store
        self._id = id
        self._goal = goal
        self._shorten = lru_cache(maxsize=128)(shorten)

    @property
    def id(self) -> str:
        """What resumes the task, in any process: `memory.task(id=...)`."""
        return self._id

    @property
    def goal(self) -> str:
        """What the task was started with."""
        return self._goal

    def __repr__(self) -> str:
        return f"Task(id={self.id!r}, goal={self.goal!r})"

    def grow(
        self, action: str, observation: str = "", *, failed: bool | None = None, side_effects: bool = False
    ) -> Step:
        """Adds a step. Unless you say, it counts as failed if its observation starts like an error message."""
        action, observation = _text("action", action), _text("observation", observation)
        if not (action + observation).strip():
            raise InputError("A step needs an action or an observation, and both are empty.")
        flags = {
            "failed": bool(looks_failed(observation) if failed is None else failed),
            "side_effects": bool(side_effects),
        }
        step = sealed_text(
            self._user_store, action if action.strip() else "(no action)", observation=observation, **flags
        )
        with self._user_store.write() as tx:
            return Path(self._user_store, tx, self.id).grow(step)

    def compress(self, summary: str | None = None, *, checkpoint: Any = None) -> Boundary:
        """Closes a subgoal: its steps give way to your summary, the language model's, or the built-in one.

        `checkpoint` is any JSON value that describes your world now. `revise` hands it back on returning here.
        """
        if summary is not None:
            summary, by, as_of = _note("summary", summary), "caller", None
        else:
            summary, as_of = self._model_summary()
            by = "llm" if summary else "rules"
        words = sealed_text(self._user_store, summary or "…", checkpoint=_checkpoint(checkpoint))
        with self._user_store.write() as tx:
            path = Path(self._user_store, tx, self.id)
            # A summary written while another writer added steps would leave those out.
            return path.compress(words, by=by if as_of in (None, path.number) else "rules")

    def maintain(self) -> Verdict:
        """Checks the summaries that are not yet checked against their steps and the goal, and notes the first fault."""
        return maintain(self._user_store, self.id)

    def revise(self, to: str | None = None, reason: str = "No reason was given.") -> Revision:
        """Abandons the subgoal of the boundary `to` and all after it. `reason` stays in the state as a hint.

        With no `to`, that is the subgoal under way; with the task's own id, everything.
        """
        to = to if to is None else checks.label("boundary's id", to)
        hint = sealed_text(self._user_store, _note("reason", reason))
        with self._user_store.write() as tx:
            return Path(self._user_store, tx, self.id).revise(to, hint)

    def state(self, max_tokens: int = 2000) -> TaskState:
        """The goal, the summaries on the active path, hints and warnings, and the steps since the last summary."""
        checks.count("max_tokens", max_tokens, checks.MAX_CONTEXT_TOKENS)
        with self._user_store.read() as tx:
            path = Path(self._user_store, tx, self.id)
            parts = path.parts(experience.texts(tx, path.root))
        text = render(parts, max_tokens, self._shorten)
        return TaskState(text=text, tokens=estimate_tokens(text), boundaries=[*parts.boundaries], steps=[*parts.steps])

    def expand(self, id: str) -> list[Step]:
        """The steps behind a summary, in full. A step's id gives that step."""
        id = checks.label("id", id)
        with self._user_store.read() as tx:
            node = Path(self._user_store, tx, self.id).find(id)
            if node is None or node.op not in ("step", "summary", "fold"):
                raise NotFoundError(f"This task has no summary or step {id[:40]!r}. Use an id that its state shows.")
            return [as_step(step) for step in ([node] if node.op == "step" else task_store.steps_under(tx, node))]

    def finish(self, success: bool = True, *, lesson: str | None = None) -> None:
        """Ends the task. The path that worked becomes a procedure, and the branches that did not become lessons."""
        lesson = lesson if lesson is None else _note("lesson", lesson)
        experience.finish(self._user_store, self.id, success=bool(success), lesson=lesson)

    def info(self) -> TaskInfo:
        """The goal, the status and the number of steps."""
        with self._user_store.read() as tx:
            return describe(tx, Path(self._user_store, tx, self.id).root)

    def tree(self) -> list[TaskNode]:
        """The whole task in order: subgoals with their steps, and abandoned branches where they were left."""
        with self._user_store.read() as tx:
            Path(self._user_store, tx, self.id)
            return tree_of(task_store.everything(tx, self.id))

    def tools(self) -> list[Tool]:
        """The operations as tools, so that the agent can manage its own state."""
        return tools_for(self)

    def _model_summary(self) -> tuple[str | None, int | None]:
        """The language model's summary, if there is a sound one, and the number of the last operation that it saw."""
        if (llm := self._user_store.llm) is None:
            return None, None
        from keepsay._tasks.prompts import write_summary

        with self._user_store.read() as tx:
            path = Path(self._user_store, tx, self.id)
            path.require_open()
            steps = [
                as_step(node) for node in task_store.active(tx, self.id, "step", first=path.steps_to_compress()[0])
            ]
            earlier = [as_boundary(node) for node in path.before_subgoal]
        try:
            summary = write_summary(llm, StateParts(goal=self.goal, boundaries=earlier, steps=steps))
        except ModelError as error:
            logging.getLogger("keepsay").warning("The built-in summary was used. %s", error)
            return None, None
        context = " ".join([self.goal, *(boundary.summary for boundary in earlier)])
        return (None, None) if not summary or check(summary, steps, context) else (summary, path.number)


def open_task(
    user_store: UserStore,
    goal: str | None = None,
    *,
    id: str | None = None,
    checkpoint: Any = None,
    raw_tokens: int = RAW_TOKENS,
    scope: str | None = None,
) -> Task:
    """Starts a task with a goal, or takes one up by its id. Past `raw_tokens`, raw steps are compressed by force."""
    if (goal is None) == (id is None):
        raise InputError("Give a goal to start a task, or an id to resume one, but not both.")
    if id is not None:
        if checkpoint is not None or raw_tokens != RAW_TOKENS:
            raise InputError("A task gets its checkpoint and raw_tokens when it starts. Resume it by its id alone.")
        prefix = checks.label("id", id).strip()
        with user_store.read() as tx:
            nodes = task_store.by_prefix(tx, prefix) if len(prefix) >= SHORTEST_REFERENCE else []
        if len(found := [node for node in nodes if node.op == "open"]) != 1:
            raise NotFoundError(f"No single task has the id {prefix[:40]!r}. `keepsay task list` shows the ids.")
        return Task(user_store, found[0].id, found[0].text)
    goal = _note("goal", goal)
    checkpoint = _checkpoint(checkpoint)
    checks.count("raw_tokens", raw_tokens, checks.MAX_CONTEXT_TOKENS)
    details = {"checkpoint": checkpoint, "raw_tokens": raw_tokens, "experience": experience.similar(user_store, goal)}
    opening = Draft(type="task", text=goal, scope=scope, payload={"op": "open", "number": 0, **details})
    entry = append(user_store, [opening])[0].entry
    return Task(user_store, entry.id, entry.text)


def list_tasks(user_store: UserStore, *, limit: int = 50, after: str | None = None) -> Page[TaskInfo]:
    """Tasks, newest first."""
    checks.count("limit", limit)
    last = None if after is None else int(checks.cursor(after, r"\d{1,18}")[0])
    with user_store.read() as tx:
        roots = task_store.across_tasks(tx, "open", most=limit + 1, before_key=last)
        items = [describe(tx, root) for root in roots[:limit]]
    return Page(items=items, next=str(roots[limit - 1].key) if roots[limit:] else None)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"The {name} must be a string, not {type(value).__name__}. Use json.dumps for data.")
    if len(value) > MAX_CHARACTERS:
        raise InputError(f"The {name} is over the limit of {MAX_CHARACTERS:,} characters. Give the part that matters.")
    return checks.storable(value)


def _note(name: str, value: object) -> str:
    return checks.event_text(_text(name, value), name)


def _checkpoint(value: object) -> Any:
    return checks.json_object("checkpoint", {"value": value}, MAX_CHECKPOINT_BYTES)["value"]
