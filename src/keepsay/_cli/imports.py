"""Importing files, and listing and undoing imports."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from keepsay._cli.common import counted, finish, json_option, llm_option, show, with_memory, yes_option

if TYPE_CHECKING:
    from keepsay._memory import Memory
    from keepsay._sources.report import Import, ImportReport
    from keepsay._space import Space

TRIAL_SECONDS = 5
LONG_WAIT_SECONDS = 600
EVENTS_WITHOUT_ASKING = 50

_LATER = "They can be searched by their words now. `keepsay consolidate` does the rest."


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option("--me", metavar="NAME", multiple=True, help="Your name in these chats. Repeatable; kept in the profile.")
@click.option(
    "--format",
    metavar="NAME",
    help="chatgpt, claude, claude-code, whatsapp, slack, json, csv, journal, markdown, text, html, pdf, subtitles, "
    "image, audio or keepsay. [default: by content]",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 03/04/26.")
@click.option("--encoding", metavar="NAME", help="Of text files, such as utf-16 or cp1252. [default: utf-8]")
@click.option("--dry-run", is_flag=True, help="Count what would be imported, and change nothing.")
@click.option("--wait/--later", default=None, help="Consolidate now, or leave it. [default: now, unless it takes long]")
@click.option("--list", "listing", is_flag=True, help="List past imports.")
@click.option("--undo", metavar="ID", help="Remove what that import added.")
@yes_option
@llm_option
@json_option
@with_memory
def import_command(
    memory: Memory,
    paths: tuple[str, ...],
    listing: bool,
    undo: str | None,
    wait: bool | None,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Bring in chat exports, notes, documents, images and recordings: files, folders or ZIP archives."""
    from keepsay._sources.history import list_imports, undo_import
    from keepsay._sources.importer import import_files

    space = memory._space
    if bool(paths) + listing + (undo is not None) != 1 or (options["dry_run"] and not paths):
        raise click.UsageError("Give one of these: paths to import, --list, or --undo ID. --dry-run needs paths.")
    if listing:
        past = list_imports(space)
        show(past, as_json, lambda: "\n".join(map(_row, past)) or "Nothing has been imported.")
    elif undo is not None:
        count = undo_import(space, undo)
        finish(memory)
        memory.close()
        show({"removed": count}, as_json, lambda: f"Removed {counted(count, 'event')}.")
    else:
        with _bar() as update:
            report = import_files(
                space, paths, progress=lambda done, n: update(done, f"Read {counted(n, 'event')}"), **options
            )
        show(report, as_json, lambda: _summary(report, options["dry_run"]))
        if not options["dry_run"] and (report.imported or report.removed or wait):
            _consolidate(memory, wait, yes)
        if report.failed_files:
            raise click.ClickException(f"{counted(report.failed_files, 'file')} could not be read to the end.")
        if report.failed and not report.imported and not report.skipped:
            raise click.ClickException("No record could be read.")


def _row(past: Import) -> str:
    state = "" if past.finished else " (unfinished)"
    return f"{past.id}  {past.at:%Y-%m-%d %H:%M}  {counted(past.events, 'event')}{state}  {', '.join(past.paths)}"


def _summary(report: ImportReport, dry_run: bool) -> str:
    lines = []
    for note in report.notes:
        lines.append(f"{note.outcome:<9}{'' if note.count == 1 else f'{note.count:,} x '}{note.reason}")
        lines += (f"{'':<11}in {where}" for where in note.where[: 1 if note.outcome == "skipped" else None])
    lines.append(
        "read     "
        + (", ".join(f"{name} ({counted(n, 'file')})" for name, n in report.formats.items()) or "part of a file")
    )
    edits = f" ({report.updated:,} of them edited)" if report.updated else ""
    edits += f", {report.removed:,} removed" if report.removed else ""
    counts = f"{report.imported:,} imported{edits}, {report.skipped:,} skipped, {report.failed:,} failed."
    lines.append(f"A dry run, so nothing was changed: {counts}" if dry_run else counts)
    if report.id:
        lines.append(f"To undo: keepsay import --undo {report.id}")
    return "\n".join(lines)


def _consolidate(memory: Memory, wait: bool | None, yes: bool) -> None:
    space = memory._space
    if wait is False:
        _say(_LATER)
        return
    events = memory.status().pending.get("derive", 0)
    if (llm := space.runtime.llm) and events > EVENTS_WITHOUT_ASKING and not yes:
        question = f"Let {llm.name} read {counted(events, 'event')}? That spends tokens."
        if not _agrees(question, default=False):
            _say(f"{llm.name} is left out, and the built-in rules read these events. --yes lets it read an import.")
            space.runtime.llm = None
    try:
        if _work(space, patient=wait or yes):
            finish(memory)
            return
    except KeyboardInterrupt:
        pass
    _say(_LATER)


def _work(space: Space, *, patient: bool) -> bool:
    """Runs the jobs, and says how long they will take once their pace is known. False if they are left for later."""
    from keepsay._worker.run import run_next

    if not run_next(space):  # The first batch loads the models, so it says nothing of the pace.
        return True
    total, started = _waiting(space), time.monotonic()
    while time.monotonic() - started < TRIAL_SECONDS:
        if not run_next(space):
            return True
    left = _waiting(space)
    seconds = (time.monotonic() - started) * left / max(total - left, 1)
    _say(f"The rest will take about {_duration(seconds)}. Ctrl-C leaves it for later.")
    if seconds > LONG_WAIT_SECONDS and not patient and not _agrees("Do it now?", default=True):
        return False
    with _bar() as update:
        shown = 0.0
        while run_next(space):
            if time.monotonic() - shown > 2:
                update(1 - _waiting(space) / max(left, 1), "Consolidating")
                shown = time.monotonic()
    return True


def _waiting(space: Space) -> int:
    from keepsay._store import jobs
    from keepsay._worker.stages import STAGES

    stages = {stage.name for stage in STAGES if stage.is_available(space)}
    with space.read() as tx:
        groups = [group for group in jobs.summary(tx) if group.stage in stages and not group.set_aside]
    # An event's job for the language model is queued only once the rules have read it.
    return sum(group.events * (2 if group.stage == "derive" and "refine" in stages else 1) for group in groups)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else counted(round(seconds / 3600), "hour")


def _agrees(question: str, *, default: bool) -> bool:
    """With nobody at a terminal to ask, the answer is no."""
    return sys.stdin.isatty() and click.confirm(question, default=default, err=True)


def _say(text: str) -> None:
    click.echo(text, err=True)


@contextmanager
def _bar() -> Iterator[Callable[[float, str], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, label: bar.update(task, completed=done, description=label)
