"""Removes what a sender or their program sets under every mail."""

import re

_APP = r"(?:iPhone|iPad|Android|Outlook|Galaxy|Samsung|Huawei|Xiaomi|BlackBerry|Mail|(?:smart)?phone)"
_DEVICE = re.compile(
    r"(?:(?:Sent (?:from|with|via|using)|Envoyé (?:de|depuis|à partir|avec)|Enviado (?:desde|d[eo]|con)|Inviato da"
    r"|Gesendet (?:von|mit)|(?:Verzonden|Verstuurd) (?:vanaf|vanuit|met)|Sendt fra|Skickat från|Отправлено (?:с|из)"
    r"|Von meinem|Wysłane z|Odesláno z|Lähetetty|Trimis de pe|Dikirim dari|Στάλθηκε από)"
    rf" (?:[\w/-]+ ){{0,3}}{_APP}['\w-]{{0,12}}(?: \w+){{0,3}}|(?:\w+ )?Outlook (?:for|für|pour|para|per|voor) "
    rf"(?:iOS|Android)(?: \w+)?"
    rf"|[发從从]自?我的 ?{_APP}(?: ?傳送)?|(?:나의 )?{_APP}(?:から送信|에서 보냄|'\w+ gönderildi))"
    r"\.?(?: ?<http\S+>)?"
)
_CONTACT = re.compile(r"\w@\w|https?://|www\.|\d[\d ().-]{6,}\d| \| ")
SENTENCE = re.compile(r"(?<!Inc)(?<!Ltd)(?<!Co)(?<!\.\w)[.!?。]$|^P\.? ?S\b")
_CLOSING = re.compile(
    r"(?:\S+ ){0,3}\S+,|[-_=*—]{2,}|(?:\w+ ){0,2}(?:regards|wishes|sincerely|gru(?:ß|ss)|grü(?:ß|ss)en?|hilsen"
    r"|hälsningar|groet(?:en)?|saludos?|cordialement|saluti|abraços?)"
    r"|(?:(?:all the |all |my )?best|(?:many )?thanks|thank you|cheers|[lv]g|mfg|mvh)[.!]?",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\b(?:Dr|Prof|Mr|Mrs|Ms|Ing|Dipl)\b")
_BEFORE_POSITION = re.compile(r"\s[|·•/–—-]\s|,\s")
_DISCLAIMER = re.compile(
    r"(?=.*(?:confiden[tcz]|privileged|vertraulich|vertrouwelijk|riservat))"
    r"(?=.*(?:intended|in error|destinata|destinatá|adressat|empfänger|geadresseerde))",
    re.IGNORECASE,
)
_SIGNATURE_LINES = 20


def without_signature(text: str, sender: str) -> str:
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if line == "-- " or (
            line.strip() == "--" and _could_sign(lines[number + 1 : number + 1 + _SIGNATURE_LINES], sender)
        ):
            del lines[number:]
            break
    paragraphs = "\n".join(line.rstrip() for line in lines).strip("\n").split("\n\n")
    if len(paragraphs) > 1 and len(paragraphs[-1]) > 120 and _DISCLAIMER.match(paragraphs[-1].replace("\n", " ")):
        paragraphs.pop()
    lines = "\n\n".join(paragraphs).split("\n")
    if _DEVICE.fullmatch(lines[-1].strip()):
        lines.pop()
    return "\n".join(_without_sign_off("\n".join(lines).rstrip().split("\n"), sender)).strip()


def _could_sign(lines: list[str], sender: str) -> bool:
    """People also part their own paragraphs with "--". A signature opens with a few words or the sender's name."""
    first = next(filter(str.strip, lines), "").casefold()
    is_prose = len(first.split()) > 5 and not _CONTACT.search(first) and not (sender and sender.casefold() in first)
    return len(lines) < _SIGNATURE_LINES and not is_prose


def _without_sign_off(lines: list[str], sender: str) -> list[str]:
    """Removes the sender's name on a line of its own, with the closing above it and the title and numbers below."""
    names = set(re.findall(r"\w+", sender.casefold()))
    for number in range(max(1, len(lines) - _SIGNATURE_LINES), len(lines)):
        name, *position = _BEFORE_POSITION.split(lines[number], maxsplit=1)
        words = set(re.findall(r"\w+", _TITLE.sub("", name).casefold()))
        if not words or not words <= names:
            continue
        has_position = not names.issuperset(re.findall(r"\w+", "".join(position).casefold()))
        if has_position and (len(words) < 2 or SENTENCE.search(lines[number])):
            continue
        below = (n for n in range(number + 1, len(lines)) if SENTENCE.search(lines[n]) or len(lines[n]) > 100)
        end = next(below, len(lines))
        above = number - 1 if lines[number - 1] else number - 2
        is_closed = above > 0 and _CLOSING.fullmatch(lines[above].strip())
        is_set_apart = not lines[number - 1] and not lines[above].endswith(":")
        is_alone = end == number + 1 and not has_position
        if is_closed or (is_set_apart and (is_alone or any(map(_CONTACT.search, lines[number:end])))):
            return [*"\n".join(lines[: above if is_closed else number]).rstrip().split("\n"), "", *lines[end:]]
    return lines
