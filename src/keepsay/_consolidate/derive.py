"""The derive stage: from events to claims, and from claims to records. It calls no model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from keepsay._consolidate import accepted
from keepsay._consolidate.accepted import BLANK, Accepted
from keepsay._consolidate.claims import Batch, Claim
from keepsay._consolidate.pacing import giving_way
from keepsay._consolidate.reflect import reflect
from keepsay._consolidate.revise import revise
from keepsay._consolidate.statements import arrival, statements, twinned
from keepsay._consolidate.written import WRITTEN, edits_of, statements_of
from keepsay._entries import Entry
from keepsay._indexing import index_wording
from keepsay._space import Space
from keepsay._store import edits, jobs, log, proposals, record_views, records
from keepsay._store.edits import Edit
from keepsay._store.records import Statement
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.passages import MAX_PASSAGE_CHARACTERS, Span
from keepsay._text.words import terms
from keepsay._types import Profile

# How many messages back a pronoun may reach.
CONTEXT_MESSAGES = 3


@dataclass
class _Derived:
    entries: Sequence[Entry]
    rows: list[Statement] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    borrowed: list[tuple[int, int]] = field(default_factory=list)


def prepare(space: Space, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    with space.read() as tx:
        profile, earlier = space.profile(tx), _contexts(tx, entries)
        kept = accepted.load(tx, (entry.key for entry in entries))
    derived = _derive(entries, profile, earlier, kept)
    unread = [entry.key for entry in entries if entry.key not in kept and entry.type not in WRITTEN]

    def apply(tx: Tx) -> None:
        _store(tx, derived)
        if space.runtime.llm:
            jobs.add_again(tx, unread, ("refine",))

    return apply


def derive_now(space: Space, tx: Tx, entries: Sequence[Entry]) -> None:
    """Makes these events' records in the caller's transaction. Doing it again changes nothing."""
    if entries:
        kept = accepted.load(tx, (entry.key for entry in entries))
        _store(tx, _derive(entries, space.profile(tx), _contexts(tx, entries), kept))


def accept(space: Space, tx: Tx, batch: Batch, claims: Iterable[Claim]) -> None:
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
    derive_now(space, tx, [entries[key] for key in kept if kept[key]])


def retract(tx: Tx, event_keys: Sequence[int]) -> None:
    """Takes back these events' statements and edits. What they had ended is current again."""
    rows, made = records.by(tx, "event_key", event_keys), edits.of_events(tx, event_keys)
    edited = [row for _, row in edits.anchored(tx, made)]
    edits.remove(tx, {edit.event_key for edit in made})
    revise(tx, removed=rows, edited=edited)
    reflect(tx, removed=rows)


def clear(tx: Tx) -> None:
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


def _derive(
    entries: Sequence[Entry], profile: Profile, contexts: dict[int, list[Entry]], kept: dict[int, list[Accepted]]
) -> _Derived:
    from keepsay._consolidate.rules import propose

    derived = _Derived(entries)
    for entry in giving_way(entries):
        earlier = [_legible(each) for each in contexts.get(entry.key, ())]
        batch = Batch(entries=[_legible(entry)], profile=profile, earlier=earlier)
        if entry.type in WRITTEN:
            derived.rows += statements_of(entry, batch)
            derived.edits += edits_of(entry)
            continue
        claims = propose(batch)
        own_thread = [each for each in earlier if (each.speaker, each.role) == (entry.speaker, entry.role)][-1:]
        for claim in claims:
            derived.borrowed += ((entry.key, each.key) for each in accepted.lenders(claim, entry, batch, own_thread))
        built_in, proposed = statements(entry, batch, claims, "rule"), kept.get(entry.key, [])
        modelled = statements(entry, batch, (each.claim for each in proposed), "model")
        derived.rows += [*built_in, *(twinned(row, built_in) for row in modelled)]
        ends = {id: row.id for each, row in zip(proposed, modelled, strict=True) for id in each.ends}
        derived.edits += (Edit(entry.key, id, False, ends[id], microseconds(entry.at), arrival(entry)) for id in ends)
    return derived


def _place(entry: Entry) -> tuple[datetime, int]:
    return entry.at, entry.key


def _legible(entry: Entry) -> Entry:
    """A forgotten part ends a sentence, and joins nothing to the next."""
    return replace(entry, text=entry.text.replace(BLANK, "\n")) if BLANK in entry.text else entry


def _store(tx: Tx, derived: _Derived) -> None:
    keys = [entry.key for entry in derived.entries]
    stored = {row.id for row in records.by(tx, "event_key", keys)}
    rows = [row for row in derived.rows if row.id not in stored]
    noted = {(edit.event_key, edit.target) for edit in edits.of_events(tx, keys)} if derived.edits else set()
    made = [edit for edit in derived.edits if (edit.event_key, edit.target) not in noted]
    edits.add(tx, made)
    proposals.borrow(tx, derived.borrowed)
    revise(tx, added=rows, edited=[row for _, row in edits.anchored(tx, made)])
    reflect(tx, added=rows)
    _index_new_words(tx, derived.entries, [row.id for row in rows if row.maker == "model"])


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
    return edits.anchors(record_views.members(tx, record_views.heads(tx, ended)))
