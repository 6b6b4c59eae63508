"""Eight months of an invented conversation, remembered and questioned."""

from __future__ import annotations

import shutil
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from keepsay import InputError
from keepsay._adapters.cli.options import json_option, store_option, user_option
from keepsay._adapters.cli.printing import to_json
from keepsay._adapters.cli.serve import run_server
from keepsay._api.host.basics import OFF, Draft

if TYPE_CHECKING:
    from keepsay import Hit, Memory

SOURCE = "demo"
TODAY = "2026-10-01T12:00+02:00"
QUESTIONS = (
    ("it knows what has changed", "Where does Noor live?"),
    ("it reads dates", "What did Noor do in March?"),
    ("it finds by meaning", "What injury did Noor have?"),
    ("it follows causes", "Why did Noor pull out of the half marathon?"),
    ("it follows chains of facts", "Where was Noor's manager born?"),
    ("it keeps secrets out of prompts", "What is the password for the gauge server?"),
)
PROMPTED = "When did Noor adopt her cat?"
HITS_SHOWN = 2


def conversation() -> Iterator[Draft]:
    for chat in files(__package__).joinpath("demo.txt").read_text(encoding="utf-8").split("\n\n"):
        heading, *lines = chat.strip().split("\n")
        at = heading.removeprefix("# ")
        for place, line in enumerate(lines):
            who, _, text = line.partition(": ")
            said = Draft(text=text.replace("\\n", "\n"), at=at, session=at[:10], source=SOURCE, ref=f"{at}/{place}")
            yield replace(said, role="assistant") if who == "assistant" else replace(said, speaker=who)


@click.command("demo")
@click.option("--open", "opens", is_flag=True, help="Then open the web app on the demo's memory.")
@store_option
@user_option
@json_option
def demo_command(store: str | None, user: str | None, opens: bool, as_json: bool) -> None:
    """Remember a months-long conversation, then question it. Without --store it uses a throwaway file."""
    from keepsay import Memory

    with tempfile.TemporaryDirectory() as folder:
        place = store or Path(folder, "demo.db"), user or "noor"
        with Memory(*place, OFF, background=False) as memory:
            _fill(memory)
            if as_json:
                hits = {question: _hits(memory, question) for _, question in QUESTIONS}
                click.echo(to_json(hits))
            else:
                _present(memory)
        if opens or (not as_json and _wants_the_app()):
            with Memory(*place, OFF) as memory:
                run_server(memory, opens=True)


def _fill(memory: Memory) -> None:
    from keepsay._api.host import conversations

    if any(event.source != SOURCE for event in memory.events().items):
        raise InputError(f"{memory.user!r} has memories of their own in that store. Name another --user.")
    memory.profile(names=["Noor"], timezone="Europe/Paris")
    conversations.add_drafts(memory, conversation())
    memory.consolidate()


def _hits(memory: Memory, question: str) -> list[Hit]:
    """The best hits, and the next one if it is outdated: an old fact ranks low, but it shows what has changed."""
    hits = memory.search(question, HITS_SHOWN + 1, now=TODAY)
    return [hit for place, hit in enumerate(hits) if place < HITS_SHOWN or hit.superseded]


def _wants_the_app() -> bool:
    if sys.stdin.isatty() and sys.stdout.isatty() and find_spec("fastapi"):
        return click.confirm("\nOpen Noor's memory in the web app?", default=True)
    click.echo(f"To see Noor's memory in the web app: {_program()} demo --open")
    return False


def _present(memory: Memory) -> None:
    status = memory.status()
    known = ", ".join(f"{count} {kind}" for kind, count in status.records.items() if count)
    click.echo(f"Noor talked with an assistant from January to September: {status.events} messages.")
    click.echo(f"With no language model, Keepsay made these records of them: {known}.")
    for point, question in QUESTIONS:
        started = time.perf_counter()
        hits = _hits(memory, question)
        click.secho(f"\n{question}", bold=True, nl=False)
        click.secho(f"  ({point}; {(time.perf_counter() - started) * 1000:.0f} ms)", dim=True)
        for hit in hits:
            line = f"{hit.at:%d %b}  {hit.speaker or hit.role}: {hit.text}{' (outdated)' * hit.superseded}"
            click.secho(textwrap.fill(line, 110, initial_indent="  ", subsequent_indent=" " * 10), dim=hit.superseded)
    click.secho(f"\nWhat an agent is given for: {PROMPTED}", bold=True)
    click.echo(memory.context(PROMPTED, max_tokens=250, now=TODAY).text)
    click.echo(f'\nNow try your own: {_program()} add "...", then search "...", or import PATH')


def _program() -> str:
    """After `make demo`, the command is not on the PATH."""
    beside = Path(sys.executable).with_name("keepsay")
    return "keepsay" if shutil.which("keepsay") or not beside.exists() else str(beside)
