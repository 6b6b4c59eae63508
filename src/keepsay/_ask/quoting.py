"""The answer when there is no language model: the best evidence, as it was said."""

from collections import defaultdict
from collections.abc import Sequence

from keepsay._ask.citations import line
from keepsay._ask.results import Answer
from keepsay._base.types import Hit
from keepsay._graph.store import edges as edge_store
from keepsay._recall import search
from keepsay._recall.evidence import Query
from keepsay._recall.filters import Filters
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.passages import sentences
from keepsay._text.traits import QUESTION_BY_WORD_ORDER

CONTEXT_TOKENS = 2000
MAX_QUOTATIONS = 5
NOT_IN_MEMORY = "Memory does not hold the answer."
HEADING = "From memory, word for word (no language model wrote this):"


def quoted_answer(user_store: UserStore, query: Query, filters: Filters) -> Answer:
    relevant = search.context(user_store, query, filters, CONTEXT_TOKENS, relevant_only=True).hits
    if query.question.intent == "why":
        for memory in (user_store, *user_store.shared):
            with memory.read() as tx:
                relevant = _with_causes(tx, relevant)
    hits = [hit for hit in relevant if not only_asks(hit.text)][:MAX_QUOTATIONS]
    text = "\n".join([HEADING, *(line(hit, user_store.user) for hit in hits)]) if hits else NOT_IN_MEMORY
    return Answer(text=text, hits=hits, found=bool(hits), quoted=True)


def only_asks(text: str) -> bool:
    said = (sentence.of(text) for sentence in sentences(text))
    return all(each.endswith(("?", "？", "؟")) or QUESTION_BY_WORD_ORDER.match(each) for each in said)


def _with_causes(tx: Tx, hits: Sequence[Hit]) -> list[Hit]:
    """The same hits, each followed by its stated causes, which share few words with the question and rank low."""
    place_of = {source: place for place, hit in enumerate(hits) for source in hit.sources}
    events = {entry.key: place_of[entry.id] for entry in log.by_ids(tx, place_of).values()}
    passages = {each.key: events[each.event_key] for each in edge_store.extents(tx, "event_key", events)}
    causes = defaultdict(list)
    for edge in edge_store.causes_around(tx, passages):
        if edge.cause in passages and edge.effect in passages:
            causes[passages[edge.effect]].append(passages[edge.cause])
    order = dict.fromkeys(each for place in range(len(hits)) for each in (place, *sorted(causes[place])))
    return [hits[place] for place in order]
