"""Parts what a mail's sender wrote from what they quoted or forwarded.

Layout decides wherever it can, since the words differ with each program and language.
"""

import re

from keepsay._sources.mail.signatures import SENTENCE

_ADDRESS = re.compile(r"\w@\w")
_WHEN = re.compile(r"\d:\d\d|(?<!\d)(?:19|20)\d\d(?!\d)|\d[./]\d\d?[./]\d\d")
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|писал)|写道")
_HEADER = re.compile(r"\*?[^\W\d_][\w -]{0,20}\*? ?[:：]")
_FROM = re.compile(r"\W*(?:from|von|de|da|van|fra|från|od|от|kimden|发件人|寄件者|差出人|보낸 사람)\b", re.IGNORECASE)
_SENT_OR_SUBJECT = re.compile(
    r"\W*(?:sent|gesendet|envoyé|enviad[oa]|inviato|verzonden|sendt|skickat|отправлено|发送时间|送信日時"
    r"|subject|betreff|objet|asunto|assunto|oggetto|onderwerp|emne|ämne|temat|тема|konu|主题|主旨|件名|제목)\b",
    re.IGNORECASE,
)
_BANNER = re.compile(r"[-_]{10,}|-{2,} ?[^-]{4,50} ?-{2,}|Begin forwarded message:")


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
    is_wrapped = not _WHEN.search(last) and _WHEN.search(before) and not SENTENCE.search(before)
    whole = f"{before} {last}" if is_wrapped else last
    if _ADDRESS.search(whole) or _WROTE.search(whole) or len(_WHEN.findall(whole)) > 1:
        return 2 if is_wrapped else 1
    return 0


def _introduces_the_rest(lines: list[str]) -> bool:
    """Some programs put no marks on the mail below. That cuts much, so it takes a date, a clock and a writer."""
    if not _last(lines).endswith((":", "：", "--")) or not (count := _introduction(lines)):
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
    is_dated = any(_WHEN.search(line) for line in headers[1:])
    if _FROM.match(lines[0]) and any(map(_SENT_OR_SUBJECT.match, headers)):
        return len(headers) >= 3 and (is_dated or bool(_BANNER.fullmatch(banner)))
    has_subject = subject and _FROM.match(lines[0]) and any(line.endswith(subject) for line in headers)
    return len(headers) >= 3 and is_dated and bool(_ADDRESS.search(lines[0]) or has_subject)
