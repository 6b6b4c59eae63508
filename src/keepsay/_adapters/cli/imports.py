"""Importing files, and listing and undoing imports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from keepsay._adapters.cli import progress
from keepsay._adapters.cli.opened import finish, in_steps, with_memory
from keepsay._adapters.cli.options import json_option, llm_option, multilingual_option, yes_option
from keepsay._adapters.cli.printing import counted, say, show
from keepsay._adapters.cli.private import ask_privately

if TYPE_CHECKING:
    from keepsay import Import, ImportReport, Memory


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option("--me", metavar="NAME", multiple=True, help="Your name in these chats. Repeatable; kept in the profile.")
@click.option("--format", metavar="NAME", help="Such as whatsapp, csv, journal or text. [default: by content]")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 03/04/26.")
@click.option("--encoding", metavar="NAME", help="Of text files, such as utf-16 or cp1252. [default: utf-8]")
@click.option("--replace", is_flag=True, help="These files are newer versions of those imported under their names.")
@click.option(
    "--vault-key", "asks_key", is_flag=True, help="Ask for, or read from a pipe, the key of an export's vault."
)
@click.option("--dry-run", is_flag=True, help="Count what would be imported, and change nothing.")
@click.option("--wait/--later", default=None, help="Consolidate now, or leave it. [default: now, unless it takes long]")
@click.option("--list", "listing", is_flag=True, help="List past imports.")
@click.option("--undo", metavar="ID", help="Remove what only that import held, and stop it if it is running.")
@yes_option
@multilingual_option
@llm_option
@json_option
@with_memory
def import_command(
    memory: Memory,
    paths: tuple[str, ...],
    asks_key: bool,
    listing: bool,
    undo: str | None,
    wait: bool | None,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Bring in chats, notes, documents, images and recordings. A PATH is a file, a folder or a ZIP archive."""
    if bool(paths) + listing + (undo is not None) != 1 or (options["dry_run"] and not paths):
        raise click.UsageError("Give one of these: paths to import, --list, or --undo ID. --dry-run needs paths.")
    if listing:
        past = memory.imports()
        show(past, as_json, lambda: "\n".join(map(_row, past)) or "Nothing has been imported.")
    elif undo is not None:
        count = memory.undo_import(undo)
        finish(memory)
        memory.close()
        show({"removed": count}, as_json, lambda: f"Removed {counted(count, 'event')}.")
    else:
        options["vault_key"] = ask_privately("The vault key of the store that wrote the export") if asks_key else None
        with in_steps(), progress.bar() as update:
            report = memory.import_files(
                paths, progress=lambda done, n: update(done, f"Read {counted(n, 'event')}"), **options
            )
        show(report, as_json, lambda: _summary(report, options["dry_run"]))
        if not options["dry_run"] and (report.imported or report.removed or wait):
            progress.consolidate(memory, wait, yes)
            for warning in memory.status().warnings:
                say(warning)
        if report.failed_files:
            raise click.ClickException(f"{counted(report.failed_files, 'file')} could not be read to the end.")
        if report.failed and not report.imported and not report.skipped:
            raise click.ClickException("No record could be read.")


def _row(past: Import) -> str:
    state = f", {past.shared:,} shared with other imports" if past.shared else ""
    state += "" if past.finished else " (unfinished)"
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
