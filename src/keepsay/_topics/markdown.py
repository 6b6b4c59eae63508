"""A topic as Markdown, and back. Remembered text is escaped, so it never becomes a link, an image, a tag or HTML."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from keepsay._base.entries import ID_LENGTH
from keepsay._base.errors import InputError
from keepsay._base.types import REFERENCE_LENGTH, Record
from keepsay._topics.types import TopicDocument, TopicLink

HISTORY, RELATED = "History", "See also"
SOURCES_SHOWN = 3

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~^$%=&{}]|:(?=//)|(?<=www)\.|(?<=\w)@")
_BLOCK_START = re.compile(r"\A(\d*)([-+]|(?<=\d)[.)])")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|<br>")
_FRONT = re.compile(r"\s*---\r?\ntopic: ([a-z]+)\r?\nversion: (\d{1,18})\r?\n---\r?\n")
_MARKER = re.compile(rf"(?<!\\)\^([a-z]{{{ID_LENGTH}}})(?![a-z])")
_NOTE = re.compile(r" ?\*\(\d{4}-\d\d-\d\d[^()]{0,200}\)\*")
# A line under "See also", as it is read or exported. Any other line there is one that the user has added.
_RELATED_LINE = re.compile(r"\A[-*+] (?:.*\*\(topic [a-z]+\)\*|\[(?:\\.|[^\\\]])*\]\(\S+\.md\))")
_BULLET = re.compile(r"[-*+](?:\s|\Z)")


class Line(NamedTuple):
    """A fact in an edited copy. A new one has no record id."""

    heading: str
    text: str
    record_id: str | None


class Copy(NamedTuple):
    """An edited document. It has no `title` if that line was deleted."""

    id: str
    version: int
    title: str | None
    lines: list[Line]


def escaped(text: str) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", shown(text))
    return _BLOCK_START.sub(r"\1\\\2", plain).replace("\n", "<br>")


def shown(text: str) -> str:
    """Text as it reads back from a document."""
    return _CONTROL.sub("\ufffd", text.strip().replace("\r\n", "\n"))


def render(document: TopicDocument, link: Callable[[TopicLink], str]) -> str:
    blocks = [f"---\ntopic: {document.id}\nversion: {document.version}\n---\n# {escaped(document.title)}"]
    if document.summary:
        blocks.append(f"> {escaped(document.summary)}")
    for section in document.sections:
        blocks += _section(escaped(section.heading), [_fact(record) for record in section.records])
    blocks += _section(f"*{HISTORY}*", [_fact(record) for record in document.history])
    blocks += _section(f"*{RELATED}*", [_related(each, link) for each in document.related])
    return "\n\n".join(blocks) + "\n"


def parse(markdown: str) -> Copy:
    front = _FRONT.match(markdown.removeprefix("\ufeff"))
    if front is None:
        raise InputError("An edited topic must begin with the lines between `---` that it was read with.")
    title, heading, lines = None, "", list[Line]()
    for whole in _joined(front.string[front.end() :].split("\n")):
        line = _RELATED_LINE.sub("", whole).strip() if heading == f"*{RELATED}*" else whole
        is_summary = line.startswith(">") and not heading and not lines
        if re.match(r"#(?:\s|\Z)", line):
            title = _unescaped(line[1:])
        elif re.match(r"#{2,6}(?:\s|\Z)", line):
            heading = line.lstrip("#").strip()
        elif not is_summary:
            marker = _MARKER.search(line)
            text = _unescaped(_NOTE.sub("", _MARKER.sub("", line[2:] if _BULLET.match(line) else line)))
            if text:
                own = "" if heading in (f"*{HISTORY}*", f"*{RELATED}*") else _unescaped(heading)
                lines.append(Line(own, text, marker[1] if marker else None))
    return Copy(front[1], int(front[2]), title, lines)


def _joined(lines: Sequence[str]) -> Iterator[str]:
    """An indented line continues the fact above it, as when an editor has wrapped it."""
    parts: list[str] = []
    for line in lines:
        continues = parts and _BULLET.match(parts[0]) and line[:1].isspace() and not _BULLET.match(line.strip())
        if not continues:
            yield " ".join(parts)
            parts = []
        parts.append(line.strip())
    yield " ".join(parts)


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: match[1] or "\n", text.strip())


def _section(heading: str, lines: Sequence[str]) -> list[str]:
    return [f"## {heading}", "\n".join(lines)] if lines else []


def _related(topic: TopicLink, link: Callable[[TopicLink], str]) -> str:
    return f"- {link(topic)} *(topic {topic.id[:REFERENCE_LENGTH]})*"


def _fact(record: Record) -> str:
    until = f" to {record.valid_until.date()}" if record.superseded and record.valid_until else ""
    more = len(record.sources) - SOURCES_SHOWN
    sources = " ".join(id[:REFERENCE_LENGTH] for id in record.sources[-SOURCES_SHOWN:]) + f" +{more}" * (more > 0)
    return f"- {escaped(record.text)} *({record.at.date()}{until}, from {sources})* ^{record.id}"
