"""Moves facts, and renames, merges and splits topics. Each writes entries to the log, which `replay` carries out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from keepsay._base import checks
from keepsay._base.entries import derived_id
from keepsay._base.errors import ConflictError, InputError
from keepsay._log.append import Arrival, admit, prepare
from keepsay._records import lookup
from keepsay._records.amending import with_payload, wordless
from keepsay._records.statements import PACK
from keepsay._records.store import anchors, record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.secrets import mask_secrets
from keepsay._topics import documents, filing, replay
from keepsay._topics.filing import MAX_TITLE_CHARACTERS, PLAIN_HEADINGS, one_line
from keepsay._topics.store import edits as edit_store
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.edits import Edit, Pin
from keepsay._topics.store.topics import TopicRow

MAX_FACTS = 1_000
LABEL = wordless("Arranged a topic.")


class Arranger:
    """Writes one call's edits. A title or a heading gets an entry of its own, so that it can be forgotten alone."""

    def __init__(self, user_store: UserStore, tx: Tx, label: Arrival) -> None:
        self.tx, self._user_store, self._label, self._written = tx, user_store, label, 0

    def topic(self, reference: str) -> TopicRow:
        topic = documents.find(self.tx, reference)
        if topic.from_pack:
            raise InputError("A pack's topic cannot be edited. Correct one of its records, or remove the pack.")
        return topic

    def new_topic(self, title: str) -> TopicRow:
        self._require_free(title, None)
        id = derived_id("topic", self._label.entry.id)
        self._write(Edit(id, title=title))
        return documents.find(self.tx, id)

    def rename(self, topic: TopicRow, title: str) -> None:
        self._require_free(title, topic)
        self.pin_contents(topic)
        self._write(Edit(topic.id, title=title))

    def merge(self, topic: TopicRow, into: TopicRow) -> None:
        self.pin_contents(into)
        self._introduce(topic)
        held = topic_store.contents(self.tx, topic.key)
        self.pin(into, [(row, topic.title if at.heading in PLAIN_HEADINGS else at.heading) for at, row in held])
        self._write(Edit(into.id, merges=topic.id))

    def move(self, rows: Sequence[Statement], topic: TopicRow, heading: str = "") -> None:
        """Their history goes with them."""
        moving: dict[str, Statement] = {}
        while rows:
            moving |= {row.id: row for row in rows}
            ended = record_views.heads(self.tx, records.by(self.tx, "ended_by", [row.id for row in rows]))
            rows = [row for row in ended if row.id not in moving and row.trust != PACK]
        leaving = topic_store.filings_by(self.tx, "record_id", moving)
        for source in topic_store.by_keys(self.tx, {each.topic_key for each in leaving}).values():
            # The user's title there may quote these facts, and forgetting finds it through their pins.
            if edit_store.of_topic(self.tx, source.key):
                self.pin(source, [(moving[each.record_id], "") for each in leaving if each.topic_key == source.key])
        self.pin(topic, [(row, heading) for row in moving.values()])

    def pin_contents(self, topic: TopicRow) -> None:
        self.pin(topic, [(each.row, each.filing.heading) for each in topic_store.contents(self.tx, topic.key)])

    def pin(self, topic: TopicRow, placed: Sequence[tuple[Statement, str]]) -> None:
        """Keeps records under these headings of a topic."""
        self._introduce(topic)
        by_heading = defaultdict(list)
        for row, heading in placed:
            by_heading[""].append(row)
            if filing.heading_for(row, topic, heading) != filing.heading_for(row, topic, ""):
                by_heading[heading].append(row)
        for heading, rows in by_heading.items():
            self._write(Edit(topic.id, heading=heading, pins=list(map(_pin, record_views.members(self.tx, rows)))))

    def _introduce(self, topic: TopicRow) -> None:
        """Another store knows nothing of a topic that the librarian made here, until the log gives its title."""
        if not any(edit.title and edit.topic_id == topic.id for edit in edit_store.of_topic(self.tx, topic.key)):
            self._write(Edit(topic.id, title=replay.given_title(self.tx, topic) or topic.title))

    def _require_free(self, title: str, topic: TopicRow | None) -> None:
        other = filing.titled(self.tx, title)
        if other and (topic is None or other.key != topic.key) and topic_store.contents(self.tx, other.key):
            raise ConflictError(
                f"Another topic is called {title!r}, so nothing was saved. Choose another title, or merge the two."
            )

    def _write(self, edit: Edit) -> None:
        self._written += 1
        turn = max(microseconds(self._label.entry.learned_at), edit_store.last_turn(self.tx) + 1)
        entry = replace(self._label.entry, id=derived_id(self._label.entry.id, self._written))
        admit(self._user_store, self.tx, [Arrival(with_payload(entry, edit._replace(turn=turn).to_payload()))])


