"""Finds step lists that say what they are for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from keepsay._base.entries import Entry
from keepsay._extract.claims import Claim, key_of
from keepsay._extract.prose import without_code
from keepsay._text.passages import Span

MAX_CHARACTERS = 100_000
MAX_STEPS = 50
MAX_STEP_CHARACTERS = 300

_NUMBERED = re.compile(
    r"(?:^(?:#{1,6} )?\**|(?<=[:.,;] )|(?P<loose>(?<=\w )))(?:Step )?(?P<number>\d{1,2})[.):] (?=\S)", re.MULTILINE
)
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BULLET = re.compile(r"^[-*•] ", re.MULTILINE)
_THEN = re.compile(r"[,.;]? (?:and )?(?:then|next|after that|finally|lastly),? ", re.IGNORECASE)
_GOAL = re.compile(
    r"(?:\b(?:how (?:to|I|we|you can)|steps? (?:you can take )?(?:to(?! take)|for)|(?:guide|procedure|process|recipe"
    r"|checklist|instructions) (?:to|for))|^to)"
    r" (?:help you )?(?P<goal>(?:[^:.!?\n]|\.(?=\w)){3,160})",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(r"\b(?:[Ii]t|[Tt]h(?:is|at|ese|ose|em|eir)|[Yy]ou|[Hh](?:im|is|er))\b")
# A step's line that only names it, in bold or before a colon.
_NAME_ONLY = re.compile(r"(?:\*\*)?[^*]+\*\*:?|.*:")
_TITLE = re.compile(
    r"(?:here is |here's |this is )?(?P<goal>[^:.!?\n]{2,80} (?:steps|routine|process|procedure|checklist"
    r"|recipe|workflow))(?: is| are)?",
    re.IGNORECASE,
)
_INLINE = re.compile(
    r"(?:^|(?<=[.!?] ))(?P<heading>[^:.!?\n]{5,130})(?::|,(?= first)) (?:first,? )?(?P<steps>[^\n]{10,1000})",
    re.MULTILINE,
)


@dataclass(frozen=True, kw_only=True)
class Procedure:
    goal: str
    steps: list[str]
    span: Span


def procedures(entry: Entry) -> Iterator[Claim]:
    """An assistant can teach a procedure too, though its word makes nothing a fact."""
    for each in _step_lists(entry.text[:MAX_CHARACTERS], by_title=entry.role == "user"):
        steps = " ".join(f"{number}. {step}." for number, step in enumerate(each.steps, 1))
        yield Claim(
            kind="procedural",
            text=f"{each.goal}: {steps}",
            event_key=entry.key,
            span=each.span,
            subject=key_of(each.goal),
            attribute="steps",
            value=key_of(steps),
            single_valued="unsure",
            fields={
                "goal": each.goal,
                "steps": each.steps,
                "type": "guide" if entry.role == "assistant" else "workflow",
            },
        )


def _step_lists(text: str, *, by_title: bool) -> Iterator[Procedure]:
    """Lists under a heading such as "How to deploy" or, if `by_title`, "My morning routine"."""
    prose = without_code(text)
    found = False
    for marks in _runs(prose):
        before = prose[max(0, marks[0].start() - 200) : marks[0].start()].rstrip()
        heading = re.split(r"\n|(?<=[.!?]) ", before)[-1]
        if len(marks) > 1 and (goal := _goal(heading, by_title)):
            ends = [mark.start() for mark in marks[1:]] + [len(prose)]
            steps = [_step(prose, mark, end) for mark, end in zip(marks, ends, strict=True)]
            start = max(0, marks[0].start() - 200) + len(before) - len(heading)
            found = True
            # Names alone are a table of contents: what they stand for is code, which a record does not hold.
            if 2 * sum(_NAME_ONLY.fullmatch(each.of(prose)) is not None for each in steps) < len(steps):
                yield Procedure(
                    goal=goal, steps=[_clean(each.of(prose)) for each in steps], span=Span(start, steps[-1].end)
                )
    for inline in () if found or not by_title else _INLINE.finditer(prose):
        if _THEN.search(inline["steps"]) and (goal := _goal(inline["heading"], by_title)):
            yield Procedure(
                goal=goal, steps=[_clean(step) for step in _THEN.split(inline["steps"])], span=Span(*inline.span())
            )


def _step(prose: str, mark: re.Match[str], end: int) -> Span:
    """The step's line, and the next one too if the first only names it."""
    lines = _LINE.finditer(prose, mark.end(), min(end, mark.end() + MAX_STEP_CHARACTERS))
    first, second = next(lines, None), next(lines, None)
    if first and second and not second[0].startswith("#") and any(map(str.isalpha, second[0])):
        is_next_line = prose.count("\n", first.end(), second.start()) == 1
        if mark[0].startswith("#") or (is_next_line and _NAME_ONLY.fullmatch(first[0])):
            return Span(mark.end(), second.end())
    return Span(mark.end(), (first or mark).end())


def _runs(prose: str) -> Iterator[list[re.Match[str]]]:
    """The marks of each list: numbers that count up from one, or bullets on adjoining lines."""
    run: list[re.Match[str]] = []
    for mark in _NUMBERED.finditer(prose):
        # A number in mid-sentence is a mark only in a list that runs along one line.
        if mark["loose"] is not None and not (run and _is_inline(prose, run[0], mark)):
            continue
        if mark["number"] == "1":
            yield from [run] if run else []
            run = [mark]
        elif run and int(mark["number"]) == len(run) + 1 and len(run) < MAX_STEPS:
            run.append(mark)
    yield from [run] if run else []
    run = []
    for mark in _BULLET.finditer(prose):
        if run and (prose.count("\n", run[-1].end(), mark.start()) > 1 or len(run) == MAX_STEPS):
            yield run
            run = []
        run.append(mark)
    yield from [run] if run else []


def _is_inline(prose: str, first: re.Match[str], mark: re.Match[str]) -> bool:
    return prose.find("\n", max(0, first.start() - 1), mark.start()) < 0


def _goal(heading: str, by_title: bool) -> str:
    heading = _clean(heading)
    if "examples" not in heading and (named := _GOAL.search(heading)):
        goal = re.sub(
            r",? (?:follow|here|you can|do the|use the)\b.*|, (?:I|we|let|it|the following|try|consider|make sure)\b.*",
            "",
            named["goal"],
        )
        goal = re.sub(r"\b[Yy]our\b", "the", goal)
        if not _POINTS_ELSEWHERE.search(goal) and len(goal.split()) > (0 if by_title else 2):
            return (
                f"Steps for {goal}"
                if re.match(r"\w+ing\b|an? |the ", goal) or " for " in named[0].removesuffix(named["goal"])
                else f"How to {goal}"
            )
    elif by_title and (titled := _TITLE.fullmatch(heading)):
        return titled["goal"]
    return ""


def _clean(line: str) -> str:
    return re.sub(r":?\s*\n\s*(?:[-*•] )?", ": ", line.replace("**", "")).strip(" #:.,;\r")
