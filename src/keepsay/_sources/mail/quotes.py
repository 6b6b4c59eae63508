"""Parts what a mail's sender wrote from what they quoted or forwarded, and from their signature.

Layout decides wherever it can, since the words differ with each program and language.
"""

import re

_ADDRESS = re.compile(r"\w@\w")
_WHEN = re.compile(r"\d:\d\d|(?<!\d)(?:19|20)\d\d(?!\d)|\d[./]\d\d?[./]\d\d")
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|писал)|写道")
_HEADER = re.compile(r"\*?[^\W\d_][\w -]{0,20}\*? ?[:：]")
_BANNER = re.compile(r"[-_]{10,}|-{2,} ?[^-]{4,50} ?-{2,}|Begin forwarded message:")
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
_SENTENCE = re.compile(r"(?<!Inc)(?<!Ltd)(?<!Co)(?<!\.\w)[.!?。]$|^P\.? ?S\b")
_CLOSING = re.compile(r"(?:\S+ ){0,3}\S+,|(?i:(?:\w+ ){0,2}(?:regards|wishes|cheers|best|grü(?:ß|ss)en?|hilsen))")
_DISCLAIMER = re.compile(
    r"(?=.*(?:confiden[tcz]|privileged|vertraulich|vertrouwelijk|riservat))"
    r"(?=.*(?:intended|in error|destinata|destinatá|adressat|empfänger|geadresseerde))",
    re.IGNORECASE,
)
_SIGNATURE_LINES = 20


def split(body: str, subject: str) -> tuple[str, str]:
    """The sender's lines, also those between quotes, and everybody else's."""
    lines = body.split("\n")
    own: list[str] = []
    others: list[str] = []
    quoting = False
    for number, line in enumerate(lines):
        if line.lstrip(" ").startswith(">"):
            if not quoting:
                others += _take_last(own, _introduction(own))
            quoting = True
            others.append(line.lstrip("> "))
            if own and own[-1]:
                own.append("")
        elif _opens_headers(lines[number : number + 8], own, subject):
            others += _take_last(own, bool(_BANNER.fullmatch(_last(own)))) + lines[number:]
            break
        elif line.strip():
            if _introduces_the_rest(own):
                others += _take_last(own, _introduction(own)) + lines[number:]
                break
            own.append(line)
            quoting = False
        elif own and own[-1]:
            own.append("")
    return "\n".join(own).strip("\n"), "\n".join(others).strip()


def _last(lines: list[str]) -> str:
    return next((line.strip() for line in reversed(lines[-2:]) if line), "")


def _take_last(lines: list[str], count: int) -> list[str]:
    """Removes that many lines from the end, not counting a blank one after them."""
    if not count:
        return []
    start = len(lines) - count - (not lines[-1])
    taken, lines[start:] = lines[start:], []
    return taken


def _introduction(lines: list[str]) -> int:
    """How many of the last lines are one like "On 4 March 2026, Bo <bo@example.org> wrote:", which may be wrapped."""
    last = _last(lines)
    if _BANNER.fullmatch(last):
        return 1
    if len(last) > 300 or not (last.endswith((":", "：")) or (_ADDRESS.search(last) and _WHEN.search(last))):
        return 0
    before = "".join(lines[-2:-1] if lines[-1] else lines[-3:-2]).strip()[:300]
    is_wrapped = not _WHEN.search(last) and _WHEN.search(before) and not _SENTENCE.search(before)
    whole = f"{before} {last}" if is_wrapped else last
    if _ADDRESS.search(whole) or _WROTE.search(whole) or len(_WHEN.findall(whole)) > 1:
        return 2 if is_wrapped else 1
    return 0


def _introduces_the_rest(lines: list[str]) -> bool:
    """Some programs put no marks on the mail below. That cuts much, so it takes a date, a clock and a writer."""
    if not _last(lines).endswith((":", "：")) or not (count := _introduction(lines)):
        return False
    whole = " ".join(_take_last(lines[-3:], count))
    signs = (len(_WHEN.findall(whole)) > 1, _ADDRESS.search(whole), _WROTE.search(whole))
    return bool(_WHEN.search(whole)) and sum(map(bool, signs)) > 1


def _opens_headers(lines: list[str], above: list[str], subject: str) -> bool:
    """Outlook and forwards set the other mail under its sender, date and subject. A trip's "From: Oslo" is not that."""
    if not _HEADER.match(lines[0].strip()):
        return False
    headers = [line.strip() for line in lines if _HEADER.match(line.strip())]
    if _BANNER.fullmatch(banner := _last(above)) and re.search(r"(?i)original|forward", banner):
        return True
    names_a_mail = _ADDRESS.search(lines[0]) or (
        subject
        and re.match(r"(?i)\W*(?:from|von|de|da|van|fra|från|od|от)\b", lines[0])
        and any(line.endswith(subject) for line in headers)
    )
    return len(headers) >= 3 and bool(names_a_mail) and any(_WHEN.search(line) for line in headers[1:])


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
        words = set(re.findall(r"\w+", lines[number].casefold()))
        if not words or not words <= names:
            continue
        below = (n for n in range(number + 1, len(lines)) if _SENTENCE.search(lines[n]) or len(lines[n]) > 100)
        end = next(below, len(lines))
        above = number - 1 if lines[number - 1] else number - 2
        is_closed = above > 0 and _CLOSING.fullmatch(lines[above].strip())
        is_set_apart = not lines[number - 1] and not lines[above].endswith(":")
        if is_closed or (is_set_apart and (end == number + 1 or any(map(_CONTACT.search, lines[number:end])))):
            return [*"\n".join(lines[: above if is_closed else number]).rstrip().split("\n"), "", *lines[end:]]
    return lines
