"""Imports a made-up ChatGPT export from a ZIP, and reports the command's peak memory and its time.

python -m benchmarks.importing --megabytes 500
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from itertools import accumulate
from pathlib import Path
from typing import Any

TURNS = 20
VOCABULARY = 50_000


def write_export(path: Path, megabytes: float) -> None:
    """Words follow Zipf's law. A question has 30 of them and a reply 300."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(2, 9))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def node(conversation: int, turn: int) -> dict[str, Any]:
        sentences = (" ".join(chance.choices(words, cum_weights=weights, k=15)) for _ in range(20 if turn % 2 else 2))
        message = {
            "author": {"role": "assistant" if turn % 2 else "user"},
            "create_time": 1.7e9 + conversation * 3600 + turn * 60,
            "content": {"content_type": "text", "parts": [". ".join(sentences) + "."]},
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
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        export, store = Path(folder, "export.zip"), Path(folder, "memory.db")
        write_export(export, megabytes)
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
