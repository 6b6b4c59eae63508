"""Replays recorded agent runs through a task, with no language model, and times a long task.

    python -m benchmarks.tasks airline tau-airline.json
    python -m benchmarks.tasks webshop webshop_react_log.txt
    python -m benchmarks.tasks scale

A replay measures the size of the state and what it retains. It says nothing of task success: the recorded agent
never saw these states.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from keepsay import Memory
from keepsay._text.tokens import estimate_tokens


class Move(NamedTuple):
    action: str
    observation: str
    arguments: list[str]
    ends_subgoal: bool


class Run(NamedTuple):
    goal: str
    moves: list[Move]


def airline(path: Path) -> Iterator[Run]:
    """tau-bench runs. A step is an assistant's message with its reply, and a reply from the user ends a subgoal."""
    for run in json.loads(path.read_text(encoding="utf-8")):
        goal, *messages = [message for message in run["traj"] if message["role"] != "system"]
        moves = []
        for said, reply in zip(messages[::2], messages[1::2], strict=False):
            calls = [call["function"] for call in said.get("tool_calls") or []]
            action = " ".join([said.get("content") or "", *(f"{call['name']}({call['arguments']})" for call in calls)])
            arguments = [text for call in calls for text in _strings(json.loads(call["arguments"]))]
            moves.append(Move(action.strip(), reply["content"] or "", arguments, reply["role"] == "user"))
        yield Run(goal["content"], moves)


def webshop(path: Path) -> Iterator[Run]:
    """ReAct's log. A subgoal ends when the agent leaves a page: with a search, or a click that shows a new one."""
    for episode in path.read_text(encoding="utf-8").split("Action: reset")[1:]:
        episode = re.split(r"\n\d+ [\d.]+ [\d.]+ [\d.]+\n", episode)[0]
        start, *turns = (turn.partition("\nObservation:") for turn in episode.split("\nAction: "))
        steps = [(action.strip(), observation.strip()) for action, _, observation in turns]
        moves = []
        for (action, observation), (_, following) in zip(steps, [*steps[1:], ("", "")], strict=False):
            clicked = re.findall(r"^click\[(.*)\]$", action)
            moves.append(Move(action, observation, clicked, ends_subgoal="\n" in following))
        yield Run(start[2].strip(), moves)


def replay(memory: Memory, runs: Iterable[Run], max_tokens: int) -> dict[str, float]:
    total: Counter[str] = Counter()
    for run in runs:
        task, history, history_tokens = memory.task(run.goal), run.goal, estimate_tokens(run.goal)
        for move in run.moves:
            state = task.state(max_tokens=max_tokens)
            seen = [argument for argument in move.arguments if argument in history]
            total.update(steps=1, history=len(history), state=len(state.text), seen=len(seen))
            total.update(history_tokens=history_tokens, state_tokens=state.tokens)
            total.update(kept=sum(argument in state.text for argument in seen))
            task.grow(move.action, move.observation)
            if move.ends_subgoal:
                task.compress()
            history += (step := f"\n{move.action}\n{move.observation}")
            history_tokens += estimate_tokens(step)
        total.update(runs=1)
    return {
        "runs": total["runs"],
        "steps": total["steps"],
        "characters saved, %": 100 - 100 * total["state"] / total["history"],
        "estimated tokens saved, %": 100 - 100 * total["state_tokens"] / total["history_tokens"],
        "arguments seen before": total["seen"],
        "of those in the state, %": 100 * total["kept"] / total["seen"],
    }


def scale(memory: Memory, steps: int) -> dict[str, float]:
    """Median times over the 50 steps that end at step 100, and at the last step."""
    task = memory.task("Audit every invoice. Never pay one twice.")
    times: dict[str, list[float]] = {"grow": [], "state": []}
    for number in range(1, steps + 1):
        started = time.perf_counter()
        task.grow(
            f"read invoice INV-{number}", f"INV-{number} from supplier S{number % 97} comes to ${number % 900}.50"
        )
        grown = time.perf_counter()
        if number <= 100 or number > steps - 50:
            task.state()
            times["grow"].append(grown - started)
            times["state"].append(time.perf_counter() - grown)
        if number % 10 == 0:
            task.compress()
    return {
        f"{name} at {at:,} steps, ms": 1000 * statistics.median(window)
        for name, taken in times.items()
        for at, window in ((100, taken[50:100]), (steps, taken[-50:]))
    }


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["airline", "webshop", "scale"])
    parser.add_argument("path", type=Path, nargs="?")
    parser.add_argument("--max-tokens", type=int, default=2000)
    parser.add_argument("--steps", type=int, default=10_000)
    options = parser.parse_args()
    if options.what != "scale" and options.path is None:
        parser.error("a replay needs the path of the recorded runs")
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "tasks.db", llm=None) as memory:
        if options.what == "scale":
            figures = scale(memory, options.steps)
        else:
            read = airline if options.what == "airline" else webshop
            figures = replay(memory, read(options.path), options.max_tokens)
    for name, value in figures.items():
        print(f"{name}: {round(value, 2):,}")


if __name__ == "__main__":
    main()
