"""WhatsApp's "Export chat" text, in the forms of Android and iPhone and their locales."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.chats.day_periods import hour_of
from keepsay._sources.chats.whatsapp_notices import MARK, without_notices
from keepsay._sources.files import File
from keepsay._sources.reading import Caveat, ContentRefs, DateOrder, Failed, Item, Skipped
from keepsay._sources.times import NUMERIC_DATE, date_order, iso_date, moment

name = "whatsapp"

_DATE = rf"(?P<date>{NUMERIC_DATE})\.?(?: [гр]\.| BE)?"
_CLOCK = (
    r"(?:(?:à|um|às|at|a las?|kl\.?|klo) )?(?P<before>[^\d\[\]:]{0,25}?) ?"
    r"(?P<hour>\d{1,2})(?:[:.]| ?h ?)(?P<minute>\d\d)(?:(?:[:.]| min )(?P<second>\d\d)(?: s\b)?)?"
    r"(?: (?:Uhr|ч\.|น\.|बजे|h\b))? ?(?P<after>[^\d\[\]:]{0,25}?)"
)
_HEADERS = [
    re.compile(rf"(?P<bracket>\[)?{first}[,،]? {second}(?(bracket)\] ?| [-–] )")
    for first, second in ((_DATE, _CLOCK), (_CLOCK, _DATE))
]
_INVISIBLE_BUT_MARK = dict.fromkeys(map(ord, "\ufeff\u200f\u202a\u202b\u202c\u202d\u202e\u2068\u2069"))
_INVISIBLE = _INVISIBLE_BUT_MARK | {ord(MARK): None}
_PLAIN_SPACES = dict.fromkeys(map(ord, "\u202f\u00a0\u2009"), " ")
_UNREAD_TIME = "a line that looks like a message has a time that cannot be read, so it is part of the message above"
_NOTICE = re.compile(r' (?:changed|created) (?:the |this )?(?:subject|group)|["“„«][^"“”»]*\Z|(?:\S+ ){6}\S+\. ')


class _Header(NamedTuple):
    date: str
    clock: str
    iphone: bool
    rest: str


@dataclass
class _Message:
    line: int
    header: _Header | None
    lines: list[str]


def recognises(file: File) -> bool:
    """A chat may stand under a few title lines, but lines that a note merely quotes do not make it a chat."""
    lines = [line for line in file.head.split("\n") if line.strip()][:200]
    headers = [_header(line) for line in lines]
    if not any(":" in header.rest for header in headers if header):
        return False
    titles = lines[: len(list(takewhile(lambda header: not header, headers)))]
    count = sum(map(bool, headers))
    is_named = "whatsapp" in " ".join([file.path.name, *titles]).casefold()
    fills_the_rest = count > 1 and count * 3 > (len(lines) - len(titles)) * 2
    are_titles = len(titles) <= 8 and all(len(line) <= 120 for line in titles)
    return not titles or sum(map(bool, headers[:6])) > 2 or (are_titles and (is_named or fills_the_rest))


def read(file: File) -> Iterator[Item]:
    order = date_order((header.date for header in map(_header, file.lines()) if header), file.options)
    session = file.folder.name if file.path.stem == "_chat" else file.path.stem
    refs = ContentRefs()
    header = None
    for message in _messages(file.lines()):
        if not (header := message.header):
            if count := sum(bool(line.strip(f"{MARK} ")) for line in message.lines):
                yield Skipped("line above the first message of a chat", count=count)
            continue
        if any(_HEADERS[0].match(line[:120].translate(_INVISIBLE | _PLAIN_SPACES)) for line in message.lines[1:]):
            yield Caveat(_UNREAD_TIME, f"line {message.line}")
        speaker, colon, _ = header.rest.partition(":")
        speaker = speaker.translate(_PLAIN_SPACES).strip().removeprefix("~").strip()
        if not colon or not speaker or len(speaker) > 100 or _NOTICE.search(_unquoted(speaker)):
            yield Skipped("system notice")
        elif not (text := _said(header, message.lines)):
            yield Skipped("media placeholder or notice")
        elif at := moment(f"{_day(header.date, order)}T{header.clock}", file.zone):
            ref = refs(f"{at:%Y-%m-%d %H:%M}", speaker, text)
            yield Draft(text=text, speaker=speaker, at=at, session=session, source="whatsapp", ref=ref)
        else:
            yield Failed("not a real date and time", f"line {message.line}")
    if not header:
        raise InputError("no line starts with a date and time as WhatsApp writes them: try --format text")


def _header(line: str) -> _Header | None:
    start = line[:120].translate(_INVISIBLE | _PLAIN_SPACES)
    if not (found := _HEADERS[0].match(start) or _HEADERS[1].match(start)):
        return None
    period = (found["before"] + found["after"]).strip()
    hour = hour_of(int(found["hour"]), period) if period else int(found["hour"])
    if hour is None:
        return None
    clock = f"{hour:02}:{int(found['minute']):02}:{int(found['second'] or 0):02}"
    return _Header(found["date"], clock, bool(found["bracket"]), line.translate(_INVISIBLE)[found.end() :])


def _day(date: str, order: DateOrder) -> str:
    """Thai phones count from the Buddha: 2569, or 69, is 2026. WhatsApp dates from 2552, so no other year reads so."""
    year, _, rest = iso_date(date, order).partition("-")
    is_buddhist = int(year) % 100 >= 52 and (year.startswith("25") or year not in date)
    return f"{2500 + int(year) % 100 - 543 if is_buddhist else year}-{rest}"


def _messages(lines: Iterable[str]) -> Iterator[_Message]:
    """The first has no header: it holds whatever stands above the chat."""
    message = _Message(1, None, [])
    for number, line in enumerate(lines, 1):
        if header := _header(line):
            yield message
            message = _Message(number, header, [])
        message.lines.append(line.translate(_INVISIBLE_BUT_MARK).rstrip())
    yield message


def _said(header: _Header, lines: list[str]) -> str:
    first, *rest = lines
    # The marks matter here, so the text is cut from the line as written, after the colon that ends the sender.
    text = first.split(":", first.count(":") - header.rest.count(":") + 1)[-1].lstrip()
    return without_notices([text, *rest], iphone=header.iphone, has_media=first.startswith(MARK))


def _unquoted(speaker: str) -> str:
    """A nickname's quotes are closed. One left open means that the colon was inside a group's name."""
    return re.sub(r'["“„«][^"“”»]*["“”»]', "", speaker)
