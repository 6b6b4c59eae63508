"""Exchanging memory with another of the user's stores."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from keepsay._adapters.cli.opened import finish, in_steps, with_memory
from keepsay._adapters.cli.options import json_option
from keepsay._adapters.cli.printing import counted, show

if TYPE_CHECKING:
    from keepsay import Memory


@click.command("sync")
@click.argument("other")
@click.option("--vault", is_flag=True, help="Copy vault values too. It needs both stores' keys.")
@json_option
@with_memory
def sync_command(memory: Memory, other: str, vault: bool, as_json: bool) -> None:
    """Exchange memory, both ways, with another of your stores.

    OTHER is a file, created if it is missing, or a postgresql:// URL.
    """
    with in_steps():
        report = memory.sync(other, vault=vault)
    values = f" Copied {counted(report.vault_values, 'vault value')}." if vault else ""
    show(report, as_json, lambda: f"Sent {report.sent:,} and received {report.received:,} log entries.{values}")
    finish(memory, wrote_much=True)
