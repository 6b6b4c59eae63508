"""A task as people look at it: a line in a listing, or the whole tree."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from keepsay._store.users import Tx
from keepsay._tasks import store as task_store
from keepsay._tasks.store import Node
from keepsay._tasks.types import Status, TaskInfo, TaskNode


def describe(tx: Tx, root: Node) -> TaskInfo:
    head = task_store.head(tx, root.id) or root
    status: Status = "open" if head.op != "finish" else "succeeded" if head.payload["success"] else "failed"
    _, steps = task_store.span_of_steps(tx, root.id)
    return TaskInfo(id=root.id, goal=root.text, status=status, steps=steps, started_at=root.at, updated_at=head.at)


def tree_of(nodes: Sequence[Node]) -> list[TaskNode]:
    """The active path and the abandoned branches, in the order in which each began."""
    problems = {node.payload["about"]: tuple(node.payload["problems"]) for node in nodes if node.op == "verdict"}
    paths: defaultdict[int, list[Node]] = defaultdict(list)
    for node in nodes:
        paths[node.abandoned_by].append(node)
    placed = _nest(paths[0], problems)
    for node in nodes:
        if node.op == "revise":
            children = [child for _, child in _nest(paths[node.number], problems)]
            branch = TaskNode(id=node.id, kind="branch", text=node.text, at=node.at, abandoned=True, children=children)
            placed.append((node.payload["since"], branch))
    return [node for _, node in sorted(placed, key=lambda each: each[0])]


def _nest(path: Sequence[Node], problems: Mapping[str, tuple[str, ...]]) -> list[tuple[int, TaskNode]]:
    """One path, each part with the number at which it began. A summary takes what it covers as its children."""
    placed: list[tuple[int, TaskNode]] = []
    for node in path:
        make = partial(TaskNode, id=node.id, text=node.text, at=node.at, abandoned=bool(node.abandoned_by))
        if node.op == "step":
            details = {name: node.payload[name] for name in ("observation", "failed", "side_effects")}
            placed.append((node.number, make(kind="step", **details)))
        elif node.op == "summary":
            children: list[TaskNode] = []
            while placed and placed[-1][0] >= node.payload["first"]:
                children.append(placed.pop()[1])
            subgoal = make(kind="subgoal", problems=problems.get(node.id, ()), children=children[::-1])
            placed.append((node.payload["first"], subgoal))
    return placed
