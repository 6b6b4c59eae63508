"""Imports a made-up ChatGPT export or mailbox, and reports the command's peak memory and its time.

python -m benchmarks.importing --megabytes 500
python -m benchmarks.importing --format mbox --megabytes 1000
"""

import argparse
import base64
import json
import random
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from email.utils import formatdate
from itertools import accumulate
from pathlib import Path
from typing import Any

TURNS = 20
VOCABULARY = 50_000


class Prose:
    """Sentences of 15 made-up words, which follow Zipf's law."""

    def __init__(self) -> None:
        chance = self.chance = random.Random(0)
        letters = "abcdefghijklmnopqrstuvwxyz"
        self._words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(VOCABULARY)]
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def __call__(self, sentences: int) -> str:
        each = (" ".join(self.chance.choices(self._words, cum_weights=self._weights, k=15)) for _ in range(sentences))
        return ". ".join(each) + "."


def write_mbox(path: Path, megabytes: float) -> None:
    """Threads of one to five mails, each quoting all before it, in plain text and in HTML. One mail in eight has an
    attachment of 20 kB to 5 MB. Every other thread is a newsletter of 300 words in 50 kB of HTML."""
    prose = Prose()
    chance, style = prose.chance, "font-family:Arial,sans-serif;font-size:14px;padding:0 12px;color:#333333;" * 3
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        thread = 0
        while file.tell() < megabytes * 1e6:
            thread += 1
            subject, plain, html = prose(1)[:40], "", ""
            for turn in range(1 if thread % 2 else chance.randint(1, 5)):
                name = "Ana Berg" if turn % 2 else f"Sender {thread % 300}"
                sender = f"{name} <{name.replace(' ', '.').lower()}@example.org>"
                date = formatdate(1.6e9 + thread * 3600 + turn * 60, usegmt=True)
                if thread % 2:
                    cells = [prose(1) for _ in range(20)] + [""] * 180
                    body = _part("text/html", "\n".join(f'<tr><td style="{style}">{each}</td></tr>' for each in cells))
                else:
                    said, wrote = f"{textwrap.fill(prose(5), 72)}\n\n-- \n{name}", f"On {date}, {sender} wrote:"
                    plain = f"{said}\n\n{wrote}\n{textwrap.indent(plain, '> ')}" if turn else said
                    html = f'<div style="{style}">{said}</div><blockquote style="{style}">{html}</blockquote>'
                    body = _multipart("alternative", _part("text/plain", plain), _part("text/html", html))
                if chance.random() < 1 / 8:
                    content = base64.encodebytes(chance.randbytes(int(20_000 * 250 ** chance.random()))).decode()
                    body = _multipart(
                        "mixed", body, _part("application/pdf\nContent-Transfer-Encoding: base64", content)
                    )
                references = f"References: <{thread}.0@example.org>\n" if turn else ""
                file.write("From 1@xxx Sun Sep 13 12:26:40 +0000 2020\n" + f"Received: by {'x' * 180}; {date}\n" * 20)
                file.write(f"From: {sender}\nTo: ana.berg@example.org\nDate: {date}\nSubject: {subject}\n")
                file.write(f"Message-ID: <{thread}.{turn}@example.org>\n{references}{body}\n")


def _part(type: str, content: str) -> str:
    return f"Content-Type: {type}\n\n{content}\n"


def _multipart(kind: str, *parts: str) -> str:
    return _part(f"multipart/{kind}; boundary={kind}", "".join(f"--{kind}\n{each}" for each in parts) + f"--{kind}--")


def write_export(path: Path, megabytes: float) -> None:
    """A question has 30 words and a reply 300."""
    prose = Prose()

    def node(conversation: int, turn: int) -> dict[str, Any]:
        message = {
            "author": {"role": "assistant" if turn % 2 else "user"},
            "create_time": 1.7e9 + conversation * 3600 + turn * 60,
            "content": {"content_type": "text", "parts": [prose(20 if turn % 2 else 2)]},
        }
        return {"parent": f"n{turn - 1}", "message": message}

    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        size = number = 0
        while size < megabytes * 1e6:
            mapping = {f"n{turn}": node(number, turn) for turn in range(TURNS)}
            conversation = {"id": f"c{number}", "mapping": mapping, "current_node": f"n{TURNS - 1}"}
            size += file.write((("," if number else "[") + json.dumps(conversation)).encode())
            number += 1
        file.write(b"]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=500)
    parser.add_argument("--format", choices=["chatgpt", "mbox"], default="chatgpt")
    arguments = parser.parse_args()
    megabytes, write = arguments.megabytes, write_mbox if arguments.format == "mbox" else write_export
    with tempfile.TemporaryDirectory() as folder:
        export, store = Path(folder, "export"), Path(folder, "memory.db")
        write(export, megabytes)
        command = [sys.executable, "-m", "keepsay", "import", str(export), "--store", str(store), "--later", "--json"]
        started = time.perf_counter()
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        seconds = time.perf_counter() - started
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{megabytes:g} MB, {report['imported']:,} events, {report['failed']} failed")
        print(f"peak memory {peak / 1e6:.0f} MB, store {store.stat().st_size / 1e6:.0f} MB")
        print(f"{seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU")


if __name__ == "__main__":
    main()
