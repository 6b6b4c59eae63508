"""Search for topics: each ranks where its best evidence does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from keepsay._base.types import Hit
from keepsay._recall.evidence import Evidence, with_signal
from keepsay._recall.precedence import MARGIN
from keepsay._store.users import Tx
from keepsay._topics.store import topics as topic_store

EVIDENCE_PER_TOPIC = 10


def topic_hits(tx: Tx, query: str, evidence: Sequence[Evidence]) -> list[Hit]:
    """A hit's text is the title, the summary and the best quotation. A topic that the query names comes first."""
    filings = topic_store.filings_by(tx, "record_id", (row.record_id for each in evidence for row in each.statements))
    homes = {each.record_id: each.topic_key for each in filings}
    found: defaultdict[int, list[Hit]] = defaultdict(list)
    for each in evidence:
        for row in each.statements:
            if row.record_id in homes:
                found[homes[row.record_id]].append(each.hit)
    shelves, named = topic_store.by_keys(tx, found), topic_store.named(tx, [query]).get(query)
    hits = []
    for key in found:
        shelf, best = shelves[key], found[key][0]
        if shelf == named:
            best = with_signal(best, "named topic", evidence[0].hit.score - best.score + MARGIN)
        text = "\n".join(filter(None, [shelf.title, shelf.summary, best.text + " (outdated)" * best.superseded]))
        sources = tuple(dict.fromkeys(source for hit in found[key] for source in hit.sources))
        hits.append(
            replace(
                best, id=shelf.id, kind="topic", text=text, sources=sources, superseded=False, kinds=(), speaker=None
            )
        )
    return sorted(hits, key=lambda hit: -hit.score)
