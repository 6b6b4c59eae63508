"""Records of the user's own types: carrying earlier values into a revision, and filtering by value."""

from collections.abc import Callable, Mapping
from typing import Any

from keepsay._base import checks
from keepsay._base.conditions import condition_of
from keepsay._base.entries import Entry
from keepsay._base.errors import InputError
from keepsay._base.types import Record
from keepsay._extract.claims import Batch, Claim
from keepsay._extract.typed import DATA, filled
from keepsay._records import proposals
from keepsay._records.statements import statements
from keepsay._records.store import record_views, records
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx

MAX_TYPES_SHOWN = 40


def completed(tx: Tx, batch: Batch, entry: Entry, claim: Claim) -> tuple[Claim, tuple[str, ...]]:
    """The claim with the values that it leaves as they were, and the ids of the events that gave those."""
    (row,) = statements(entry, batch, [claim], "model")
    in_slot = records.open_at(tx, "slot", [row.slot or 0], row.moment)
    earlier = max((each for each in in_slot if each.order < row.order), key=lambda each: each.order, default=None)
    stated = claim.fields[DATA]
    if earlier is None or not (kept := {k: v for k, v in earlier.fields.get(DATA, {}).items() if k not in stated}):
        return claim, ()
    its_own = proposals.load(tx, [earlier.event_key]).get(earlier.event_key, ())
    lenders = [id for each in its_own if each.claim.subject == claim.subject for id in each.context]
    return filled(claim, stated | kept), tuple(dict.fromkeys([earlier.event_id, *lenders]))


def matching(user_store: UserStore, type: object, data: Mapping[str, Any] | None) -> Callable[[Record], bool] | None:
    """A test for `records`, or None if nothing is asked. `data` takes the conditions of a metadata filter."""
    if type is None and data is None:
        return None
    name = checks.optional_label("type", getattr(type, "__name__", type))
    if name is not None:
        _require_type(user_store, name)
    # A field never holds an object, so an object that is not made of operators is refused as misspelled.
    holds = condition_of(checks.json_object("data", data), lambda name, start: () if start else (None,))
    return lambda record: name in (None, record.fields.get("type")) and holds(record.fields.get(DATA, {}))


def _require_type(user_store: UserStore, name: str) -> None:
    """A type that is no longer in the profile still counts while records have it."""
    with user_store.read() as tx:
        known = {shape["title"] for shape in user_store.profile(tx).record_types}
        if name in known or name in (known := known | record_views.types(tx)):
            return
    advice = f"The types are: {', '.join(sorted(known)[:MAX_TYPES_SHOWN])}." if known else "This user has none."
    raise InputError(f"There is no record type {name[:60]!r}. {advice} Define your own with `record_types`.")
