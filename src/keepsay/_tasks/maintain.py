"""Maintain: summaries are checked against their steps and the goal before they are trusted."""

import logging

from keepsay._base.errors import ModelError
from keepsay._runtime.user_store import UserStore
from keepsay._tasks import store as task_store
from keepsay._tasks.check import check
from keepsay._tasks.path import MAX_HINTS, Path, as_boundary, as_step, as_verdict, is_forced, sealed_text
from keepsay._tasks.render import StateParts
from keepsay._tasks.store import Node
from keepsay._tasks.types import Step, Verdict

MAX_CHECKED_AT_ONCE = 20
_EARLIER_STEPS = 2000


def maintain(user_store: UserStore, task: str) -> Verdict:
    """The verdict on the first unchecked summary that has a fault, or else on the latest summary."""
    with user_store.read() as tx:
        root = Path(user_store, tx, task).root
        latest = task_store.active(tx, task, "verdict", most=1)
        recent = task_store.active(tx, task, "summary", first=latest[0].number + 1 if latest else 0)
    verdict = as_verdict(latest[0]) if latest else Verdict(ok=True)
    for summary in [node for node in recent if not is_forced(node)][-MAX_CHECKED_AT_ONCE:]:
        try:
            problems = _problems(user_store, root, summary)
        except ModelError as error:
            # No verdict is noted, so that the next call asks the model again.
            logging.getLogger("keepsay").warning("Only the built-in check was made. %s", error)
            verdict = Verdict(ok=True)
            continue
        found = sealed_text(user_store, "Checked.", about=summary.id, problems=problems)
        with user_store.write() as tx:
            verdict = as_verdict(Path(user_store, tx, task).add("verdict", found, number=summary.number))
        if not verdict.ok:
            break
    return verdict


def _problems(user_store: UserStore, root: Node, summary: Node) -> list[str]:
    with user_store.read() as tx:
        steps = [as_step(node) for node in task_store.steps_under(tx, summary)]
        behind = [as_boundary(node) for node in task_store.by_ids(tx, summary.payload["behind"])]
    # Built-in summaries only quote the steps, and a model's were checked when they were written.
    if summary.payload["by"] == "caller" and (problems := _built_in(user_store, root, summary, steps)):
        return problems
    if user_store.llm is None:
        return []
    from keepsay._tasks.prompts import review_summary

    return review_summary(
        user_store.llm, StateParts(goal=root.text, boundaries=[*behind, as_boundary(summary)], steps=steps)
    )


def _built_in(user_store: UserStore, root: Node, summary: Node, steps: list[Step]) -> list[str]:
    if not check(summary.text, steps, root.text):
        return []
    # A value may also come from earlier on the path. That is rare, so it is read only now.
    with user_store.read() as tx:
        earlier = task_store.active(tx, root.id, "step", last=summary.payload["first"] - 1, most=_EARLIER_STEPS)
        hints = task_store.active(tx, root.id, "revise", last=summary.number, most=MAX_HINTS)
    seen = [f"{node.text} {node.payload.get('observation', '')}" for node in (root, *earlier, *hints)]
    return check(summary.text, steps, "\n".join(seen))
