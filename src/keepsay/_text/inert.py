"""Keeps remembered text from acting on the prompt or the terminal that shows it."""

import re

from keepsay._text.lazy import regex

_GAP = r"[^\w<＜]*+"
_OPENS_OUR_TAG = regex(rf"[<＜](?={_GAP}{_GAP.join('memory')})", re.IGNORECASE)
_CONTROLS = regex("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINE_BREAK = regex("\r\n|[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def inert(text: str) -> str:
    """The text with no control character but tab and line feed, and unable to open or close a <memory> block."""
    return _OPENS_OUR_TAG.sub("‹", _CONTROLS.sub("", _LINE_BREAK.sub("\n", text)))
