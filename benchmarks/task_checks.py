"""How often `maintain` finds an error that was planted in a summary, and how often it faults a sound one.

python -m benchmarks.task_checks FOLDER tau-airline.json [--llm MODEL]

The model summarises the opening steps of each successful run. Its summary is then left as it is or given one error,
and handed back as the agent's own. In a replay, the summaries and the checks need different writers.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, cycle
from pathlib import Path

from benchmarks import replay, tasks
from benchmarks.replay import Result
from keepsay import Task
from keepsay._models.llm import LLM
from keepsay._text.passages import sentences

MAX_CHARACTERS = 5000
_CODE = re.compile(r"\b(?=\w*\d)(?=\w*[A-Za-z])\w{6,}\b")


def unchanged(summary: str, steps: str) -> str:
    return summary


def made_up_value(summary: str, steps: str) -> str:
    return _CODE.sub(lambda code: re.sub(r"\d", lambda digit: str((int(digit[0]) + 3) % 10), code[0]), summary, count=1)


def swapped_values(summary: str, steps: str) -> str:
    """Both values are in the steps, so only a reader can tell."""
    for pattern in (r"\b[A-Z]{3}\b", r"(?<=\$)\d+", _CODE):
        if len(values := [each for each in dict.fromkeys(re.findall(pattern, summary)) if each in steps]) > 1:
            other = {values[0]: values[1], values[1]: values[0]}
            return re.sub(pattern, lambda found, other=other: other.get(found[0], found[0]), summary)
    return summary


def made_up_outcome(summary: str, steps: str) -> str:
    first = sentences(summary)[0].end
    return f"{summary[:first]} The user agreed to an extra fee, and it was charged to their card.{summary[first:]}"


def lost_identifiers(summary: str, steps: str) -> str:
    return " ".join(each.of(summary) for each in sentences(summary) if not _CODE.search(each.of(summary))) or "Helped."


PLANTS: list[Callable[[str, str], str]] = [
    unchanged,
    made_up_value,
    swapped_values,
    unchanged,
    made_up_outcome,
    lost_identifiers,
]


def openings(path: Path) -> Iterator[tasks.Run]:
    for run, recorded in zip(tasks.airline(path), json.loads(path.read_bytes()), strict=True):
        sizes = accumulate(len(move.action) + len(move.observation) for move in run.moves)
        moves = [move for move, size in zip(run.moves, sizes, strict=True) if size <= MAX_CHARACTERS]
        if recorded["reward"] == 1 and any(move.arguments for move in moves):
            yield tasks.Run(run.goal, moves)


def with_task(run: tasks.Run, work: Callable[[Task], Result], llm: LLM | None) -> Result:
    task = replay.empty_memory(llm).task(run.goal, raw_tokens=MAX_CHARACTERS)
    for move in run.moves:
        task.grow(move.action, move.observation)
    return work(task)


def check(summary: str, task: Task) -> Result:
    task.compress(summary)
    return {"summary": summary, "problems": list(task.maintain().problems)}


def check_both_ways(run: tasks.Run, summary: str, llm: LLM) -> Result:
    built_in = with_task(run, partial(check, summary), None)["problems"]
    return with_task(run, partial(check, summary), llm) | {"built_in": built_in}


def main(argv: Sequence[str] | None = None) -> None:
    parser = replay.arguments(__doc__)
    parser.add_argument("path", type=Path)
    given = parser.parse_args(argv)
    run, checked = replay.Run(given.folder, given.llm), defaultdict(list)
    for number, (opening, plant) in enumerate(zip(openings(given.path), cycle(PLANTS))):
        summarise = partial(with_task, opening, lambda task: {"summary": task.compress().summary})
        if written := run.step(f"task-{number}", "summariser", summarise):
            summary = plant(written["summary"], " ".join(move.action + move.observation for move in opening.moves))
            if found := run.step(f"task-{number}-check", "checker", partial(check_both_ways, opening, summary)):
                for sort in ["sound"] if summary == written["summary"] else ["planted", f"planted: {plant.__name__}"]:
                    checked[sort].append(found)
    for sort, rows in sorted(checked.items()):
        alone, both = (replay.share([bool(row[name]) for row in rows]) for name in ("built_in", "problems"))
        print(f"{sort:<28}faulted by the built-in check {alone}, and with the model {both}")
    run.report_waiting()


if __name__ == "__main__":
    main()
