from datetime import UTC, datetime

from keepsay._base.entries import Entry
from keepsay._base.types import Profile
from keepsay._extract.claims import Batch
from keepsay._extract.rules import propose

SAID_AT = datetime(2024, 5, 8, 12, tzinfo=UTC)
ANA = Profile(names=("Ana",), timezone="UTC")


def entry(text, **details):
    return Entry(**{"id": "id", "type": "message", "text": text, "at": SAID_AT, "learned_at": SAID_AT} | details)


def claims(text, profile=ANA, **details):
    return propose(Batch(entries=[entry(text, **details)], profile=profile))


def only(text, **details):
    [claim] = claims(text, **details)
    return claim


def slot(claim):
    return claim.subject, claim.attribute, claim.value
