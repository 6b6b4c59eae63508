"""Lays the active path out for a prompt, within any budget."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from keepsay._tasks.pages import open_page
from keepsay._tasks.reading import split_data
from keepsay._tasks.summarise import shorten, summarise
from keepsay._tasks.types import Boundary, Step, Verdict
from keepsay._text.inert import inert
from keepsay._text.tokens import MAX_CHARACTERS_PER_TOKEN, estimate_tokens, truncate

Shrink = Callable[[str, int], str]

REFERENCE_LENGTH = 6

_LINE_TOKENS = 80
_LAYOUT_TOKENS = 8
_SMALLEST_USEFUL = 12
_REPEAT_TOKENS = 8
_VERBATIM_DATA = 300
_DEEPEST_DATA = 50
_PLAIN = re.compile(r"[\w@$][\w@$.+/:\- ]*(?<! )")
_LIKE_LAYOUT = re.compile(r"(?<=\n)(?=# |[>=!-] |\[[a-z]{6}\] )")


@dataclass(frozen=True, kw_only=True)
class StateParts:
    """All that a state is made from. `unlisted_effects` says that more side effects stand than are listed."""

    goal: str
    experience: Sequence[str] = ()
    boundaries: Sequence[Boundary] = ()
    doubts: Sequence[Verdict] = ()
    hints: Sequence[str] = ()
    side_effects: Sequence[Step] = ()
    unlisted_effects: bool = False
    steps: Sequence[Step] = ()


class _Line(NamedTuple):
    """`weight` is the line's claim on a budget that is too small; `shrink` makes its text fit a number of tokens."""

    heading: str
    mark: str
    text: str
    weight: float
    shrink: Shrink = truncate


def render(parts: StateParts, max_tokens: int, shorten: Shrink = shorten) -> str:
    """A caller that renders often passes a `shorten` that remembers its results."""
    lines = _lines(parts, shorten)
    costs = [_cost(line.text, max_tokens) for line in lines]
    # Over budget, steps that the agent has already seen turn into notes before anything is cut.
    for place, step in enumerate(parts.steps[:-1], len(lines) - len(parts.steps)):
        if sum(costs) + _LAYOUT_TOKENS * len(lines) > max_tokens and costs[place] > _LINE_TOKENS:
            context = " ".join(line.text for line in lines[:place] if line.shrink is shorten)
            notes = summarise([step], context, under_way=True)
            lines[place], costs[place] = lines[place]._replace(text=notes, shrink=shorten), estimate_tokens(notes)
    if sum(costs) + _LAYOUT_TOKENS * len(lines) <= max_tokens:  # No line will be cut, so one can refer to another.
        read = slice(len(lines) - len(parts.steps), -1)
        lines[read] = _without_repeats(lines[read])
    while True:
        frame = estimate_tokens(_join([line._replace(text="") for line in lines])) + len(lines)
        shares = _shares(costs, [line.weight for line in lines], max_tokens - frame)
        starved = [place for place, share in enumerate(shares) if share < min(costs[place], _SMALLEST_USEFUL)]
        if not starved or len(lines) == 1:
            break
        least = min(range(1, len(lines)), key=lambda place: lines[place].weight)
        del lines[least], costs[least]
    fitted = [
        line if share >= cost else line._replace(text=line.shrink(line.text, _rounded(share)))
        for line, cost, share in zip(lines, costs, shares, strict=True)
    ]
    return truncate(_join(fitted), max_tokens) if frame < max_tokens else truncate(quoted(parts.goal), max_tokens)


def quoted(text: str) -> str:
    """Lines that look like the layout are indented, so that an observation cannot pose as the goal."""
    return _LIKE_LAYOUT.sub("  ", inert(text))


def reference(id: str) -> str:
    return id[:REFERENCE_LENGTH]


def _rounded(share: int) -> int:
    """Down to one of a few sizes, so that an old summary reads the same from one step to the next."""
    spare_bits = max(share.bit_length() - 3, 0)
    return share >> spare_bits << spare_bits


def _cost(text: str, max_tokens: int) -> int:
    return len(text) if len(text) > max_tokens * MAX_CHARACTERS_PER_TOKEN else estimate_tokens(text)


