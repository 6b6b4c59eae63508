"""The fast path: one durable transaction that stores, indexes and queues. It calls no model."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, timedelta
from typing import Any, Literal, NamedTuple, Protocol

from keepsay._base.entries import BLANK, Draft, Entry
from keepsay._base.errors import ConflictError, InputError
from keepsay._log import erase, indexing, limits
from keepsay._log.intake import check, times_of
from keepsay._log.profile import store_steering
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

# An entry is one line of an export, and an import reads lines of up to 100 MB.
MAX_ENTRY_CHARACTERS = 90 * 1024 * 1024


@dataclass(frozen=True)
class Arrival:
    """A checked entry, with what travels beside it, under the name of each kind of derived data."""

    entry: Entry
    attachments: Mapping[str, Any] = field(default_factory=dict)


class Outcome(NamedTuple):
    """What became of an arrival. `entry` is the one now in the log: the earlier copy, or the tombstone, if any."""

    entry: Entry
    status: Literal["added", "replaced", "duplicate", "forgotten"]


class SecretGuard(Protocol):
    """What the log needs from the vault, so that no secret is stored in clear."""

    def seal(self, user_store: UserStore, entry: Entry) -> Arrival:
        """The entry with placeholders for the secrets that it shows, and those encrypted as an attachment."""

    def seal_repeats(
        self, user_store: UserStore, tx: Tx, arrivals: Sequence[Arrival]
    ) -> tuple[list[Arrival], Callable[[], list[Entry]]]:
        """Seals known values too. Call the function once they are stored: it gives tombstones for earlier copies."""

    def spellings(self, user_store: UserStore, name: str, given: object) -> tuple[str, ...] | None:
        """The forms in which the log may hold a label that a caller filters by."""


def append(user_store: UserStore, drafts: Iterable[Draft]) -> list[Outcome]:
    """Adds all of the drafts, or none."""
    now = user_store.now()
    return commit(user_store, [(draft, sealed(user_store, check(draft, UTC, now))) for draft in drafts])


def prepare(user_store: UserStore, drafts: Iterable[Draft]) -> list[Arrival]:
    """Checks the drafts and seals their secrets, for a caller that admits them in a transaction of its own."""
    zone, now = user_store.zone(), user_store.now()
    return [sealed(user_store, check(draft, zone, now)) for draft in drafts]


def sealed(user_store: UserStore, entry: Entry) -> Arrival:
    """The entry with its secrets replaced by placeholders, and their encrypted values beside it."""
    if user_store.repeatable_ids:  # A call with an idempotency key gets the same ids each time that it is made.
        entry = replace(entry, id=next(user_store.repeatable_ids))
    arrival = user_store.runtime.secrets.seal(user_store, entry)
    stored = [arrival.entry.text, arrival.entry.payload, arrival.attachments]
    if len(json.dumps(stored, ensure_ascii=False)) > MAX_ENTRY_CHARACTERS:
        raise InputError("With its secrets sealed, the entry is over the limit of 90 MB of JSON. Give it in parts.")
    return arrival


def commit(user_store: UserStore, checked: Sequence[tuple[Draft, Arrival]]) -> list[Outcome]:
    """Stores the arrivals in a transaction of their own, and wakes the slow path.

    Their drafts' times are read again here, in the user's zone. To learn that earlier would take a second transaction.
    """
    with user_store.write() as tx:
        zone = user_store.zone(tx)
        arrivals = [
            Arrival(replace(each.entry, **times_of(draft, zone, each.entry.learned_at)), each.attachments)
            for draft, each in checked
        ]
        outcomes = admit(user_store, tx, arrivals)
    user_store.runtime.wake(user_store.user)
    if user_store.may_read:
        return outcomes
    # A caller who may only write learns the id, and otherwise gets back what they sent.
    return [
        outcome if outcome.status == "forgotten" else outcome._replace(entry=replace(sent.entry, id=outcome.entry.id))
        for sent, outcome in zip(arrivals, outcomes, strict=True)
    ]


def admit(user_store: UserStore, tx: Tx, arrivals: Sequence[Arrival]) -> list[Outcome]:
    """Stores arrivals in order, in the caller's transaction.

    One whose entry has an `origin` comes from another store, and keeps its identity.
    """
    store_steering(user_store, tx)
    outcomes, erased = _write(user_store, tx, arrivals)
    gone = {orphan.id for orphan in _forget_orphans(user_store, tx, [each.entry for each in outcomes], erased)}
    if any(each.status in ("added", "replaced") and each.entry.type != "tombstone" for each in outcomes):
        limits.check_quota(user_store, tx)
    return [Outcome(each.entry, "forgotten") if each.entry.id in gone else each for each in outcomes]


def admit_tombstones(user_store: UserStore, tx: Tx, tombstones: Sequence[Entry]) -> int:
    """Like `admit`, but it counts the further entries, such as replies, that had to be forgotten too."""
    _, erased = _write(user_store, tx, [Arrival(each) for each in tombstones])
    return len(_forget_orphans(user_store, tx, [], erased))


def _forget_orphans(user_store: UserStore, tx: Tx, arrived: Sequence[Entry], erased: set[str]) -> list[Entry]:
    """Forgets the entries that cannot outlive what was erased, then those that cannot outlive these, and so on."""
    gone: list[Entry] = []
    kinds = user_store.runtime.derived
    while orphans := {entry.key: entry for kind in kinds for entry in kind.orphans(tx, arrived, erased)}.values():
        gone += orphans
        _, erased = _write(user_store, tx, [Arrival(erase.tombstone_of(each, user_store.now())) for each in orphans])
        arrived = []
    return gone


def _write(user_store: UserStore, tx: Tx, arrivals: Sequence[Arrival]) -> tuple[list[Outcome], set[str]]:
    """Stores the new arrivals. Gives the outcomes, and the ids of the entries that were deleted or blanked."""
    arrivals, blank_earlier_copies = user_store.runtime.secrets.seal_repeats(user_store, tx, arrivals)
    existing = _Existing(tx, [arrival.entry for arrival in arrivals], may_repeat=bool(user_store.repeatable_ids))
    outcomes, new = [], []
    for key, arrival in zip(tx.new_keys(len(arrivals)), arrivals, strict=True):
        if outcome := existing.duplicate_or_forgotten(arrival.entry):
            outcomes.append(outcome)
            continue
        entry, current = arrival.entry, existing.current_version(arrival.entry)
        if entry.origin:
            entry = replace(entry, key=key, superseded=False)
        else:
            store_id = user_store.runtime.store_id
            entry = replace(entry, key=key, superseded=False, origin=store_id, sequence=key - tx.base_key)
            if current and current.learned_at >= entry.learned_at:  # The newest version wins, whatever the clock says.
                entry = replace(entry, learned_at=current.learned_at + timedelta(microseconds=1))
        existing.note(entry)
        new.append(Arrival(entry, arrival.attachments))
        outcomes.append(Outcome(entry, "replaced" if current else "added"))

    entries = [arrival.entry for arrival in new]
    log.add(tx, entries)
    for kind in user_store.runtime.derived:
        for arrival in new:
            kind.attach(tx, arrival.entry, arrival.attachments.get(kind.name))
    indexing.add(user_store, tx, entries)
    if replaced := {each.entry.ref_hash for each in outcomes if each.status == "replaced"}:
        erase.keep_newest_version(user_store, tx, replaced, may_revive=False)
    tombstones = [entry for entry in entries if entry.type == "tombstone"]
    erased = erase.apply_tombstones(user_store, tx, tombstones + existing.waiting_blankings)
    if blankings := blank_earlier_copies():
        erased |= _write(user_store, tx, [Arrival(tombstone) for tombstone in blankings])[1]
    return outcomes, erased


class _Existing:
    """What the log already holds under the ids and refs that are arriving."""

    def __init__(self, tx: Tx, arriving: Sequence[Entry], *, may_repeat: bool) -> None:
        foreign = [entry.id for entry in arriving if entry.origin or may_repeat]
        tasks = [entry.target for entry in arriving if entry.type == "task" and entry.target]
        self._by_id = log.by_ids(tx, foreign)
        self._tombstones: dict[str | None, Entry] = {}
        self._newest: dict[int | None, Entry] = {}
        self._ref_tombstones: defaultdict[int | None, list[Entry]] = defaultdict(list)
        # Tombstones that arrived before the entries which they blank, and can be applied now.
        self.waiting_blankings: list[Entry] = []
        for entry in log.by_refs(
            tx, (each.ref_hash for each in arriving if each.ref_hash is not None), superseded=False
        ):
            self.note(entry)
        for entry in log.tombstones_for(tx, foreign + tasks):
            self.note(entry)
            if erase.is_partial(entry):
                self.waiting_blankings.append(entry)

    def note(self, entry: Entry) -> None:
        self._by_id[entry.id] = entry
        if entry.type == "tombstone" and not erase.is_partial(entry):
            self._tombstones[entry.target] = entry
        if entry.ref_hash is not None and entry.type == "tombstone":
            self._ref_tombstones[entry.ref_hash].append(entry)
        elif entry.ref_hash is not None:
            self._newest[entry.ref_hash] = max(entry, self._newest.get(entry.ref_hash, entry), key=erase.recency)

    def current_version(self, entry: Entry) -> Entry | None:
        return None if entry.type == "tombstone" else self._newest.get(entry.ref_hash)

    def duplicate_or_forgotten(self, entry: Entry) -> Outcome | None:
        """The outcome for an entry that must not be stored. None if it is new."""
        if held := self._by_id.get(entry.id):
            if not entry.origin and held.text != entry.text and BLANK not in held.text:
                raise ConflictError("That idempotency key was already used for other text. Give each write its own.")
            return Outcome(held, "duplicate")
        if entry.type == "tombstone":
            return None
        tombstones = [
            self._tombstones.get(entry.id),
            self._tombstones.get(entry.target) if entry.type == "task" else None,
        ]
        tombstones += (each for each in self._ref_tombstones.get(entry.ref_hash, ()) if erase.rules_out(each, entry))
        if tombstone := next(filter(None, tombstones), None):
            return Outcome(tombstone, "forgotten")
        current = self.current_version(entry)
        return Outcome(current, "duplicate") if current and current.text == entry.text and not entry.origin else None
