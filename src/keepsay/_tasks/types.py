"""The plain values that a task hands back."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Status = Literal["open", "succeeded", "failed"]

RAW_TOKENS = 1200


@dataclass(frozen=True, kw_only=True)
class Step:
    """An action and what came of it. `warning` is set when the action repeats one that was abandoned."""

    id: str
    action: str
    observation: str
    failed: bool = False
    side_effects: bool = False
    warning: str | None = None


@dataclass(frozen=True, kw_only=True)
class Boundary:
    """A finished subgoal, or a run of old ones folded together. `steps` is how many its summary stands for."""

    id: str
    summary: str
    steps: int


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What `maintain` found. If not `ok`, `return_to` is the boundary to pass to `revise`."""

    ok: bool
    problems: tuple[str, ...] = ()
    return_to: str | None = None


@dataclass(frozen=True, kw_only=True)
class Revision:
    """What `revise` gave up. `checkpoint` is the one saved at the point to which the task went back."""

    steps: int
    side_effects: list[Step] = field(default_factory=list)
    checkpoint: Any = None


@dataclass(frozen=True, kw_only=True)
class TaskState:
    """The active path. `text` lays it out for a prompt; `tokens` is an estimate that errs high."""

    text: str
    tokens: int
    boundaries: list[Boundary]
    steps: list[Step]


@dataclass(frozen=True, kw_only=True)
class TaskInfo:
    """A task in a listing. `steps` counts the active path only."""

    id: str
    goal: str
    status: Status
    steps: int
    started_at: datetime
    updated_at: datetime


@dataclass(frozen=True, kw_only=True)
class TaskNode:
    """A subgoal with its steps as `children`, a step, or an abandoned branch, whose `text` is the reason."""

    id: str
    kind: Literal["subgoal", "step", "branch"]
    text: str
    at: datetime
    abandoned: bool = False
    observation: str = ""
    failed: bool = False
    side_effects: bool = False
    problems: tuple[str, ...] = ()
    children: list["TaskNode"] = field(default_factory=list)
