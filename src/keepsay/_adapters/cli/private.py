"""Reads what must not be an argument: a value, a key or a passphrase."""

import sys

import click

_MOST_CHARACTERS = 1 << 20


def ask_privately(prompt: str, *, confirm: bool = False) -> str:
    """Reads a secret. A terminal does not show it, and a pipe's last line break is dropped."""
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))
    return sys.stdin.read(_MOST_CHARACTERS).removesuffix("\n")
