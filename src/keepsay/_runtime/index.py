"""One user's passages as numpy columns, kept in step with the store, so that ranking reads no rows."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from keepsay._models import calibration
from keepsay._store import jobs, passages, properties, vectors
from keepsay._store.database import is_sqlite
from keepsay._store.users import Tx, Version
from keepsay._store.vectors import Vectors

Rows = NDArray[np.intp]

# On PostgreSQL a process holds only a user's newest vectors, and pgvector scans the older ones.
RESIDENT_VECTORS = 250_000
REMOTE_NEAREST = 500
CACHED_TERMS = 2_000
# What Python's own objects take, in bytes: those of an empty index, and those of each term, label or session in it.
_INDEX_BYTES, _ITEM_BYTES = 8_000, 330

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
_COLUMNS = _NUMBERS | dict.fromkeys((*LABELS, "previous", "next"), np.int32) | {"slot": np.int32}


def quantize(unit_rows: NDArray[np.float32]) -> Vectors:
    """Each row scaled to fill the int8 range. Only directions matter, so the scale is not kept."""
    peak = np.maximum(np.abs(unit_rows).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(unit_rows * (127 / peak)), np.int8)


class Postings:
    """The rows of the terms that were last searched for, each with how many rows of the index it covers."""

    def __init__(self) -> None:
        self._terms: OrderedDict[str, tuple[Rows, int]] = OrderedDict()
        self.nbytes = 0

    def take(self, term: str) -> tuple[Rows, int]:
        if term not in self._terms:
            return np.empty(0, np.intp), 0
        rows, covered = self._terms.pop(term)
        self.nbytes -= rows.nbytes + _ITEM_BYTES
        return rows, covered

    def put(self, term: str, rows: Rows, covered: int) -> None:
        self.take(term)
        self._terms[term] = rows, covered
        self.nbytes += rows.nbytes + _ITEM_BYTES
        if len(self._terms) > CACHED_TERMS:
            self.take(next(iter(self._terms)))


@dataclass(frozen=True)
class Snapshot:
    """The passages as of one transaction, in order of their keys.

    `snapshot[name]` is a column: key, event, start, words, traits, first_day, last_day, reworded, at (microseconds),
    previous and next (rows in the session's order of time, or -1), slot (-1 with no vector in memory), or one of
    LABELS as a code.
    """

    tx: Tx
    index: "Index"
    embedder: str | None
    size: int
    columns: dict[str, NDArray[Any]]
    matrix: Vectors
    lengths: NDArray[np.float32]
    remote_through: int
    postings_cache: Postings = field(repr=False)
    scale: calibration.Scale = calibration.DEFAULT

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name][: self.size]

    def codes(self, label: str) -> dict[str | None, int]:
        """The code of each value of a label. None is 0."""
        return self.index.codes[label]

    def rows(self, passage_keys: Any) -> Rows:
        """The rows of those passages that are in this snapshot."""
        return _find(self["key"], np.asarray(passage_keys, np.int64))[0]

    def rows_holding(self, event_keys: Any, offsets: Any) -> Rows:
        """For each event key and offset in its text, the row of the passage that holds it, or -1."""
        events, wanted = np.unique(np.asarray(event_keys, np.int64), return_inverse=True)
        near = np.flatnonzero(np.isin(self["event"], events) & ~self["reworded"])
        if not len(near):
            return np.full(len(wanted), -1, np.intp)
        # One number orders both by event and by offset.
        starts = (np.searchsorted(events, self["event"][near]) << 32) + self["start"][near]
        order = np.argsort(starts)
        firsts = np.searchsorted(starts[order], wanted << 32)
        places = np.maximum(firsts, np.searchsorted(starts[order], (wanted << 32) + offsets, "right") - 1)
        rows = near[order[places.clip(max=len(near) - 1)]]
        return np.where(self["event"][rows] == events[wanted], rows, -1)

    def postings(self, term: str) -> Rows:
        """The rows that hold a term, ascending."""
        with self.index.lock:
            rows, covered = self.postings_cache.take(term)
        if covered < self.size:
            keys = self["key"]
            joined = passages.postings(self.tx, term, int(keys[covered]) - 1, int(keys[-1]))
            if joined:
                rows = np.concatenate([rows, self.rows(np.sort(np.fromstring(joined, np.int64, sep=",")))])
        with self.index.lock:
            self.postings_cache.put(term, rows, max(covered, self.size))
        return rows[: np.searchsorted(rows, self.size)]

    def similarities(self, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's calibrated cosine with a question's vector; NaN where the row has no vector yet."""
        scores = np.full(len(self.matrix) + 1, np.nan, np.float32)
        packed = quantize(query)
        if len(self.matrix):
            (products,) = _products(packed[None], self.matrix)
            np.divide(products, self.lengths * _lengths(packed[None]), out=scores[:-1])
        found = scores.take(np.minimum(self["slot"], len(self.matrix)))
        if self.remote_through and (far := vectors.nearest(self.tx, packed, self.remote_through, REMOTE_NEAREST)):
            rows, present = _find(self["key"], np.array([key for key, _ in far]))
            found[rows] = np.array([cosine for _, cosine in far])[present]
        return self.scale.of_question(found)

    def cosines(self, rows: Rows, others: Rows) -> NDArray[np.float32]:
        """Between each of some rows and each of the others; 0 where either has no vector in memory."""
        slots = self["slot"][rows], self["slot"][others]
        held = [(each >= 0) & (each < len(self.matrix)) for each in slots]
        left, right = slots[0][held[0]], slots[1][held[1]]
        found = np.zeros((len(rows), len(others)), np.float32)
        if len(left) and len(right):
            lengths = np.outer(self.lengths[left], self.lengths[right])
            found[np.ix_(*held)] = self.scale.of_passages(_products(self.matrix[left], self.matrix[right]) / lengths)
        return found


class Index:
    """One user's cache. It loads only what is new; earlier snapshots stay valid, since rows are only appended."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._reset(None)

    def _reset(self, embedder: str | None) -> None:
        self.codes: dict[str, dict[str | None, int]] = {label: {None: 0} for label in LABELS}
        self._embedder = embedder
        self._version: Version | None = None
        self._awaits_reindex = False
        self._columns = {name: np.empty(0, dtype) for name, dtype in _COLUMNS.items()}
        self._matrix: Vectors = np.empty((0, 0), np.int8)
        self._lengths = np.empty(0, np.float32)
        self._size = self._slots = self._remote_through = 0
        self._last_of_session: dict[int, int] = {}
        self._postings = Postings()

    @property
    def nbytes(self) -> int:
        arrays = self._matrix.nbytes + self._lengths.nbytes + sum(column.nbytes for column in self._columns.values())
        labels = sum(map(len, self.codes.values()))
        return _INDEX_BYTES + arrays + labels * _ITEM_BYTES + self._postings.nbytes

    def snapshot(self, tx: Tx) -> Snapshot:
        with self.lock:
            version = tx.version()
            if self._version is None or version > self._version:
                try:
                    self._refresh(tx, version)
                except BaseException:
                    self._reset(None)
                    raise
            size, columns = self._size, dict(self._columns)
            if self._version and version < self._version:  # Another thread has seen writes that this read cannot.
                size = int(np.searchsorted(columns["key"][:size], tx.base_key + version.counter, side="right"))
                columns |= {name: np.where(columns[name] < size, columns[name], -1) for name in ("previous", "next")}
            held = columns, self._matrix[: self._slots], self._lengths[: self._slots]
            return Snapshot(tx, self, self._embedder, size, *held, self._remote_through, self._postings)

    def _refresh(self, tx: Tx, version: Version) -> None:
        embedder = properties.get(tx.connection, properties.EMBEDDER)
        outgrown = not is_sqlite(tx.connection) and self._slots > 2 * RESIDENT_VECTORS
        # The reindex stage changes rows in place, so they are all loaded anew, once, when it ends.
        awaits_reindex = (self._awaits_reindex or self._version is None) and bool(jobs.first(tx, "reindex", 1))
        reindexed = self._awaits_reindex and not awaits_reindex
        if outgrown or reindexed or (embedder != self._embedder and self._slots):
            self._reset(embedder)
        self._embedder, self._awaits_reindex = embedder, awaits_reindex
        after = vectors_after = tx.base_key + (self._version.counter if self._version else 0)
        if self._version is None and not is_sqlite(tx.connection):
            vectors_after = vectors.key_before_newest(tx, RESIDENT_VECTORS)
            self._remote_through = vectors_after if vectors_after > after else 0
        if self._version and self._version.epoch != version.epoch:
            self._drop_removed(tx)
        through, linked = tx.base_key + version.counter, self._size
        for batch in passages.outlines(tx, after, through):
            self._append(list(zip(*batch, strict=True)))
        if linked < self._size:
            self._link(linked)
        for passage_keys, matrix in vectors.between(tx, vectors_after, through):
            self._append_vectors(passage_keys, matrix)
        self._version = version

    def _append(self, values: list[tuple[Any, ...]]) -> None:
        start, stop = self._size, self._size + len(values[0])
        new: dict[str, Any] = dict(zip((*_NUMBERS, *LABELS), values, strict=True))
        for label in LABELS:
            codes = self.codes[label]
            # The mapping is replaced, not changed, because another thread may be iterating over it.
            if unseen := [value for value in dict.fromkeys(new[label]) if value not in codes]:
                codes = self.codes[label] = codes | {value: len(codes) + n for n, value in enumerate(unseen)}
            new[label] = list(map(codes.__getitem__, new[label]))
        for name, column in self._columns.items():
            self._columns[name] = _with_room(column, stop)
            self._columns[name][start:stop] = new.get(name, -1)
        self._size = stop

    def _append_vectors(self, passage_keys: list[int], matrix: Vectors) -> None:
        keys = self._columns["key"][: self._size]
        rows, present = _find(keys, np.array(passage_keys))
        start, stop = self._slots, self._slots + len(rows)
        if not start:  # On the first load, allocate for all vectors at once to avoid copying.
            self._matrix = _with_room(matrix[:0].copy(), int((keys > self._remote_through).sum()))
        self._matrix, self._lengths = _with_room(self._matrix, stop), _with_room(self._lengths, stop)
        self._matrix[start:stop], self._lengths[start:stop] = matrix[present], _lengths(matrix)[present]
        self._columns["slot"][rows] = np.arange(start, stop)
        self._slots = stop

    def _drop_removed(self, tx: Tx) -> None:
        kept = np.flatnonzero(np.isin(self._columns["key"][: self._size], passages.all_keys(tx)))
        if len(kept) == self._size:
            return
        self._columns = {name: column[kept] for name, column in self._columns.items()}
        slots = self._columns["slot"]
        self._matrix, self._lengths = self._matrix[slots[slots >= 0]], self._lengths[slots[slots >= 0]]
        self._size, self._slots = len(kept), len(self._matrix)
        slots[slots >= 0] = np.arange(self._slots)
        self._postings = Postings()
        self._columns["previous"][:] = self._columns["next"][:] = -1
        self._link(0)

    def _link(self, start: int) -> None:
        """Chains the rows from `start` on into their sessions. A session that gets one out of order is sorted anew."""
        session, at, event, reworded = (self._columns[name] for name in ("session", "at", "event", "reworded"))
        rows = start + np.flatnonzero(~reworded[start : self._size])
        ends = self._last_of_session if start else {}
        tails = np.array([ends[code] for code in set(session[rows].tolist()) & ends.keys()], np.intp)

        def in_order(*parts: Rows) -> tuple[Rows, NDArray[np.bool_]]:
            """The rows by session and time, and whether each but the first goes on the session of the one before."""
            joined = np.concatenate(parts)
            joined = joined[np.lexsort((joined, event[joined], at[joined], session[joined]))]
            return joined, session[joined[1:]] == session[joined[:-1]]

        rows, same = in_order(tails, rows)
        # Copies, so that a snapshot never sees a link to a row beyond its end.
        previous, following = self._columns["previous"].copy(), self._columns["next"].copy()
        if len(disordered := session[rows[1:][same & (rows[1:] < start)]]):
            whole = np.flatnonzero(np.isin(session[:start], disordered) & ~reworded[:start])
            previous[whole] = following[whole] = -1
            rows, same = in_order(np.setdiff1d(whole, tails, assume_unique=True), rows)
        previous[rows[1:][same]], following[rows[:-1][same]] = rows[:-1][same], rows[1:][same]
        last = rows[np.append(~same, True)] if len(rows) else rows
        ends.update(zip(session[last].tolist(), last.tolist(), strict=True))
        self._columns["previous"], self._columns["next"], self._last_of_session = previous, following, ends


def _products(left: Vectors, right: Vectors) -> NDArray[np.float32]:
    """Dot products on one core. numpy would convert to floats and leave a pool of threads spinning."""
    return np.asarray(simsimd.cdist(left, right, "dot", out_dtype="float32"))


def _lengths(matrix: Vectors) -> NDArray[np.float32]:
    """Each row's length. Caching them makes a cosine one dot product instead of three."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float32)).clip(1e-9), np.float32)


def _find(ascending: NDArray[np.int64], wanted: NDArray[np.int64]) -> tuple[Rows, NDArray[np.bool_]]:
    """The places of the wanted values that are present, and which of them those are."""
    places = np.searchsorted(ascending, wanted)
    present = places < len(ascending)
    present[present] = ascending[places[present]] == wanted[present]
    return places[present], present


def _with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    grown = np.empty((length * 5 // 4 + 8, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
