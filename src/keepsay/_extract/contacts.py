"""Finds an email address, a phone number or a street address in a statement."""

import re
from typing import NamedTuple

_FORMS = {
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "phone": r"(?i:\b(?:phone|mobile|cell|call \w+ (?:on|at)|(?:my|['’]s)(?: new)? number)\b)\D{0,20}?"
    r"(?P<value>[+(]?\d[\d ().-]{5,18}\d)",
    "address": r"(?i:\baddress (?:is|:)(?: now)?|\b(?:lives? at|moved to)) (?P<value>\d+\w?,? [A-Z][^!?\n]*?)\.?$",
}
_PATTERNS = {type: re.compile(form) for type, form in _FORMS.items()}


class Contact(NamedTuple):
    type: str
    value: str


def contact_in(words: str) -> Contact | None:
    for type, pattern in _PATTERNS.items():
        if match := pattern.search(words):
            return Contact(type, match.groupdict().get("value") or match[0])
    return None
