"""Questions. They are posted, which keeps their text out of addresses and so out of proxies' logs."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from keepsay import Answer, ChatReply, Context, Hit
from keepsay._adapters.web.access import Editor, Filtered, Reader
from keepsay._adapters.web.streams import DOCUMENTED, streamed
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

    message: str
    session: str | None = None


@router.post("/search")
def search(body: Search, memory: Reader) -> list[Hit]:
    return memory.search(**body.given())


@router.post("/context")
def context(body: ContextRequest, memory: Reader) -> Context:
    return memory.context(**body.given())


@router.post("/augment")
def augment(body: Augment, memory: Reader) -> list[dict[str, Any]]:
    return memory.augment(**body.given())


@router.post("/ask")
def ask(body: Ask, memory: Reader) -> Answer:
    return memory.ask(**body.given())


@router.post("/chat", response_class=StreamingResponse, responses=DOCUMENTED)
def chat(body: Turn, memory: Editor) -> StreamingResponse:
    """The first line has `session`, `hits` and `quoted`. Each further line has a piece of the reply's `text`."""
    return streamed(_parts(memory.chat(**body.given())))


def _parts(reply: ChatReply) -> Iterator[dict[str, Any]]:
    with closing(reply):
        yield {"session": reply.session, "hits": reply.hits, "quoted": reply.quoted}
        yield from ({"text": piece} for piece in reply)
