"""A pydantic-ai toolset that recalls before each run, and lets the model look further and remember."""

import asyncio
from collections.abc import Sequence
from typing import Any

import keepsay
from keepsay import InputError, Memory, MissingExtraError, NotFoundError
from keepsay.integrations._exact import blocking

try:
    from pydantic_ai import FunctionToolset, ModelRetry, RunContext, Tool
except ImportError as error:
    raise MissingExtraError("pydantic-ai", "The pydantic-ai toolset") from error

__all__ = ["KeepsayToolset"]

_MOST_QUERY_CHARACTERS = 10_000


class KeepsayToolset(FunctionToolset[Any]):
    """Pass it in `toolsets=`, to an agent or to one run.

    Up to `max_tokens` of what bears on the prompt join the instructions; 0 turns that off.
    With a `scope`, it writes there, and reads that scope and what has none.
    """

    def __init__(
        self, memory: Memory, *, scope: str | None = None, max_tokens: int = 1000, read_only: bool = False
    ) -> None:
        scopes = None if scope is None else [scope, None]

        def remember(text: str) -> str:
            """Keep a lasting fact, preference or instruction that the user gave, as one sentence in their words."""
            memory.remember(text, scope=scope)
            return "Remembered."

        async def recalled(run: RunContext[Any]) -> str | None:
            if not (query := _words(run.prompt)[-_MOST_QUERY_CHARACTERS:].strip()):
                return None
            return (await asyncio.to_thread(memory.context, query, max_tokens, scope=scopes)).text or None

        tools = [*blocking(memory).tools(scope=scopes), *([] if read_only else [keepsay.Tool.of(remember)])]
        super().__init__(list(map(_offered, tools)), id="keepsay", instructions=recalled if max_tokens else None)


def _words(prompt: str | Sequence[Any] | None) -> str:
    return prompt if isinstance(prompt, str) else "\n".join(part for part in prompt or () if isinstance(part, str))


def _offered(tool: keepsay.Tool) -> Tool[Any]:
    def call(**arguments: Any) -> Any:
        try:
            return tool(arguments)
        except (InputError, NotFoundError) as error:  # The model can mend these. It cannot mend a broken store.
            raise ModelRetry(str(error)) from error

    return Tool.from_schema(call, tool.name, tool.description, dict(tool.schema))
