"""What a finished task leaves in long-term memory, and how a later task finds it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from keepsay._base.entries import Draft
from keepsay._base.errors import ModelError
from keepsay._log.append import admit
from keepsay._records.store import records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._tasks import store as task_store
from keepsay._tasks.path import Path, sealed_text
from keepsay._tasks.reading import split_data, verb_of
from keepsay._tasks.store import Node
from keepsay._tasks.summarise import shorten
from keepsay._text.secrets import mask_secrets
from keepsay._text.tokens import truncate
from keepsay._text.words import terms

MAX_PROCEDURE_STEPS = 30
MAX_LESSONS = 10
SEARCHED = 2000

_SHOWN = {"workflow": 1, "lesson": 3}
_SHOWN_TOKENS = 200
_EMBEDDED = 32
_SHARED_WORDS = 0.5
_CLOSE_MEANING = 0.5
_STEPS_READ = 200
_LONGEST_COMMAND = 160


def finish(user_store: UserStore, task: str, *, success: bool, lesson: str | None) -> None:
    words = sealed_text(user_store, lesson) if lesson else None
    lesson = words.entry.text if words else None
    with user_store.write() as tx:
        path = Path(user_store, tx, task)
        goal = _line(path.root.text, 60)
        drafts = []
        if success and (steps := _procedure(path)):
            listed = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
            drafts.append(_draft(task, f'How "{goal}" was done:\n{listed}', type="workflow", goal=goal, steps=steps))
        # A lesson gives the reason alone. What the abandoned steps saw must not come back as fact.
        reasons = [node.text for node in task_store.revisions(tx, task, MAX_LESSONS)]
        lessons = [f"an approach was given up: {reason}" for reason in dict.fromkeys(reasons)]
        if lesson or not success:
            lessons.append(("" if success else "the task failed. ") + (lesson or ""))
        for text in lessons:
            drafts.append(_draft(task, f'Lesson from "{goal}": {_line(text, 200)}', type="lesson", goal=goal))
        # Only the lesson's own entry holds its words and secrets, so that forgetting it leaves no copy.
        path.add("finish", "Finished.", success=success)
        sealed = words.attachments if words else {}
        admit(user_store, tx, [replace(path.from_stored_text(draft), attachments=sealed) for draft in drafts])
    user_store.runtime.wake(user_store.user)


def similar(user_store: UserStore, goal: str) -> list[str]:
    """The ids of the procedure and the lessons whose goals are most like this one."""
    with user_store.read() as tx:
        known = list({node.text: node for node in task_store.across_tasks(tx, "experience", most=SEARCHED)}.values())
    likeness = _likeness(user_store, _line(mask_secrets(goal), 60), list(dict.fromkeys(map(_goal, known))))
    ranked = sorted((node for node in known if likeness[_goal(node)] >= 1), key=lambda node: -likeness[_goal(node)])
    return [node.id for type, most in _SHOWN.items() for node in [n for n in ranked if _type(n) == type][:most]]


def texts(tx: Tx, root: Node) -> list[str]:
    """A task keeps only the ids, so what the user has since corrected or forgotten changes in its state too."""
    nodes = task_store.by_ids(tx, root.payload["experience"])
    derived = {row.event_key: row for row in records.by(tx, "event_key", (node.key for node in nodes))}
    current = (_latest_wording(tx, derived[node.key]) if node.key in derived else node.text for node in nodes)
    return [_line(text, _SHOWN_TOKENS) for text in dict.fromkeys(current) if text]


def _latest_wording(tx: Tx, row: Statement) -> str:
    seen = {row.id}
    while row.ended_by:
        if row.ended_by in seen or not (later := records.by(tx, "id", [row.ended_by])):
            return ""
        seen.add(row.ended_by)
        row = later[0]
    return row.text


def _likeness(user_store: UserStore, goal: str, others: Sequence[str]) -> dict[str, float]:
    """How like the goal each other one is, by words or by meaning. From 1 up it counts as similar."""
    words = _words(goal)
    likeness = {}
    for other in others:
        theirs = _words(other)
        likeness[other] = len(words & theirs) / math.sqrt(len(words) * len(theirs) or 1) / _SHARED_WORDS
    if others:
        closest = sorted(others, key=lambda other: -likeness[other])[:_EMBEDDED]
        try:
            vectors = user_store.runtime.embedding.embed([goal, *closest], stored_with=None)
        except ModelError:
            return likeness  # The embedder is off, or has reported its trouble.
        for other, cosine in zip(closest, vectors[1:] @ vectors[0], strict=True):
            likeness[other] = max(likeness[other], float(cosine) / _CLOSE_MEANING)
    return likeness


def _procedure(path: Path) -> list[str]:
    steps = [step for step, _ in groupby(_worked(path))]
    half = MAX_PROCEDURE_STEPS // 2
    return steps if len(steps) <= MAX_PROCEDURE_STEPS else [*steps[:half], "…", *steps[1 - half :]]


def _worked(path: Path) -> Iterator[str]:
    doubted = {node.payload["about"] for node in task_store.doubts(path.tx, path.task, task_store.ALL)}
    for summary in path.summaries:
        is_short = summary.payload["steps"] <= _STEPS_READ
        actions = _actions(task_store.steps_under(path.tx, summary)) if is_short else []
        yield from actions
        if summary.id not in doubted and (summary.payload.get("by") in ("caller", "llm") or not is_short):
            yield "Result: " * bool(actions) + _line(shorten(summary.text, 60), 60)
    yield from _actions(path.raw)


def _actions(steps: Sequence[Node]) -> list[str]:
    """Commands as they were, and tool calls by name: their arguments will differ next time. Speeches are left out."""
    worked = (node.text for node in steps if not node.payload["failed"])
    named = (verb_of(text) if split_data(text)[1] else text for text in worked)
    return [" ".join(text.split()) for text in named if 0 < len(text) <= _LONGEST_COMMAND]


def _draft(task: str, text: str, **fields: Any) -> Draft:
    payload = {"kind": "procedural", "fields": fields, "task": task, "op": "experience", "number": 0}
    return Draft(type="write", role="assistant", text=text, source=f"task:{task}", payload=payload)


def _goal(node: Node) -> str:
    return str(node.payload["fields"]["goal"])


def _type(node: Node) -> str:
    return str(node.payload["fields"]["type"])


def _words(goal: str) -> set[str]:
    return {term for term in terms(goal) if not term.isdecimal()}


def _line(text: str, max_tokens: int) -> str:
    return truncate(" ".join(text.split()), max_tokens)
