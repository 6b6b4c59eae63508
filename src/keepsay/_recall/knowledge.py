"""What records add to a search: kinds, merged repeats, and which statements are outdated."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from keepsay._index import View
from keepsay._recall.evidence import Evidence, Query, Ranked
from keepsay._store.users import Tx


def rows_of_kind(view: View, query: Query) -> NDArray[np.bool_]:
    """The rows that can give a hit of the kind asked for."""
    return np.ones(view.size, np.bool_)


def informed(
    view: View, query: Query, evidence: list[Evidence], fetch: Callable[[Sequence[Ranked]], list[Evidence]]
) -> list[Evidence]:
    """The evidence in its final order. `fetch` reads further passages, and leaves out those that filters exclude."""
    return evidence


def core_lines(tx: Tx, query: Query) -> list[str]:
    return []
