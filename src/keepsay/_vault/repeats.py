"""Seals known values in the entries that are entering the log. It runs under the user's lock.

A value that is already sealed, or is sealed in the same batch, is sealed again wherever it is repeated. An entry from
another store keeps its text, since that store's edits point into it, but it cannot lower a sensitivity unnoticed.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, get_args

from keepsay._base.entries import DETAILS, Entry, new_id
from keepsay._log.append import Arrival
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._text.secrets import PLACEHOLDER, placeholder, replace_spans
from keepsay._vault import known_values
from keepsay._vault import store as stored
from keepsay._vault.earlier_copies import earlier_copies
from keepsay._vault.intake import VAULT, VAULT_SOURCE, sensitivity_set_by
from keepsay._vault.items import Sensitivity, items
from keepsay._vault.store import SealedValue

_REPLY_TIME = timedelta(hours=1)


class RepeatSealer:
    """Serves one batch: `seal` each arrival, store them, then call `finish`."""

    def __init__(self, user_store: UserStore, tx: Tx, arrivals: Sequence[Arrival]) -> None:
        entries = [(each.entry, each.attachments.get(VAULT, ())) for each in arrivals]
        self._user_store, self._tx = user_store, tx
        local = [(entry, carried) for entry, carried in entries if not entry.origin and entry.type != "tombstone"]
        self._held = known_values.values(user_store, tx) if local else known_values.Values()
        self._said_at: dict[str, list[datetime]] = {}
        # By value, in order. A common word may be in most entries of a batch, and have thousands of mentions.
        self._times: dict[str, list[datetime]] = {}
        offered = {each["id"]: SealedValue(**each) for _, carried in local for each in carried}
        self._offered = known_values.Values(known_values.opened(user_store, list(offered.values())))
        for entry, carried in local:
            for each in carried:
                self._said_at.setdefault(each["id"], []).append(entry.at)
        # Earlier copies of the new values are looked up now, while versions that this batch replaces are indexed.
        new = [each for each in self._offered.items if not (each in self._held.items or known_values.is_ordinary(each))]
        self._copies = earlier_copies(tx, new, thorough=any(entry.source == VAULT_SOURCE for entry, _ in local))
        named = [
            match["id"]
            for entry, _ in entries
            if entry.origin and sensitivity_set_by(entry)
            for match in PLACEHOLDER.finditer(entry.text)
            if match["id"]
        ]
        self._levels = {item.id: item.sensitivity for item in items(tx, named)} if named else {}

    def seal(self, arrival: Arrival) -> Arrival:
        """The arrival with placeholders for known values, and with those values attached."""
        entry = arrival.entry
        if entry.origin:
            return arrival if self._user_store.may_reveal else replace(arrival, entry=_with_high_sensitivity(entry))
        is_own = entry.type == "tombstone" or entry.source == VAULT_SOURCE or entry.from_pack
        if is_own or not (self._held.items or self._offered.items):
            return arrival
        used: list[SealedValue] = []
        cleaned = {name: self._cleaned(held, used) for name in DETAILS if (held := getattr(entry, name))}
        cleaned["text"] = self._sealed(entry.text, used, entry)
        if not used:
            return arrival
        if entry.type == "frame":  # Its thumbnail would still show the value.
            cleaned["payload"] = {}
        attached = [*arrival.attachments.get(VAULT, ()), *map(vars, used)]
        return Arrival(replace(entry, **cleaned), {**arrival.attachments, VAULT: attached})

    def finish(self) -> list[Entry]:
        """Call it once the batch is stored. It gives the tombstones that blank earlier copies of the new values."""
        now = self._user_store.now()
        for item in items(self._tx, list(self._levels)) if self._levels else ():
            if item.sensitivity != self._levels[item.id]:
                stored.record_access(self._tx, now, "sensitivity", item.id, item.sensitivity)
        return [
            Entry(id=new_id(), type="tombstone", text="", at=now, learned_at=now, target=id_, payload=spans)
            for value, copies in self._copies.items()
            if any(item.sensitivity != "low" for item in items(self._tx, [it.id for it in self._offered.items[value]]))
            for id_, spans in copies.items()
        ]

    def _cleaned(self, held: Any, used: list[SealedValue]) -> Any:
        if isinstance(held, Mapping):
            return {self._cleaned(name, used): self._cleaned(each, used) for name, each in held.items()}
        if isinstance(held, list | tuple):
            return [self._cleaned(each, used) for each in held]
        return self._sealed(held, used) if isinstance(held, str) else held

    def _sealed(self, text: str, used: list[SealedValue], said: Entry | None = None) -> str:
        for value in sorted({*self._held.within(text), *self._offered.within(text)}, key=lambda it: (-len(it), it)):
            candidates = [*self._held.items.get(value, ()), *self._offered.items.get(value, ())]
            is_echo = said is not None and known_values.is_ordinary(value) and self._is_echo(said, value, candidates)
            if found := list(known_values.places(text, value, anywhere=is_echo)):
                used.append(self._most_sensitive(candidates))
                text = replace_spans(text, found, lambda _: placeholder(used[-1].id))
        return text

    def _is_echo(self, entry: Entry, value: str, candidates: Sequence[SealedValue]) -> bool:
        """Whether an everyday word or number here repeats the secret, because it comes within an hour of it.

        A plain word in the user's own message is taken to be just that word.
        """
        if entry.role == "user" and not entry.speaker and value.isalpha():
            return False
        if (times := self._times.get(value)) is None:
            times = [mention.at for mention in stored.mentions(self._tx, [each.id for each in candidates])]
            times += (at for each in candidates for at in self._said_at.get(each.id, ()))
            times = self._times[value] = sorted(times)
        earlier = bisect_right(times, entry.at)
        return earlier > 0 and entry.at - times[earlier - 1] <= _REPLY_TIME

    def _most_sensitive(self, candidates: Sequence[SealedValue]) -> SealedValue:
        ids = list({each.id for each in candidates})
        levels = {item.id: item.sensitivity for item in items(self._tx, ids)} if len(ids) > 1 else {}
        return max(candidates, key=lambda each: (get_args(Sensitivity).index(levels.get(each.id, "high")), each.id))


def _with_high_sensitivity(entry: Entry) -> Entry:
    if sensitivity_set_by(entry) in (None, "high"):
        return entry
    fields = {**entry.payload["fields"], "sensitivity": "high"}
    return replace(entry, type="secret", payload={**entry.payload, "fields": fields})
