"""Looking after the store."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, TextIO

import click

from keepsay._adapters.cli import progress
from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import json_option, llm_option, multilingual_option
from keepsay._adapters.cli.printing import counted, say, show
from keepsay._api.host.basics import parsed_json

if TYPE_CHECKING:
    from keepsay import Memory, Status, Usage


@click.command("status")
@llm_option
@json_option
@with_memory
def status_command(memory: Memory, as_json: bool) -> None:
    """Show the store, the models, and waiting or failed work."""
    _report(memory.status(), as_json)


@click.command("consolidate")
@llm_option
@json_option
@with_memory
def consolidate_command(memory: Memory, as_json: bool) -> None:
    """Finish the slow path now, and try failed jobs again."""
    _report(memory.consolidate(), as_json)


@click.command("rebuild")
@click.option("--reembed", is_flag=True, help="Move the whole store to the embedder that is now named.")
@click.option("--embedder", metavar="NAME", help="A hub name, a folder or openai:MODEL. [env: KEEPSAY_EMBEDDER]")
@multilingual_option
@llm_option
@json_option
@with_memory
def rebuild_command(memory: Memory, reembed: bool, as_json: bool) -> None:
    """Derive everything anew from the log."""
    from keepsay._api.host import work

    work.start_rebuild(memory, reembed=reembed)
    progress.work_through(memory)
    _report(memory.consolidate(), as_json)


@click.command("download")
@click.option("--multilingual", is_flag=True, help="Those for other languages than English.")
@json_option
def download_command(multilingual: bool, as_json: bool) -> None:
    """Fetch the built-in models now, such as for a machine that will be offline."""
    from keepsay._api.host import setup

    folder = setup.download_models(multilingual=multilingual)
    advice = "Copy that folder to an offline machine, and name it there with HF_HUB_CACHE."
    show({"folder": folder}, as_json, lambda: f"The models are in {folder}. {advice}")


@click.command("export")
@click.argument("file", default="-")
@json_option
@with_memory
def export_command(memory: Memory, file: str, as_json: bool) -> None:
    """Write the user's whole log as JSON Lines. Without FILE, it goes to standard output."""
    if _is_standard_output(file):
        from keepsay._api.host import files

        for line in files.export_lines(memory):
            click.echo(line, nl=False)
        if reminder := files.export_reminder(memory):
            say(reminder)
    else:
        count = memory.export(file)
        show({"exported": count}, as_json, lambda: f"Exported {counted(count, 'event')} to {file}.")


@click.command("backup")
@click.argument("file")
@json_option
@with_memory
def backup_command(memory: Memory, file: str, as_json: bool) -> None:
    """Copy a SQLite store to a new FILE. It is safe while the store is in use."""
    memory.backup(file)
    show({"backup": file}, as_json, lambda: f"Backed up to {file}. The vault's key is not in it: keep that too.")


@click.command("profile")
@click.option("--name", "names", multiple=True, help="A name that means the user. Repeatable; replaces the old ones.")
@click.option("--timezone", help="An IANA name, such as Europe/Oslo.")
@click.option("--instructions", help="What a language model should keep and ignore. [env: KEEPSAY_INSTRUCTIONS]")
@click.option(
    "--record-types",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="A JSON list of schemas for it to fill. [env: KEEPSAY_RECORD_TYPES]",
)
@json_option
@with_memory
def profile_command(
    memory: Memory, names: tuple[str, ...], record_types: TextIO | None, as_json: bool, **changes: Any
) -> None:
    """Show or set the user's names, time zone, and what steers their language model."""
    types = parsed_json("list of record types", record_types.read()) if record_types else None
    profile = memory.profile(names=names or None, record_types=types, **changes)
    rows = [
        f"names     {', '.join(profile.names) or 'none'}",
        f"timezone  {profile.timezone}",
        profile.instructions and f"keep      {profile.instructions}",
        "\n".join(f"type      {each['title']}" for each in profile.record_types),
    ]
    show(profile, as_json, lambda: "\n".join(filter(None, rows)))


def _is_standard_output(file: str) -> bool:
    """Whether FILE is "-" or another name for it, such as /dev/stdout."""
    try:
        return file == "-" or os.path.samestat(os.stat(file), os.fstat(sys.stdout.fileno()))  # noqa: PTH116
    except (OSError, ValueError):
        return False


def _spent(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    proposals = f"{usage.accepted:,} proposals accepted, {sum(usage.dropped.values()):,} dropped"
    return f"{usage.day}: {counted(usage.calls, 'call')}, {tokens}; {proposals}"


def _report(status: Status, as_json: bool) -> None:
    rows = [
        ("store", f"{status.store} ({status.size / 1e6:.1f} MB)"),
        ("user", status.user),
        ("embedder", status.embedder or "none: search goes by words"),
        ("llm", status.llm or "none: the built-in models are used"),
        ("events", f"{status.events:,}"),
        ("records", ", ".join(f"{count:,} {kind}" for kind, count in status.records.items() if count) or "none"),
        ("pending", ", ".join(f"{count:,} to {stage}" for stage, count in status.pending.items()) or "nothing"),
        *(("usage", _spent(day)) for day in status.usage[:1]),
        *(("failed", f"{each.stage}, {counted(each.events, 'event')}: {each.error}") for each in status.failures),
        *(("warning", warning) for warning in status.warnings),
    ]
    show(status, as_json, lambda: "\n".join(f"{name:<10}{value}" for name, value in rows))
