"""WebVTT and SRT transcripts. Named speakers' turns are messages; speech with no name is a document."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.documents.parts import DOCUMENTS
from keepsay._sources.files import File
from keepsay._sources.reading import ContentRefs, Failed, Item
from keepsay._sources.times import day_named

name = "subtitles"

TURN_CHARACTERS = 1000
PAUSE_SECONDS = 2
MAX_ROLLED_ROWS = 20

# Teams pads nothing, as in 0:0:5.32, and gives what was said just before the recording a negative time.
_TIME = r"(?:(-?\d{1,3}):)?(-?\d\d?):(-?\d\d?)(?:[.,:]-?\d{1,7})?"
_TIMING = re.compile(rf"^ {{0,3}}{_TIME}[ \t]{{0,3}}-->[ \t]{{0,3}}(?=-?\d)(?:{_TIME})?", re.MULTILINE)
_VOICE = re.compile(r"(?:(?<!\S)(?:[-–]|>>|&gt;&gt;) ?)?<v(?:\.[\w.]{1,40})?\s([^<>]{1,100})>")
_WHO = r"(?:[^\W\d_][\w.'’-]{0,30})(?:,? [\w.'’()/-]{1,30}){0,4}"
_NEW_VOICE = r"(?:[-–] ?|>> ?)"
_NAME = re.compile(rf"{_NEW_VOICE}?\[?({_WHO})\]?(?:: |：)")
_NEXT_NAME = re.compile(rf"(?<=[.!?…]) (?={_NEW_VOICE}{_WHO}: )")
_TAG = re.compile(r"</?[a-z\d][^<>]{0,200}>|\{\\[^{}]{0,100}\}")
_STOPS = (".", "?", "!", "。")

_Row = tuple[str | None, str]


@dataclass
class _Turn:
    seconds: int
    speaker: str | None
    text: str


@dataclass
class _Cue:
    start: int
    end: int
    lines: list[str]


def recognises(file: File) -> bool:
    start = file.head if file.suffix in (".vtt", ".srt") else "\n".join(file.head.split("\n", 3)[:3])
    return file.head.startswith("WEBVTT") or bool(_TIMING.search(start))


def read(file: File) -> Iterator[Item]:
    found = list(_cues(file.text()))
    cues = [cue for cue in found if isinstance(cue, _Cue)]
    if not cues and not recognises(file):
        raise InputError("no line gives a cue's times as VTT and SRT do: try --format text")
    yield from (each for each in found if isinstance(each, Failed))
    title = file.path.stem
    start = day_named(title, file.zone) or file.modified
    refs = ContentRefs()
    for turn in _turns(_named(list(_new_rows(cues)))):
        yield Draft(
            text=turn.text,
            type="message" if turn.speaker else "document",
            speaker=turn.speaker,
            at=start and start + timedelta(seconds=turn.seconds),
            session=title,
            source=DOCUMENTS,
            ref=refs(turn.seconds, turn.speaker, turn.text),
            metadata={"title": title, "seconds": turn.seconds},
        )


def _cues(text: str) -> Iterator[_Cue | Failed]:
    """A cue's lines are filled in after it is given."""
    cue = None
    lines = text.split("\n")
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if timing := _TIMING.match(line):
            yield (cue := _Cue(_seconds(*timing.groups()[:3]), _seconds(*timing.groups()[3:]), []))
        elif not line or (not line.strip() and following.startswith(("NOTE", "STYLE"))):
            cue = None
        elif not cue and "-->" in line:
            yield Failed("a cue whose times cannot be read: write them as 00:01:02.000", f"line {number}")
        elif cue and line.strip() and not (_TIMING.match(following) and " " not in line.strip()):
            cue.lines.append(line)


def _seconds(*parts: str | None) -> int:
    return max(0, sum(int(part or 0) * unit for part, unit in zip(parts, (3600, 60, 1), strict=True)))


def _rows(lines: list[str], speaker: str | None = None) -> Iterator[_Row]:
    """A cue's lines with their voices. A voice may change within a line."""
    for line in lines:
        for number, piece in enumerate(_VOICE.split(line)):
            words = " ".join(html.unescape(_TAG.sub("", piece)).split())
            if number % 2:
                speaker = words
            elif words:
                yield from ((speaker, each) for each in _NEXT_NAME.split(words))


def _new_rows(cues: list[_Cue]) -> Iterator[_Turn]:
    """Rolling captions open each cue with the last rows of the one before."""
    # A transcript copied out of Teams has each speaker's name on a line of its own.
    tops = [cue.lines[0].strip() if len(cue.lines) == 2 else "" for cue in cues]
    is_headed = len(set(tops)) < len(tops) and all(
        top.istitle() and re.fullmatch(rf"{_WHO}(?<!\.)", top) for top in tops
    )
    shown: list[_Row] = []
    end = 0
    for cue, top in zip(cues, tops, strict=True):
        rows = list(_rows(cue.lines[1:], top) if is_headed else _rows(cue.lines))
        is_said_again = len(rows) == len(shown) == 1 and cue.start - end > PAUSE_SECONDS
        yield from (_Turn(cue.start, speaker, text) for speaker, text in _after([] if is_said_again else shown, rows))
        shown, end = rows or shown, cue.end


def _after(shown: list[_Row], rows: list[_Row]) -> list[_Row]:
    """What a cue adds to the rows on the screen. Live captions also add to the last of them, word by word."""
    for count in range(min(len(shown), len(rows), MAX_ROLLED_ROWS), 0, -1):
        if shown[-count:] == rows[:count]:
            return rows[count:]
        (voice, old), (speaker, new) = shown[-1], rows[count - 1]
        has_grown = voice == speaker and new.startswith(f"{old} ") and (count > 1 or not old.endswith(_STOPS))
        if has_grown and shown[-count:-1] == rows[: count - 1]:
            return [(speaker, new[len(old) + 1 :]), *rows[count:]]
    return rows


def _named(rows: list[_Turn]) -> Iterator[_Turn]:
    """Reads "Ana: ..." as a speaker where a file does so throughout, and not for one stray "Warning: ..."."""
    names = [None if row.speaker else _NAME.match(row.text) for row in rows]
    labelled = sum(map(bool, names)) * 4 >= len(rows)
    speaker = None
    for row, name in zip(rows, names, strict=True):
        if labelled and name:
            speaker, row.text = name[1], row.text[name.end() :]
        elif re.match(_NEW_VOICE, row.text):  # Somebody else, who is not named.
            speaker = None
        yield _Turn(row.seconds, row.speaker or speaker, row.text)


def _turns(cues: Iterable[_Turn]) -> Iterator[_Turn]:
    turn = None
    for cue in cues:
        limit = TURN_CHARACTERS * (1 if turn and turn.text.endswith(_STOPS) else 2)
        if turn and turn.speaker == cue.speaker and len(turn.text) < limit:
            turn.text += f" {cue.text}"
        else:
            if turn:
                yield turn
            turn = cue
    if turn:
        yield turn
