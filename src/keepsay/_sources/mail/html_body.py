"""An HTML mail as plain text, with its quotes and signature marked as a plain mail marks them."""

import re

from keepsay._sources.documents.html import Page

_SIGNATURE = re.compile(
    r"(?:gmail|protonmail)_signature|moz-signature|^(?:ms-outlook-mobile-|AppleMail|ymail_android_)?signature$",
    re.IGNORECASE,
)
# These programs set the rest of the mail, which is the one answered, in no blockquote.
_QUOTED_REST = re.compile(r"yahoo_quoted|divRplyFwdMsg|mail-editor-reference-message-container")


def text_of_html(markup: str) -> str:
    body = _Body()
    body.read(markup)
    return "\n\n".join(body.blocks)


class _Body(Page):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[str] = []
        self._quotes = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        super().handle_starttag(tag, attrs)
        self._quotes += tag == "blockquote"
        labels = [value for name, value in attrs if value and name in ("class", "id")]
        if any(map(_QUOTED_REST.search, labels)):
            self.end_block()
            self._quotes += 1
        elif any(map(_SIGNATURE.search, labels)):
            self.end_block()
            self.keep("div", "-- ")

    def handle_endtag(self, tag: str) -> None:
        super().handle_endtag(tag)
        self._quotes -= tag == "blockquote" and self._quotes > 0

    def keep(self, tag: str, text: str) -> None:
        if tag != "title":
            self.blocks.append(re.sub(r"(?m)^", "> ", text) if self._quotes else text)
