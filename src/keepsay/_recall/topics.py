"""Search for topics: each ranks where its best evidence does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from keepsay._base.types import Hit
from keepsay._recall.evidence import Evidence
from keepsay._records.store import records
from keepsay._store.users import Tx
from keepsay._topics import store as topic_store

EVIDENCE_PER_TOPIC = 10


def topic_hits(tx: Tx, query: str, evidence: Sequence[Evidence]) -> list[Hit]:
    """A hit's text is the title, the summary and the best quotation. A topic that the query names comes first."""
    stated = defaultdict(list)
    for row in records.by(tx, "event_key", (each.entry.key for each in evidence)):
        stated[row.event_key].append(row)
    filings = topic_store.filings_by(tx, "record_id", (row.record_id for rows in stated.values() for row in rows))
    homes = {each.record_id: each.topic_key for each in filings}
    found: defaultdict[int, list[Hit]] = defaultdict(list)
    for each in evidence:
        for row in stated[each.entry.key]:
            if row.record_id in homes and row.start < each.passage.stop and each.passage.start < row.stop:
                found[homes[row.record_id]].append(each.hit)
    shelves, named = topic_store.by_keys(tx, found), topic_store.named(tx, [query]).get(query)
    hits = []
    for key in sorted(found, key=lambda key: shelves[key] != named):
        shelf, best = shelves[key], found[key][0]
        text = "\n".join(filter(None, [shelf.title, shelf.summary, best.text + " (outdated)" * best.superseded]))
        sources = tuple(dict.fromkeys(source for hit in found[key] for source in hit.sources))
        hits.append(
            replace(
                best, id=shelf.id, kind="topic", text=text, sources=sources, superseded=False, kinds=(), speaker=None
            )
        )
    return hits
