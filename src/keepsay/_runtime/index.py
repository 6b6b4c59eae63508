"""Keeps one user's columns in step with the store, and hands out snapshots of them."""

import math
import threading
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsay._runtime import chaining, vector_math
from keepsay._runtime.postings import Postings
from keepsay._runtime.snapshot import SAMPLE, Snapshot, places_in
from keepsay._runtime.vector_math import Floats, Signs
from keepsay._store import index_files, jobs, log, passages, properties, vectors
from keepsay._store.database import is_sqlite
from keepsay._store.index_files import SavedIndex
from keepsay._store.users import Tx, Version
from keepsay._store.vectors import Vectors

# An index whose vectors would take more than this holds only their signs, and reads a vector when it is needed.
WHOLE_VECTOR_BYTES = 64 << 20
# What Python's own objects take, in bytes: those of an empty index, and those of each value of a label.
_INDEX_BYTES, _LABEL_BYTES = 8_000, 200

_NUMBERS: dict[str, Any] = {
    "key": np.int64,
    "event": np.int64,
    "start": np.int32,
    "words": np.int32,
    "traits": np.int32,
    "first_day": np.int32,
    "last_day": np.int32,
    "reworded": np.bool_,
    "at": np.int64,
}
LABELS = ("session", "speaker", "role", "type", "scope", "source")
_COLUMNS = (
    _NUMBERS
    | dict.fromkeys(LABELS, np.int8)  # They are widened as their codes grow.
    | {"previous": np.int32, "next": np.int32, "by_event": np.intp, "length": np.float32}
)


