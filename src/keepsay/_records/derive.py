"""The derive stage: from events to claims, and from claims to records. It calls no language model."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from keepsay._base.entries import SAID, Entry, is_wordless
from keepsay._base.types import Profile
from keepsay._extract.claims import Batch, Claim
from keepsay._extract.reading import Reading
from keepsay._log.indexing import IN_PASSING, index_statements, index_wording
from keepsay._records import anchoring, explicit
from keepsay._records import proposals as accepted
from keepsay._records.explicit import WRITTEN
from keepsay._records.proposals import Accepted
from keepsay._records.reader_calls import legible, read_unread, save_readings
from keepsay._records.reflect import reflect
from keepsay._records.revise import revise
from keepsay._records.statements import arrival, statements, twinned, written_id
from keepsay._records.store import anchors, edits, extractions, proposals, readings, records, verdicts
from keepsay._records.store.anchors import Anchor
from keepsay._records.store.edits import Edit
from keepsay._records.store.extractions import MIXED, Extraction
from keepsay._records.store.records import Statement
from keepsay._records.verdicts import as_judged, withdraw_verdicts
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log
from keepsay._store.tables import microseconds
from keepsay._store.users import Tx
from keepsay._text.passages import MAX_PASSAGE_CHARACTERS, Span
from keepsay._text.words import terms


@dataclass(frozen=True)
class _Extracted:
    """An event with the extractor's claims. `batch` holds it alone."""

    entry: Entry
    batch: Batch
    claims: Sequence[Claim]


def prepare(user_store: UserStore, entries: Sequence[Entry]) -> Callable[[Tx], None]:
    """Has the trained reader read these events and extracts their claims. What it returns stores them as records."""
    current = [entry for entry in entries if entry.type in SAID and not entry.superseded]
    new = read_unread(user_store, current)
    with user_store.read() as tx:
        profile, found = user_store.profile(tx), readings.of_events(tx, (entry.key for entry in current)) | new
    extracted = _extract(user_store, current, profile, found)

    def apply(tx: Tx) -> None:
        save_readings(user_store, tx, new)
        _store(user_store, tx, extracted)
        # A new reading may come of a new judge, which has yet to see even the statements that stay the same.
        jobs.add_again(tx, [key for key, reading in new.items() if reading.findings or reading.doubtful], ("compare",))

    return apply


