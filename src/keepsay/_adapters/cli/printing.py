"""How the subcommands print: as JSON, or as text that is safe for a terminal."""

import dataclasses
import json
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

import click

from keepsay import Hit, Page
from keepsay._api.host.basics import REFERENCE_LENGTH

DONE_BUT_NOT_PRINTED = 3

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def show(value: object, as_json: bool, text: Callable[[], str]) -> None:
    """Prints the outcome of a command that has done its work."""
    if failure := _write(to_json(value) if as_json else printable(text()), err=False):
        say(f"The command was carried out, but its output cannot be written: {failure.strerror}.")
        raise SystemExit(DONE_BUT_NOT_PRINTED)


def show_page(page: Page[Any], as_json: bool, lines: Iterable[str], nothing: str) -> None:
    more = [f"For more, add: --after={page.next}"] if page.next else []
    show(page, as_json, lambda: "\n".join([*lines, *more]) or nothing)


def say(text: str) -> None:
    """For the person, not for a pipe."""
    _write(printable(text), err=True)


def to_json(value: object) -> str:
    spelled = json.dumps(value, ensure_ascii=False, indent=2, default=_plain)
    # JSON itself escapes only the controls below the space, but terminals also obey those above the tilde.
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", spelled)


def printable(text: str) -> str:
    """Remembered text must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def reference(id: str) -> str:
    return id[:REFERENCE_LENGTH]


def describe_hit(hit: Hit, reader: str) -> str:
    labels = [hit.speaker or (hit.role if hit.role != "user" else ""), *(hit.kinds or [hit.kind])]
    labels += ["outdated" * hit.superseded, hit.source or ""]
    labels += [f"shared by {hit.user}"] if hit.user not in (None, reader) else []
    shown = ", ".join(label for label in labels if label and label != "event")
    lines = [f"{reference(hit.id)}  {hit.at:%Y-%m-%d}  {shown}".rstrip(), textwrap.indent(hit.text, "    ")]
    if hit.explanation:
        shares = sorted(hit.explanation.signals.items(), key=lambda share: -abs(share[1]))
        why = ", ".join(f"{name} {share:+.2f}" for name, share in shares if abs(share) >= 0.005)
        lines.append(f"    score {hit.score:.2f}: {why}")
        if hit.explanation.path:
            lines.append(f"    path: {' > '.join(hit.explanation.path)}")
    return "\n".join(lines)


def _write(text: str, *, err: bool) -> OSError | None:
    try:
        click.echo(text, err=err)
    except BrokenPipeError:
        raise  # Click ends quietly when a reader such as `head` has seen enough.
    except OSError as error:
        # Python would write what is left in the buffer again as it exits, and fail with a status of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        return error
    return None


def _plain(value: Any) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return dict(value)
