"""Which memory goes into a pack."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from keepsay._base.entries import Entry
from keepsay._base.errors import InputError, NotFoundError
from keepsay._base.types import Record, RecordKind
from keepsay._exchange.packs.file import MAX_ITEMS, too_many
from keepsay._exchange.packs.types import PackItem
from keepsay._graph.graph import Graph
from keepsay._log.expiry import expire
from keepsay._records.contacts import contacts
from keepsay._records.store import edits, record_views
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection
from keepsay._store.users import Tx
from keepsay._text.secrets import MASK, without_vault
from keepsay._text.words import fold, terms
from keepsay._topics.topics import Topics
from keepsay._vault import known_values

_PAGE = 1_000
_SAID = ("message", "document")
_Test = Callable[[str, datetime], bool]


@dataclass(frozen=True, kw_only=True)
class Choice:
    topic: str | None = None
    kind: RecordKind | None = None
    entity: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def _test_of(user_store: UserStore, choice: Choice) -> _Test:
    """Whether words said at a time meet the choice."""
    names = [choice.entity] if choice.entity else []
    with suppress(NotFoundError):  # Words that name no entity are still looked for.
        if choice.entity:
            entity = Graph(user_store).entity(choice.entity)
            names = [entity.name, *entity.aliases]
    named = re.compile("|".join(rf"(?<![a-z\d]){re.escape(fold(name))}(?![a-z\d])" for name in names))
    subject = set(terms(choice.topic or ""))
    if choice.topic and not subject:
        raise InputError(f"The topic {choice.topic!r} has no word to look for.")

    def admits(text: str, at: datetime) -> bool:
        if (choice.since and at < choice.since) or (choice.until and at >= choice.until):
            return False
        return bool(named.search(fold(text))) and (not subject or subject.issubset(terms(text)))

    return admits


def _filed_under(user_store: UserStore, topic: str | None) -> set[str] | None:
    """The ids of a topic document's records. None if the words name no document, and are to be looked for."""
    with suppress(NotFoundError):
        if topic:
            document = Topics(user_store).read(topic)
            # A heading leads to its document too, but must not send more than its own section.
            headed = [each for each in document.sections if fold(each.heading) == fold(topic.strip())]
            is_whole = fold(document.title) == fold(topic.strip()) or document.id.startswith(topic)
            if is_whole or headed:
                return {record.id for each in (document.sections if is_whole else headed) for record in each.records}
    return None


def chosen_items(user_store: UserStore, choice: Choice, *, sources: bool, from_packs: bool) -> list[PackItem]:
    expire(user_store, thorough=True)
    filed = _filed_under(user_store, choice.topic)
    now, admits = user_store.now(), _test_of(user_store, choice if filed is None else replace(choice, topic=None))

    def may_leave(entry: Entry) -> bool:
        return (from_packs or not entry.from_pack) and not entry.has_expired(now)

    with user_store.read() as tx:
        records = [record for record in _records(user_store, tx, choice.kind) if admits(record.text, record.at)]
        records = [record for record in records if filed is None or record.id in filed]
        stated = log.by_ids(tx, (each for record in records for each in record.sources))
        stated = {id_: entry for id_, entry in stated.items() if may_leave(entry)}
        # One person's core memory is only a fact about them to anyone else.
        items = [
            PackItem(kind="semantic" if record.kind == "core" else record.kind, text=record.text, at=record.at)
            for record in records
            if not stated.keys().isdisjoint(record.sources)
        ]
        if sources:
            if not choice.kind and filed is None:
                stated |= {entry.id: entry for entry in _messages(tx, choice, admits) if may_leave(entry)}
            corrected = edits.corrections(tx, stated)
            items += (_message(entry) for entry in stated.values() if entry.type in _SAID and entry.id not in corrected)
        private = sorted({contact.value for contact in contacts(tx, outdated=True)}, key=len, reverse=True)
        sealed = known_values.values(user_store, tx)
    if len(items) > MAX_ITEMS:
        raise too_many()
    in_vault = re.compile("|".join(map(re.escape, private)) or "(?!)", re.IGNORECASE)
    cleaned = (replace(item, text=in_vault.sub(MASK, without_vault(sealed.masked(item.text)))) for item in items)
    cleaned = (replace(item, speaker=item.speaker and without_vault(sealed.masked(item.speaker))) for item in cleaned)
    return sorted(cleaned, key=lambda item: item.at)


def _records(user_store: UserStore, tx: Tx, only: RecordKind | None) -> Iterator[Record]:
    for kind in get_args(RecordKind):
        if kind != "vault" and only in (None, kind):
            beyond = None
            while rows := record_views.page(tx, kind, limit=_PAGE, beyond=beyond, outdated=False):
                yield from record_views.as_records(tx, rows, user_store.zone(tx))
                beyond = (*rows[-1].moment, rows[-1].id)


def _messages(tx: Tx, choice: Choice, admits: _Test) -> Iterator[Entry]:
    selection, beyond = Selection(since=choice.since, until=choice.until, types=_SAID), None
    while entries := log.in_time_order(tx, selection, limit=_PAGE, beyond=beyond):
        yield from (entry for entry in entries if admits(f"{entry.speaker or ''} {entry.text}", entry.at))
        beyond = entries[-1]


def _message(entry: Entry) -> PackItem:
    speaker = entry.speaker or (None if entry.role == "user" else entry.role.title())
    return PackItem(kind="event", text=entry.text, at=entry.at, speaker=speaker)
