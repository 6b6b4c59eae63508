"""Narrows a search before it is ranked, so that a filter never costs a match."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._runtime.index import Snapshot
from keepsay._store import log
from keepsay._store.tables import microseconds


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Every given field must match. `until` is exclusive, and a speaker matches in any letter case."""

    since: datetime | None = None
    until: datetime | None = None
    # Each label in all of its spellings: one that holds a credential is stored with a placeholder.
    session: tuple[str, ...] | None = None
    speaker: tuple[str, ...] | None = None
    scope: tuple[str, ...] | None = None
    metadata: Mapping[str, Any] | None = None
    # Any of these scopes, where None is no scope.
    scopes: tuple[str | None, ...] | None = None
    # Only what the log held before this entry.
    before_key: int | None = None


def allowed_rows(snapshot: Snapshot, filters: Filters, as_of: datetime | None) -> NDArray[np.bool_]:
    allowed = np.ones(snapshot.size, np.bool_)
    if filters.since:
        allowed &= snapshot["at"] >= microseconds(filters.since)
    if filters.until:
        allowed &= snapshot["at"] < microseconds(filters.until)
    if as_of:
        allowed &= snapshot["at"] <= microseconds(as_of)
    for label, values in (("session", filters.session), ("scope", filters.scope), ("scope", filters.scopes)):
        if values is not None:
            allowed &= np.isin(snapshot[label], [snapshot.codes(label).get(value, -1) for value in values])
    if filters.speaker is not None:
        wanted = {name.casefold() for name in filters.speaker}
        codes = [code for name, code in snapshot.codes("speaker").items() if name and name.casefold() in wanted]
        allowed &= np.isin(snapshot["speaker"], codes)
    if filters.before_key is not None:
        allowed &= snapshot["event"] < filters.before_key
    if filters.metadata:
        allowed &= np.isin(snapshot["event"], log.keys_with_metadata(snapshot.tx, filters.metadata))
    return allowed
