"""The real server, in a process of its own on loopback."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TOKEN = "token-for-tests"
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


@dataclass
class Served:
    url: str
    process: subprocess.Popen
    log: Path


@contextmanager
def serving(store, *arguments, env=None):
    """Runs `keepsay serve`, or the given command, by words alone unless `env` names an embedder."""
    environment = os.environ | {"KEEPSAY_STORE": str(store), "KEEPSAY_TOKEN": TOKEN, "KEEPSAY_EMBEDDER": "none"}
    arguments = list(map(str, arguments or ["serve"]))
    command = [sys.executable, "-m", "keepsay", *arguments, *([] if "--port" in arguments else ["--port", "0"])]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, env=environment | (env or {}), stdout=log, stderr=log) as process,
    ):
        try:
            while not (address := re.search(r"Serving at (http://[\w.]+:\d+)", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.05)
            yield Served(address[1], process, Path(log.name))
        finally:
            process.terminate()
