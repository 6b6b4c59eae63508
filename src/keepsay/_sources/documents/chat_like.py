"""Whether a document's text looks like a chat, in a layout that no importer knows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from keepsay._base.entries import Entry
from keepsay._sources.reading import Caveat
from keepsay._sources.report import ImportNote

SAMPLE_CHARACTERS = 20_000

_CLOCK = r"(?<![\d.:])\d{1,2}(?:[:.]| ?h ?)\d\d(?![\d./-])(?::\d\d)?"
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}"
_DATED = re.compile(r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}|(?<!\d)(?:19|20)\d\d(?!\d)")
_TIMED_TURN = re.compile(rf".{{0,40}}?{_CLOCK}[^:<\n]{{0,25}}?[\]),\s-]\s*(?:<({_NAME})>|({_NAME})\** ?[:：])\s*\S")
_TURN = re.compile(rf"[*_]*({_NAME})[*_]*(?: [(\[][^()\[\]]{{1,40}}[)\]])?[:：][*_]*(?:\s+\S|$)")
# With no colon, a name is set off by tabs, by brackets, or by ending the line of a bracketed time.
_SET_OFF = re.compile(
    rf"\[({_NAME})\] \[[^\]]{{0,25}}?{_CLOCK}|.{{0,25}}?{_CLOCK}[^\t\]]{{0,5}}(?:\t({_NAME})\t|\] ({_NAME})(?:#\d+)?$)"
)
_ROLE = re.compile(
    r"(?:.* > )?[\W_]*(?:(?P<asks>user|you|human|me|prompt)|assistant|ai|chatgpt|claude|gemini|copilot|response)"
    r"[*_]*(?:[:：]|$)",
    re.IGNORECASE,
)
_LOG_LEVELS = {"DEBUG", "INFO", "WARN", "WARNING", "ERROR"}
_TIME_ALONE = re.compile(r".{0,50}?\d:\d\d(?::\d\d)? ?(?i:[ap]\.?m\.?)?[\])]?")


def noting_a_chat(items: Iterable[Entry | ImportNote]) -> Iterator[Entry | ImportNote]:
    sample = ""
    for item in items:
        if isinstance(item, Entry) and len(sample) < SAMPLE_CHARACTERS:
            sample += f"{item.text}\n"
        yield item
    if _looks_like_chat(sample):
        yield Caveat(
            "looks like a chat, but was read as a document or note, without its speakers and times: "
            "export it as JSON or CSV, or try --format whatsapp"
        )


def _looks_like_chat(text: str) -> bool:
    lines = [line.strip("\u200e\u200f \t")[:200] for line in text.split("\n") if line.strip()]
    timed = [found for found in map(_timed_turn, lines) if found and _speaker(found) not in _LOG_LEVELS]
    roles = Counter(bool(found["asks"]) for found in map(_ROLE.match, lines) if found)
    dated = sum(bool(_DATED.search(found[0])) for found in timed)
    untimed = [found[1] for found in map(_TURN.match, lines) if found]
    # Saved pages and meeting transcripts give each message's time a line, with the words on others.
    stamps = sum(bool(_TIME_ALONE.fullmatch(line)) for line in lines)
    return (
        (dated >= 2 and dated * 5 >= len(lines))
        or min(roles[True], roles[False]) >= 2
        or (_take_turns(list(map(_speaker, timed))) and len(timed) * 5 >= len(lines))
        or (_take_turns(untimed) and len(untimed) * 3 >= len(lines))
        or (stamps >= 3 and stamps * 2 <= len(lines) + 1 <= stamps * 5)
    )


def _timed_turn(line: str) -> re.Match[str] | None:
    return _SET_OFF.match(line) or _TIMED_TURN.match(line)


def _speaker(turn: re.Match[str]) -> str:
    return next(filter(None, turn.groups()))


def _take_turns(speakers: list[str]) -> bool:
    """A form's labels each stand once, while a few speakers come back."""
    counts = Counter(speakers)
    return len(counts) > 1 and len(counts) * 3 <= len(speakers) * 2
