import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.screens import VirtualScreen, missing_programs

WHISPER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "keepsay-tools" / "whisper-tiny"


@pytest.fixture
def open_screen(tmp_path, monkeypatch):
    if missing := missing_programs():
        pytest.skip(f"{', '.join(missing)} must be installed (Debian: xvfb, xterm, openbox)")
    opened = []

    def open_one(**options):
        opened.append(VirtualScreen(tmp_path, **options))
        for name, value in opened[-1].environment.items():
            monkeypatch.setenv(name, value)
        return opened[-1]

    yield open_one
    for each in opened:
        each.close()


@pytest.fixture
def speak(monkeypatch):
    """Writes speech to a WAV file, and names the model that will hear it."""
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng must be installed")
    if not (WHISPER / "model.bin").is_file():
        pytest.skip("scripts/convert-whisper must be run once")
    monkeypatch.setenv("KEEPSAY_WHISPER", str(WHISPER))

    def write(path, *sentences):
        text = '<break time="6s"/>'.join(sentences)
        subprocess.run(["espeak-ng", "-m", "-v", "en-us", "-s", "135", "-w", path, text], check=True)
        return path

    return write


@pytest.fixture
def no_network(monkeypatch):
    """Records requests as well as refusing them, since a library may swallow the error."""
    tried = []

    def refuse(*arguments, **_):
        tried.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert not tried
