"""The derive stage: from events to claims, and from claims to records. It calls no language model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from keepsay._base.entries import SAID, Entry
from keepsay._base.types import Profile
from keepsay._extract.claims import Batch, Claim
from keepsay._log.indexing import index_wording
from keepsay._records import anchoring, explicit
from keepsay._records import proposals as accepted
from keepsay._records.explicit import WRITTEN
from keepsay._records.proposals import BLANK, Accepted
from keepsay._records.reflect import reflect
from keepsay._records.revise import revise
from keepsay._records.statements import arrival, statements, twinned, written_id
from keepsay._records.store import anchors, edits, extractions, proposals, record_views, records
from keepsay._records.store.anchors import Anchor
from keepsay._records.store.edits import Edit
from keepsay._records.store.extractions import MIXED, Extraction
from keepsay._records.store.records import Statement
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.passages import MAX_PASSAGE_CHARACTERS, Span
from keepsay._text.words import terms

# How many messages back a pronoun may reach.
CONTEXT_MESSAGES = 3


@dataclass(frozen=True)
class _Reading:
    """An event with the extractor's claims. `batch` holds it alone, after the messages that led to it."""

    entry: Entry
    batch: Batch
    claims: Sequence[Claim]


def prepare(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    store = prepare_again(user_store, entries)

    def apply(tx: Tx) -> None:
        store(tx)
        if user_store.runtime.llm:
            said = [entry.key for entry in entries if entry.type not in WRITTEN]
            jobs.add_again(tx, sorted(said - proposals.of_events(tx, said).keys()), ("refine",))

    return apply


def prepare_again(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """Brings records in line with today's extractor and the edits. It queues nothing for a language model."""
    current = [entry for entry in entries if entry.type in SAID and not entry.superseded]
    with user_store.read() as tx:
        profile, earlier = user_store.profile(tx), _contexts(tx, current)
    readings = _read(user_store, current, profile, earlier)
    return lambda tx: _store(user_store, tx, readings)


def derive_now(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    """Makes these events' records in the caller's transaction. Doing it again changes nothing."""
    if entries:
        _store(user_store, tx, _read(user_store, entries, user_store.profile(tx), _contexts(tx, entries)))


def slots_of(user_store: UserStore, tx: Tx, write: Entry) -> set[int]:
    """Those that an explicit write would fill."""
    (reading,) = _read(user_store, [write], user_store.profile(tx), {})
    return {row.slot for row in _statements(reading, (), ())[0] if row.slot}


def accept(user_store: UserStore, tx: Tx, batch: Batch, claims: Iterable[Claim]) -> None:
    """Notes that a model has read the batch's entries, keeps its checked claims with them, and reconciles these."""
    entries = {entry.key: entry for entry in batch.entries}
    kept: dict[int, list[Accepted]] = {key: [] for key in entries}
    kept |= accepted.load(tx, entries)
    for claim in claims:
        entry = entries[claim.event_key]
        others = [each for each in (*batch.earlier, *batch.entries) if each.session == entry.session]
        others = sorted((each for each in others if _place(each) < _place(entry)), key=_place)
        context = tuple(each.id for each in accepted.lenders(claim, entry, batch, others[-CONTEXT_MESSAGES:]))
        new = Accepted(accepted.without_old_value(claim, entry), _replaced_by(tx, batch, entry, claim), context)
        if new not in kept[entry.key]:
            kept[entry.key].append(new)
    accepted.save(tx, kept)
    derive_now(user_store, tx, [entries[key] for key in kept if kept[key]])


def retract(tx: Tx, event_keys: Sequence[int]) -> None:
    """Takes back these events' statements and edits. What they had ended is current again."""
    rows, made = records.by(tx, "event_key", event_keys), edits.of_events(tx, event_keys)
    edited = [row for _, row in edits.anchored(tx, made)]
    edits.remove(tx, {edit.event_key for edit in made})
    revise(tx, removed=rows, edited=edited)
    reflect(tx, removed=rows)
    # Statements may have been cut or quoted only for the sake of these edits.
    jobs.add_again(tx, {each.event_key for each in anchors.by_ids(tx, (edit.target for edit in made))}, ("rederive",))


def clear(tx: Tx) -> None:
    """Anchors stay, since they cannot all be made again."""
    records.clear(tx)
    edits.clear(tx)


def _contexts(tx: Tx, entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    """The messages just before each message in its session."""
    found: dict[int, list[Entry]] = {}
    last: dict[str | None, Entry] = {}
    for entry in (each for each in entries if each.type == "message"):
        previous = last.get(entry.session)
        if previous and previous.at <= entry.at:
            found[entry.key] = [*found[previous.key], previous][-CONTEXT_MESSAGES:]
        else:
            found[entry.key] = log.before(tx, entry, CONTEXT_MESSAGES)
        last[entry.session] = entry
    return found


def _read(
    user_store: UserStore, entries: Sequence[Entry], profile: Profile, contexts: dict[int, list[Entry]]
) -> list[_Reading]:
    before = {key: [_legible(each) for each in earlier] for key, earlier in contexts.items()}
    claims = defaultdict(list)
    if read := [_legible(entry) for entry in entries if explicit.is_read(entry)]:
        for claim in user_store.runtime.extractor.extract(Batch(entries=read, profile=profile, before=before)):
            claims[claim.event_key].append(claim)
    return [
        _Reading(
            entry,
            Batch(entries=[_legible(entry)], profile=profile, earlier=before.get(entry.key, ())),
            claims[entry.key],
        )
        for entry in entries
    ]


def _statements(
    reading: _Reading, proposed: Sequence[Accepted], edited: Sequence[Anchor]
) -> tuple[list[Statement], list[Edit]]:
    entry, batch = reading.entry, reading.batch
    if explicit.is_wordless(entry):
        return [], explicit.edits_of(entry)
    if entry.type in WRITTEN:
        whole, parts = explicit.read(entry, batch, reading.claims)
        return [whole, *anchoring.fitted(entry, batch, parts, edited)], explicit.edits_of(entry)
    built_in = anchoring.fitted(entry, batch, reading.claims, edited)
    modelled = statements(entry, batch, (each.claim for each in proposed), "model")
    ends = {id: row.id for each, row in zip(proposed, modelled, strict=True) for id in each.ends}
    made = [Edit(entry.key, id, False, ends[id], microseconds(entry.at), arrival(entry)) for id in ends]
    return [*built_in, *(twinned(row, built_in) for row in modelled)], made


def _borrowed(reading: _Reading) -> list[tuple[int, int]]:
    entry, batch = reading.entry, reading.batch
    own_thread = [each for each in batch.earlier if (each.speaker, each.role) == (entry.speaker, entry.role)][-1:]
    return [
        (entry.key, each.key) for claim in reading.claims for each in accepted.lenders(claim, entry, batch, own_thread)
    ]


def _place(entry: Entry) -> tuple[datetime, int]:
    return entry.at, entry.key


def _legible(entry: Entry) -> Entry:
    """A forgotten part ends a sentence, and joins nothing to the next."""
    return replace(entry, text=entry.text.replace(BLANK, "\n")) if BLANK in entry.text else entry


def _store(user_store: UserStore, tx: Tx, readings: Sequence[_Reading]) -> None:
    """Leaves the events with the statements of these readings and no others, and changes only what differs."""
    entries, keys = [each.entry for each in readings], [each.entry.key for each in readings]
    kept, edited = accepted.load(tx, keys), _edited_anchors(tx, entries)
    rows: dict[int, list[Statement]] = {}
    made: list[Edit] = []
    for key, reading in zip(keys, readings, strict=True):
        rows[key], own = _statements(reading, kept.get(key, ()), edited[key])
        made += own
    stored = [row for row in records.by(tx, "event_key", keys) if row.maker != "habit"]
    wanted = {row.content: row for own in rows.values() for row in own}
    same = {row.content for row in stored} & wanted.keys()
    added = [row for content, row in wanted.items() if content not in same]

    if removed := [row for row in stored if row.content not in same]:
        revise(tx, removed=removed)
        reflect(tx, removed=removed)
        tx.note_removal()
    made = _add_edits(tx, entries, made)
    # An edit of a statement that has gone passes to those that share its words, old ones too.
    heirs = [row for row in stored if edited[row.event_key] and row.content in same]
    revise(tx, added=added, edited=[*heirs, *(row for _, row in edits.anchored(tx, made))])
    reflect(tx, added=added)
    anchoring.hand_down_filings(tx, rows)
    proposals.borrow(tx, (pair for reading in readings for pair in _borrowed(reading)))
    _index_new_words(tx, entries, [*{row.id for row in added if row.maker == "model"} - {row.id for row in stored}])
    _note_extractor(tx, user_store.runtime.extractor.version)


def _edited_anchors(tx: Tx, entries: Sequence[Entry]) -> defaultdict[int, list[Anchor]]:
    """By event. An edit of a whole write names its parts too, and needs none of them to be there."""
    found = defaultdict(list)
    if edited := edits.edited_anchors(tx, (entry.key for entry in entries)):
        writes = {written_id(entry): entry.key for entry in entries if entry.type in WRITTEN}
        whole = {(writes[edit.target], edit.event_key) for edit in edits.targeting(tx, writes)}
        by_id = {each.id: each for each in edited}
        made = edits.targeting(tx, by_id)
        for id in sorted({edit.target for edit in made if (by_id[edit.target].event_key, edit.event_key) not in whole}):
            found[by_id[id].event_key].append(by_id[id])
    return found


def _add_edits(tx: Tx, entries: Sequence[Entry], made: Sequence[Edit]) -> list[Edit]:
    """Gives those that are new. Events in which they name a statement that is not there are derived again."""
    if not made:
        return []
    noted = {(edit.event_key, edit.target) for edit in edits.of_events(tx, (entry.key for entry in entries))}
    new = [edit for edit in made if (edit.event_key, edit.target) not in noted]
    edits.add(tx, new)
    anchoring.keep_carried(tx, entries)
    targets = {edit.target for edit in new}
    former = anchors.by_ids(tx, targets - {row.id for row in records.by(tx, "id", targets)})
    jobs.add_again(tx, {each.event_key for each in former}, ("rederive",))
    return new


def _note_extractor(tx: Tx, version: str) -> None:
    state = extractions.get(tx)
    if state is None or state.version not in (version, MIXED):
        extractions.put(tx, state._replace(version=MIXED) if state else Extraction(version))


def _index_new_words(tx: Tx, entries: Sequence[Entry], ids: Sequence[str]) -> None:
    by_key, reworded = {entry.key: entry for entry in entries}, set()
    for row in sorted(records.by(tx, "id", ids)):
        entry, span = by_key[row.event_key], Span(row.start, row.stop)
        if set(terms(row.text)) - set(
            terms(f"{entry.speaker or ''} {span.of(entry.text)[: accepted.READ_CHARACTERS]}")
        ):
            index_wording(
                tx, entry, Span(row.start, min(row.stop, row.start + MAX_PASSAGE_CHARACTERS)), row.key, row.text
            )
            reworded.add(entry.key)
    jobs.add_again(tx, sorted(reworded), ("embed",))


def _replaced_by(tx: Tx, batch: Batch, entry: Entry, claim: Claim) -> tuple[str, ...]:
    """The statements that a model's claim names as replaced, where its event has the authority to replace them."""
    (row,) = statements(entry, batch, [claim], "model")
    named = records.open_at(tx, "fact", [row.replaces], row.moment) if row.replaces else []
    ended = [old for old in named if old.slot and old.positive and old.trust <= row.trust and old.order < row.order]
    return tuple(row.id for row in edits.sample(record_views.members(tx, record_views.heads(tx, ended))))
