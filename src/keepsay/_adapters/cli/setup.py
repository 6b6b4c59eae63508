"""Setting up a coding agent."""

from importlib.util import find_spec

import click

from keepsay import MissingExtraError
from keepsay._adapters.cli.hook import named_outright
from keepsay._adapters.cli.options import store_option, user_option
from keepsay._adapters.cli.printing import printable
from keepsay._adapters.hooks import clients, files


@click.command("setup")
@click.argument("client", type=click.Choice(list(clients.NAMES)))
@click.option("--undo", is_flag=True, help="Take Keepsay out of the client's settings again. The memory stays.")
@store_option
@user_option
def setup_command(client: str, undo: bool, store: str | None, user: str | None) -> None:
    """Add Keepsay to Claude Code, Claude Desktop, Cursor or Codex, leaving their other settings alone."""
    if not undo and not all(map(find_spec, ("mcp", "fastapi"))):
        raise MissingExtraError("server", "The MCP server")
    changed = files.edit(clients.changes(client, None if undo else named_outright(store, user)))
    for file in changed:
        click.echo(printable(f"{'Removed from' if undo else 'Installed in'} {file}."))
    name = clients.NAMES[client]
    if changed:
        click.echo(f"Restart {name} for it to take effect.")
    else:
        click.echo(f"{name} is {'not' if undo else 'already'} set up, so nothing was changed.")
