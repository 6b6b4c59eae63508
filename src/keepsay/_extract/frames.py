"""What a frame gives: an episode of what the user was doing, and a resource of what they read.

Anyone can put words on a screen, so they are never read as statements or instructions.
"""

from collections.abc import Iterator
from datetime import timedelta
from textwrap import shorten

from keepsay._base.entries import Entry
from keepsay._extract.claims import OWNER, Batch, Claim, key_of
from keepsay._text.passages import Span, count_words

PROSE_LINE_WORDS = 7
READING_WORDS = 25
SUMMARY_CHARACTERS = 300


def frames(entry: Entry, batch: Batch) -> Iterator[Claim]:
    """Each claim spans the whole frame, so that forgetting the record leaves none of it."""
    if entry.from_pack:
        return
    heading, *lines = entry.text.split("\n")
    whole, app = Span(0, len(entry.text)), entry.metadata.get("app")
    title = str(entry.metadata.get("title") or heading).strip()
    if app and entry.metadata.get("active"):
        # All of an hour's frames of one window say the same, and so become one episode.
        hour = entry.at.replace(minute=0, second=0, microsecond=0)
        yield Claim(
            kind="episodic",
            text=f'{batch.owner_name} was using {app}, in the window "{title}".',
            event_key=entry.key,
            span=whole,
            subject=OWNER,
            at=hour,
            until=hour + timedelta(hours=1),
            fields={"name": batch.owner_name, "actor": batch.owner_name, "type": "activity"},
        )
    prose = " ".join(line for line in lines if count_words(line) >= PROSE_LINE_WORDS)
    if title and count_words(prose) >= READING_WORDS:
        summary = shorten(prose[: 2 * SUMMARY_CHARACTERS], SUMMARY_CHARACTERS, placeholder="…")
        yield Claim(
            kind="resource",
            text=f'Seen in "{title}": {summary}',
            event_key=entry.key,
            span=whole,
            subject=key_of(title),
            fields={"name": title, "title": title, "summary": summary, "type": "screen" if app else "image"},
        )
