"""The tools that an MCP client gets: memory's read tools, its writes, and the task operations."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from keepsay import InputError, Memory, Task, Tool
from keepsay._adapters.mcp.scopes import Scopes
from keepsay._api.host import conversations
from keepsay._api.host.basics import REFERENCE_LENGTH, Kind, Role, inert

Reference = Annotated[str, Field(description="The letters in a memory's square brackets")]
TaskId = Annotated[str, Field(description="The id that task_start gave")]
ReadScope = Annotated[
    str | list[str] | None, Field(description='Only this project, or these; "*" for all. Leave out for the current one')
]
WriteScope = Annotated[
    str | None, Field(description='Leave out for the current project, if any. "*" for what holds in every project')
]
Filters = Annotated[
    dict[str, Any] | None,
    Field(description='Any of since, until, session, speaker, source and metadata, as {"metadata": {"n": {"gte": 2}}}'),
]
FactKind = Literal["core", "episodic", "semantic", "procedural", "resource"]
# Any other tool that changes memory answers with what is stored, so it needs both scopes.
_NEEDS = {"remember": {"write"}, "remember_shared": {"write"}, "forget": {"write"}, "reveal": {"reveal"}}


def all_tools(memory: Memory, *, may_reveal: bool, project: str | None, writable: Sequence[Memory] = ()) -> list[Tool]:
    scopes = Scopes(memory, project)
    own = _Tools(memory, scopes)
    return [
        Tool.of(own.remember),
        *([_remember_shared(memory, scopes, writable)] if writable else []),
        Tool.of(own.context, read_only=True),
        *(_with_filters(memory, scopes, tool) if tool.name == "search" else tool for tool in memory.tools()),
        Tool.of(own.correct),
        Tool.of(own.forget, destructive=True),
        Tool.of(own.task_start),
        # Only the signatures are read here, so a task that was never opened will do.
        *(_for_any_task(memory, tool) for tool in Task.__new__(Task).tools()),
        *([Tool.of(own.reveal)] if may_reveal else []),
    ]


def needs(tool: Tool) -> set[str]:
    """The scopes that an API key must have for it."""
    return _NEEDS.get(tool.name, {"read"} if tool.read_only else {"read", "write"})


class _Tools:
    def __init__(self, memory: Memory, scopes: Scopes) -> None:
        self._memory, self._scopes = memory, scopes

    def remember(
        self,
        text: str,
        kind: FactKind | None = None,
        at: Annotated[str | None, Field(description="When it was said, in ISO form, if not just now")] = None,
        speaker: Annotated[str | None, Field(description="Who said it, if not the user")] = None,
        role: Role = "user",
        session: str | None = None,
        scope: WriteScope = None,
    ) -> str:
        """Store something for later conversations. Without `kind`, give the words as they were said: facts and dates
        are worked out from them. With `kind`, give one fact that stands alone: core (who the user is, their
        preferences and standing instructions), episodic (a dated happening), semantic (about a person or thing),
        procedural (how to do something) or resource (a document). A newer fact replaces the one that it contradicts."""
        scope = self._scopes.to_write(scope)
        if kind is None:
            stored = self._memory.add(text, at=at, speaker=speaker, role=role, session=session, scope=scope).id
        elif speaker:
            raise InputError("A fact with a kind has no speaker. Name the person in its text.")
        else:
            stored = self._memory.remember(text, kind, at=at, scope=scope).id
        return f"Remembered as [{stored[:REFERENCE_LENGTH]}]."

    def context(
        self,
        query: str,
        max_tokens: Annotated[int, Field(ge=50, le=9000)] = 2000,
        scope: ReadScope = None,
        filters: Filters = None,
    ) -> str:
        """Get what memory holds on a question: who the user is, and dated quotations. Start here whenever the user
        refers to the past, or their preferences might matter."""
        return self._memory.context(query, max_tokens, **self._scopes.to_read(scope, filters)).text or "Nothing found."

    def correct(self, reference: Reference, text: str) -> str:
        """Replace a memory that is wrong with the right statement. The old one is kept, marked as outdated."""
        return f"Corrected as [{self._memory.correct(reference, text).id[:REFERENCE_LENGTH]}]."

    def forget(self, reference: Reference) -> str:
        """Destroy a memory and all that came from it, for good. Do so only when the user asks for it."""
        self._memory.forget(reference)
        return "Forgotten."

    def task_start(self, goal: str) -> str:
        """Start working memory for a long task. It gives the task's id, and lessons from similar tasks."""
        task = conversations.start_task(self._memory, goal, self._scopes.project)
        return f"The task's id is {task.id}.\n{task.state().text}"

    def reveal(self, reference: Reference, reason: str) -> str:
        """Get the exact value of a vault item, such as a password. The access is recorded with your reason."""
        return self._memory.vault.reveal(reference, reason=reason)


def _remember_shared(memory: Memory, scopes: Scopes, writable: Sequence[Memory]) -> Tool:
    """A tool of its own, so that a client can ask the person before anything reaches other people."""
    by_name, speaker = {each.user: each for each in writable}, memory.user

    def remember_shared(memory: str, text: str, kind: FactKind | None = None, scope: WriteScope = None) -> str:
        if memory not in by_name:
            raise InputError(f"The shared memories that can be written to are: {', '.join(by_name)}.")
        return _Tools(by_name[memory], scopes).remember(text, kind, speaker=None if kind else speaker, scope=scope)

    remember_shared.__doc__ = (
        "Like `remember`, but stores it in a memory that other people read. Use it only when the user wants to share"
        f" it. `memory` is one of: {inert(', '.join(by_name))}."
    )
    return Tool.of(remember_shared)


def _with_filters(memory: Memory, scopes: Scopes, search: Tool) -> Tool:
    """The search tool, made to take its filters with each call."""

    def call(
        query: str,
        kind: Kind | None = None,
        as_of: Annotated[str | None, Field(description="An ISO date or time")] = None,
        scope: ReadScope = None,
        filters: Filters = None,
    ) -> Any:
        (own,) = (each for each in memory.tools(**scopes.to_read(scope, filters)) if each.name == search.name)
        return own(query=query, kind=kind, as_of=as_of)

    call.__doc__ = search.description
    return Tool.of(call, name=search.name, read_only=True)


def _for_any_task(memory: Memory, tool: Tool) -> Tool:
    """One task's tool, made to take the task as its first argument."""

    def call(task: str, **arguments: Any) -> Any:
        (own,) = (each for each in memory.task(id=task).tools() if each.name == tool.name)
        return own.function(**arguments)

    signature = inspect.signature(tool.function)
    first = inspect.Parameter("task", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=TaskId)
    widened: Callable[..., Any] = call
    vars(widened)["__signature__"] = signature.replace(parameters=[first, *signature.parameters.values()])
    call.__annotations__ = {"task": TaskId, **tool.function.__annotations__}
    call.__doc__ = tool.description
    return Tool.of(call, name=tool.name, read_only=tool.read_only)
