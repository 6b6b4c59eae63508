"""Asking and chatting."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

import click

from keepsay import InputError, ModelError, NotFoundError
from keepsay._adapters.cli.opened import with_memory
from keepsay._adapters.cli.options import (
    filter_options,
    json_option,
    llm_option,
    now_option,
    shared_option,
    store_option,
    user_option,
)
from keepsay._adapters.cli.printing import describe_hit, printable, say, show

if TYPE_CHECKING:
    from keepsay import Answer, Hit, Memory

CHAT_HELP = "/sources shows what the last reply drew on. /quit or Ctrl-D leaves."


@click.command("ask")
@click.argument("question")
@now_option
@click.option("--max-tokens", type=int, default=2000, show_default=True, help="The size of the first context.")
@click.option("--rounds", type=int, default=7, show_default=True, help="How often the model may look further.")
@filter_options()
@shared_option
@llm_option
@json_option
@with_memory
def ask_command(memory: Memory, question: str, as_json: bool, **options: Any) -> None:
    """Answer a question, with sources. Without a language model, quote the best evidence."""
    answer = memory.ask(question, **options)
    show(answer, as_json, lambda: _with_sources(answer, memory.user))
    if answer.note and not as_json:
        say(answer.note)


@click.command("chat")
@click.option("--session", help="Carry on this conversation.")
@filter_options(session=False)
@shared_option
@llm_option
@store_option
@user_option
def chat_command(
    session: str | None,
    llm: str | None,
    store: str | None,
    user: str | None,
    shared: Sequence[str] | None,
    **where: Any,
) -> None:
    """Talk with an assistant that remembers. It recalls at every turn, and stores the conversation."""
    from keepsay import Memory
    from keepsay._api.host import setup

    with Memory(store, user, llm, shared=shared) as memory:
        if setup.llm_name(memory) is None:
            say("No language model is named (--llm), so replies are quotations from memory.")
        say(CHAT_HELP)
        hits: Sequence[Hit] = []
        for said in _typed_lines():
            if said in ("/quit", "/exit"):
                break
            if said == "/sources":
                click.echo(
                    printable("\n".join(describe_hit(hit, memory.user) for hit in hits)) or "Nothing was recalled."
                )
            elif said[1:].isalpha() and said.startswith("/"):
                say(CHAT_HELP)
            else:
                session, hits = _turn(memory, said, session, where)
        if session:
            say(f"To carry on: keepsay chat --session {session}")


def _turn(memory: Memory, said: str, session: str | None, where: dict[str, Any]) -> tuple[str | None, Sequence[Hit]]:
    """A failed or interrupted turn ends the reply, not the chat."""
    hits: Sequence[Hit] = []
    try:
        with closing(memory.chat(said, session=session, **where)) as reply:
            session, hits = reply.session, reply.hits
            if reply.stored is None and hits:
                _offer_to_forget(memory, hits)
                return session, []
            for piece in reply:
                click.echo(printable(piece), nl=False)
    except (InputError, ModelError) as error:
        click.echo(printable(f"\nError: {error}"), err=True, nl=False)
    except (KeyboardInterrupt, click.Abort):
        click.echo(" [stopped]", nl=False)
    click.echo("\n")
    return session, hits


def _offer_to_forget(memory: Memory, hits: Sequence[Hit]) -> None:
    for hit in hits:
        click.echo(printable(describe_hit(hit, memory.user)))
        with suppress(NotFoundError):  # It may have gone with an earlier one.
            if click.confirm("Forget this for good?"):
                memory.forget(hit.id)


def _typed_lines() -> Iterator[str]:
    while True:
        try:
            said = input("> " if sys.stdin.isatty() else "").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if said:
            yield said


def _with_sources(answer: Answer, reader: str) -> str:
    if answer.quoted or not answer.hits:
        return answer.text
    return "\n".join([answer.text, "", "Sources:", *(describe_hit(hit, reader) for hit in answer.hits)])
