"""Obsidian's additions to Markdown: [[links]] and %%comments%%. Inside code, both are plain text."""

import re
from dataclasses import replace

from keepsay._base.entries import Draft

_CODE = (
    r"(?P<code>^[ \t>]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)|\Z)|``[^\n]{1,500}?``|`[^`\n]++`)"
)
# A %% within a line, as in "50%% off", is not closed by one in a block of code further down.
_COMMENT = re.compile(rf"{_CODE}|^%%.*?%%| ?%%(?:(?!^```|^~~~).)*?%%", re.MULTILINE | re.DOTALL)
_LINK = re.compile(
    rf"{_CODE}|(?P<embed>!)?\[\[(?P<target>[^\s\[\]|][^\n\[\]|]{{0,300}}?)(?:\\?\|(?P<alias>[^\n\[\]]{{0,300}}))?\]\](?!\()",
    re.MULTILINE | re.DOTALL,
)
_ATTACHMENT = re.compile(r".*\.(?:png|jpe?g|gif|webp|svg|bmp|avif|pdf|mp[34]|m4a|wav|ogg|mov|webm|canvas)", re.I)


def without_comments(text: str) -> tuple[str, int]:
    """Also gives their number. A comment that is never closed stays, as it may be no comment."""
    count = sum(not found["code"] for found in _COMMENT.finditer(text))
    return _COMMENT.sub(lambda found: found["code"] or "", text), count


def shown(text: str) -> str:
    """Each link as its reader sees it."""
    return _LINK.sub(_label, text)


def linked(draft: Draft) -> Draft:
    """A draft with its links as text, and the notes that they point to in `metadata["links"]`."""
    notes = (_note(found) for found in _LINK.finditer(draft.text) if not found["code"])
    # A link to a daily note names a day, and no person or thing.
    links = [note for note in dict.fromkeys(notes) if any(map(str.isalpha, note)) and not _ATTACHMENT.fullmatch(note)]
    metadata = {**(draft.metadata or {}), "links": links} if links else draft.metadata
    return replace(draft, text=shown(draft.text), metadata=metadata)


def _note(link: re.Match[str]) -> str:
    return link["target"].partition("#")[0].rpartition("/")[2].strip().removesuffix(".md")


def _label(link: re.Match[str]) -> str:
    if link["code"]:
        return link[0]
    headings = [each for each in link["target"].split("#")[1:] if not each.startswith("^")]
    alias = "" if link["embed"] else (link["alias"] or "").strip()  # An embed's is its size.
    return alias or " > ".join(filter(None, [_note(link), *headings])) or link["target"]
