"""Writes one piece of evidence as a line of a context. Remembered text stays data: it can form no tag or line."""

import re
from collections.abc import Set
from datetime import datetime

from keepsay._base.entries import PACK_SOURCE, Entry
from keepsay._recall.evidence import Evidence
from keepsay._text.dates import find_dates
from keepsay._text.inert import inert
from keepsay._text.passages import Span, sentences
from keepsay._text.tokens import fractional_tokens
from keepsay._text.traits import Trait
from keepsay._text.words import terms

LABEL_CHARACTERS = 60
MAX_DATE_NOTES = 4

_FORGOTTEN = re.compile("█{2,}")


def as_data(text: str) -> str:
    """Later lines start with a bar, which no line of ours does."""
    lines = (line.rstrip() for line in inert(_FORGOTTEN.sub("█", text).strip()).splitlines())
    return "\n| ".join(filter(None, lines))


def line(evidence: Evidence, span: Span, reference_length: int, *, marked: bool) -> str:
    """`span` is the part of the hit's text to quote."""
    hit, entry = evidence.hit, evidence.entry
    quoted = span.of(hit.text)
    is_source = hit.kind == "event" or hit.text in entry.text
    before = "… " if span.start or (is_source and evidence.passage.start) else ""
    after = " …" if span.end < len(hit.text) else ""
    notes = date_notes(quoted, hit.at) if evidence.passage.traits & Trait.DATE else []
    notes += evidence.notes or ["outdated"] * hit.superseded
    marks = "".join(f"<{kind}> " for kind in hit.kinds) if marked else ""
    remark = f" ({'; '.join(notes)})" if notes else ""
    who = f"{_who(entry, 'someone')} ({shared_by(hit.user)})" if evidence.is_shared else _who(entry, "user")
    return as_data(f"[{hit.id[:reference_length]}] {marks}{who}: {before}{quoted}{after}{remark}")


def shared_by(user: str | None) -> str:
    return f"shared by {_label(user)}"


def date_notes(text: str, said_at: datetime) -> list[str]:
    """Its relative dates, spelled out."""
    dates = find_dates(text, said_at)
    return list(dict.fromkeys(f"{date.phrase} = {date.label}" for date in dates if date.relative))[:MAX_DATE_NOTES]


def excerpt(text: str, asked: Set[str], max_tokens: float) -> Span:
    """The earliest run of whole sentences within `max_tokens` that has most of the question's terms.

    A sentence that is longer than that is a run by itself.
    """
    if fractional_tokens(text) <= max_tokens or not (spans := sentences(text)):
        return Span(0, len(text))
    costs = [fractional_tokens(span.of(text)) for span in spans]
    held = [asked & set(terms(span.of(text))) for span in spans]
    runs = []
    for first in range(len(spans)):
        stop, cost = first + 1, costs[first]
        while stop < len(spans) and (cost := cost + costs[stop]) <= max_tokens:
            stop += 1
        runs.append((first, stop))
    first, stop = max(runs, key=lambda run: len(set().union(*held[run[0] : run[1]])))
    return Span(spans[first].start, spans[stop - 1].end)


def _who(entry: Entry, unnamed_user: str) -> str:
    """The speaker, and the origin of words that were not said to the user."""
    name = _label(entry.speaker) if entry.speaker else unnamed_user if entry.role == "user" else entry.role
    if entry.type == "document":
        title = f'document "{_label(entry.metadata.get("title") or entry.session or "untitled")}"'
        name = f"{name} in {title}" if entry.speaker else title
    elif entry.type == "frame":
        name = "on screen"
    elif entry.speaker and entry.role != "user":
        name += f" ({entry.role})"
    if entry.from_pack:
        name += f' (from the pack "{_label((entry.source or "").removeprefix(PACK_SOURCE))}")'
    return name


def _label(value: object) -> str:
    return " ".join(str(value)[:LABEL_CHARACTERS].replace(":", " ").replace('"', "'").split())
