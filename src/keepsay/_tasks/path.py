"""The active path of a task inside one transaction, and the operations that extend it.

Each summary lists the earlier ones that are in view behind it, so the state is read from the latest summary and the
steps after it, however long the task is.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from keepsay._base.entries import Draft
from keepsay._base.errors import ConflictError, InputError, NotFoundError
from keepsay._log import intake
from keepsay._log.append import Arrival, admit, prepare
from keepsay._records.lookup import SHORTEST_REFERENCE
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._tasks import store as task_store
from keepsay._tasks.render import StateParts
from keepsay._tasks.store import Node, Op
from keepsay._tasks.summarise import SUMMARY_TOKENS, fold, shorten, summarise
from keepsay._tasks.types import Boundary, Revision, Step, Verdict
from keepsay._text.tokens import estimate_tokens, truncate

MAX_RAW_STEPS = 30
MAX_SUMMARIES = 12
MAX_HINTS = 5
MAX_DOUBTS = 3
MAX_SIDE_EFFECTS = 10

_NEVER_FOLDED = 6
_FOLDED_AT_ONCE = 3


class Path:
    def __init__(self, user_store: UserStore, tx: Tx, task: str) -> None:
        self.user_store, self.tx, self.task = user_store, tx, task
        head = task_store.head(tx, task)
        opened = task_store.active(tx, task, "open", most=1)
        if head is None or not opened:
            raise NotFoundError(
                f"There is no task {task}. It may have been forgotten; `keepsay task list` shows the rest."
            )
        self.root, self.number, self.is_finished = opened[0], head.number, head.op == "finish"

    @cached_property
    def summaries(self) -> list[Node]:
        """The summaries and folds in view, oldest first."""
        return self._in_view(task_store.active(self.tx, self.task, "summary", most=1))

    @cached_property
    def raw(self) -> list[Node]:
        return task_store.active(self.tx, self.task, "step", first=self.summaries[-1].number if self.summaries else 0)

    @cached_property
    def last_boundary(self) -> list[Node]:
        """The summary with which the caller closed the last subgoal, if any. Forced ones do not close a subgoal."""
        latest = self.summaries[-1:]
        return task_store.by_ids(self.tx, latest[0].payload["follows"]) if latest and is_forced(latest[0]) else latest

    @property
    def subgoal_start(self) -> int:
        return self.last_boundary[0].number if self.last_boundary else 0

    @property
    def subgoal_notes(self) -> list[Node]:
        """The forced summaries of the subgoal under way."""
        return [node for node in self.summaries if node.payload["last"] > self.subgoal_start]

    @property
    def before_subgoal(self) -> list[Node]:
        """The summaries that were in view when the subgoal under way began."""
        return self._in_view(self.last_boundary) if self.subgoal_notes else self.summaries

    def parts(self, experience: Sequence[str]) -> StateParts:
        effects = task_store.abandoned_effects(self.tx, self.task, MAX_SIDE_EFFECTS + 1)
        return StateParts(
            goal=self.root.text,
            experience=experience,
            boundaries=[as_boundary(node) for node in self.summaries],
            doubts=[as_verdict(node) for node in task_store.doubts(self.tx, self.task, MAX_DOUBTS)],
            hints=[node.text for node in task_store.active(self.tx, self.task, "revise", most=MAX_HINTS)],
            side_effects=[as_step(node) for node in effects[-MAX_SIDE_EFFECTS:]],
            unlisted_effects=len(effects) > MAX_SIDE_EFFECTS,
            steps=[*map(as_step, self.raw[:-1]), *map(self._with_warning, self.raw[-1:])],
        )

    def grow(self, step: Arrival) -> Step:
        limit = self.root.payload["raw_tokens"]
        tokens = estimate_tokens(f"{step.entry.text} {step.entry.payload['observation']}"[: limit * 5])
        # The new step always stays raw: the agent has yet to read its observation.
        is_full = len(self.raw) >= MAX_RAW_STEPS or sum(node.payload["tokens"] for node in self.raw) + tokens > limit
        if self.raw and is_full:
            follows = [node.id for node in self.last_boundary]
            span = {"first": self.raw[0].number, "steps": len(self.raw)}
            self._add_summary(self._notes(under_way=True), self.summaries, by="force", follows=follows, **span)
        return self._with_warning(self.add("step", step, tokens=tokens))

    def compress(self, summary: Arrival, *, by: str) -> Boundary:
        """With `by` "rules", the summary's text is written here."""
        first, steps = self.steps_to_compress()
        if by == "rules":
            notes = [*(node.text for node in self.subgoal_notes), self._notes()]
            text = shorten("; ".join(filter(None, notes)), SUMMARY_TOKENS)
            summary = replace(summary, entry=replace(summary.entry, text=text))
        return as_boundary(self._add_summary(summary, self.before_subgoal, by=by, first=first, steps=steps))

    def steps_to_compress(self) -> tuple[int, int]:
        first, steps = task_store.span_of_steps(self.tx, self.task, first=self.subgoal_start)
        if not steps:
            raise InputError("There are no steps since the last boundary. Call grow before compress.")
        return first, steps

    def revise(self, to: str | None, reason: Arrival) -> Revision:
        if to is None:
            start = self.subgoal_start
        else:
            start = 0 if (target := self._target(to)).op == "open" else target.payload["first"]
        since, steps = task_store.span_of_steps(self.tx, self.task, first=start)
        if not steps:
            raise InputError(f"There are no steps to abandon there. {self._valid_targets()}")
        effects = task_store.effects_of(self.tx, self.add("revise", reason, since=since, steps=steps))
        point = task_store.active(self.tx, self.task, "summary", most=1) or [self.root]
        checkpoint = point[0].payload.get("checkpoint")
        return Revision(steps=steps, side_effects=[*map(as_step, effects)], checkpoint=checkpoint)

    def find(self, reference: str) -> Node | None:
        """The one node of this task whose id starts so."""
        prefix = reference.strip().strip("[]")
        if len(prefix) < SHORTEST_REFERENCE or not (prefix.isascii() and prefix.isalpha()):
            return None
        found = [node for node in task_store.by_prefix(self.tx, prefix) if node.task == self.task]
        return found[0] if len(found) == 1 else None

    def add(self, op: Op, words: Arrival | str, *, number: int | None = None, **details: Any) -> Node:
        """Logs an operation. One that is given another's `number` is abandoned together with it."""
        self.require_open()
        if number is None:
            number = self.number = self.number + 1
        if isinstance(words, str):
            words = self.from_stored_text(Draft(type="task", role="assistant", text=words))
        payload = {**words.entry.payload, "op": op, "number": number, **details}
        arrival = replace(words, entry=replace(words.entry, target=self.task, payload=payload))
        entry = admit(self.user_store, self.tx, [arrival])[0].entry
        return Node(entry.id, entry.text, entry.payload, entry.at, entry.key, self.task, op, number, 0)

    def from_stored_text(self, draft: Draft) -> Arrival:
        """An entry made from the task's stored text, whose secrets are in the vault already."""
        return Arrival(intake.check(draft, self.user_store.zone(self.tx), self.user_store.now()))

    def require_open(self) -> None:
        if self.is_finished:
            raise ConflictError(f"Task {self.task} is finished. It can still be read; start a new task to go on.")

    def _with_warning(self, step: Node) -> Step:
        revise = task_store.revise_that_abandoned(self.tx, self.task, step.text)
        warning = f"Warning: this was tried before and abandoned: {truncate(revise.text, 40)}" if revise else None
        return replace(as_step(step), warning=warning)

    def _in_view(self, latest: list[Node]) -> list[Node]:
        return [*task_store.by_ids(self.tx, latest[0].payload["behind"]), *latest] if latest else []

    def _notes(self, *, under_way: bool = False) -> str:
        recent = self.summaries[1 - _NEVER_FOLDED :]
        context = " ".join(node.text for node in [self.root, *recent])
        return summarise([as_step(node) for node in self.raw], context, under_way=under_way) if self.raw else ""

    def _add_summary(self, text: Arrival | str, earlier: list[Node], **details: Any) -> Node:
        last = self.number
        if len(earlier) >= MAX_SUMMARIES:
            earlier = self._fold(earlier)
        return self.add("summary", text, last=last, behind=[node.id for node in earlier], **details)

    def _fold(self, summaries: list[Node]) -> list[Node]:
        """Folds the old neighbours that stand for the fewest steps, so that detail fades evenly with age."""
        starts = range(len(summaries) - _NEVER_FOLDED - _FOLDED_AT_ONCE + 2)
        steps, start = min((sum(n.payload["steps"] for n in summaries[at : at + _FOLDED_AT_ONCE]), at) for at in starts)
        run = summaries[start : start + _FOLDED_AT_ONCE]
        span = {"first": run[0].payload["first"], "last": run[-1].payload["last"], "steps": steps}
        folded = self.add("fold", fold(node.text for node in run), **span)
        return [*summaries[:start], folded, *summaries[start + _FOLDED_AT_ONCE :]]

    def _target(self, reference: str) -> Node:
        node = self.find(reference)
        if node is None or node.op not in ("open", "summary", "fold") or node.abandoned_by:
            raise InputError(
                f"{truncate(reference, 30)!r} is not a boundary on the active path. {self._valid_targets()}"
            )
        return node

    def _valid_targets(self) -> str:
        listed = [f"{node.id} ({truncate(node.text, 12)})" for node in self.summaries]
        return f"Valid targets: {', '.join([f'{self.task} (the start of the task)', *listed])}."


def sealed_text(user_store: UserStore, text: str, **details: Any) -> Arrival:
    """A task entry with its secrets sealed. Call it outside a transaction, since opening the vault may write."""
    return prepare(user_store, [Draft(type="task", role="assistant", text=text, payload=details)])[0]


def is_forced(summary: Node) -> bool:
    return summary.payload.get("by") == "force"


def as_step(node: Node) -> Step:
    details = {name: node.payload[name] for name in ("observation", "failed", "side_effects")}
    return Step(id=node.id, action=node.text, **details)


def as_boundary(node: Node) -> Boundary:
    return Boundary(id=node.id, summary=node.text, steps=node.payload["steps"])


def as_verdict(node: Node) -> Verdict:
    problems = tuple(node.payload["problems"])
    return Verdict(ok=not problems, problems=problems, return_to=node.payload["about"] if problems else None)