class Index:
    """One user's cache. It loads only what is new; earlier snapshots stay valid, since rows are only appended."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._reset()

    def _reset(self) -> None:
        self._labels: dict[str, dict[str | None, int]] = {label: {None: 0} for label in LABELS}
        self._embedder: str | None = None
        self._version: Version | None = None
        self._mark: object = None
        self._last_active: int | None = None
        self._refreshed_at = 0.0
        self._awaits_reindex = False
        self._columns = {name: np.empty(0, dtype) for name, dtype in _COLUMNS.items()}
        self._columns["vector"] = np.empty((0, 0), np.int8)
        self._centre: Floats | None = None
        self.size = 0
        self._drop_caches()

    def _drop_caches(self) -> None:
        self._postings = Postings()
        self._derived: dict[object, NDArray[Any]] = {}
        self._samples: dict[int, tuple[Vectors, Floats, Signs]] = {}

    @property
    def nbytes(self) -> int:
        arrays = sum(each.nbytes for each in (*self._columns.values(), *self._derived.values()))
        return _INDEX_BYTES + arrays + sum(map(len, self._labels.values())) * _LABEL_BYTES + self._postings.nbytes

    def snapshot(self, tx: Tx) -> Snapshot:
        with self._lock:
            version = tx.version()
            if self._is_ahead_of_store(tx):
                self._reset()
            if self._version is None or version > self._version:
                try:
                    self._refresh(tx, version)
                except BaseException:
                    self._reset()
                    raise
            size, columns, derived = self.size, dict(self._columns), self._derived
            if self._version and version < self._version:  # Another thread has seen writes that this read cannot.
                by_event, derived = columns["by_event"][:size], {}
                size = int(np.searchsorted(columns["key"][:size], tx.base_key + version.counter, side="right"))
                columns |= {name: np.where(columns[name] < size, columns[name], -1) for name in ("previous", "next")}
                columns["by_event"] = by_event[by_event < size]
            caches = self._postings, derived, self._samples
            return Snapshot(tx, self._lock, self._embedder, size, columns, dict(self._labels), self._centre, *caches)

    def to_save(self, tx: Tx) -> SavedIndex | None:
        """None while its rows are being read again, which a later process could not catch up with."""
        with self._lock:
            if self._version and self._version <= tx.version():
                self._follow_history(tx)
            self.snapshot(tx)
            if self._version is None or self._awaits_reindex:
                return None
            columns = dict(self._columns)
            labels = {label: list(codes) for label, codes in self._labels.items()}
            centre = None if self._centre is None else self._centre.tolist()
            return SavedIndex(self._version, self._embedder, labels, centre, self.size, columns)

    def _restore(self, saved: SavedIndex) -> None:
        self._version, self._embedder, self._columns = saved.version, saved.embedder, saved.columns
        self._labels = {
            label: dict(zip(values, range(len(values)), strict=True)) for label, values in saved.labels.items()
        }
        self._centre = None if saved.centre is None else np.array(saved.centre, np.float32)
        self.size = saved.size

    def _is_ahead_of_store(self, tx: Tx) -> bool:
        """Whether it holds rows that the store has lost, as it does once a backup has been restored."""
        if self._version is None or tx.version() > self._version:
            return False
        if tx.version() == self._version:
            return tx.last_active() != self._last_active
        return tx.began_at > self._refreshed_at  # A read that began earlier only sees an earlier moment.

    def _follow_history(self, tx: Tx) -> None:
        """Starts afresh if another file has taken the store's place, so that a mix of the two is never saved."""
        if self._version and self._mark != _mark(tx, self._version):
            self._reset()

    def _refresh(self, tx: Tx, version: Version) -> None:
        self._follow_history(tx)
        embedder = properties.get(tx.connection, properties.EMBEDDER)
        # The reindex stage changes rows in place, so they are all loaded anew, once, when it ends.
        awaits_reindex = (self._awaits_reindex or self._version is None) and bool(jobs.first(tx, "reindex", 1))
        reindexed = self._awaits_reindex and not awaits_reindex
        if self._version is None and (saved := index_files.load(tx)):
            self._restore(saved)
        if reindexed or (embedder != self._embedder and self._columns["vector"].shape[1]):
            self._reset()
        self._embedder, self._awaits_reindex, self._derived = embedder, awaits_reindex, {}
        after, through = tx.base_key + (self._version.counter if self._version else 0), tx.base_key + version.counter
        if self._version and self._version.epoch != version.epoch and passages.count(tx, after) < self.size:
            self._keep(np.isin(self._columns["key"][: self.size], passages.all_keys(tx)))
        start = self.size
        for batch in passages.outlines(tx, after, through):
            self._append(list(zip(*batch, strict=True)))
        if start < self.size:
            self._order(start)
        for passage_keys, matrix in vectors.between(tx, after, through):
            self._fit_vectors(tx, matrix)
            self._set_vectors(passage_keys, matrix)
        self._version, self._mark = version, _mark(tx, version)
        self._last_active, self._refreshed_at = tx.last_active(), time.monotonic()

    def _append(self, values: list[tuple[Any, ...]]) -> None:
        start, stop, columns = self.size, self.size + len(values[0]), self._columns
        new: dict[str, Any] = dict(zip((*_NUMBERS, *LABELS), values, strict=True))
        new |= {"previous": -1, "next": -1, "length": np.nan}
        for label in LABELS:
            codes = self._labels[label]
            # The mapping is replaced, not changed, because another thread may be iterating over it.
            if unseen := [value for value in dict.fromkeys(new[label]) if value not in codes]:
                codes = self._labels[label] = codes | {value: len(codes) + n for n, value in enumerate(unseen)}
                columns[label] = columns[label].astype(np.min_scalar_type(-len(codes)), copy=False)
            new[label] = list(map(codes.__getitem__, new[label]))
        if stop > len(columns["key"]):
            self._columns = columns = {
                name: index_files.with_room(column[:start], stop) for name, column in columns.items()
            }
        for name, value in new.items():
            columns[name][start:stop] = value
        self.size = stop

    def _order(self, start: int) -> None:
        """Puts the rows from `start` on into their sessions' chains, and into the order by event."""
        columns, stop = self._columns, self.size
        columns["previous"], columns["next"] = chaining.with_new_rows(columns, start, stop)
        event, earlier = columns["event"], columns["by_event"][:start]
        rows = start + np.argsort(event[start:stop], kind="stable")
        places = event[:start].searchsorted(event[rows], "right", earlier)
        if places[0] < start:
            columns["by_event"] = columns["by_event"].copy()
        first = places[0]
        columns["by_event"][first:stop] = np.insert(earlier[first:], places - first, rows)

    def _fit_vectors(self, tx: Tx, new: Vectors) -> None:
        """Makes the column of vectors when the first ones come, and turns it into signs when it has grown too large."""
        columns, held = self._columns, self._columns["vector"]
        if self._centre is not None:
            return
        if self.size * new.shape[1] > WHOLE_VECTOR_BYTES:
            spread = columns["key"][: self.size : self.size // SAMPLE + 1].tolist()
            self._centre = vector_math.centre_of(
                np.vstack([new[:1], *(each for _, each in vectors.of_passages(tx, spread))])
            )
            columns["vector"] = np.zeros((len(held), math.ceil(new.shape[1] / 8)), np.uint8)
            for start in range(0, len(held) if held.shape[1] else 0, SAMPLE):
                columns["vector"][start : start + SAMPLE] = vector_math.signs(
                    held[start : start + SAMPLE], self._centre
                )
        elif not held.shape[1]:
            columns["vector"] = np.zeros((len(held), new.shape[1]), np.int8)
        else:
            return
        # Earlier snapshots keep the old column, so they must not learn of vectors that are not in it.
        columns["length"] = columns["length"].copy()

    def _set_vectors(self, passage_keys: list[int], matrix: Vectors) -> None:
        rows, present = places_in(self._columns["key"][: self.size], np.array(passage_keys))
        matrix = matrix[present]
        self._columns["vector"][rows] = matrix if self._centre is None else vector_math.signs(matrix, self._centre)
        self._columns["length"][rows] = vector_math.lengths(matrix)

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        """Drops the other rows, and the labels that only they had."""
        old = {name: column[: self.size] for name, column in self._columns.items()}
        columns = {name: column[kept] for name, column in old.items()}
        columns |= {name: chaining.without_rows(old[name], kept) for name in ("previous", "next")}
        columns["by_event"] = np.argsort(columns["event"], kind="stable")
        for label, codes in self._labels.items():
            used = np.zeros(len(codes), np.bool_)
            used[0] = used[columns[label]] = True
            if not used.all():
                values = [value for value, code in codes.items() if used[code]]
                self._labels[label] = {value: code for code, value in enumerate(values)}
                columns[label] = (used.cumsum() - 1).astype(np.min_scalar_type(-len(values)))[columns[label]]
        self._columns, self.size = columns, len(columns["key"])
        self._drop_caches()


def _mark(tx: Tx, version: Version) -> object:
    return log.last_mark(tx, tx.base_key + version.counter) if is_sqlite(tx.connection) else None
