"""The writes that callers make, from their arguments to the log."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from keepsay._base import checks
from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._base.types import Event
from keepsay._log.append import append, commit, sealed
from keepsay._log.intake import check, drafts_of
from keepsay._runtime.user_store import UserStore
from keepsay._text.messages import message_list, without_context

# Gives the frames for a message's images, in a session.
ImageReader = Callable[[UserStore, Mapping[str, Any], str | None], list[Draft]]

_SHARED_WITH_IMAGES = ("at", "session", "scope", "metadata", "expires_at")


def add(user_store: UserStore, draft: Draft) -> Event:
    said = without_context(checks.event_text(draft.text))
    if not said:  # The text was only a <memory> block that `context` made, which must not be stored again.
        return replace(check(draft, user_store.zone(), user_store.now()).as_event(), text="")
    return append(user_store, [draft if said == draft.text else replace(draft, text=said)])[0].entry.as_event()


def add_many(
    user_store: UserStore, messages: Iterable[Mapping[str, Any]], defaults: Mapping[str, Any], read_images: ImageReader
) -> list[Event]:
    listed = message_list(messages)
    drafts = [*drafts_of(listed), *_frames_of(user_store, listed, defaults.get("session"), read_images)]
    now, checked = user_store.now(), []
    for place, draft in sorted(drafts, key=lambda placed: placed[0]):
        whole = replace(draft, **{name: value for name, value in defaults.items() if getattr(draft, name) is None})
        try:
            checked.append((whole, sealed(user_store, check(whole, UTC, now))))
        except InputError as error:
            raise InputError(f"Message {place}: {error} None of the messages was added.") from error
    return [outcome.entry.as_event() for outcome in commit(user_store, checked)]


def _frames_of(
    user_store: UserStore, messages: Sequence[Mapping[str, Any]], session: str | None, read_images: ImageReader
) -> Iterator[tuple[int, Draft]]:
    for place, message in enumerate(messages):
        for frame in read_images(user_store, message, message.get("session") or session):
            shared = {key: message[key] for key in _SHARED_WITH_IMAGES if message.get(key) not in (None, "")}
            yield place, replace(frame, **shared)
