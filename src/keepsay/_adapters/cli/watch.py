"""Watching the screen, or a folder."""

from __future__ import annotations

import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from keepsay import InputError, KeepsayError, StoreError
from keepsay._adapters.cli.options import json_option, llm_option, store_option, user_option
from keepsay._adapters.cli.printing import counted, say, show

if TYPE_CHECKING:
    from keepsay import Memory

FOLDER_SECONDS = 3.0
STATE_SECONDS = 1.0


@click.command("watch")
@click.argument("action", type=click.Choice(["pause", "resume", "forget"]), required=False)
@click.option("--minutes", type=float, help="How far back `forget` goes. [default: 10]")
@click.option(
    "--exclude",
    metavar="WORDS",
    multiple=True,
    help="A further application or title to leave out. Repeatable. [env: KEEPSAY_EXCLUDE]",
)
@click.option("--thumbnails", is_flag=True, help="Keep a small picture with each event.")
@click.option("--folder", type=click.Path(path_type=Path), help="Take recordings and photos from here, not the screen.")
@llm_option
@json_option
@store_option
@user_option
def watch_command(
    action: str | None,
    minutes: float | None,
    exclude: tuple[str, ...],
    thumbnails: bool,
    folder: Path | None,
    as_json: bool,
    **opening: str | None,
) -> None:
    """Remember the text on the screen, until stopped.

    From another terminal, `pause` and `resume` it, or `forget` its last minutes.
    """
    from keepsay import Memory

    if minutes is not None and action != "forget":
        raise InputError("--minutes goes with `keepsay watch forget`.")
    if sum(map(bool, (action, folder, exclude or thumbnails))) > 1:
        raise InputError("Give an action, or --folder, or the screen's --exclude and --thumbnails; one of these.")
    with Memory(opening["store"], opening["user"], opening["llm"], background=not action) as memory:
        if action:
            _control(memory, action, 10 if minutes is None else minutes, as_json)
        elif folder:
            _watch_folder(memory, folder.expanduser())
        else:
            _watch_screen(memory, exclude, thumbnails, as_json)


def _control(memory: Memory, action: str, minutes: float, as_json: bool) -> None:
    from keepsay._api.host import watching

    if action == "forget":
        count = watching.forget_recent(memory, minutes)
        show(
            {"forgotten": count}, as_json, lambda: f"Forgot {counted(count, 'event')}, and all that was not yet stored."
        )
    else:
        watching.set_paused(memory, action == "pause")
        show({"paused": action == "pause"}, as_json, lambda: f"A running `keepsay watch` is now {action}d.")


def _watch_screen(memory: Memory, exclude: tuple[str, ...], thumbnails: bool, as_json: bool) -> None:
    from keepsay._api.host import watching

    watcher, stopping, said = watching.screen_watcher(memory), _until_stopped(), "Recording."
    watcher.start(exclude, thumbnails)
    say("Recording the screen. Stop with Ctrl-C; from another terminal: keepsay watch pause, resume or forget.")
    try:
        while not stopping.wait(STATE_SECONDS) and (state := watcher.state()).status != "stopped":
            if (news := "Paused." if state.status == "paused" else state.problem or "Recording.") != said:
                say(said := news)
        if queued := watcher.state().queued:
            say(f"Reading the last {counted(queued, 'frame')}. Ctrl-C again drops what is not yet stored.")
    finally:
        watcher.stop()
    state = watcher.state()
    frames = (
        f"{state.read:,} read, {state.unchanged:,} unchanged, {state.excluded:,} excluded, {state.dropped:,} dropped"
    )
    show(state, as_json, lambda: f"Stored {counted(state.stored, 'event')}. Frames: {frames}.")
    if not stopping.is_set():
        raise KeepsayError(state.problem or "Watching ended with the error above.")
    if state.problem:
        say(state.problem)


def _watch_folder(memory: Memory, folder: Path) -> None:
    from keepsay._api.host import watching

    inbox, stopping = watching.folder_inbox(memory, folder), _until_stopped()
    say(f"Taking recordings and photos from {folder}. Stop with Ctrl-C.")
    while not stopping.wait(FOLDER_SECONDS):
        try:
            for path, outcome in inbox.take():
                if isinstance(outcome, InputError):
                    say(f"{path.name}: {outcome}")
                elif outcome.imported or outcome.failed_files:
                    notes = (note.reason for note in outcome.notes)
                    say("; ".join([f"{path.name}: {counted(outcome.imported, 'event')}", *notes]))
                if stopping.is_set():
                    break
        except StoreError as error:
            say(f"{error} It will be tried again.")


def _until_stopped() -> threading.Event:
    """Set by the first signal. A second ends the process at once."""
    stopping = threading.Event()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return stopping
