"""One entity as a person would look it up: what is known of it, and who and what lies around it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from keepsay._base import checks
from keepsay._base.entries import Entry
from keepsay._base.types import Record
from keepsay._extract.claims import OWNER
from keepsay._graph import lookup, relations
from keepsay._graph.graph import MAX_DEPTH, MAX_NODES, MAX_RELATIONS
from keepsay._graph.relations import Period
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store import entities
from keepsay._graph.store.entities import Name
from keepsay._graph.types import Entity, Relation
from keepsay._records.store import record_views, records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx

MENTIONS_READ = 200
MAX_RECORDS = 50
# An entity with fewer relations is also shown with those that it was only named with.
ENOUGH_NEIGHBOURS = 10


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """One of an entity's names. Its id tells it from a namesake's."""

    id: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Company:
    """An entity that is named together with the centre, or by it, and the last event in which it was."""

    entity: str
    event: str
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Portrait:
    """The centre is the first of `entities`, and `names` and `records` are its own.

    `company` has those that no relation ties to it. `truncated` means that the limit left some entities out.
    """

    entities: list[Entity]
    names: list[Spelling]
    relations: list[Relation]
    company: list[Company]
    records: list[Record]
    truncated: bool


def portrait(user_store: UserStore, of: str, depth: int, limit: int) -> Portrait:
    depth, limit = checks.count("depth", depth, MAX_DEPTH), checks.count("limit", limit, MAX_NODES)
    now = user_store.now()
    with user_store.read() as tx:
        profile = user_store.profile(tx)
        centre = lookup.name_of(tx, profile, of).entity
        names = entities.find(tx, "entity", [centre])
        runs = relations.of_entities(tx, [centre], now)
        related = _ends(runs)
        unrelated = [each for each in _named_with(tx, names, now).items() if each[0] not in (centre, *related)]
        company = dict(unrelated[: max(0, ENOUGH_NEIGHBOURS - len({*related} - {centre}))])
        reached, widened = list(dict.fromkeys([centre, *related, *company])), {centre}
        # All is related to the user, so the way does not lead on through them.
        user = {name.entity for name in entities.find(tx, "words", [OWNER])}
        for _ in range(depth - 1):
            frontier = set(reached[:limit]) - widened - user
            runs += (run for run in relations.of_entities(tx, frontier, now) if widened.isdisjoint(_ends([run])))
            reached, widened = list(dict.fromkeys([*reached, *_ends(runs)])), widened | frontier
        shown = lookup.described(tx, profile, reached[:limit])
        between = [run for run in runs if shown.keys() >= set(_ends([run]))][:MAX_RELATIONS]
        known = [row for row in _records_about(tx, names) if not row.has_expired(microseconds(now))]
        return Portrait(
            entities=[shown[key] for key in reached[:limit]],
            names=[Spelling(id=name.id, text=name.spelling) for name in names],
            relations=list(relations.as_relations(tx, profile, between)),
            company=[
                Company(entity=shown[key].id, event=entry.id, at=entry.at)
                for key, entry in company.items()
                if key in shown
            ],
            records=record_views.as_records(tx, known[:MAX_RECORDS], user_store.zone(tx)),
            truncated=len(reached) > limit,
        )


def _ends(runs: Sequence[Sequence[Period]]) -> list[int]:
    return [name.entity for run in runs for name in (run[0].holder, run[0].name)]


def _named_with(tx: Tx, names: Collection[Name], now: datetime) -> dict[int, Entry]:
    """The entities in the latest passages that mention these names, the most frequent first, each with its last event.

    A speaker is left out, or the user would keep everyone's company.
    """
    mentioning = {each.passage_key for each in entities.newest_mentions(tx, names, MENTIONS_READ)}
    event_keys = {each.key: each.event_key for each in edge_store.extents(tx, "key", mentioning)}
    entries, found = log.by_keys(tx, set(event_keys.values())), defaultdict(list)
    for passage_key, is_speaker, head in entities.named_in(tx, event_keys):
        entry = entries[event_keys[passage_key]]
        if not is_speaker and not entry.has_expired(now):
            found[head.key].append(entry)
    frequent = sorted(found, key=lambda key: (-len(found[key]), -key))
    return {key: max(found[key], key=lambda entry: entry.at) for key in frequent}


def _records_about(tx: Tx, names: Collection[Name]) -> list[Statement]:
    """Newest first. Namesakes share a record's subject, so its event must also mention this very entity."""
    rows = [row for words in {name.words for name in names} for row in records.about(tx, words, MENTIONS_READ)]
    event_keys = {each.key: each.event_key for each in edge_store.extents(tx, "event_key", (r.event_key for r in rows))}
    own = {name.key for name in names}
    meant = {event_keys[each.passage_key] for each in entities.in_passages(tx, event_keys) if each.name_key in own}
    return sorted((row for row in rows if row.event_key in meant), key=lambda row: row.order, reverse=True)
