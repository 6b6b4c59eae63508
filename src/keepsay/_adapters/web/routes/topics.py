"""Topic documents. A `topic` is an id or a title."""

from fastapi import APIRouter

from keepsay import Topic, TopicDocument, TopicMatch
from keepsay._adapters.web.access import Editor, Reader
from keepsay._adapters.web.fields import READ_ONLY, Body, Text
from keepsay._api.host.basics import RecordKind

router = APIRouter(prefix="/v1/topics", tags=["topics"])


class Grep(Body):
    pattern: str
    limit: int = 100


class MoveFacts(Body):
    facts: list[str] | str
    to: str
    heading: str | None = None


class RenameTopic(Body):
    topic: str
    title: str


class MergeTopics(Body):
    topic: str
    into: str


class SplitTopic(Body):
    topic: str
    facts: list[str] | str
    title: str


@router.get("")
def topics(memory: Reader, kind: RecordKind | None = None) -> list[Topic]:
    return memory.topics.list(kind)


@router.post("/grep", openapi_extra=READ_ONLY)
def grep_topics(body: Grep, memory: Reader) -> list[TopicMatch]:
    return memory.topics.grep(**body.given())


@router.post("/move")
def move_facts(body: MoveFacts, memory: Editor) -> TopicDocument:
    return memory.topics.move(**body.given())


@router.post("/rename")
def rename_topic(body: RenameTopic, memory: Editor) -> TopicDocument:
    return memory.topics.rename(**body.given())


@router.post("/merge")
def merge_topics(body: MergeTopics, memory: Editor) -> TopicDocument:
    return memory.topics.merge(**body.given())


@router.post("/split")
def split_topic(body: SplitTopic, memory: Editor) -> TopicDocument:
    return memory.topics.split(**body.given())


@router.get("/{topic:path}")
def read_topic(topic: str, memory: Reader) -> TopicDocument:
    return memory.topics.read(topic)


@router.put("/{topic:path}")
def edit_topic(topic: str, body: Text, memory: Editor) -> TopicDocument:
    """`text` is the document's own, edited."""
    return memory.topics.edit(topic, body.text)
