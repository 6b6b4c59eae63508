"""What WhatsApp itself writes under a person's name, in the phone's language.

An iPhone marks all of it with an invisible character. Android does not: its placeholders are told by their shape, and
its notices by their words.
"""

import re

from keepsay._sources.chats.whatsapp_words import is_notice

MARK = "\u200e"

# An iPhone's, for a file that has lost its marks on the way.
_UNMARKED = re.compile(
    r"(?:image|imagen|imagem|immagine|bild|afbeelding|v[ií]d[eé]o|[aá]udio|sticker|GIF|do[ck]umento?|Contact card) "
    r"(?:omitted|omitid[oa]|ocultad[oa]|omess[oa]|absente?|omise?|weggelassen|weggelaten)"
    r"|Messages and calls are end-to-end encrypted\..*",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"<([^<>\d=/@]{3,60})>|<[^<>:]{2,20}: ?\d{8}-[^<>]{1,200}>")
_OF_MEDIA = re.compile(r"m[eéií]d[iy]|меди|omit|attached", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"[A-Z]{3}-\d{8}-WA\d{4}\.?\w{0,4} \([^()]{1,40}\)"
    r"|.{1,200}\.\w{2,5} \(\w+ (?:attached|adjunto|anexado|angehängt|joint|allegato|bijgevoegd|ekli|terlampir)\)"
)
_EDITED = re.compile(
    r"<(?=[^<>]{4,50}>\Z)[^<>]*(?:\bedit(?:ed|ó|ad[ao])\b|diedit|bearbeitet|modifi(?:é|cato)|bewerkt|изменено|змінено"
    r"|düzenlendi|edytowan|redigerats|redigert|redigeret|muokattu|تعديل|נערכה|编辑|編輯|編集|수정)[^<>]*>\Z",
    re.IGNORECASE,
)
_LABEL = re.compile(r"[^:：<]{1,30}[:：]\s*")
_POLL_OPTION = re.compile(r"[^:：]{1,30}[:：].*[(（][^()（）]*\d[^()（）]*[)）]")


def without_notices(lines: list[str], *, iphone: bool, has_media: bool) -> str:
    """What the person wrote, of a message's lines. `has_media` is an iPhone's mark before the date."""
    first, *rest = lines
    if iphone and first.startswith(MARK):
        lines = lines if _is_filled_in(first, rest) else rest if has_media else []
    elif iphone and MARK in lines[-1]:
        caption, _, tail = lines[-1].rpartition(MARK)
        if has_media or (tail.startswith("<") and tail.endswith(">")):
            lines = [*lines[:-1], caption]
    lines = [line.replace(MARK, "") for line in lines]
    if lines and _is_placeholder(lines[0].strip()):
        del lines[0]
    text = _EDITED.sub("", "\n".join(lines).strip()).strip()
    return "" if is_notice(text) else text


def _is_filled_in(first: str, rest: list[str]) -> bool:
    """A poll, an event or a place: the labels are WhatsApp's, and what follows them is the person's."""
    if not (label := _LABEL.match(first)):
        return any(_POLL_OPTION.fullmatch(line[:300]) for line in rest)
    return bool(rest) or first[label.end() :].startswith("http")


def _is_placeholder(line: str) -> bool:
    if not (bracketed := _BRACKETED.fullmatch(line)):
        return bool(_ATTACHMENT.fullmatch(line) or _UNMARKED.fullmatch(line))
    # A person's <sigh> is in small letters, or one word.
    words = bracketed[1] or "media"
    is_a_phrase = words[0].isalpha() and not words[0].islower() and (" " in words or not words[0].isupper())
    return is_a_phrase or bool(_OF_MEDIA.search(words))
