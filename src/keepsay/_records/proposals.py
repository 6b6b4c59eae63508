"""A model's accepted claims as they are kept with their event, so that nothing forgotten can live on in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from keepsay._base.checks import MAX_LABEL_CHARACTERS, storable
from keepsay._base.entries import BLANK, Entry
from keepsay._base.errors import InputError
from keepsay._extract.claims import MAX_CLAIMS_PER_EVENT, Batch, Claim
from keepsay._records.store import proposals
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.words import terms

if TYPE_CHECKING:
    from pydantic import TypeAdapter

READ_CHARACTERS = 100_000


@dataclass(frozen=True)
class Accepted:
    """`ends` are the ids of the statements that it replaces, and `context` those of events whose words it uses."""

    claim: Claim
    ends: tuple[str, ...] = ()
    context: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        # An event has another key in each store.
        return {"claim": self.claim.to_json() | {"event_key": 0}, "ends": self.ends, "context": self.context}


def load(tx: Tx, event_keys: Iterable[int]) -> dict[int, list[Accepted]]:
    """By event. An event that no model has read is left out."""
    return {
        key: [
            Accepted(Claim.from_json(each["claim"] | {"event_key": key}), tuple(each["ends"]), tuple(each["context"]))
            for each in kept
        ]
        for key, kept in proposals.of_events(tx, event_keys).items()
    }


def save(tx: Tx, by_event: dict[int, list[Accepted]]) -> None:
    """Leaves out those that use the words of an event which this store does not hold."""
    lenders = log.by_ids(tx, (id for kept in by_event.values() for each in kept for id in each.context))
    whole = {key: [each for each in kept if lenders.keys() >= set(each.context)] for key, kept in by_event.items()}
    proposals.save(tx, {key: [each.to_json() for each in kept[:MAX_CLAIMS_PER_EVENT]] for key, kept in whole.items()})
    proposals.borrow(
        tx, ((key, lenders[id].key) for key, kept in whole.items() for each in kept for id in each.context)
    )


def attach(tx: Tx, entry: Entry, travelling: object) -> None:
    """Keeps claims that came from an export or another store, which may have been edited on the way."""
    try:
        kept = _adapter().validate_python(travelling)
    except ValueError as error:
        raise InputError(
            f"The proposals kept with entry {entry.id} are not in the form that Keepsay writes."
        ) from error
    save(tx, {entry.key: [each for each in kept if _is_sound(each, entry)]})


def lenders(claim: Claim, entry: Entry, batch: Batch, others: Sequence[Entry]) -> list[Entry]:
    """The other events that hold words of a claim which its own event lacks."""
    foreign = _foreign_terms(claim, entry, batch) if others else set()
    return [
        each
        for each in others
        if foreign and foreign & set(terms(f"{each.speaker or ''} {each.text[:READ_CHARACTERS]}"))
    ]


def drop_blanked(tx: Tx, batch: Batch) -> None:
    """Of events that have lost a part, keeps only the claims whose every word is still there."""
    blanked = {entry.key: entry for entry in batch.entries if BLANK in entry.text}
    kept = load(tx, blanked)
    for key, entry in ((key, blanked[key]) for key in kept):
        intact = (each for each in kept[key] if BLANK not in each.claim.span.of(entry.text))
        kept[key] = [each for each in intact if not _foreign_terms(each.claim, entry, batch)]
    save(tx, kept)


def release(tx: Tx, event_keys: Sequence[int]) -> list[Entry]:
    """Drops the claims that use these events' words, and gives the other events whose records must be made anew."""
    borrowers = log.by_keys(tx, proposals.borrowers(tx, event_keys) - set(event_keys))
    if borrowers:
        ids = {entry.id for entry in log.by_keys(tx, event_keys).values()}
        kept = load(tx, proposals.borrowers(tx, event_keys))
        save(tx, {key: [each for each in kept[key] if ids.isdisjoint(each.context)] for key in kept})
    return list(borrowers.values())


def without_old_value(claim: Claim, entry: Entry) -> Claim:
    """A claim may name the value that it replaces only if its own event does."""
    is_own = set(terms(claim.replaces, keep_stop_words=True)) <= set(
        terms(entry.text[:READ_CHARACTERS], keep_stop_words=True)
    )
    return claim if is_own else replace(claim, replaces="")


def _foreign_terms(claim: Claim, entry: Entry, batch: Batch) -> set[str]:
    written = " ".join(
        [
            claim.text,
            *(str(value) for name, value in claim.fields.items() if name not in ("type", "block", "sensitivity")),
        ]
    )
    own = " ".join([entry.text[:READ_CHARACTERS], entry.speaker or "", batch.owner_name, *batch.profile.names])
    return set(terms(written)) - set(terms(own))


def _is_sound(each: Accepted, entry: Entry) -> bool:
    claim = each.claim
    labels = (claim.subject, claim.attribute, claim.value, *each.ends, *each.context)
    return (
        0 <= claim.span.start < claim.span.end <= len(entry.text)
        and all(text == storable(text) for text in (claim.text, *labels))
        and all(len(id) <= MAX_LABEL_CHARACTERS for id in each.ends)
        and all(time is None or (time.tzinfo and 100 <= time.year <= 9900) for time in (claim.at, claim.until))
    )


@cache
def _adapter() -> "TypeAdapter[list[Accepted]]":
    from pydantic import TypeAdapter

    return TypeAdapter(list[Accepted])
