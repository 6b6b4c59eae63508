"""Prints docs/reference.md from the code. A test keeps that page current."""

import dataclasses
import importlib
import inspect
import pkgutil
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import click

import keepsay
from keepsay import integrations
from keepsay._adapters.cli import cli
from keepsay._adapters.web.app import create_app
from keepsay._adapters.web.gate import Rules

SHARED_OPTIONS = ("--store", "--user")


def methods(kind: type) -> Iterator[tuple[str, str]]:
    for name, member in vars(kind).items():
        member = getattr(member, "__func__", member)
        if isinstance(member, property) and name[0] != "_":
            yield name, summary(member)
        elif inspect.isfunction(member) and (name[0] != "_" or (name == "__init__" and kind is keepsay.Memory)):
            yield f"{kind.__name__ if name == '__init__' else name}{untyped(member)}", summary(member)


def untyped(function: Callable[..., object]) -> inspect.Signature:
    parameters = (each for each in inspect.signature(function).parameters.values() if each.name != "self")
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def commands(group: click.Group, prefix: str = "") -> Iterator[tuple[str, list[str], str]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        if not is_group or command.invoke_without_command:
            arguments = [each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)]
            options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
            flags = [flag for each in options for flag in (*each.opts, *each.secondary_opts)]
            yield " ".join([prefix + name, *arguments]), flags, command.get_short_help_str(200)
        if is_group:
            yield from commands(command, f"{prefix}{name} ")


def routes() -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as folder, keepsay.Memory(Path(folder, "m.db"), background=False) as memory:
        paths = create_app(memory, Rules(token="unused")).openapi()["paths"]
    grouped: dict[str, list[str]] = {}
    for path, operations in paths.items():
        for method, operation in operations.items():
            grouped.setdefault(operation["tags"][0], []).append(f"{method.upper()} {path}")
    return grouped


def adapters() -> Iterator[tuple[str, str]]:
    for each in pkgutil.iter_modules(integrations.__path__):
        if each.name[0] != "_":
            module = importlib.import_module(f"{integrations.__name__}.{each.name}")
            yield f"`{module.__name__}`", code(module.__all__)


def summary(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").partition("\n\n")[0].split())


def table(headings: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(f"| {' | '.join(re.sub('[|]', r'&#124;', cell) for cell in line)} |" for line in lines)


def code(names: Iterator[str] | list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def page() -> Iterator[str]:
    named = [getattr(keepsay, name) for name in keepsay.__all__]
    public = [each for each in named if inspect.isclass(each)]
    values = [kind for kind in public if dataclasses.is_dataclass(kind)]
    errors = [kind for kind in public if issubclass(kind, Exception)]
    awaited = [kind for kind in public if kind.__name__.startswith("Async")]
    yield "# Reference"
    yield "Everything public is on this page, and keeps working in later releases. `scripts/reference.py` writes it."
    for kind in sorted(set(public) - {*values, *errors, *awaited}, key=lambda k: (k is not keepsay.Memory, k.__name__)):
        yield f"## {kind.__name__}"
        yield table(("Member", "What it does"), ((f"`{name}`", does) for name, does in methods(kind)))
    yield "## Functions"
    rows = ((f"`{each.__name__}{untyped(each)}`", summary(each)) for each in named if inspect.isfunction(each))
    yield table(("Function", "What it gives"), rows)
    yield "## Values"
    members = {kind: [*(each.name for each in dataclasses.fields(kind)), *dict(methods(kind))] for kind in values}
    rows = ((f"`{kind.__name__}`", code(name for name in members[kind] if name[0] != "_")) for kind in values)
    yield table(("Type", "Fields"), rows)
    yield f"The errors are {code(kind.__name__ for kind in errors)}."
    yield f"{code(kind.__name__ for kind in awaited)} have the members of their namesakes, awaited."
    yield "## Integrations"
    yield table(("Module", "Classes"), adapters())
    yield "## Commands"
    yield f"Each takes {code(SHARED_OPTIONS)} where it opens a store, and explains its options with `--help`."
    rows = (
        (f"`{usage}`", code(flag for flag in flags if flag not in SHARED_OPTIONS), does)
        for usage, flags, does in commands(cli)
    )
    yield table(("keepsay", "Options", "What it does"), rows)
    yield "## Routes"
    yield table(("Part", "Routes"), ((tag, code(listed)) for tag, listed in routes().items()))


if __name__ == "__main__":
    print("\n\n".join(page()))
