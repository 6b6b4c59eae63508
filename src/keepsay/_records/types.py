"""What callers get back about records, beside the records themselves."""

from dataclasses import dataclass, field
from typing import Literal

from keepsay._base.types import Event, Record

Block = Literal["human", "persona"]


@dataclass(frozen=True, kw_only=True)
class CoreBlock:
    """A block of core memory. Pass `version` to `core.set`, so that what changes meanwhile is left alone."""

    text: str
    version: str


@dataclass(frozen=True, kw_only=True)
class Forgetting:
    """What forgetting an id would do.

    `events` and `records` would go. `blanked` events would stay, as shown. `restored` records would be current again.
    `repeats` are other messages that seem to say the same. They would stay, unless `forget` is given `repeats=True`.
    """

    events: list[Event]
    blanked: list[Event]
    records: list[Record]
    restored: list[Record]
    repeats: list[Event] = field(default_factory=list)
