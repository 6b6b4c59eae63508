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
from keepsay._sources.reading import ContentRefs
from keepsay._sources.times import day_named

name = "subtitles"

TURN_CHARACTERS = 1000

_TIMING = re.compile(r"^ {0,3}(?:(\d{1,3}):)?(\d\d?):(\d\d)[.,]\d{1,3} {0,3}--> {0,3}\d", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[\w.]{1,40})?\s([^<>]{1,100})>")
_NAME = re.compile(r"((?:[^\W\d_][\w.'’-]{0,30})(?:,? [\w.'’()/-]{1,30}){0,4}): ")
_TAG = re.compile(r"</?[a-z\d][^<>]{0,200}>|\{\\[^{}]{0,100}\}")


@dataclass
class _Turn:
    seconds: int
    speaker: str | None
    text: str


def recognises(file: File) -> bool:
    return file.head.startswith("WEBVTT") or bool(_TIMING.search("\n".join(file.head.split("\n", 3)[:3])))


def read(file: File) -> Iterator[Draft]:
    cues = list(_cues(file.text()))
    if not cues and not recognises(file):
        raise InputError("no line gives a cue's times as VTT and SRT do: try --format text")
    title = file.path.stem
    start = day_named(title, file.zone) or file.modified
    refs = ContentRefs()
    for turn in _turns(_named(cues)):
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


def _cues(text: str) -> Iterator[_Turn]:
    seconds, speaker, previous = None, None, None
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if timing := _TIMING.match(line):
            seconds, speaker = int(timing[1] or 0) * 3600 + int(timing[2]) * 60 + int(timing[3]), None
        elif not line or (not line.strip() and following.startswith(("NOTE", "STYLE"))):
            seconds = None
        elif seconds is not None and not (_TIMING.match(following) and " " not in line.strip()):
            speaker = " ".join(html.unescape(voice[1]).split()) if (voice := _VOICE.search(line)) else speaker
            said = " ".join(html.unescape(_TAG.sub("", line)).split())
            # Automatic captions roll: each cue opens with the line that ended the one before.
            if said and (speaker, said) != previous:
                previous = speaker, said
                yield _Turn(seconds, speaker, said)


def _named(cues: list[_Turn]) -> Iterator[_Turn]:
    """Reads "Ana: ..." as a speaker where a file does so throughout, and not for one stray "Warning: ..."."""
    names = [None if cue.speaker else _NAME.match(cue.text) for cue in cues]
    labelled = sum(map(bool, names)) * 4 >= len(cues)
    speaker = None
    for cue, name in zip(cues, names, strict=True):
        if labelled and name:
            speaker, cue.text = name[1], cue.text[name.end() :]
        yield _Turn(cue.seconds, cue.speaker or speaker, cue.text)


def _turns(cues: Iterable[_Turn]) -> Iterator[_Turn]:
    turn = None
    for cue in cues:
        limit = TURN_CHARACTERS * (1 if turn and turn.text.endswith((".", "?", "!", "。")) else 2)
        if turn and turn.speaker == cue.speaker and len(turn.text) < limit:
            turn.text += f" {cue.text}"
        else:
            if turn:
                yield turn
            turn = cue
    if turn:
        yield turn
