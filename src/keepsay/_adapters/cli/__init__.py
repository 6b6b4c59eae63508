"""The `keepsay` command. A subcommand's module is imported only when it is run."""

import atexit
import gc
import importlib
import io
import logging
import sys
from contextlib import suppress
from typing import Any

import click

from keepsay import KeepsayError
from keepsay._adapters.cli.printing import printable, say
from keepsay._api.host.early import prepare_for_one_read

# The help's headings, each with its commands and their modules. A command NAME is its module's NAME_command.
SECTIONS = {
    "Start": {"demo": "demo", "import": "imports", "serve": "serve", "download": "store", "doctor": "doctor"},
    "Remember": {"add": "write", "add-many": "write", "remember": "records", "watch": "watch"},
    "Recall": {"search": "read", "context": "read", "augment": "read", "ask": "ask", "chat": "ask"},
    "Browse": {"get": "read", "records": "records", "history": "records", "topics": "topics", "graph": "graph"},
    "Change": {"correct": "records", "restore": "records", "core": "records", "forget": "write", "vault": "vault"},
    "Agents": {"setup": "setup", "mcp": "mcp", "hook": "hook", "task": "task"},
    "Teams": {"users": "users", "keys": "keys", "worker": "worker", "shards": "shards"},
    "Copy": {"export": "store", "backup": "store", "sync": "sync", "pack": "pack"},
    "Upkeep": {"status": "store", "profile": "store", "consolidate": "store", "rebuild": "store", "dropped": "records"},
}
COMMANDS = {name: module for section in SECTIONS.values() for name, module in section.items()}
# They search once and end, so nearly all of their time goes on starting.
ONE_READ = {"search", "context", "augment"}
# Windows shells leave ~, %VAR% and * to the program. Click expands them in every argument, which would garble a text.
TAKE_PATHS = {"import", "export", "backup", "sync", "pack", "add-many", "add_many", "augment", "watch"}


def _command(name: str) -> click.Command:
    module = importlib.import_module(f"keepsay._adapters.cli.{COMMANDS[name]}")
    command: click.Command = getattr(module, f"{name.replace('-', '_')}_command")
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        return _command(name) if name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not ctx.resilient_parsing and not self.get_command(ctx, args[0]):
            import difflib

            near = difflib.get_close_matches(args[0], COMMANDS, 1)
            advice = f"Did you mean {near[0]}?" if near else "`keepsay --help` lists them."
            raise click.UsageError(f"There is no command {args[0]!r}. {advice}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), _command(name).get_short_help_str(200)) for name in names])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeepsayError as error:
            raise click.ClickException(printable(" ".join(str(error).split()))) from error
        except click.UsageError as error:
            if not isinstance(error, click.exceptions.NoArgsIsHelpError):
                error.ctx = None  # One line, without the usage text.
            raise


class SafeLogHandler(logging.Handler):
    """A warning may quote a file's name or a model's reply, which must not drive the terminal."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(BrokenPipeError):
            say(self.format(record))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="keepsay")
def cli() -> None:
    """Long-term memory for LLM agents and their users. Start with `keepsay demo`.

    After a command, --store and --user choose whose memory it works on, and --help explains the rest.
    """


def main() -> None:
    # Most commands are over in a second, and collecting garbage while importing and exiting only delays them.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    logging.basicConfig(format="%(message)s", handlers=[SafeLogHandler()])
    if not ONE_READ.isdisjoint(sys.argv[1:2]):
        prepare_for_one_read()
    run()


def run() -> None:
    cli(prog_name="keepsay", windows_expand_args=not TAKE_PATHS.isdisjoint(sys.argv[1:2]))
