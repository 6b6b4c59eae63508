"""The writes that callers make, from their arguments to the log."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from keepsay import _checks as checks
from keepsay._entries import Draft
from keepsay._errors import InputError
from keepsay._log.append import append, commit, sealed
from keepsay._log.intake import check, drafts_of
from keepsay._space import Space
from keepsay._text.messages import message_list, without_context
from keepsay._types import Event

# Gives the frames for a message's images, in a session.
ImageReader = Callable[[Space, Mapping[str, Any], str | None], list[Draft]]

_SHARED_WITH_IMAGES = ("at", "session", "scope", "metadata", "expires_at")


def add(space: Space, draft: Draft) -> Event:
    said = without_context(checks.event_text(draft.text))
    if not said:  # It was only a context of ours, so there is nothing new to store.
        return replace(check(draft, space.zone(), space.now()).as_event(), text="")
    return append(space, [replace(draft, text=said)])[0].entry.as_event()


def add_many(
    space: Space, messages: Iterable[Mapping[str, Any]], defaults: Mapping[str, Any], read_images: ImageReader
) -> list[Event]:
    listed = message_list(messages)
    drafts = [*drafts_of(listed), *_frames_of(space, listed, defaults.get("session"), read_images)]
    zone, now, arrivals = space.zone(), space.now(), []
    for place, draft in sorted(drafts, key=lambda placed: placed[0]):
        unset = {name: value for name, value in defaults.items() if getattr(draft, name) is None}
        try:
            arrivals.append(sealed(space, check(replace(draft, **unset), zone, now)))
        except InputError as error:
            raise InputError(f"Message {place}: {error} None of the messages was added.") from error
    return [outcome.entry.as_event() for outcome in commit(space, arrivals)]


def _frames_of(
    space: Space, messages: Sequence[Mapping[str, Any]], session: str | None, read_images: ImageReader
) -> Iterator[tuple[int, Draft]]:
    for place, message in enumerate(messages):
        for frame in read_images(space, message, message.get("session") or session):
            shared = {key: message[key] for key in _SHARED_WITH_IMAGES if message.get(key) not in (None, "")}
            yield place, replace(frame, **shared)
