"""Chats as the log holds them: a list of them, and each one's turns with what was recalled and noted.

A message's payload points at what was recalled for it, and copies none of it. So a reply of quotations is read anew
from what is left of them, and is itself never searched or learned from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from keepsay._ask import store
from keepsay._ask.links import quotations
from keepsay._ask.quoting import lead
from keepsay._ask.replies import Link
from keepsay._base import checks
from keepsay._base.entries import BLANK, CITES, LEAD, QUOTED, RECALLED, Entry
from keepsay._base.types import REFERENCE_LENGTH, Event, Hit, Page, Record
from keepsay._records.store import record_views, records
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Place, Selection
from keepsay._store.tables import microseconds, moment
from keepsay._store.users import Tx
from keepsay._text.secrets import PLACEHOLDER
from keepsay._vault.known_values import spellings

SESSION_PREFIX = "chat-"
TITLE_CHARACTERS = 200


@dataclass(frozen=True, kw_only=True)
class Chat:
    """`title` is the start of its first message, and `at` the time of its last."""

    session: str
    title: str
    at: datetime
    messages: int


@dataclass(frozen=True, kw_only=True)
class ChatMessage:
    """A reply's text has its citations back. The other fields are for a user's message.

    `recalled` is what is left of what was recalled for it, which was the whole reply if it is `quoted`. That is None
    for a message that was only noted. `noted` are the records made of it, and `replaced` those that they outdated.
    `lead` is the short answer before the quotations, as `ask` words it, or empty.
    """

    event: Event
    quoted: bool | None = None
    recalled: list[Hit] = field(default_factory=list)
    noted: list[Record] = field(default_factory=list)
    replaced: list[Record] = field(default_factory=list)
    lead: str = ""


def chats(user_store: UserStore, *, limit: int, after: str | None) -> Page[Chat]:
    """The one that was last added to comes first."""
    skip, found = int(checks.cursor(after or "0", r"\d{1,9}")[0]), []
    with user_store.read() as tx:
        sessions = store.sessions(tx, SESSION_PREFIX, checks.count("limit", limit) + 1, skip)
        for session, at, messages in sessions[:limit]:
            for first in log.in_time_order(tx, Selection(session=session, types=("message",)), limit=1):
                title = "" if first.has_expired(user_store.now()) else _start_of(first.text)
                found.append(Chat(session=session, title=title, at=at, messages=messages))
    return Page(items=found, next=str(skip + limit) if len(sessions) > limit else None)


def messages(user_store: UserStore, session: str, *, limit: int, after: str | None) -> Page[ChatMessage]:
    """Newest first."""
    said = Selection(session=spellings(user_store, "session", checks.label("session", session)), types=("message",))
    place = checks.cursor(after, r"(-?\d{1,17})_(\d{1,18})") if after else None
    beyond = Place(moment(int(place[1])), int(place[2])) if place else None
    with user_store.read() as tx:
        page = log.in_time_order(tx, said, limit=checks.count("limit", limit) + 1, beyond=beyond, newest_first=True)
        entries = [entry for entry in page[:limit] if not entry.has_expired(user_store.now())]
        made = noted(user_store, tx, entries)
    links = {tuple(link) for entry in entries for name in (RECALLED, LEAD) for link in entry.payload.get(name, ())}
    quoted = quotations(user_store, links)
    items = [
        ChatMessage(
            event=replace(entry.as_event(), text=_with_citations(entry)),
            quoted=entry.payload.get(QUOTED),
            recalled=[hit for link in entry.payload.get(RECALLED, ()) if (hit := quoted.get(tuple(link)))],
            noted=made[entry.key][0],
            replaced=made[entry.key][1],
            lead=_lead_of(entry, quoted),
        )
        for entry in entries
    ]
    last = page[limit - 1] if len(page) > limit else None
    return Page(items=items, next=f"{microseconds(last.at)}_{last.key}" if last else None)


def noted(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> dict[int, tuple[list[Record], list[Record]]]:
    """By each entry's key, the records that were made of it, and those that they replaced."""
    made = records.by(tx, "event_key", (entry.key for entry in entries))
    ended = records.by(tx, "ended_by", (row.id for row in made))
    shown = {each.id: each for each in record_views.as_records(tx, [*made, *ended], user_store.zone(tx))}
    found = {}
    for entry in entries:
        own = {row.id: row.record_id for row in made if row.event_key == entry.key}
        old = (row.record_id for row in ended if row.ended_by in own)
        found[entry.key] = [shown[id] for id in dict.fromkeys(own.values())], [shown[id] for id in dict.fromkeys(old)]
    return found


def _lead_of(entry: Entry, quoted: Mapping[Link, Hit]) -> str:
    """Words that are partly forgotten would be a wrong answer."""
    hits = (quoted.get(tuple(link)) for link in entry.payload.get(LEAD, ()))
    return next((lead(hit, hit.text) for hit in hits if hit and BLANK not in hit.text), "")


def _with_citations(entry: Entry) -> str:
    """Sealing a secret moved the text's places, so such a reply has them all at its end."""
    text, has_moved = entry.text, bool(PLACEHOLDER.search(entry.text))
    for id, _, place in sorted(entry.payload.get(CITES, ()), key=lambda link: link[2])[::-1]:
        at = len(entry.text) if has_moved else place
        text = f"{text[:at]} [{id[:REFERENCE_LENGTH]}]{text[at:]}"
    return text


def _start_of(text: str) -> str:
    """It never ends inside a placeholder."""
    cut = next((each.end() for each in PLACEHOLDER.finditer(text) if each.start() < TITLE_CHARACTERS < each.end()), 0)
    return text[: cut or TITLE_CHARACTERS]