def _lines(parts: StateParts, shorten: Shrink) -> list[_Line]:
    lines = [_Line("", "# Goal: ", parts.goal, 8)]
    lines += (_Line("From earlier tasks", "- ", text, 0.9) for text in parts.experience)
    for age, boundary in _aged(parts.boundaries):
        lines.append(_Line("Done", f"[{reference(boundary.id)}] ", boundary.summary, 1 + 1 / age, shorten))
    for age, doubt in _aged(parts.doubts):
        mark = f"! [{reference(doubt.return_to or '')}] "
        lines.append(_Line("Doubtful summaries: revise to them", mark, " ".join(doubt.problems), 3 + 1 / age))
    for age, hint in _aged(parts.hints):
        lines.append(_Line("Tried and given up, because", "- ", truncate(hint, _LINE_TOKENS), 2 + 2 / age))
    heading = "Warning: these side effects still stand, unless you undid them" + (
        " (latest)" if parts.unlisted_effects else ""
    )
    for age, step in _aged(parts.side_effects):
        lines.append(_Line(heading, f"! [{reference(step.id)}] ", truncate(step.action, _LINE_TOKENS), 2 + 3 / age))
    for age, step in _aged(parts.steps):
        lines.append(_Line("Steps", "> ", _step(step, is_read=age > 1), 0.5 + 5 / age, _shrinker(step)))
    return lines


def _without_repeats(steps: Sequence[_Line]) -> Iterator[_Line]:
    """An agent that goes in circles takes the same step, with the same result, again and again."""
    seen = set()
    for line in steps:
        action = line.text.partition("\0")[0]
        brief = f"{truncate(action, _REPEAT_TOKENS)} (as above)"
        yield line._replace(text=min(brief, line.text, key=len)) if line.text in seen else line
        seen.add(line.text)


def _aged(items: Sequence[Any]) -> list[tuple[int, Any]]:
    return [(len(items) - place, item) for place, item in enumerate(items)]


def _step(step: Step, *, is_read: bool) -> str:
    """The step as one text. NUL, which no stored text holds, stands for the line breaks of the layout."""
    flags = "(failed) " * step.failed + "(side effects) " * step.side_effects
    shown = open_page(step.observation, is_read=is_read) or _compact(step.observation)
    observation = f"\0= {flags}{shown}".rstrip() if flags or step.observation else ""
    return step.action + (f"\0! {step.warning}" if step.warning else "") + observation


def _shrinker(step: Step) -> Shrink:
    def shrink(text: str, max_tokens: int) -> str:
        """The start of the step if that is most of it, or else notes on all of it."""
        start = truncate(text, max_tokens)
        if len(start) > len(text) * 0.8:
            return start
        head = truncate(text, max_tokens // 2)
        return f"{head} {shorten(summarise([step], head, under_way=True), max_tokens - max_tokens // 2 - 1)}"

    return shrink


def _compact(observation: str) -> str:
    """Long JSON without the quotes and spaces that carry no meaning."""
    if len(observation) <= _VERBATIM_DATA:
        return observation
    prose, data = split_data(observation)
    return observation if prose or len(data) != 1 else _bare(data[0], _DEEPEST_DATA)


def _bare(data: Any, depth: int) -> str:
    if depth == 0:
        return "…"
    if isinstance(data, dict):
        return "{" + ",".join(f"{_bare(key, 1)}:{_bare(item, depth - 1)}" for key, item in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ",".join(_bare(item, depth - 1) for item in data) + "]"
    return data if isinstance(data, str) and _PLAIN.fullmatch(data) else json.dumps(data, ensure_ascii=False)


def _shares(costs: Sequence[int], weights: Sequence[float], budget: int) -> list[int]:
    """Divides a budget by weight. What a line does not need goes to the others."""
    shares, weight_left = [0] * len(costs), sum(weights)
    for place in sorted(range(len(costs)), key=lambda place: costs[place] / weights[place]):
        shares[place] = max(0, min(costs[place], round(budget * weights[place] / weight_left)))
        budget -= shares[place]
        weight_left -= weights[place]
    return shares


def _join(lines: Sequence[_Line]) -> str:
    parts, heading = [], ""
    for line in lines:
        if line.heading != heading:
            heading = line.heading
            parts.append(f"# {heading}")
        parts.append(line.mark + "\n".join(map(quoted, line.text.split("\0"))))
    return "\n".join(parts)
