"""The public face of topic documents."""

import builtins
import os
from collections.abc import Iterable
from pathlib import Path

from keepsay._base import checks
from keepsay._base.types import RecordKind
from keepsay._log.expiry import expire
from keepsay._runtime.user_store import UserStore
from keepsay._store.tables import moment
from keepsay._store.users import Tx
from keepsay._text.patterns import compile_pattern
from keepsay._topics import arranging, documents, editing
from keepsay._topics import folder as files
from keepsay._topics.librarian import flush
from keepsay._topics.store import topics as topic_store
from keepsay._topics.store.topics import TopicRow
from keepsay._topics.types import Topic, TopicDocument, TopicMatch


class Topics:
    """Memory as a wiki. A topic is named by its title or its id, also one that it had before a merge."""

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store

    def list(self, kind: RecordKind | None = None) -> builtins.list[Topic]:
        """Every topic, by title. With a `kind`, only records of that kind count."""
        wanted = None if kind is None else checks.choice("kind", kind, RecordKind)
        self._catch_up()
        with self._user_store.read() as tx:
            return [topic for _, topic in self._listed(tx, wanted)]

    def read(self, topic: str) -> TopicDocument:
        """One topic, as Markdown and as sections of records."""
        self._catch_up()
        with self._user_store.read() as tx:
            return documents.document(self._user_store, tx, documents.find(tx, topic))

    def grep(self, pattern: str, limit: int = 100) -> builtins.list[TopicMatch]:
        """The facts that an RE2 pattern matches, in any case."""
        compiled, most = compile_pattern(checks.label("pattern", pattern)), checks.count("limit", limit)
        self._catch_up()
        found: builtins.list[TopicMatch] = []
        with self._user_store.read() as tx:
            for stored, _ in self._listed(tx):
                found += (
                    TopicMatch(
                        topic_id=stored.id,
                        title=stored.title,
                        heading=filing.heading,
                        record_id=row.id,
                        text=row.text,
                        superseded=row.is_outdated(),
                    )
                    for filing, row in documents.live(self._user_store, tx, stored)
                    if compiled.search(row.text)
                )
                if len(found) >= most:
                    break
        return found[:most]

    def edit(self, topic: str, markdown: str) -> TopicDocument:
        """Saves an edited `text`. A changed line corrects its fact, a new one is remembered, a missing one is retired.

        Facts that came after the copy was read are left alone. A change to one that has since been replaced raises
        ConflictError, and nothing is saved.
        """
        return self.read(editing.edit(self._user_store, topic, checks.event_text(markdown, "markdown")))

    def move(self, facts: str | Iterable[str], to: str, heading: str | None = None) -> TopicDocument:
        """Moves one record or several, by id, to a topic for good. Their history goes with them."""
        self._catch_up()
        return self.read(arranging.move(self._user_store, facts, to, heading))

    def rename(self, topic: str, title: str) -> TopicDocument:
        """Gives a topic another title. The old one still leads to it, and new facts of its kind still come to it."""
        self._catch_up()
        return self.read(arranging.rename(self._user_store, topic, title))

    def merge(self, topic: str, into: str) -> TopicDocument:
        """Makes a topic a section of another, which takes its new facts too."""
        self._catch_up()
        return self.read(arranging.merge(self._user_store, topic, into))

    def split(self, topic: str, facts: str | Iterable[str], title: str) -> TopicDocument:
        """Makes a new topic of some of a topic's records, by id."""
        self._catch_up()
        return self.read(arranging.split(self._user_store, topic, facts, title))

    def export(self, folder: str | os.PathLike[str]) -> builtins.list[Path]:
        """Writes an index and a file for each topic, in place of an earlier export. Other files are left alone."""
        target = checks.path("folder", folder)
        self._catch_up()
        with self._user_store.read() as tx:
            listed = self._listed(tx)
            whole = [documents.document(self._user_store, tx, stored) for stored, _ in listed]
        return files.export(target, [topic for _, topic in listed], whole)

    def _catch_up(self) -> None:
        expire(self._user_store, thorough=False)
        flush.catch_up(self._user_store)

    def _listed(self, tx: Tx, kind: str | None = None) -> builtins.list[tuple[TopicRow, Topic]]:
        zone, listed = self._user_store.zone(tx), []
        for stored, facts, outdated, said_at in sorted(
            topic_store.counted(tx, kind), key=lambda each: each[0].title.casefold()
        ):
            at = moment(said_at).astimezone(zone)
            topic = Topic(
                id=stored.id, title=stored.title, summary=stored.summary, facts=facts, outdated=outdated, updated_at=at
            )
            listed.append((stored, topic))
        return listed
