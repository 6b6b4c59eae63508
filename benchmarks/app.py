"""The processor time that the web app's lists and graph take to appear, on a made-up store that needs no model.

python -m benchmarks.app [--messages 100000] [--keep FOLDER]
"""

import argparse
import os
import random
import re
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed import corpus, stores
from keepsay import Memory
from keepsay._extract.reading import Finding, Name, Reading
from keepsay._extract.understanding import Odds
from keepsay._text.passages import Span

# So many messages are stored for real. The rest are copies of their rows, as earlier years.
REAL = 2_000
ROUNDS = 3
# Each view's address, and what is on the page once it is ready.
VIEWS = {
    "memories": "main:has(.tabs small) .memory",
    "memories?by=topic&kind=semantic": ".tree summary",
    "changes": "main:has(.doubts) .changes",
    "topics": ".cards",
    "timeline": ".memory",
    "timeline?of=me": ".memory",
    "search?q=harbour": ".hits",
    "graph?of=me": ".drawing canvas",
    "graph?of=me&show=messages": ".drawing canvas",
}

_SHOW = """async ([address, ready]) => {
    location.hash = `#/${address}`;
    await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    const changed = (resolve) => new MutationObserver((_, observer) => resolve(observer.disconnect()))
        .observe(document.body, { childList: true, subtree: true });
    await new Promise(requestAnimationFrame);
    while (!document.querySelector(ready)) await new Promise(changed);
    // A graph is laid out in the frames after its canvas appears.
    for (let count = 0; count < 6; count++) await new Promise(requestAnimationFrame);
}"""
_FACT = re.compile(r"(\w+) (lives in|works at) (\w+)\.")
_SORTS = {"lives in": ("place", "home"), "works at": ("org", "work")}
_WORDS = ["harbour", "train", "letter", "garden", "winter", "coffee", "ticket", "market", "river", "lesson", "bread"]


class MadeUpUnderstanding:
    """Reads only the sentences that `messages` writes."""

    version, language = "made up", "english"

    def read(self, texts: Sequence[str], keep_all: Sequence[bool]) -> list[Reading]:
        return [self._reading(fact) if (fact := _FACT.match(text)) else Reading() for text in texts]

    def judge(self, pairs: Sequence[tuple[str, str]], **_: object) -> list[Odds]:
        """A person's next home replaces the last, and their next employer may."""
        return [Odds((old.split()[:2] == new.split()[:2]) / (1 + ("works" in new)), 0) for old, new in pairs]

    def _reading(self, fact: re.Match[str]) -> Reading:
        (sort, area), matter = _SORTS[fact[2]], random.Random(fact[1] + fact[2]).randbytes(96)
        names = [
            Name(Span(*fact.span(1)), "person", "friend", False),
            Name(Span(*fact.span(3)), sort, fact[2].replace(" ", "_"), True),
        ]
        return Reading([Finding(Span(*fact.span()), "fact", area, matter)], names)


def messages() -> Iterator[corpus.Message]:
    """A third state where one of the user's 300 friends lives or works."""
    chance = random.Random(0)

    def names(count: int) -> list[str]:
        return [
            "".join(chance.choice("bdklmnprst") + chance.choice("aeiou") for _ in "abc").title() for _ in range(count)
        ]

    people, objects = names(300), {"lives in": names(100), "works at": names(100)}
    for number in range(REAL):
        verb = chance.choice(list(objects))
        fact = f"{chance.choice(people)} {verb} {chance.choice(objects[verb])}."
        text = " ".join(chance.choices(_WORDS, k=15)) if number % 3 else fact
        yield {"text": text, "at": corpus.START + number * corpus.PACE, "session": str(number // 30)}


def build(path: Path, size: int) -> None:
    with (
        patch("keepsay._api.opening.Understanding", lambda *_, **__: MadeUpUnderstanding()),
        Memory(path, "default", "none", embedder="none", background=False) as memory,
    ):
        memory.add_many(messages())
        memory.consolidate()
    stores.scale_up(path, size // REAL, also=("relations", "verdicts"))


@contextmanager
def signed_in(store: Path) -> Iterator[tuple[Page, Callable[[], float]]]:
    token = secrets.token_hex()
    settings = {f"KEEPSAY_{name}": "none" for name in ("LLM", "EMBEDDER", "UNDERSTANDING")}
    settings |= {"KEEPSAY_STORE": str(store), "KEEPSAY_USER": "default", "KEEPSAY_TOKEN": token}
    command = [sys.executable, "-m", "keepsay", "serve", "--no-worker", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | settings, **pipes) as server, sync_playwright() as playwright:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://[\w.]+:\d+", line)))
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{url}/#token={token}")
            page.locator("h1").first.wait_for(timeout=0)
            yield page, processor_clock(page, server.pid)
        finally:
            server.terminate()


def milliseconds_to_show(page: Page, clock: Callable[[], float], address: str, ready: str) -> float:
    page.evaluate(_SHOW, ["tasks", ".empty"])
    started = clock()
    page.evaluate(_SHOW, [address, ready])
    return 1000 * (clock() - started)


def processor_clock(page: Page, server: int) -> Callable[[], float]:
    """The seconds that the server's process and the page's main thread have run for. It needs Linux."""
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clock() -> float:
        ticks = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[11:13]
        metrics = {each["name"]: each["value"] for each in browser.send("Performance.getMetrics")["metrics"]}
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + metrics["TaskDuration"]

    return clock


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = (options.keep or Path(scratch)) / f"app-{options.messages}.db"
        if not store.exists():
            build(store, options.messages)
        with signed_in(store) as (page, clock):
            print(f"{'Milliseconds':34}  first  median of {ROUNDS} more")
            for address, ready in VIEWS.items():
                first, *later = (milliseconds_to_show(page, clock, address, ready) for _ in range(ROUNDS + 1))
                print(f"{address:34}{first:7.0f}{statistics.median(later):8.0f}", flush=True)


if __name__ == "__main__":
    main()
