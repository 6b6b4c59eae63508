"""Values that no name introduces, but that look like nothing else and stand in talk of getting in."""

import re
from collections.abc import Iterator

from keepsay._text.lazy import regex
from keepsay._text.secrets import values
from keepsay._text.secrets.values import Secret

_REACH = 100
# Letters, a digit and a mark, as password rules ask for.
_CHOSEN = regex(
    r"(?<![^\s\"'`(:,/|])(?=[\w!@#$%^&*.+?~-]{0,40}\d)(?=[\w.+-]{0,40}[!@#$%^&*])"
    r"(?=[\w!@#$%^&*.+?~-]{0,40}[A-Za-z]{2})[A-Za-z\d][\w!@#$%^&*.+?~-]{5,38}[\w!@#$%^&*](?=[.?]?(?:[\s\"'`),;|]|\Z))",
    re.ASCII,
)
_QUOTED = regex(r"[\"'“‘`]((?=[\w-]{0,30}[a-z]{3})[A-Z][\w-]{5,30}\d\d)[\"'”’`]", re.ASCII)
_PASSWORD_TALK = regex(r"\bpassword(?: I| we| for|[.?,]|\s*\Z)", re.IGNORECASE)
_NOT_CHOSEN = regex(
    r"[a-z\d_.*^%&+-]+|[A-Z\d_.*^%&+-]+|.*\*\*\d|"
    r".*@[\w-]+\.[\w.-]+|.*%[\dA-F]{2}.*|[a-z.-]+[@#]v?[\d.x]+|[a-z]+@[a-z\d-]+|[a-z]+\d*!"
)
_ACCESS = regex(
    r"\bpass(?:w|c|ph|\b)|\bpw|\blog(?:ged)? ?[io]n|\bsign(?:ed)? ?in|user|admin|root|wi-?fi|wlan|vpn|ssh|ftp|sql|"
    r"account|router|unlock|cred|connect|portal|\bp:|\bI use\b|\bdb\b",
    re.IGNORECASE,
)
_RANDOM = regex(r"(?<![\w+/.~-])[\w+/][\w+/.~-]{18,300}[\w+/]={0,2}(?![\w+/~-])", re.ASCII)
_KEY_TALK = regex(r"key|token|secret|\bbot\b|\bapi\b|auth|login|cipher|crypt|\bsign|bearer", re.IGNORECASE)
_PUBLIC = regex(r"public|publish|pub_?key|ssh-|hash|sha\d|digest|integrity|base64,|(?:\b|_)id\b|page|cursor", re.I)
_OBJECT_ID = regex(r"[a-z]{2,8}[_-]|.*/.*[./-]|.*\.[a-z]{2,5}\Z")
_DIALLED = regex(
    r"\b(?:with|punch(?: in)?|enter|type|press|key in|dial|code(?: is|:)?|(?:keypad|lockbox|padlock) is) "
    r"([#*]?\d{4,8}[#*]?)(?=[.,!]?(?:\s*\Z|\s+(?:on|at|in|to|and|then|if|for)\b)|[.,] )",
    re.IGNORECASE,
)
_LOCK_TALK = regex(r"\b(?:gate\b|door|keypad|alarm|safe\b|(?:pad|un)?lock|garage|voicemail|disarm)", re.IGNORECASE)
_FAULT = regex(r"error|fault|zip|post|model", re.IGNORECASE)
_DIGIT = regex(r"\d")


def find(text: str) -> Iterator[Secret]:
    if not _DIGIT.search(text):
        return
    for match in _CHOSEN.finditer(text):
        is_chosen = not _NOT_CHOSEN.fullmatch(match[0]) and values.fits("password", match[0], literal=False)
        if is_chosen and _ACCESS.search(_around(match)):
            yield Secret(*match.span(), "password")
    for match in _QUOTED.finditer(text):
        if _PASSWORD_TALK.search(_around(match)) and values.fits("password", match[1], literal=False):
            yield Secret(*match.span(1), "password")
    for match in _RANDOM.finditer(text):
        if _OBJECT_ID.match(match[0]) or not values.fits("any key", match[0], literal=False):
            continue
        if values.is_random(match[0]) and _KEY_TALK.search(near := _around(match)) and not _PUBLIC.search(near):
            yield Secret(*match.span(), "token")
    for match in _DIALLED.finditer(text):
        if _LOCK_TALK.search(near := f"{_around(match)} {match[0]}") and not _FAULT.search(near):
            yield Secret(*match.span(1), "code")


def _around(match: re.Match[str]) -> str:
    """The rest of its line."""
    before = match.string[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2]
    return before + " " + match.string[match.end() : match.end() + _REACH].partition("\n")[0]
