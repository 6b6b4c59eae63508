"""The built-in summariser. It keeps what later steps need: requirements, identifiers, amounts and outcomes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from keepsay._tasks.pages import left_page, open_page
from keepsay._tasks.reading import Leaf, leaves, split_data, values, verb_of
from keepsay._tasks.types import Step
from keepsay._text.passages import sentences
from keepsay._text.tokens import MAX_CHARACTERS_PER_TOKEN, estimate_tokens, truncate

SUMMARY_TOKENS = 1000
FOLD_TOKENS = 300

_BRIEF = 70
_LONG_NOTE = 160
_KEPT_WHOLE = 300
_LONG_VALUE = 60
_NOTE_TOKENS = 60
_BETWEEN_NOTES = re.compile(r"; |\n")
_REQUIREMENT = re.compile(
    r"\b(?:must|never|always|only|not|no|cannot|want|need|prefer|require[ds]?|instead|should|avoid|budget|deadline"
    r"|at (?:least|most)|make sure|would like|please|c(?:an|ould) you|because|due to)\b"
    r"|n['’]t\b|['’]d (?:like|rather)\b",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:thank|i appreciate|have a (?:great|good|nice)|hi\b|hello|sorry|great\b|let me know)", re.IGNORECASE
)
_OUTCOME = re.compile(r"\b(?:FAILED|DONE)\b")
_KEYED_NUMBER = re.compile(r" \w{1,60}=-?\d{1,5}(?:\.\d+)?(?![\w\-:])")
_QUOTED = re.compile(r"""(?<!\w)["'“‘]\w[\w \-]{1,40}[.,]?["'”’](?!\w)""")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_CLOCK = re.compile(r"(?:\d{4}-\d\d-\d\dT)?\d\d:\d\d")
_AMOUNT = re.compile(r"amount|price|cost|total|balance|fee\b", re.IGNORECASE)


class _Known:
    """What the state already says, so that a summary need not say it again."""

    def __init__(self, text: str) -> None:
        self._words = set(_words(text))

    def learn(self, text: str) -> bool:
        """Whether the text holds anything new."""
        before = len(self._words)
        self._words.update(_words(text))
        return len(self._words) > before

    def lacks(self, text: str) -> bool:
        return not self._words.issuperset(_words(text))


def summarise(steps: Sequence[Step], context: str = "", *, under_way: bool = False) -> str:
    """Notes on the steps, without the values that `context` (the goal and recent summaries) already holds.

    While their subgoal is `under_way`, the agent may still need the controls of a page.
    """
    known = _Known(context)
    notes = [note for step in steps if (note := _note(step, known, under_way))]
    return shorten("; ".join(notes), SUMMARY_TOKENS) or truncate(_one_line(steps[-1].action), _NOTE_TOKENS)


def fold(summaries: Iterable[str]) -> str:
    return shorten("; ".join(summaries), FOLD_TOKENS)


def shorten(text: str, max_tokens: int) -> str:
    """The notes of a summary that matter most, in their order, within a budget."""
    if _fits(text, max_tokens):
        return text
    # The numbers of bulky records go first: with a record's identifier they can be looked up again.
    text = "; ".join(_KEYED_NUMBER.sub("", note) if note[_LONG_NOTE:] else note for note in text.split("; "))
    if _fits(text, max_tokens):
        return text
    notes = [piece for note in dict.fromkeys(_BETWEEN_NOTES.split(text)) for piece in _pieces(note)]
    kept: dict[int, str] = {}
    left = max_tokens
    for place in _by_worth(notes):
        if left < 4:
            break
        if (cost := estimate_tokens(notes[place]) + 2) <= left:
            kept[place], left = notes[place], left - cost
    return truncate("; ".join(kept[place] for place in sorted(kept)) or text, max_tokens)


def _fits(text: str, max_tokens: int) -> bool:
    return len(text) <= max_tokens * MAX_CHARACTERS_PER_TOKEN and estimate_tokens(text) <= max_tokens


def _pieces(note: str) -> list[str]:
    """A long note sentence by sentence, or in runs of words, so that part of it can be kept."""
    if len(note) <= _LONG_NOTE:
        return [note] if note.strip() else []
    return [run.strip() for span in sentences(note) for run in re.findall(r".{1,159}(?:\s|\Z)|.{159}", span.of(note))]


def _by_worth(notes: Sequence[str]) -> list[int]:
    """Places of the notes, best first. Of many notes that differ only in their numbers, the latest is enough."""
    seen: Counter[str] = Counter()
    worth = {}
    for place in reversed(range(len(notes))):
        note = notes[place]
        shape = re.sub(r"[\w\-]*\d", "0", note)
        seen[shape] += 1
        weight = 4 if _REQUIREMENT.search(note) or _OUTCOME.search(note) else 3 if values(note) else 1
        worth[place] = weight / seen[shape]
    return sorted(worth, key=lambda place: -worth[place])


def _note(step: Step, known: _Known, under_way: bool) -> str:
    did = _action(step.action, known)
    page = open_page(step.observation, is_read=True) if under_way else None
    got = page or _observation(step.observation, known, whole=step.failed)
    mark = "FAILED " if step.failed else "DONE " if step.side_effects else ""
    if mark and not did:
        did = truncate(_one_line(step.action), _NOTE_TOKENS // 3)
    return mark + (f"{did} → {got}" if did and got else did or got)


def _action(text: str, known: _Known) -> str:
    prose, data = split_data(text)
    if data:
        verb = verb_of(text)
        known.learn(verb)
        short = [leaf.value for leaf in leaves(data) if len(leaf.value) <= _LONG_VALUE and leaf.value != verb]
        # The first identifier says what the call was about, so it stays even if it is known.
        subject = next((value for value in short if values(value) == [value]), None)
        given = [_one_line(value) for value in dict.fromkeys(short) if known.learn(value) or value == subject]
        return f"{verb}({' '.join(given)})" if given else verb
    if len(prose) <= _BRIEF:
        known.learn(prose)
        return _one_line(prose)
    # At length, an agent mostly restates what it has seen. The values that it worked out itself are news.
    stated = [*(value for value in values(prose) if value[2:] and not _CLOCK.match(value)), *_QUOTED.findall(prose)]
    return " ".join(value for value in stated if known.learn(value))


def _observation(text: str, known: _Known, *, whole: bool) -> str:
    prose, data = split_data(text)
    prose, entries = (prose, []) if whole else left_page(prose)
    said = truncate(_one_line(prose), _NOTE_TOKENS) if whole else _said(prose, known)
    records = _records(leaves(data), known, small=len(text) <= _KEPT_WHOLE)
    found = ", ".join(filter(None, [*filter(known.learn, entries), records]))
    return f"{said} {found}".strip() or ("nothing" if data and not any(data) else "")


def _said(prose: str, known: _Known) -> str:
    kept = []
    spans = sentences(prose)
    for sentence in dict.fromkeys(span.of(prose) for span in spans):
        if any(known.lacks(each) for each in (*values(sentence), *_NAME.findall(sentence))):
            keep = True
        elif _COURTESY.match(sentence):
            keep = False
        else:
            keep = len(prose) <= _KEPT_WHOLE or sentence == spans[0].of(prose) or bool(_REQUIREMENT.search(sentence))
        if keep:
            known.learn(sentence)
            kept.append(_one_line(sentence))
    return " ".join(kept)


def _records(found: Iterable[Leaf], known: _Known, *, small: bool) -> str:
    """Small JSON data in full. Of larger data, record by record, the amounts and the strings that are new."""
    records: dict[int, list[str]] = {}
    for key, value, record, is_text in found:
        if len(value) > _LONG_VALUE:
            words = _said(value, known)
        elif small or (not is_text and value != "0" and (_AMOUNT.search(key) or len(value) > 5)):
            known.learn(value)
            words = f"{key}={value}" if key else value
        else:
            words = value if is_text and not _CLOCK.match(value) and known.learn(value) else ""
        if words:
            records.setdefault(record, []).append(_one_line(words))
    return ", ".join(" ".join(record) for record in records.values())


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:[\-.:/@]\w+)*", text)


def _one_line(text: str) -> str:
    return " ".join(text.split())
