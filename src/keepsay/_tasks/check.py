"""The built-in check of a summary. It prefers precision: it reports only what the steps plainly do not bear out."""

import re
from collections.abc import Sequence
from decimal import Decimal

from keepsay._tasks.reading import values, verb_of
from keepsay._tasks.types import Step
from keepsay._text.dates.periods import MONTHS
from keepsay._text.tokens import truncate
from keepsay._text.words import terms

_NAMED = 5
_SEARCHED = 100
_LARGEST_COUNT = 12
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){1,10}(?:\.\d+)?|\d+(?:\.\d+)?")
_QUANTITY = re.compile(r"([$€£¥#]?)-?(\d[\d,]*(?:\.\d+)?)(%|-?[a-z]{1,8})?")
_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(\d\d)")
_TIME = re.compile(r"(\d\d?):(\d\d)(?::00)?(?:[ap]m)?", re.IGNORECASE)
_DENIED_FAULT = re.compile(r"\b(?:no|without|zero|0)\s(?:any\s)?(?:error|failure|failed|problem)s?\b", re.IGNORECASE)
_FAULT = re.compile(
    r"\b(?:fail|error|unable|cannot|declin|denied|reject|refus|unsuccess|unavailable|invalid|insufficient|timed out"
    r"|timeout|crash|broke|tried|attempt|not\b|never\b|nothing\b|no (?:luck|result|such|match))|n['’]t\b",
    re.IGNORECASE,
)
_SUCCESS = re.compile(
    r"\b(?:succe(?:ss|ed)|complete|done\b|finished|confirmed|pass(?:ed|es)?\b|works\b)", re.IGNORECASE
)


def check(summary: str, steps: Sequence[Step], context: str = "") -> list[str]:
    """The problems of a summary. `context` (the goal and earlier summaries) may supply values too."""
    source = "\n".join([context, *(f"{step.action}\n{step.observation}" for step in steps)]).casefold()
    numbers = {_number(each) for each in _NUMBER.findall(source)}
    problems = []
    seen = set(values(source))
    # Each of the rest costs a pass over the steps, so their number is bounded.
    rest = [value for value in values(summary) if value.casefold() not in seen][:_SEARCHED]
    if invented := [value for value in rest if not _is_supported(value, source, numbers, len(steps))]:
        problems.append(f"No step contains {', '.join(invented[:_NAMED])}.")
    if hidden := _hidden_failure(summary, steps):
        action, observation = (truncate(" ".join(text.split()), 25) for text in (hidden.action, hidden.observation))
        problems.append(f"It claims success, but a step failed: {action} → {observation}")
    return problems


def _is_supported(value: str, source: str, numbers: set[Decimal], steps: int) -> bool:
    if quantity := _QUANTITY.fullmatch(value):
        sign, number, unit = quantity[1], _number(quantity[2]), quantity[3]
        # A summary may count things that no step counts.
        is_count = not sign and unit != "%" and "." not in value and number <= max(_LARGEST_COUNT, min(steps, 30))
        return is_count or number in numbers
    spelled = re.escape(value.casefold().lstrip("#"))
    # With the literal first, the search skips ahead instead of trying every position.
    if re.search(rf"{spelled}(?<![^\W_]{spelled})(?![^\W_])", source):
        return True
    if date := _DATE.fullmatch(value):
        return _number(date[2]) in numbers and MONTHS[int(date[1]) - 1][:3].casefold() in source
    if time := _TIME.fullmatch(value):
        hour = int(time[1]) % 12
        return any(f"{each}:{time[2]}" in source for each in (hour, hour + 12))
    if parts := re.fullmatch(r"(\d+)[/-](\d+)", value):
        return all(_is_supported(part, source, numbers, steps) for part in parts.groups())
    # Without a digit or an @, it may be an abbreviation or "and/or" in the writer's own words.
    return not re.search(r"[\d@]", value) and not (value.isupper() and len(value) > 4 and not _is_verdict(value))


def _is_verdict(word: str) -> bool:
    return bool(_FAULT.match(word) or _SUCCESS.match(word))


def _hidden_failure(summary: str, steps: Sequence[Step]) -> Step | None:
    """A failed step that no retry made good, if the summary speaks of it and admits no fault."""
    if _FAULT.search(_DENIED_FAULT.sub("", summary)):
        return None
    unexplained, made_good = set(terms(summary)), set()
    for step in reversed(steps):
        verb, words = verb_of(step.action).casefold(), set(terms(step.action))
        if not step.failed:
            made_good.add(verb)
            unexplained -= words
        elif verb not in made_good and (step is steps[-1] or _SUCCESS.search(summary) or unexplained & words):
            return step
    return None


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))
