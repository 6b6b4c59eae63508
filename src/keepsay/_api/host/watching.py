"""Watching the screen, or a folder."""

from pathlib import Path

from keepsay._api.memory import Memory
from keepsay._sources.inbox import Inbox
from keepsay._sources.screen import controls, pictures
from keepsay._sources.screen.watcher import Watcher, WatchState

__all__ = ["WatchState", "Watcher", "folder_inbox", "forget_recent", "screen_watcher", "set_paused", "thumbnail"]


def screen_watcher(memory: Memory) -> Watcher:
    return Watcher(memory._user_store)


def folder_inbox(memory: Memory, folder: Path) -> Inbox:
    return Inbox(memory._user_store, folder)


def set_paused(memory: Memory, paused: bool) -> None:
    """Reaches this user's watcher in whichever process it runs."""
    controls.set_paused(memory._user_store, paused)


def forget_recent(memory: Memory, minutes: float) -> int:
    return controls.forget_recent(memory._user_store, minutes)


def thumbnail(memory: Memory, event_id: str) -> bytes:
    return pictures.thumbnail_of(memory._user_store, event_id)
