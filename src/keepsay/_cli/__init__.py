"""The `keepsay` command. A subcommand's module is imported only when it is run."""

import atexit
import gc
import importlib
import io
import logging
import sys

import click

from keepsay._errors import KeepsayError

# Each name is a command in that module, with "_command" after it.
COMMANDS = {
    "demo": "demo",
    "add": "write",
    "add-many": "write",
    "remember": "records",
    "search": "read",
    "context": "read",
    "ask": "ask",
    "chat": "ask",
    "get": "read",
    "records": "records",
    "history": "records",
    "correct": "records",
    "restore": "records",
    "core": "records",
    "forget": "write",
    "topics": "topics",
    "graph": "graph",
    "vault": "vault",
    "task": "task",
    "import": "imports",
    "watch": "watch",
    "profile": "store",
    "status": "store",
    "consolidate": "store",
    "rebuild": "store",
    "export": "store",
    "pack": "pack",
    "sync": "sync",
    "backup": "store",
    "doctor": "doctor",
    "serve": "serve",
    "keys": "serve",
    "mcp": "mcp",
    "hook": "hook",
    "worker": "worker",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        if name not in COMMANDS:
            return None
        module = importlib.import_module(f"keepsay._cli.{COMMANDS[name]}")
        command: click.Command = getattr(module, f"{name.replace('-', '_')}_command")
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeepsayError as error:
            raise click.ClickException(" ".join(str(error).split())) from error
        except click.UsageError as error:
            if not isinstance(error, click.exceptions.NoArgsIsHelpError):
                error.ctx = None  # One line, without the usage text.
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="keepsay")
def cli() -> None:
    """Long-term memory for LLM agents and their users. Start with `keepsay demo`."""


def main() -> None:
    # Most commands are over in a second, and collecting garbage while importing and exiting only delays them.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    logging.basicConfig(format="%(message)s")
    cli(prog_name="keepsay")
