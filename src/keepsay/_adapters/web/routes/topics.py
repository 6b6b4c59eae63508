"""Topic documents. A `topic` is an id or a title."""

from fastapi import APIRouter

from keepsay import Topic, TopicDocument, TopicMatch
from keepsay._adapters.web.access import Body, Editor, Reader
from keepsay._adapters.web.routes.records import Text

router = APIRouter(prefix="/v1/topics", tags=["topics"])


class Grep(Body):
    pattern: str
    limit: int = 100


@router.get("")
def topics(memory: Reader) -> list[Topic]:
    return memory.topics.list()


@router.post("/grep")
def grep_topics(body: Grep, memory: Reader) -> list[TopicMatch]:
    return memory.topics.grep(**body.given())


@router.get("/{topic}")
def read_topic(topic: str, memory: Reader) -> TopicDocument:
    return memory.topics.read(topic)


@router.put("/{topic}")
def edit_topic(topic: str, body: Text, memory: Editor) -> TopicDocument:
    """`text` is the document's own, edited."""
    return memory.topics.edit(topic, body.text)
