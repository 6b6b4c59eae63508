"""Narrows a search before it is ranked, so that a filter never costs a match."""

from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from keepsay._recall.people import NO_SPEAKER, spoken_by
from keepsay._runtime.snapshot import Snapshot
from keepsay._store.filters import Filters, keys
from keepsay._store.tables import microseconds

__all__ = ["Filters", "allowed_rows"]


def allowed_rows(snapshot: Snapshot, filters: Filters, as_of: datetime | None) -> NDArray[np.bool_]:
    allowed = np.ones(snapshot.size, np.bool_)
    if filters.since:
        allowed &= snapshot["at"] >= microseconds(filters.since)
    if filters.until:
        allowed &= snapshot["at"] < microseconds(filters.until)
    if as_of:
        allowed &= snapshot["at"] <= microseconds(as_of)
    for label in ("session", "scope", "source"):
        if values := getattr(filters, label):
            allowed &= np.isin(snapshot[label], [snapshot.codes(label).get(value, -1) for value in values])
    if filters.speaker:
        codes = [code for name, code in snapshot.codes("speaker").items() if filters.has_speaker(name)]
        allowed &= np.isin(snapshot["speaker"], codes) | spoken_by(snapshot, [NO_SPEAKER] if filters.own_names else [])
    if filters.before_key is not None:
        allowed &= snapshot["event"] < filters.before_key
    if filters.metadata:  # The cache holds no metadata, so the store is asked.
        allowed &= np.isin(snapshot["event"], keys(snapshot.tx, filters))
    return allowed
