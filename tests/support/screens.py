"""A virtual X display with real windows on it, and pictures of text."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack

from PIL import Image, ImageDraw, ImageFont

PROGRAMS = ("Xvfb", "xterm", "openbox")
PATIENCE_SECONDS = 180


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name)]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


def page(*lines, size=(640, 240)):
    image = Image.new("RGB", size, "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((20, 15 + 36 * row), line, fill="black", font=ImageFont.load_default(20))
    return image


class Terminal:
    def __init__(self, process, pipe):
        self._process, self._pipe = process, pipe

    def write(self, text):
        self._pipe.write(text)
        self._pipe.flush()

    def close(self):
        self._pipe.close()
        _end(self._process)


class VirtualScreen(ExitStack):
    def __init__(self, folder, size="800x480", *, window_manager=True):
        super().__init__()
        self._folder, self._count = folder, 0
        reading, writing = os.pipe()
        self.server = self._run(
            ["Xvfb", "-displayfd", str(writing), "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"],
            pass_fds=[writing],
        )
        os.close(writing)
        with os.fdopen(reading) as announced:
            self.name = f":{announced.readline().strip()}"
        self.environment = {"DISPLAY": self.name, "XDG_SESSION_TYPE": "x11", "WAYLAND_DISPLAY": ""}
        if window_manager:
            ready = folder / "ready"
            self._run(["openbox", "--sm-disable", "--startup", f"touch {ready}"], env=self._variables())
            wait_until(ready.exists)

    def terminal(self, title, text="", *options, app="XTerm", geometry="50x6+0+0"):
        self._count += 1
        pipe = self._folder / f"terminal-{self._count}"
        os.mkfifo(pipe)
        looks = ["-geometry", geometry, "-fa", "DejaVu Sans Mono", "-fs", "12", "-bg", "white", "-fg", "black"]
        command = ["xterm", "-class", app, "-T", title, *looks, *options, "-e", "cat", str(pipe)]
        process = self._run(command, env=self._variables())
        terminal = Terminal(process, self.enter_context(pipe.open("w")))
        terminal.write(text)
        return terminal

    def _variables(self):
        return os.environ | self.environment | {"HOME": str(self._folder)}

    def _run(self, command, **options):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
        self.callback(_end, process)
        return process


def _end(process):
    process.terminate()
    process.wait()
