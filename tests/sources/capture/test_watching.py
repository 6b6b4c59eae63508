"""Real windows on a virtual display."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from keepsay import ConflictError, KeepsayError, StoreError
from keepsay._sources.screen import batch, ocr, recorder
from keepsay._sources.screen import watcher as watching
from keepsay._sources.screen.desktop import Desktop
from keepsay._sources.screen.watcher import MAX_QUEUED_FRAMES, Watcher, WatchState
from tests.support.screens import wait_until

BESIDE = "50x6+0+240"


@pytest.fixture
def watcher(open_screen, file_memory, monkeypatch):
    monkeypatch.setattr(recorder, "BATCH_FRAMES", 1)
    watcher = Watcher(file_memory._user_store, interval=0.05)
    yield watcher
    watcher.stop()


def opened(count):
    desktop = Desktop()
    wait_until(lambda: len(desktop.windows() or ()) == count)
    desktop.close()


def stays_unread(watcher):
    before = watcher.state()
    wait_until(lambda: watcher.state().captured >= before.captured + 25)
    return watcher.state().unchanged >= before.unchanged + 25


def recorded(memory):
    return "\n".join(event.text for event in memory.events(source="screen").items)


def noticed(memory, words):
    wait_until(lambda: words in recorded(memory))
    return recorded(memory)


@pytest.mark.parametrize("window_manager", [True, False])
def test_a_changed_line_is_noticed_and_a_still_screen_is_not_read(open_screen, watcher, file_memory, window_manager):
    screen = open_screen(window_manager=window_manager)
    terminal = screen.terminal("Invoice", "Boiler repair\nThe total is 4821 euros ", "-bc")
    opened(1)
    assert watcher.state() == WatchState()
    watcher.start()
    with pytest.raises(ConflictError):
        watcher.start()
    noticed(file_memory, "4821")
    wait_until(lambda: stays_unread(watcher))
    terminal.write("\rThe total is 4831 euros ")
    text = noticed(file_memory, "4831")
    assert text.startswith("Invoice (XTerm)")
    assert text.count("Boiler repair") == 1


@pytest.mark.parametrize(("app", "title"), [("KeePassXC", "Home"), ("XTerm", "My diary"), ("XTerm", "Payroll")])
def test_an_excluded_window_without_focus_stops_all_reading(open_screen, watcher, file_memory, monkeypatch, app, title):
    monkeypatch.setenv("KEEPSAY_EXCLUDE", "payroll, tax")
    screen = open_screen()
    private = screen.terminal(title, "Walrus\n", app=app)
    opened(1)
    screen.terminal("Notes", "Buy lemons\n", geometry=BESIDE)
    opened(2)
    watcher.start(exclude=["diary"])
    wait_until(lambda: watcher.state().excluded >= 10)
    assert (watcher.state().read, "Nothing is recorded" in watcher.state().problem) == (0, True)
    private.close()
    assert "Walrus" not in noticed(file_memory, "Buy lemons")


def test_a_window_without_a_title_is_left_out(open_screen, watcher, file_memory):
    screen = open_screen()
    screen.terminal(" ", "Walrus\n")
    opened(1)
    watcher.start()
    wait_until(lambda: watcher.state().excluded >= 10)
    assert "gives its title" in watcher.state().problem
    screen.terminal("Notes", "Buy lemons\n", geometry=BESIDE)
    assert "Walrus" not in noticed(file_memory, "Buy lemons")


def test_pause_and_resume(open_screen, watcher, file_memory):
    screen = open_screen()
    terminal = screen.terminal("Notes", "Buy lemons\n")
    watcher.start()
    noticed(file_memory, "Buy lemons")
    watcher.pause()
    terminal.write("Walrus\n")
    threading.Event().wait(0.5)
    assert watcher.state().status == "paused"
    terminal.close()
    screen.terminal("Notes", "Buy pears\n")
    watcher.resume()
    assert "Walrus" not in noticed(file_memory, "Buy pears")


def test_the_queue_is_bounded_and_forgetting_reaches_it(open_screen, watcher, file_memory, monkeypatch):
    terminal, go_on, read = open_screen().terminal("Notes", geometry="20x2"), threading.Event(), ocr.read
    monkeypatch.setattr(ocr, "read", lambda *frame: go_on.wait() and read(*frame))
    numbers = iter(range(10**6))
    watcher.start()
    try:
        wait_until(lambda: terminal.write(f"\rWalrus {next(numbers)}") or watcher.state().dropped >= 3)
        watcher.pause()
        state = watcher.state()
        assert state.queued == MAX_QUEUED_FRAMES + 1
        assert state.captured == state.unchanged + state.excluded + state.dropped + state.queued
        watcher.forget_recent()
    finally:
        go_on.set()
    watcher.stop()
    assert recorded(file_memory) == ""
    assert watcher.state().read > MAX_QUEUED_FRAMES


def test_frames_wait_for_a_store_that_fails(open_screen, watcher, file_memory, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(watching, "RETRY_SECONDS", 0.05)
    open_screen().terminal("Notes", "Buy lemons\n")
    with monkeypatch.context() as failing:
        failing.setattr(batch, "store", full)
        watcher.start()
        wait_until(lambda: "disk is full" in (watcher.state().problem or ""))
    noticed(file_memory, "Buy lemons")
    wait_until(lambda: watcher.state().problem is None)


def test_a_lost_display_ends_the_watch_and_loses_nothing(open_screen, watcher, file_memory, monkeypatch):
    monkeypatch.setattr(recorder, "BATCH_FRAMES", 20)
    screen = open_screen()
    screen.terminal("Notes", "Buy lemons\n")
    watcher.start()
    wait_until(lambda: stays_unread(watcher))
    screen.server.terminate()
    wait_until(lambda: watcher.state().status == "stopped")
    assert "cannot be reached" in watcher.state().problem
    assert "Buy lemons" in recorded(file_memory)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("WAYLAND_DISPLAY", "wayland-0", "Wayland"), ("XDG_SESSION_TYPE", "wayland", "Wayland"), ("X", "", "no display")],
)
def test_where_windows_cannot_be_listed_nothing_starts(file_memory, monkeypatch, variable, value, cause):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, value)
    watcher = Watcher(file_memory._user_store)
    with pytest.raises(KeepsayError, match=cause):
        watcher.start()
    assert watcher.state().status == "stopped"


def test_the_command_is_driven_from_another_process(open_screen, keepsay, file_store):
    open_screen().terminal("Notes", "Buy lemons\n")
    opened(1)
    command = [sys.executable, "-m", "keepsay", "watch", "--json", "--store", file_store]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"KEEPSAY_EMBEDDER": "none"}, **pipes) as process:
        try:
            assert process.stderr.readline().startswith("Recording the screen")
            keepsay("watch", "pause", env={})
            assert "Paused.\n" in process.stderr
        finally:
            process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate()[0])["stored"] == 1
    assert process.returncode == 0
    assert "Buy lemons" in keepsay("search", "lemons").stdout
    assert keepsay("watch", "forget", "--minutes", "10").stdout.startswith("Forgot 1 event")
