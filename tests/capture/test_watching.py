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
def watcher(open_screen, file_memory):
    watcher = Watcher(file_memory._space, interval=0.05)
    yield watcher
    watcher.stop()


def opened(count):
    desktop = Desktop()
    wait_until(lambda: len(desktop.windows() or ()) == count)
    desktop.close()


def settle(watcher, counter="unchanged"):
    """Waits until the screen has been seen many times more, and all that changed has been read."""
    target = getattr(watcher.state(), counter) + 15
    wait_until(lambda: getattr(state := watcher.state(), counter) >= target and not state.queued)


def recorded(watcher, memory):
    watcher.stop()
    return "\n".join(event.text for event in memory.events(source="screen").items)


@pytest.mark.parametrize("window_manager", [True, False])
def test_a_changed_line_is_noticed_and_a_still_screen_is_not_read(open_screen, watcher, file_memory, window_manager):
    screen = open_screen(window_manager=window_manager)
    terminal = screen.terminal("Invoice", "Boiler repair\nThe total is 4821 euros ", "-bc")
    opened(1)
    assert watcher.state() == WatchState()
    watcher.start()
    with pytest.raises(ConflictError):
        watcher.start()
    settle(watcher)
    settle(watcher)
    read = watcher.state().read
    settle(watcher)
    assert watcher.state().read == read
    terminal.write("\rThe total is 4831 euros ")
    settle(watcher)
    text = recorded(watcher, file_memory)
    assert [text.count(words) for words in ("Invoice (XTerm)", "Boiler repair")] == [1, 1]
    assert "4821" in text
    assert "4831" in text
    assert "4831" in file_memory.search("boiler total")[0].text


@pytest.mark.parametrize(("app", "title"), [("KeePassXC", "Home"), ("XTerm", "My diary"), ("XTerm", "Payroll")])
def test_an_excluded_window_without_focus_stops_all_reading(open_screen, watcher, file_memory, monkeypatch, app, title):
    monkeypatch.setenv("KEEPSAY_EXCLUDE", "payroll, tax")
    screen = open_screen()
    private = screen.terminal(title, "Walrus\n", app=app)
    opened(1)
    screen.terminal("Notes", "Buy lemons\n", geometry=BESIDE)
    opened(2)
    watcher.start(exclude=["diary"])
    settle(watcher, "excluded")
    assert (watcher.state().read, "Nothing is recorded" in watcher.state().problem) == (0, True)
    private.close()
    settle(watcher)
    text = recorded(watcher, file_memory)
    assert "Buy lemons" in text
    assert "Walrus" not in text


def test_a_window_without_a_title_is_left_out(open_screen, watcher, file_memory):
    screen = open_screen()
    screen.terminal(" ", "Walrus\n")
    opened(1)
    watcher.start()
    settle(watcher, "excluded")
    assert "gives its title" in watcher.state().problem
    screen.terminal("Notes", "Buy lemons\n", geometry=BESIDE)
    settle(watcher)
    text = recorded(watcher, file_memory)
    assert "Buy lemons" in text
    assert "Walrus" not in text


def test_pause_and_resume(open_screen, watcher, file_memory):
    terminal = open_screen().terminal("Notes", "Buy lemons\n")
    watcher.start()
    settle(watcher)
    watcher.pause()
    state = watcher.state()
    terminal.write("Walrus\n")
    threading.Event().wait(0.5)
    assert (state.status, watcher.state().read) == ("paused", state.read)
    terminal.write("\033[2J\033[HBuy pears\n")
    threading.Event().wait(0.5)
    watcher.resume()
    settle(watcher)
    text = recorded(watcher, file_memory)
    assert "Buy pears" in text
    assert "Walrus" not in text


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
    assert recorded(watcher, file_memory) == ""
    assert watcher.state().read > MAX_QUEUED_FRAMES


def test_frames_wait_for_a_store_that_fails(open_screen, watcher, file_memory, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(recorder, "BATCH_FRAMES", 1)
    monkeypatch.setattr(watching, "RETRY_SECONDS", 0.05)
    open_screen().terminal("Notes", "Buy lemons\n")
    with monkeypatch.context() as failing:
        failing.setattr(batch, "store", full)
        watcher.start()
        wait_until(lambda: "disk is full" in (watcher.state().problem or ""))
    settle(watcher)
    assert watcher.state().problem is None
    assert "Buy lemons" in recorded(watcher, file_memory)


def test_a_lost_display_ends_the_watch_and_loses_nothing(open_screen, watcher, file_memory):
    screen = open_screen()
    screen.terminal("Notes", "Buy lemons\n")
    watcher.start()
    settle(watcher)
    screen.server.terminate()
    wait_until(lambda: watcher.state().status == "stopped")
    assert "cannot be reached" in watcher.state().problem
    assert "Buy lemons" in recorded(watcher, file_memory)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("WAYLAND_DISPLAY", "wayland-0", "Wayland"), ("XDG_SESSION_TYPE", "wayland", "Wayland"), ("X", "", "no display")],
)
def test_where_windows_cannot_be_listed_nothing_starts(file_memory, monkeypatch, variable, value, cause):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, value)
    watcher = Watcher(file_memory._space)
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
            keepsay("watch", "pause")
            assert "Paused.\n" in process.stderr
        finally:
            process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate()[0])["stored"] == 1
    assert process.returncode == 0
    assert "Buy lemons" in keepsay("search", "lemons").stdout
    assert keepsay("watch", "forget", "--minutes", "10").stdout.startswith("Forgot 1 event")