def queue_for_language_model(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    if user_store.runtime.llm:
        said = [entry.key for entry in entries if entry.type not in WRITTEN]
        jobs.add_again(tx, sorted(said - proposals.of_events(tx, said).keys()), ("refine",))


def derive_now(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> None:
    """Makes these events' records in the caller's transaction, from what the reader has already made of them."""
    if entries:
        found = readings.of_events(tx, (entry.key for entry in entries))
        _store(user_store, tx, _extract(user_store, entries, user_store.profile(tx), found))


def doubtful_statements(user_store: UserStore, tx: Tx, entries: Sequence[Entry]) -> list[Statement]:
    """Those that the reader's doubtful sentences would give. They are not stored."""
    found = readings.of_events(tx, (entry.key for entry in entries))
    doubted = {key: Reading(each.doubtful, each.names) for key, each in found.items() if each.doubtful}
    extracted = _extract(user_store, [each for each in entries if each.key in doubted], user_store.profile(tx), doubted)
    return [row for each in extracted for row in statements(each.entry, each.batch, each.claims, "rule") if row.matter]


def keep_doubtful(user_store: UserStore, tx: Tx, rows: Sequence[Statement]) -> None:
    found = readings.of_events(tx, (row.event_key for row in rows))
    kept = {key: each.keeping({row.start for row in rows if row.event_key == key}) for key, each in found.items()}
    save_readings(user_store, tx, kept)
    derive_now(user_store, tx, list(log.by_keys(tx, kept).values()))


def retract(tx: Tx, event_keys: Sequence[int]) -> None:
    """Takes back these events' statements and edits. What they had ended is current again."""
    rows, made = records.by(tx, "event_key", event_keys), edits.of_events(tx, event_keys)
    edited = [row for _, row in edits.anchored(tx, made)]
    edits.remove(tx, {edit.event_key for edit in made})
    revise(tx, removed=rows, edited=[*edited, *withdraw_verdicts(tx, rows)])
    reflect(tx, removed=rows)
    # Statements may have been cut or quoted only for the sake of these edits.
    jobs.add_again(tx, {each.event_key for each in anchors.by_ids(tx, (edit.target for edit in made))}, ("rederive",))


def clear(tx: Tx) -> None:
    """Anchors, which say what words each edit was made to, stay: they cannot all be made again."""
    records.clear(tx)
    edits.clear(tx)
    readings.clear(tx)
    verdicts.clear(tx)


def _extract(
    user_store: UserStore, entries: Sequence[Entry], profile: Profile, found: Mapping[int, Reading]
) -> list[_Extracted]:
    claims = defaultdict(list)
    if read := [legible(entry) for entry in entries if explicit.is_read(entry)]:
        for claim in user_store.runtime.extractor.extract(Batch(entries=read, profile=profile, readings=found)):
            claims[claim.event_key].append(claim)
    return [_Extracted(entry, Batch(entries=[legible(entry)], profile=profile), claims[entry.key]) for entry in entries]


def _statements(
    extracted: _Extracted, proposed: Sequence[Accepted], edited: Sequence[Anchor]
) -> tuple[list[Statement], list[Edit]]:
    entry, batch = extracted.entry, extracted.batch
    if is_wordless(entry):
        return [], explicit.edits_of(entry)
    if entry.type in WRITTEN:
        whole, parts = explicit.read(entry, batch, extracted.claims)
        return [whole, *anchoring.fitted(entry, batch, parts, edited)], explicit.edits_of(entry)
    built_in = anchoring.fitted(entry, batch, extracted.claims, edited)
    modelled = statements(entry, batch, (each.claim for each in proposed), "model")
    ends = {id: row.id for each, row in zip(proposed, modelled, strict=True) for id in each.ends}
    made = [Edit(entry.key, id, False, ends[id], microseconds(entry.at), arrival(entry)) for id in ends]
    return twinned(built_in, modelled), made


def _store(user_store: UserStore, tx: Tx, extracted: Sequence[_Extracted]) -> None:
    """Leaves the events with the statements that were extracted and no others, and changes only what differs."""
    entries, keys = [each.entry for each in extracted], [each.entry.key for each in extracted]
    kept, edited = accepted.load(tx, keys), _edited_anchors(tx, entries)
    rows: dict[int, list[Statement]] = {}
    made: list[Edit] = []
    for key, each in zip(keys, extracted, strict=True):
        rows[key], own = _statements(each, kept.get(key, ()), edited[key])
        made += own
    rows = as_judged(tx, rows)
    stored = [row for row in records.by(tx, "event_key", keys) if row.maker != "habit"]
    wanted = {row.content: row for own in rows.values() for row in own}
    same = {row.content for row in stored} & wanted.keys()
    added = [row for content, row in wanted.items() if content not in same]

    if removed := [row for row in stored if row.content not in same]:
        staying = {row.id for row in wanted.values()}
        revise(tx, removed=removed, edited=withdraw_verdicts(tx, [row for row in removed if row.id not in staying]))
        reflect(tx, removed=removed)
        tx.note_removal()
    made = _add_edits(tx, entries, made)
    # An edit of a statement that has gone passes to those that share its words, old ones too.
    heirs = [row for row in stored if edited[row.event_key] and row.content in same]
    revise(tx, added=added, edited=[*heirs, *(row for _, row in edits.anchored(tx, made))])
    reflect(tx, added=added)
    for kind in user_store.runtime.derived:
        kind.records_changed(tx, keys)
    _index_new_words(tx, entries, [*{row.id for row in added if row.maker == "model"} - {row.id for row in stored}])
    _index_in_passing(tx, entries, added)
    compared = {(row.id, row.matter) for row in stored}
    jobs.add_again(
        tx, {row.event_key for row in added if row.matter and (row.id, row.matter) not in compared}, ("compare",)
    )
    _note_extractor(tx, user_store.runtime.extraction_version)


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


def _index_in_passing(tx: Tx, entries: Sequence[Entry], added: Sequence[Statement]) -> None:
    lengths = {entry.key: len(entry.text) for entry in entries}
    keys = {row.event_key for row in added if row.matter and row.stop - row.start < IN_PASSING * lengths[row.event_key]}
    spans: defaultdict[int, dict[Span, int]] = defaultdict(dict)
    for row in records.by(tx, "event_key", keys):
        if row.matter:
            spans[row.event_key][Span(row.start, row.stop)] = row.key
    jobs.add_again(tx, index_statements(tx, spans), ("embed",))
