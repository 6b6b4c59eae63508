"""Turns a batch of read frames into events, one for each window that had something new."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from keepsay._base.entries import Draft
from keepsay._log.append import Arrival, admit, prepare
from keepsay._runtime.user_store import UserStore
from keepsay._sources.screen import controls
from keepsay._sources.screen.controls import SCREEN
from keepsay._sources.screen.ocr import Line
from keepsay._sources.screen.pictures import THUMBNAIL
from keepsay._sources.screen.scene import essence

MAX_TITLE_CHARACTERS = 200


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """What was new in one window, from the frame at `since` to the frame at `at`. `picture` is for a vision model."""

    app: str
    title: str
    since: datetime
    at: datetime
    lines: Sequence[Line]
    is_active: bool = False
    thumbnail: bytes | None = None
    picture: bytes | None = None
    description: str = ""


def by_window(sightings: Iterable[Sighting]) -> list[Sighting]:
    merged: dict[tuple[str, str], Sighting] = {}
    for later in sightings:
        if earlier := merged.pop((later.app, later.title), None):
            lines = [*_finished(earlier.lines, later.lines), *later.lines]
            later = replace(later, since=earlier.since, lines=lines, is_active=earlier.is_active or later.is_active)
        merged[later.app, later.title] = later
    return list(merged.values())


def store(user_store: UserStore, sightings: Sequence[Sighting]) -> int:
    arrivals = [
        _with_thumbnail(arrival, each.thumbnail)
        for arrival, each in zip(prepare(user_store, map(_draft, sightings)), sightings, strict=True)
    ]
    with user_store.write() as tx:
        # Under the lock, so that a batch cannot slip in behind a request to forget it.
        wanted = controls.read(tx).wants
        outcomes = admit(
            user_store, tx, [it for it, each in zip(arrivals, sightings, strict=True) if wanted(each.since)]
        )
    user_store.runtime.wake(user_store.user)
    return len(outcomes)


def _finished(earlier: Sequence[Line], later: Sequence[Line]) -> Iterator[Line]:
    """The lines that were not just a later one half typed. A cursor is often read as "l" or "I"."""
    for line in earlier:
        begun = essence(line.text.rstrip("lI"))
        below = (essence(each.text) for each in later if each.box.holds_middle_of(line.box))
        if not any(begun and whole != begun and whole.startswith(begun) for whole in below):
            yield line


def _draft(sighting: Sighting) -> Draft:
    app, title = sighting.app[:MAX_TITLE_CHARACTERS], sighting.title[:MAX_TITLE_CHARACTERS]
    lines = [f"{title} ({app})", sighting.description, *(line.text for line in sighting.lines)]
    metadata = {"app": app, "title": title, "active": sighting.is_active}
    text = "\n".join(filter(None, lines))
    return Draft(type="frame", text=text, at=sighting.at, session=f"{SCREEN}:{app}", source=SCREEN, metadata=metadata)


def _with_thumbnail(arrival: Arrival, thumbnail: bytes | None) -> Arrival:
    """Added after sealing, since base64 can look like a credential."""
    payload = {THUMBNAIL: base64.b64encode(thumbnail).decode()} if thumbnail else {}
    return replace(arrival, entry=replace(arrival.entry, payload=payload))
