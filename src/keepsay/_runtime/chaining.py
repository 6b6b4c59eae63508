"""Links each passage to the one before and after it in its session, in order of time. -1 is no link."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Links = NDArray[np.int32]


def with_new_rows(columns: Mapping[str, NDArray[Any]], start: int, stop: int) -> tuple[Links, Links]:
    """`previous` and `next` with these rows chained in. A session that gets one out of order is sorted anew."""
    session, at, event, reworded = (columns[name] for name in ("session", "at", "event", "reworded"))
    # Copies, so that a snapshot never sees a link to a row beyond its end.
    previous, following = columns["previous"].copy(), columns["next"].copy()
    rows = start + np.flatnonzero(~reworded[start:stop])
    tails = np.flatnonzero((following[:start] < 0) & ~reworded[:start])
    tails = tails[np.isin(session[tails], session[rows], kind="table")]

    def in_order(*parts: Rows) -> tuple[Rows, NDArray[np.bool_]]:
        """The rows by session and time, and whether each but the first goes on the session of the one before."""
        joined = np.concatenate(parts)
        joined = joined[np.lexsort((joined, event[joined], at[joined], session[joined]))]
        return joined, session[joined[1:]] == session[joined[:-1]]

    rows, same = in_order(tails, rows)
    if len(disordered := session[rows[1:][same & (rows[1:] < start)]]):
        whole = np.flatnonzero(np.isin(session[:start], disordered) & ~reworded[:start])
        previous[whole] = following[whole] = -1
        rows, same = in_order(np.setdiff1d(whole, tails, assume_unique=True), rows)
    previous[rows[1:][same]], following[rows[:-1][same]] = rows[:-1][same], rows[1:][same]
    return previous, following


def without_rows(links: Links, kept: NDArray[np.bool_]) -> Links:
    """The kept rows' links, which now pass over the other rows, and count only kept ones."""
    links = links.copy()
    broken = np.flatnonzero((links >= 0) & ~kept[links])
    while len(broken):
        links[broken] = links[links[broken]]
        broken = broken[(links[broken] >= 0) & ~kept[links[broken]]]
    return np.append(kept.cumsum() - 1, -1).astype(np.int32)[links[kept]]
