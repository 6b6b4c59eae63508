"""Reads what must not be an argument: a value, a key or a passphrase."""

import sys

import click

_MOST_CHARACTERS = 1 << 20


def ask_privately(prompt: str, *, confirm: bool = False) -> str:
    """From a terminal, unseen; from a pipe, all of it but the last line break."""
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))
    return sys.stdin.read(_MOST_CHARACTERS).removesuffix("\n")