def move(user_store: UserStore, facts: str | Iterable[str], to: str, heading: str | None) -> str:
    """Like the others here, it gives the id of the topic that results."""
    ids, name = _ids(facts), "" if heading is None else checked_name("heading", heading)
    with _arranging(user_store) as arranger:
        topic = arranger.topic(to)
        arranger.move(_records(user_store, arranger.tx, ids), topic, name)
    return topic.id


def rename(user_store: UserStore, reference: str, title: str) -> str:
    name = checked_name("title", title)
    with _arranging(user_store) as arranger:
        topic = arranger.topic(reference)
        if name != topic.title:
            arranger.rename(topic, name)
    return topic.id


def merge(user_store: UserStore, reference: str, into: str) -> str:
    with _arranging(user_store) as arranger:
        topic, heir = arranger.topic(reference), arranger.topic(into)
        if topic.key == heir.key:
            raise InputError(f"Both of those name the topic {heir.title!r}. Name two topics to merge.")
        arranger.merge(topic, heir)
    return heir.id


def split(user_store: UserStore, reference: str, facts: str | Iterable[str], title: str) -> str:
    ids, name = _ids(facts), checked_name("title", title)
    with _arranging(user_store) as arranger:
        topic, rows = arranger.topic(reference), _records(user_store, arranger.tx, ids)
        held = {each.record_id for each in topic_store.filings_by(arranger.tx, "topic_key", [topic.key])}
        if strays := [row.id for row in rows if row.id not in held]:
            raise InputError(
                f"The fact {strays[0]} is not in {topic.title!r}. Read the topic for the ids of its facts."
            )
        part = arranger.new_topic(name)
        arranger.move(rows, part)
    return part.id


def checked_name(what: str, text: str) -> str:
    name = mask_secrets(one_line(checks.label(what, text)))
    if not name:
        raise InputError(f"The {what} is blank. Give it a word or more.")
    if len(name) > MAX_TITLE_CHARACTERS:
        raise InputError(f"The {what} is over the limit of {MAX_TITLE_CHARACTERS} characters.")
    return name


@contextmanager
def _arranging(user_store: UserStore) -> Iterator[Arranger]:
    (label,) = prepare(user_store, [LABEL])
    with user_store.write() as tx:
        yield Arranger(user_store, tx, label)
    user_store.runtime.wake(user_store.user)


def _ids(facts: str | Iterable[str]) -> Sequence[str]:
    ids = list(facts) if isinstance(facts, Iterable) and not isinstance(facts, str) else [facts]
    if not 1 <= len(ids) <= MAX_FACTS:
        raise InputError(f"Name from 1 to {MAX_FACTS:,} facts, by their ids.")
    return ids


def _records(user_store: UserStore, tx: Tx, ids: Sequence[str]) -> list[Statement]:
    rows = []
    for id in ids:
        found = lookup.unexpired(user_store, lookup.find(tx, id))
        if not isinstance(found, Statement) or not records.by(tx, "id", [found.id]):
            raise InputError(f"{id} is not the id of a fact in a topic. A fact's id follows the ^ on its line.")
        if found.trust == PACK:
            raise InputError("A pack's facts stay in its own topics.")
        rows.append(found)
    return record_views.heads(tx, rows)


def _pin(row: Statement) -> Pin:
    return Pin(row.id, row.event_id, row.start, row.stop, (anchors.of(row) or row).kind)
