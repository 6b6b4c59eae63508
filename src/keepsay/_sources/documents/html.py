"""A saved web page: the text that a reader sees, by heading."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from keepsay._base.errors import InputError
from keepsay._sources.documents.parts import Outline, document
from keepsay._sources.files import File
from keepsay._sources.json_records import is_json
from keepsay._sources.reading import Incomplete, Item
from keepsay._sources.times import day_named

name = "html"

ENDINGS = (".html", ".htm")
_START = re.compile(r"(?:<\?xml[^>]*>\s*)?(?:<!--.{0,500}?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S)
_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "li", "tr", "pre", "blockquote", "dt", "dd", "hr", "table", "ul", "ol", "figcaption", "caption"),
    *("title", "body", "main", "section", "article", "aside", "header", "footer", "details", "summary", "address"),
}
_OPENS = re.compile(r"<(?:html|body)\b", re.IGNORECASE)
_CLOSES = re.compile(r"</(?:html|body)\b", re.IGNORECASE)
_SEPARATORS = {"br": "\n", "td": " | ", "th": " | "}


def recognises(file: File) -> bool:
    return bool(_START.match(file.head) or (file.head and file.suffix in ENDINGS and not is_json(file)))


def read(file: File) -> Iterator[Item]:
    page, markup = Page(), file.text()
    try:
        page.read(markup)
    except AssertionError as error:  # How html.parser refuses a malformed declaration.
        raise InputError(f"not valid HTML ({error}): try --format text") from error
    if "</" not in markup or (_OPENS.search(markup) and not _CLOSES.search(markup)):
        yield Incomplete("page without its closing tags: it may be cut short")
    yield from document(
        page.outline.finish(), title=page.title or file.path.stem, at=day_named(file.path.stem, file.zone)
    )


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.outline = Outline()
        self._pieces: list[str] = []
        self._block = ""
        self._unseen: str | None = None
        self._unseen_depth = 0

    def read(self, markup: str) -> None:
        # Not `close`, which takes quadratic time over tags that never end. The last tag ends the last block.
        self.feed(markup + "<hr>")
        self.end_block()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unseen or tag in _UNSEEN:
            self._unseen = self._unseen or tag
            self._unseen_depth += tag == self._unseen
        elif tag in _BLOCKS:
            self.end_block()
            self._block = tag
        elif tag in _SEPARATORS:
            self._pieces.append(_SEPARATORS[tag])

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            self._unseen_depth -= tag == self._unseen
            self._unseen = self._unseen if self._unseen_depth else None
        elif tag in _BLOCKS:
            self.end_block()

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._pieces.append(data if self._block == "pre" else data.replace("\n", " "))

    def end_block(self) -> None:
        block, text = self._block, "".join(self._pieces)
        self._block, self._pieces = "", []
        if block != "pre":
            text = "\n".join(" ".join(line.split()) for line in text.split("\n")).strip("| \n")
        if text.strip():
            self.keep(block, text)

    def keep(self, tag: str, text: str) -> None:
        if tag == "title":
            self.title = self.title or text
        elif tag in _HEADINGS:
            self.outline.heading(tag, text)
        else:
            self.outline.block(text.strip("\n"))
