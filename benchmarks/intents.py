"""How well the listener tells a statement from a question and from a request to forget.

python -m benchmarks.intents [FILE] [--multilingual]
"""

import argparse
from collections import Counter
from pathlib import Path

from keepsay._extract.understanding import Understanding


def sections(path: Path) -> dict[str, list[str]]:
    """The lines under each [heading]."""
    found: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = found.setdefault(line.strip("[]"), [])
        else:
            lines.append(line)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("data") / "intents.txt")
    parser.add_argument("--multilingual", action="store_true")
    arguments = parser.parse_args()
    understanding = Understanding("multilingual" if arguments.multilingual else "english")
    understanding.read(["The listener needs the reader's download."], [False])
    for intent, messages in sections(arguments.file).items():
        print(f"{len(messages)} to {intent}:", dict(Counter(understanding.listen(each).intent for each in messages)))
