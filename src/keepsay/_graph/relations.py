"""Works out until when each relation held. Nothing of that is stored, so it follows every change to the records."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from keepsay._base.entries import Entry
from keepsay._base.types import Profile
from keepsay._extract.claims import key_of
from keepsay._graph.lookup import described
from keepsay._graph.store import entities
from keepsay._graph.store import relations as relation_store
from keepsay._graph.store.entities import Name
from keepsay._graph.store.relations import Dated, Stated
from keepsay._graph.types import Relation
from keepsay._graph.vocabulary import FAMILY, is_between_people
from keepsay._records.store import records
from keepsay._records.store.records import FOREVER, Statement
from keepsay._store import log
from keepsay._store.tables import moment
from keepsay._store.users import Tx
from keepsay._text.passages import sentences

# How far from a name the ends of its sentence are looked for.
SENTENCE_WITHIN = 300

_ENDED_BY_LEAVING = ("lives_in", "works_at", "studies_at", "member_of", "works_on")


class Period(NamedTuple):
    """One statement of a relation, with when it was said and when it ended, in microseconds."""

    stated: Stated
    holder: Name
    name: Name
    entry: Entry
    since: int
    until: int

    @property
    def evidence(self) -> str:
        first = max(0, self.stated.start - SENTENCE_WITHIN)
        near = self.entry.text[first : self.stated.start + SENTENCE_WITHIN]
        return next((span.of(near) for span in sentences(near) if span.end > self.stated.start - first), "")


def periods(tx: Tx, rows: Sequence[Dated]) -> list[Period]:
    """For rows that are oldest first. A relation ends with the record that states it, or when its holder has left."""
    if not rows:
        return []
    ends = (key for row in rows for key in (row.stated.holder_key, row.stated.name_key))
    names = {name.key: name for name in entities.find(tx, "key", set(ends))}
    entries, statements = log.by_keys(tx, {row.event_key for row in rows}), defaultdict(list)
    for statement in records.by(tx, "event_key", entries):
        statements[statement.event_key].append(statement)
    corrections = _corrections(tx, [each for own in statements.values() for each in own])
    found, left = [], {}
    for said_at, event_key, stated in reversed(rows):
        holder, name = names[stated.holder_key], names[stated.name_key]
        stating = [each for each in statements[event_key] if each.start <= stated.start < each.stop]
        until = min((each.ended_at for each in stating if _ends_with(each, stated, name, corrections)), default=FOREVER)
        if stated.type == "left":
            left[holder.entity, name.entity] = said_at
        elif stated.type in _ENDED_BY_LEAVING:
            until = min(until, left.get((holder.entity, name.entity), FOREVER))
        if holder.entity != name.entity:
            found.append(Period(stated, holder, name, entries[event_key], said_at, until))
    return found[::-1]


def of_entities(tx: Tx, entity_keys: Collection[int], now: datetime) -> list[list[Period]]:
    """Each relation of these entities as the statements that repeat it. Current ones are first, then the newest."""
    rows = relation_store.involving(tx, [name.key for name in entities.find(tx, "entity", entity_keys)])
    runs: defaultdict[tuple[int, str, int], list[list[Period]]] = defaultdict(list)
    for period in (each for each in periods(tx, rows) if not each.entry.has_expired(now)):
        alike = runs[period.holder.entity, period.stated.type, period.name.entity]
        if alike and period.since <= _until(alike[-1]):
            alike[-1].append(period)
        else:
            alike.append([period])
    found = [run for alike in runs.values() for run in alike]
    return sorted(found, key=lambda run: (_until(run) != FOREVER, -run[-1].since, run[-1].stated.start))


def as_relations(tx: Tx, profile: Profile, runs: Sequence[Sequence[Period]]) -> Iterator[Relation]:
    shown = described(tx, profile, {name.entity for run in runs for name in (run[0].holder, run[0].name)})
    for run in runs:
        first, until = run[0], _until(run)
        ends = [shown[first.holder.entity], shown[first.name.entity]]
        source, target = ends[::-1] if is_between_people(first.stated.type) else ends
        yield Relation(
            source=source.id,
            source_name=source.name,
            type=first.stated.type,
            target=target.id,
            target_name=target.name,
            since=first.entry.at,
            until=None if until == FOREVER else moment(until),
            evidence=first.evidence,
            sources=tuple(dict.fromkeys(each.entry.id for each in run)),
        )


def _until(run: Sequence[Period]) -> int:
    """An ending counts if nothing has stated the relation again since."""
    return min(each.until for each in run if each.until > run[-1].since or each is run[-1])


def _ends_with(statement: Statement, stated: Stated, name: Name, corrections: Mapping[str, str]) -> bool:
    """Ines is still my sister when "My sister Ines lives in Porto" is outdated, unless I corrected her name."""
    if not (stated.in_passing or stated.type in (*FAMILY, "from", "left", "visits")):
        return True
    return statement.ended_by is None or name.words not in corrections.get(statement.ended_by, name.words)


def _corrections(tx: Tx, statements: Sequence[Statement]) -> dict[str, str]:
    """The words of the user's corrections that ended any of these, by their statements' ids."""
    endings = records.by(tx, "id", {each.ended_by for each in statements if each.ended_by})
    entries = log.by_keys(tx, {each.event_key for each in endings})
    return {each.id: key_of(each.text) for each in endings if entries[each.event_key].type == "correction"}
