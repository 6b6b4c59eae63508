"""What callers get back from `memory.topics`."""

from dataclasses import dataclass
from datetime import datetime

from keepsay._base.types import Record


@dataclass(frozen=True, kw_only=True)
class Topic:
    """`facts` counts its current records and `outdated` its history. `updated_at` is when the last was said."""

    id: str
    title: str
    summary: str
    facts: int
    outdated: int
    updated_at: datetime


@dataclass(frozen=True, kw_only=True)
class TopicLink:
    id: str
    title: str


@dataclass(frozen=True, kw_only=True)
class TopicSection:
    heading: str
    records: list[Record]


@dataclass(frozen=True, kw_only=True)
class TopicDocument:
    """`text` is the whole document as Markdown. `version` grows when a fact comes to it, or is said again."""

    id: str
    title: str
    summary: str
    version: int
    text: str
    sections: list[TopicSection]
    history: list[Record]
    related: list[TopicLink]


@dataclass(frozen=True, kw_only=True)
class TopicMatch:
    """A fact that a pattern matches, and where it sits."""

    topic_id: str
    title: str
    heading: str
    record_id: str
    text: str
    superseded: bool
