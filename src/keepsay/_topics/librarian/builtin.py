"""The built-in librarian: a record goes to the topic of its subject, or else to that of its area."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from keepsay._base.errors import ModelError
from keepsay._extract.claims import OWNER, key_of
from keepsay._extract.reading import likeness
from keepsay._records.store import records
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._topics import store as topic_store
from keepsay._topics.areas import AREA_TITLES, CONTACTS, INSTRUCTIONS, OTHER
from keepsay._topics.filing import Place, one_line, subtitle
from keepsay._topics.keywords import READ_CHARACTERS, mentions, subject_name

# The records nearest in matter vote on a record's area. They are sought among this many of the latest filed.
VOTERS, VOTERS_AMONG = 7, 500
MIN_LIKENESS = 0.5
# A voter's weight is its likeness, and the record's own is this.
OWN_WEIGHT = 1.5


class _About(NamedTuple):
    area: str
    matter: bytes


def place(user_store: UserStore, rows: Sequence[Statement]) -> dict[str, Place]:
    """By each record's id."""
    about = _known(rows)
    about |= _read(user_store, [row for row in rows if row.id not in about])
    with user_store.read() as tx:
        earlier = records.by(tx, "id", [each.record_id for each in topic_store.latest_filings(tx, VOTERS_AMONG)])
        areas = _voted(about, _known(earlier) | about)
        return _in_topics(tx, rows, {row.id: _general_title(row, areas.get(row.id, "")) for row in rows})


def _known(rows: Sequence[Statement]) -> dict[str, _About]:
    return {row.id: _About(str(row.fields["area"]), row.matter) for row in rows if row.matter and "area" in row.fields}


def _read(user_store: UserStore, rows: Sequence[Statement]) -> dict[str, _About]:
    """For records that the trained reader did not make, such as a language model's. The longest finding counts."""
    if understanding := user_store.runtime.understanding:
        with suppress(ModelError):
            readings = understanding.read([row.text[:READ_CHARACTERS] for row in rows], [True] * len(rows))
            longest = {
                row.id: max(reading.findings, key=lambda each: each.span.end - each.span.start)
                for row, reading in zip(rows, readings, strict=True)
                if reading.findings
            }
            return {id: _About(finding.area, finding.matter) for id, finding in longest.items()}
    return {}


def _voted(about: Mapping[str, _About], voters: Mapping[str, _About]) -> dict[str, str]:
    areas = {}
    for id, own in about.items():
        others = [each for other, each in voters.items() if other != id and len(each.matter) == len(own.matter)]
        votes = Counter({own.area: OWN_WEIGHT})
        if others:
            (alike,) = likeness([own.matter], [each.matter for each in others])
            for nearest in alike.argsort()[-VOTERS:]:
                votes[others[nearest].area] += alike[nearest] * (alike[nearest] >= MIN_LIKENESS)
        areas[id] = votes.most_common(1)[0][0]
    return areas


def _general_title(row: Statement, area: str) -> str:
    if row.fields.get("block") == "persona":
        return INSTRUCTIONS
    return CONTACTS if row.kind == "vault" else AREA_TITLES.get(area, OTHER)


def _in_topics(tx: Tx, rows: Sequence[Statement], titles: Mapping[str, str]) -> dict[str, Place]:
    """Follows an area's title through renames and merges, and prefers a narrower topic if there is one."""
    homes = {
        title: topic.title for title, topic in topic_store.named(tx, titles.values()).items() if not topic.from_pack
    }
    others = _other_subjects(tx, rows)
    narrower = {
        row.id: [
            *filter(None, [others.get(row.id)]),
            *(
                subtitle(homes.get(titles[row.id], titles[row.id]), words)
                for words in (*mentions(row), subject_name(row))
                if words
            ),
        ]
        for row in rows
        if titles[row.id] not in (INSTRUCTIONS, CONTACTS)
    }
    found = topic_store.named(tx, {title for each in narrower.values() for title in each})
    places = {}
    for row in rows:
        own = (
            found[title].title for title in narrower.get(row.id, ()) if title in found and not found[title].from_pack
        )
        places[row.id] = Place(next(own, homes.get(titles[row.id], titles[row.id])), others.get(row.id, ""))
    return places


def _other_subjects(tx: Tx, rows: Sequence[Statement]) -> dict[str, str]:
    """The name that each record is about, unless that is the owner's or its own speaker's."""
    entries = log.by_keys(tx, {row.event_key for row in rows})
    return {
        row.id: one_line(name)
        for row in rows
        if (name := subject_name(row)) and row.subject not in (OWNER, key_of(entries[row.event_key].speaker or ""))
    }
