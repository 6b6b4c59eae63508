"""Streams the mails of an mbox or .eml file, and reads their headers and MIME parts."""

import codecs
import re
from collections.abc import Generator, Iterator
from email import message_from_bytes, policy
from email.message import Message
from email.parser import BytesHeaderParser
from email.utils import getaddresses
from functools import partial
from itertools import chain
from typing import NamedTuple

from keepsay._base.errors import InputError
from keepsay._sources.files import MAX_TEXT_BYTES, MB, File
from keepsay._sources.mail.html_body import text_of_html
from keepsay._sources.reading import Failed

# Not every program escapes a body's "From here on", so a separator needs its time. Thunderbird may write none.
SEPARATOR = re.compile(rb"From (?:\S+ .{0,60}\d\d:\d\d.{0,40}|-? ?)\s*")
_ESCAPED_FROM = re.compile(rb">+From ")
# Mail programs name these charsets, but write the larger ones that Windows has for them.
_WRITTEN_AS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
_END_OF_HEADERS = re.compile(rb"\n\r?\n")


class Address(NamedTuple):
    name: str
    address: str


def raw_mails(file: File) -> Generator[bytes | Failed, None, None]:
    """One mail is held at a time. The standard library's `mailbox` needs a path, which an archive's member lacks."""
    with file.open() as stream:
        lines = iter(partial(stream.readline, MB), b"")
        first = next(filter(bytes.strip, (line.removeprefix(codecs.BOM_UTF8) for line in lines)), b"")
        if b"\r" in first.strip():
            raise InputError("its lines end in a carriage return alone: save it with Unix or Windows line ends")
        is_mbox = first.startswith(b"From ")
        mail = bytearray(b"" if is_mbox else first)
        for line in chain(lines, [b""]):
            if not line or (is_mbox and line.startswith(b"From ") and SEPARATOR.fullmatch(line)):
                if len(mail) > MAX_TEXT_BYTES:
                    yield Failed(f"a mail of over {MAX_TEXT_BYTES // MB} MB: remove its attachments")
                elif mail and not mail.isspace():
                    yield bytes(mail)
                mail.clear()
            elif len(mail) <= MAX_TEXT_BYTES:
                mail += line[1:] if is_mbox and line[0] == ord(">") and _ESCAPED_FROM.match(line) else line


class Headers:
    """Read without the standard library's typed headers, which are slow and raise on malformed addresses."""

    def __init__(self, raw: bytes) -> None:
        end = _END_OF_HEADERS.search(raw)
        parsed = BytesHeaderParser().parsebytes(raw[: end.end()] if end else raw)
        self._values = {name.lower(): value for name, value in reversed(list(parsed.raw_items()))}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def raw(self, name: str) -> str:
        return " ".join(self._values.get(name, "")[:20_000].split())

    def text(self, name: str) -> str:
        return _decoded(self.raw(name))

    def addresses(self, *names: str) -> list[Address]:
        # No more brackets than any real list has, since the parser recurses into nested ones.
        values = [value for value in map(self.raw, names) if value and value.count("(") + value.count(":") < 200]
        pairs = (pair for value in values for pair in getaddresses([value]))
        return [Address(_decoded(name), _decoded(address).casefold()) for name, address in pairs if address]


def _decoded(value: str) -> str:
    if value.isascii() and "=?" not in value:
        return value
    return " ".join(str(policy.default.header_factory("subject", value[:2000])).split())


def parts(raw: bytes, encoding: str) -> list[str | None]:
    """The text of each part that a reader is shown, and None for each attachment."""
    try:
        return list(_parts(message_from_bytes(raw), encoding))
    except (RecursionError, AssertionError, ValueError) as error:  # The second is how html.parser refuses.
        raise InputError("its MIME parts or HTML are malformed, or nested too deep") from error


def _parts(part: Message, encoding: str) -> Iterator[str | None]:
    type, inner = part.get_content_type(), part.get_payload()
    if part.get_content_maintype() == "multipart" and isinstance(inner, list):
        found = (list(_parts(each, encoding)) for each in inner if isinstance(each, Message))
        if type == "multipart/alternative":  # The plainest form comes first.
            yield from next((each for each in found if any(each)), [])
        else:
            yield from chain.from_iterable(found)
    elif type not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        yield None
    elif isinstance(content := part.get_payload(decode=True), bytes):
        text = content.decode(_charset(part) or encoding, errors="replace").replace("\r\n", "\n")
        yield (text_of_html(text) if type == "text/html" else _unwrapped(text, part)).strip("\n")


def _charset(part: Message) -> str | None:
    """None where a mail names no real one, such as "unknown-8bit"."""
    charset = part.get_content_charset("")
    try:
        "".encode(charset)
    except (LookupError, ValueError):
        return None
    return None if charset == "us-ascii" else _WRITTEN_AS.get(codecs.lookup(charset).name, charset)


def _unwrapped(text: str, part: Message) -> str:
    """RFC 3676: in flowed text, a line that ends in a space goes on in the next."""
    if str(part.get_param("format")).lower() != "flowed":
        return text if text.strip() else ""
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return re.sub(r"(?m)^(?!>|-- $) ?(.*) \n(?=[^>\n])", lambda line: line[1] + joint, text)
