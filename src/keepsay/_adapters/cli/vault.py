"""The vault's commands. A value or a key is never an argument, which the shell's history would keep."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

from keepsay._adapters.cli.opened import finish, with_memory
from keepsay._adapters.cli.options import json_option, limit_option
from keepsay._adapters.cli.printing import counted, reference, show
from keepsay._adapters.cli.private import ask_privately

if TYPE_CHECKING:
    from keepsay import Memory, VaultAccess, VaultItem
    from keepsay._api.host.setup import Sensitivity

_LEVELS = click.Choice(["low", "medium", "high"])


@click.group("vault")
def vault_command() -> None:
    """Credentials and other private values, kept encrypted."""


@vault_command.command("add")
@click.argument("caption")
@click.option("--sensitivity", type=_LEVELS, default="high", show_default=True)
@click.option("--type", default="secret", help="What it is, such as password or address.")
@json_option
@with_memory
def add(memory: Memory, caption: str, as_json: bool, **details: Any) -> None:
    """Seal a value, which is asked for or read from standard input."""
    item = memory.vault.add(caption, ask_privately("Value"), **details)
    show(item, as_json, lambda: item.id)
    finish(memory)


@vault_command.command("list")
@json_option
@with_memory
def list_items(memory: Memory, as_json: bool) -> None:
    """List the items, without their values."""
    found = memory.vault.list()
    show(found, as_json, lambda: "\n".join(map(_row, found)) or "The vault is empty.")


@vault_command.command("search")
@click.argument("query")
@limit_option(10)
@json_option
@with_memory
def search(memory: Memory, query: str, limit: int, as_json: bool) -> None:
    """Find items by their captions."""
    found = memory.vault.search(query, limit)
    show(found, as_json, lambda: "\n".join(map(_row, found)) or "No caption matches.")


@vault_command.command("reveal")
@click.argument("id")
@click.option("--reason", help="Kept in the audit trail.")
@json_option
@with_memory
def reveal(memory: Memory, id: str, reason: str | None, as_json: bool) -> None:
    """Print a value, and note that in the audit trail."""
    value = memory.vault.reveal(id, reason=reason)
    if as_json or sys.stdout.isatty():
        show({"value": value}, as_json, lambda: value)
    else:  # A pipe gets the value exactly.
        click.echo(value, color=True)


@vault_command.command("set-sensitivity")
@click.argument("id")
@click.argument("sensitivity", type=_LEVELS)
@json_option
@with_memory
def set_sensitivity(memory: Memory, id: str, sensitivity: Sensitivity, as_json: bool) -> None:
    """Choose what a context may show: the value (low), the caption (medium) or neither (high)."""
    item = memory.vault.set_sensitivity(id, sensitivity)
    show(item, as_json, lambda: _row(item))
    finish(memory)


@vault_command.command("forget")
@click.argument("id")
@with_memory
def forget(memory: Memory, id: str) -> None:
    """Destroy a value, for good."""
    memory.vault.forget(id)
    finish(memory)
    memory.close()
    click.echo("Forgot the value.")


@vault_command.command("audit")
@limit_option(100)
@json_option
@with_memory
def audit(memory: Memory, limit: int, as_json: bool) -> None:
    """Show the latest reveals and changes."""
    trail, zone = memory.vault.audit(limit), ZoneInfo(memory.profile().timezone)

    def line(access: VaultAccess) -> str:
        when = f"{access.at.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        return f"{when}  {access.action:11}  {reference(access.item or '')}  {access.detail or ''}".rstrip()

    show(trail, as_json, lambda: "\n".join(map(line, trail)) or "Nothing was revealed or changed.")


@vault_command.command("rotate")
@json_option
@with_memory
def rotate(memory: Memory, as_json: bool) -> None:
    """Seal the whole store's values with a new key.

    If KEEPSAY_VAULT_KEY is set, the new key is asked for or read from standard input. If not, a random one is added
    to the key file.
    """
    from keepsay._api.host import setup

    key_file = setup.vault_key_file(memory)
    count = memory.vault.rotate(None if key_file else ask_privately("New key", confirm=True))
    next_step = f"Back up {key_file}." if key_file else "Now set KEEPSAY_VAULT_KEY to it."
    show({"sealed": count}, as_json, lambda: f"Sealed {counted(count, 'value')} with the new key. {next_step}")


def _row(item: VaultItem) -> str:
    what = item.type if item.available else "on another device"
    return f"{reference(item.id)}  {item.sensitivity:6}  {item.caption}  ({what})"
