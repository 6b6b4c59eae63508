"""Questions. They are posted, which keeps their text out of addresses and so out of proxies' logs."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field

from keepsay import Answer, ChatReply, Context, Hit, NotFoundError, Page
from keepsay._adapters.web.access import Editor, Reader
from keepsay._adapters.web.fields import READ_ONLY, After, Filtered, Limit
from keepsay._adapters.web.streams import DOCUMENTED, streamed
from keepsay._api.host import conversations
from keepsay._api.host.basics import Kind

router = APIRouter(prefix="/v1", tags=["recall"])


class Question(Filtered):
    now: str | None = None


class Search(Question):
    query: str
    limit: int = 10
    kind: Kind | None = None
    as_of: str | None = None
    explain: bool = False


class ContextRequest(Question):
    query: str
    max_tokens: int = 2000
    as_of: str | None = None


class Augment(Question):
    messages: list[dict[str, Any]]
    max_tokens: int = 1000


class Ask(Question):
    question: str
    max_tokens: int = 2000
    rounds: int = 7


class Turn(Filtered):
    """`session` is the conversation to carry on, not a filter."""

    message: str | list[dict[str, Any]]
    session: str | None = None


class ToolCall(Filtered):
    arguments: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class ToolDescription:
    name: str
    description: str
    schema: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    text: str


@router.post("/search", openapi_extra=READ_ONLY)
def search(body: Search, memory: Reader) -> list[Hit]:
    return memory.search(**body.given())


@router.post("/context", openapi_extra=READ_ONLY)
def context(body: ContextRequest, memory: Reader) -> Context:
    return memory.context(**body.given())


@router.post("/augment", openapi_extra=READ_ONLY)
def augment(body: Augment, memory: Reader) -> list[dict[str, Any]]:
    return memory.augment(**body.given())


@router.post("/ask", openapi_extra=READ_ONLY)
def ask(body: Ask, memory: Reader) -> Answer:
    return memory.ask(**body.given())


@router.post("/tools", openapi_extra=READ_ONLY)
def tools(body: Filtered, memory: Reader) -> list[ToolDescription]:
    """The read tools, to offer to your own model."""
    return [ToolDescription(each.name, each.description, each.schema) for each in memory.tools(**body.given())]


@router.post("/tools/{name}", openapi_extra=READ_ONLY)
def run_tool(name: str, body: ToolCall, memory: Reader) -> ToolResult:
    """Runs a model's call of a read tool. It reads only what passes the filters."""
    offered = {tool.name: tool for tool in memory.tools(**body.model_dump(exclude={"arguments"}))}
    if name not in offered:
        raise NotFoundError(f"There is no tool {name[:60]!r}. The tools are {', '.join(offered)}.")
    return ToolResult(offered[name](body.arguments))


@router.post("/chat", response_class=StreamingResponse, responses=DOCUMENTED)
def chat(body: Turn, memory: Editor) -> StreamingResponse:
    """The first line has `session`, `hits`, `quoted` and `stored`. Each further line has a piece of the reply's `text`.

    Hanging up stops the model.
    """
    reply = memory.chat(**body.given())
    return streamed(_parts(reply), stop=reply.close)


@router.get("/chats")
def chats(memory: Reader, limit: Limit = 50, after: After = None) -> Page[conversations.Chat]:
    """The sessions that `chat` began, latest first."""
    return conversations.chats(memory, limit, after)


@router.get("/chats/messages")
def chat_messages(
    session: str, memory: Reader, limit: Limit = 50, after: After = None
) -> Page[conversations.ChatMessage]:
    """A session's messages, newest first, with what was recalled for each and what was noted of it."""
    return conversations.chat_messages(memory, session, limit, after)


def _parts(reply: ChatReply) -> Iterator[dict[str, Any]]:
    with closing(reply):
        yield {"session": reply.session, "hits": reply.hits, "quoted": reply.quoted, "stored": reply.stored}
        yield from ({"text": piece} for piece in reply)
