"""Measures add, search, context, import, cold start, memory and disk. Linux only.

python -m benchmarks.speed DATA_FOLDER STORES_FOLDER [--only sqlite:10000 postgresql:10000 mem0:10000 ...]

DATA_FOLDER holds locomo/ and longmemeval-s/. Stores are built once into STORES_FOLDER, and copies are measured.
"""

import argparse
import itertools
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import commands, corpus, probes, rival, stores
from benchmarks.speed.timing import Figures
from tests.support.postgres import Postgres

RUNS = ("mem0:10000", "sqlite:10000", "sqlite:100000", "sqlite:1000000", "postgresql:10000", "postgresql:100000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=RUNS, metavar="KIND:SIZE")
    parser.add_argument("--build", action="store_true", help="build the stores, and measure nothing")
    options = parser.parse_args()
    data, folder = options.data, options.folder.resolve()
    runs = [(kind, int(size)) for kind, size in (run.split(":") for run in options.only)]
    if any(kind not in ("sqlite", "postgresql", "mem0") or size % min(size, stores.EMBEDDED) for kind, size in runs):
        parser.error("a run is sqlite, postgresql or mem0, with a size that is at most 100000 or a multiple of it")

    folder.mkdir(parents=True, exist_ok=True)
    built = [
        rival.built(data, folder, size) if kind == "mem0" else stores.built(data, folder, size) for kind, size in runs
    ]
    if options.build:
        return
    _use_bytecode(folder)
    questions, messages = corpus.questions(data), list(itertools.islice(corpus.later_messages(data), probes.MESSAGES))
    columns = {}
    for (kind, size), path in zip(runs, built, strict=True):
        title = f"{kind} {size:,}{', scaled up' * (size > stores.EMBEDDED and kind != 'mem0')}"
        columns[title] = _measure(kind, size, path, questions, messages)
        if kind != "mem0":
            columns[title] |= _ratios(columns[title], columns.get(f"mem0 {size:,}"))
        print(f"{title}: {columns[title]}", file=sys.stderr)
    print(_table(columns))


def _use_bytecode(folder: Path) -> None:
    """Cold starts read compiled modules, as they do after `pip install`. The first run here writes them."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    with tempfile.TemporaryDirectory() as scratch:
        for command in (["add", "I moved to Oslo."], ["search", "Where do I live?"]):
            arguments = [sys.executable, "-m", "keepsay", *command, "--store", f"{scratch}/memory.db"]
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)


def _measure(kind: str, size: int, path: Path, questions: list[str], messages: list[corpus.Message]) -> Figures:
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
        if kind == "mem0":
            return rival.measure(path, scratch, size, questions, messages)
        if kind == "sqlite":
            store = str(shutil.copy(path, scratch))
        else:
            store = cleanup.enter_context(Postgres(durable=True)).new_database()
            stores.copy_to_postgres(path, store)
        os.sync()
        figures = _apart(probes.floor, size, questions) | commands.searches(store, questions[::-1])
        figures |= commands.hooks(store, questions[-50:])
        return figures | _apart(probes.in_use, store, questions, messages)


def _ratios(figures: Figures, mem0: Figures | None) -> Figures:
    medians = {name.removesuffix(", p50 ms"): figure for name, figure in figures.items()}
    found = {
        f"{name}, times the floor": medians[name] / medians["floor"] for name in ("search", "context after an add")
    }
    if mem0:
        found |= {
            f"{name}, times as fast as mem0": mem0[f"{name}, p50 ms"] / medians[name] for name in ("search", "add")
        }
    return found


def _apart(probe: Callable[..., Figures], *arguments: object) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(probe, *arguments).result()


def _table(columns: Mapping[str, Figures]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def shown(figure: float | None) -> str:
        return "" if figure is None else f"{figure:,.{0 if figure >= 20 else 1 if figure >= 2 else 2}f}"

    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = (line([name, *(shown(figures.get(name)) for figures in columns.values())]) for name in names)
    return "\n".join([line(["", *columns]), line(["---"] + ["--:"] * len(columns)), *rows])


if __name__ == "__main__":
    main()
