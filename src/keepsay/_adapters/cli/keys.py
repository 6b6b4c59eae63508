"""API keys for the server."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import json_option, shared_write_option
from keepsay._adapters.cli.printing import show

if TYPE_CHECKING:
    from keepsay import Memory


@click.group("keys")
def keys_command() -> None:
    """Make, list and revoke API keys for `keepsay serve` and `keepsay mcp --http`."""


@keys_command.command("create")
@click.option("--admin", is_flag=True, help="Let it act for any user, not only for --user.")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(["read", "write", "reveal"]),
    multiple=True,
    default=("read", "write"),
    show_default=True,
    help="Repeatable.",
)
@click.option("--shared", "readable", metavar="NAME", multiple=True, help="Also read this shared memory. Repeatable.")
@shared_write_option
@click.option("--label", help="What it is for.")
@json_option
@with_memory
def create(
    memory: Memory,
    admin: bool,
    scopes: tuple[Any, ...],
    readable: tuple[str, ...],
    writable: tuple[str, ...],
    label: str | None,
    as_json: bool,
) -> None:
    """Print a new key. It is stored hashed, so this is the only time that it is shown."""
    from keepsay._api.host import keys

    shared: dict[str, Any] = dict.fromkeys(readable, "read") | dict.fromkeys(writable, "write")
    key, token = keys.create(memory, scopes, admin=admin, label=label, shared=shared)
    show(vars(key) | {"token": token}, as_json, lambda: token)


@keys_command.command("list")
@json_option
@with_memory
def list_keys(memory: Memory, as_json: bool) -> None:
    """List the store's keys."""
    from keepsay._api.host import keys

    listed = keys.listed(memory)
    lines = (
        f"{key.id}  {key.user or '(administrator)':<20}{','.join(key.scopes):<19}{key.label or ''}"
        + "".join(f"\n{'':<10}may {access} {name}" for name, access in key.shared.items())
        for key in listed
    )
    show(listed, as_json, lambda: "\n".join(lines) or "There are no keys. Make one with `keepsay keys create`.")


@keys_command.command("revoke")
@click.argument("id")
@with_memory
def revoke(memory: Memory, id: str) -> None:
    """End a key, at once and on every server."""
    from keepsay._api.host import keys

    keys.revoke(memory, id)
