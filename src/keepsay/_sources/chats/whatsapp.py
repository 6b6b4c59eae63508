"""WhatsApp's "Export chat" text, in the forms of Android and iPhone and their locales."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._sources.files import File
from keepsay._sources.reading import ContentRefs, DateOrder, Failed, Item, Options, Skipped
from keepsay._sources.times import NUMERIC_DATE, date_order, iso_date, moment

name = "whatsapp"

_MORNING = "am|vorm|fm|上午|凌晨|清晨|早上|午前|오전|ص"
_AFTERNOON = "pm|nachm|em|下午|中午|傍晚|晚上|午後|오후|م"
_HALF = rf"(?:[ap]\.? ?m|{_MORNING}|{_AFTERNOON})\.?"
_HEADER = re.compile(
    rf"(?P<bracket>\[)?(?P<date>{NUMERIC_DATE})\.?[,،]? (?:(?:à|um|às|kl\.?|klo) )?(?P<before>{_HALF})? ?"
    rf"(?P<hour>\d{{1,2}})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))? ?(?P<after>{_HALF})?(?(bracket)\] ?| [-–] )",
    re.IGNORECASE,
)
_MARK = "\u200e"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2068\u2069"))
_PLAIN_SPACES = dict.fromkeys(map(ord, "\u202f\u00a0\u2009"), " ")
_NO_WORDS = re.compile(
    r"<[^<>]{0,40}(?:omit|omis|omess|ausgeschl|weggel|ocult|attached|Anhang|adjunto|медиа|省略|忽略|생략|メディア)[^<>]{0,200}>"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|null"
    r"|(?:This message was deleted|You deleted this message|Missed (?:voice|video) call)\.?"
    r"|Messages and calls are end-to-end encrypted\..*",
    re.IGNORECASE,
)
_ATTACHMENT = re.compile(r"\A[A-Z]{3}-\d{8}-WA\d{4}\.\w{2,4} \([^()\n]{1,40}\)")
_EDITED = "<This message was edited>"
_NOTICE = re.compile(r' (?:changed|created) (?:the |this )?(?:subject|group)|["“„«][^"“”»]*\Z')


@dataclass
class _Message:
    line: int
    header: re.Match[str]
    lines: list[str]
    marked: bool


def recognises(file: File) -> bool:
    """A line that a note merely quotes does not make it a chat, so one of the first few must open a message."""
    lines = [line for line in file.head.split("\n") if line.strip()]
    rests = [line.translate(_INVISIBLE)[header.end() :] if (header := _header(line)) else None for line in lines[:200]]
    opens = any(rest is not None for rest in rests[:1]) or sum(rest is not None for rest in rests[:6]) > 2
    return opens and any(":" in rest for rest in rests if rest)


def read(file: File) -> Iterator[Item]:
    order = date_order((header["date"] for header in map(_header, file.lines()) if header), file.options)
    session = file.folder.name if file.path.stem == "_chat" else file.path.stem
    refs = ContentRefs()
    message = None
    for message in _messages(file.lines()):
        speaker, colon, first = message.lines[0].partition(":")
        speaker = speaker.translate(_PLAIN_SPACES).strip().removeprefix("~").strip()
        text = "\n".join([first, *message.lines[1:]]).strip().removesuffix(_EDITED)
        text = _ATTACHMENT.sub("", text).strip()
        if not colon or not speaker or len(speaker) > 100 or _NOTICE.search(_unquoted(speaker)):
            yield Skipped("system notice")
        elif message.marked or not text or _NO_WORDS.fullmatch(text):
            yield Skipped("media placeholder or notice")
        elif at := _time(message.header, order, file.options):
            ref = refs(f"{at:%Y-%m-%d %H:%M}", speaker, text)
            yield Draft(text=text, speaker=speaker, at=at, session=session, source="whatsapp", ref=ref)
        else:
            yield Failed("not a real date and time", f"line {message.line}")
    if message is None:
        raise InputError("no line starts with a date and time as WhatsApp writes them: try --format text")


def _header(line: str) -> re.Match[str] | None:
    return _HEADER.match(line[:80].translate(_INVISIBLE | _PLAIN_SPACES))


def _messages(lines: Iterable[str]) -> Iterator[_Message]:
    message = None
    for number, line in enumerate(lines, 1):
        plain = line.translate(_INVISIBLE).rstrip()
        if header := _header(line):
            if message:
                yield message
            # iPhones give notices and placeholders a sender, in any language, and start their text with this mark.
            rest = plain[header.end() :]
            marked = bool(header["bracket"]) and line.partition(": ")[2].startswith(_MARK)
            message = _Message(number, header, [rest], marked)
        elif message:
            message.lines.append(plain)
    if message:
        yield message


def _unquoted(speaker: str) -> str:
    """A nickname's quotes are closed. One left open means that the colon was inside a group's name."""
    return re.sub(r'["“„«][^"“”»]*["“”»]', "", speaker)


def _time(header: re.Match[str], order: DateOrder, options: Options) -> datetime | None:
    hour = int(header["hour"])
    if half := re.sub(r"[. ]", "", header["before"] or header["after"] or "").lower():
        hour = hour % 12 + (0 if half in _MORNING.split("|") else 12)
    clock = f"{hour:02}:{int(header['minute']):02}:{int(header['second'] or 0):02}"
    return moment(f"{iso_date(header['date'], order)}T{clock}", options.zone)
