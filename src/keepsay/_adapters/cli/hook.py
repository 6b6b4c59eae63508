"""The Claude Code hook, and setting it up."""

import sys
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from keepsay import InputError
from keepsay._adapters.cli.options import store_option, user_option
from keepsay._adapters.cli.printing import say, to_json
from keepsay._adapters.hooks import files, run, settings
from keepsay._api.host.basics import Settings


class _NeverBlocking(click.Group):
    """Never exits with 2, as click does on a usage error: Claude Code would then erase the user's prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise self._harmless(error) from error

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError as error:
            raise self._harmless(error) from error

    def _harmless(self, error: click.UsageError) -> click.exceptions.Exit:
        say(f"keepsay hook: {error.format_message()}")
        return click.exceptions.Exit(0)


@click.group("hook", cls=_NeverBlocking, invoke_without_command=True)
@store_option
@user_option
@click.option("--slow-path", is_flag=True, hidden=True)
@click.pass_context
def hook_command(ctx: click.Context, store: str | None, user: str | None, slow_path: bool) -> None:
    """Give Claude Code memory. With no subcommand, it answers the hook event on standard input."""
    if slow_path:
        from keepsay._adapters.hooks import helper

        helper.main()
    elif ctx.invoked_subcommand is None and sys.stdin.isatty():
        click.echo(ctx.get_help())
    elif ctx.invoked_subcommand is None:
        run.answer_host(store, user)


@hook_command.command("settings")
@store_option
@user_option
def print_settings(store: str | None, user: str | None) -> None:
    """Print the block for Claude Code's settings."""
    click.echo(to_json(settings.block(named_outright(store, user))))


file_option = click.option(
    "--file",
    type=click.Path(dir_okay=False, path_type=Path),
    default=settings.user_file,
    help="A settings file, such as .claude/settings.local.json for one project. [default: the user's]",
)


@hook_command.command()
@file_option
@store_option
@user_option
def install(file: Path, store: str | None, user: str | None) -> None:
    """Add the hooks to Claude Code's settings, leaving the rest as it is."""
    files.edit({file.expanduser(): partial(settings.set_hooks, named_outright(store, user))})
    click.echo(f"Installed in {file}.")


@hook_command.command()
@file_option
@store_option
@user_option
def uninstall(file: Path, store: str | None, user: str | None) -> None:
    """Take the hooks out again, whichever store and user they name."""
    files.edit({file.expanduser(): partial(settings.set_hooks, None)})
    click.echo(f"Removed from {file}.")


def named_outright(store: str | None, user: str | None) -> list[str]:
    """Names the store and user outright, since an agent lacks this shell's environment and working folder."""
    outer = click.get_current_context().parent
    given = outer.params if outer else {}
    chosen = Settings(store=store or given.get("store"), user=user or given.get("user"))
    if "://" not in chosen.store:
        return ["--store", str(Path(chosen.store).expanduser().resolve()), "--user", str(chosen.user)]
    if urlsplit(chosen.store).password is None:
        return ["--store", chosen.store, "--user", str(chosen.user)]
    raise InputError("A settings file is no place for a password. Keep it in ~/.pgpass, and give the URL without it.")
