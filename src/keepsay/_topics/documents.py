"""Finds a topic, and lays its records out as a document."""

from collections import Counter
from dataclasses import replace

from keepsay._base import checks
from keepsay._base.errors import NotFoundError
from keepsay._records.lookup import SHORTEST_REFERENCE
from keepsay._records.store import record_views
from keepsay._runtime.user_store import UserStore
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._topics import markdown
from keepsay._topics.filing import PLAIN_HEADINGS, sections
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.topics import Filed, TopicRow
from keepsay._topics.types import TopicDocument, TopicLink, TopicSection

MAX_RELATED = 8


def find(tx: Tx, reference: str) -> TopicRow:
    name = checks.label("topic", reference).strip()
    if topic := topic_store.named(tx, [name]).get(name):
        return topic
    could_be_id = len(name) >= SHORTEST_REFERENCE and name.isascii() and name.isalpha() and name.islower()
    if could_be_id and len(found := topic_store.by_prefix(tx, name)) == 1:
        return found[0]
    raise NotFoundError(f"No topic has the title or id {name!r}. `keepsay topics list` shows them.")


def live(user_store: UserStore, tx: Tx, topic: TopicRow) -> list[Filed]:
    now = microseconds(user_store.now())
    return [each for each in topic_store.contents(tx, topic.key) if not each.row.has_expired(now)]


def document(user_store: UserStore, tx: Tx, topic: TopicRow) -> TopicDocument:
    held = live(user_store, tx, topic)
    rows = [each.row for each in held]
    records = {record.id: record for record in record_views.as_records(tx, rows, user_store.zone(tx))}
    current = sections(each for each in held if not each.row.is_outdated())
    sources = record_views.members(tx, rows)
    newest = max([topic.key, topic.named, *(each.filing.filed for each in held), *(row.key for row in sources)])
    laid_out = TopicDocument(
        id=topic.id,
        title=topic.title,
        summary=topic.summary,
        version=newest - tx.base_key,
        text="",
        sections=[
            TopicSection(heading=heading, records=[records[row.id] for row in current[heading]])
            for heading in sorted(current, key=_place_of)
        ],
        history=[record for record in records.values() if record.superseded],
        related=_related(tx, topic, {row.event_key for row in rows}),
    )
    return replace(laid_out, text=markdown.render(laid_out, lambda link: markdown.escaped(link.title)))


def _place_of(heading: str) -> tuple[int, str]:
    return PLAIN_HEADINGS.index(heading) if heading in PLAIN_HEADINGS else len(PLAIN_HEADINGS), heading.casefold()


def _related(tx: Tx, topic: TopicRow, event_keys: set[int]) -> list[TopicLink]:
    """The topics that it was split from or into, then those whose facts were said in the same breath."""
    shared = Counter(each.topic_key for each in topic_store.filings_by(tx, "event_key", event_keys))
    family = [topic.parent, *(child.key for child in topic_store.children(tx, topic.key, MAX_RELATED))]
    ordered = dict.fromkeys([*family, *sorted(shared, key=lambda key: (-shared[key], key))])
    keys = [key for key in ordered if key and key != topic.key][:MAX_RELATED]
    found = topic_store.by_keys(tx, keys)
    return [TopicLink(id=found[key].id, title=found[key].title) for key in keys if key in found]
