"""The answer when there is no language model: the words that answer, and the messages that hold them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from keepsay._ask.choosing import answering
from keepsay._ask.citations import line
from keepsay._ask.questions import is_english_question, only_asks
from keepsay._ask.results import Answer
from keepsay._base.errors import ModelError
from keepsay._base.types import REFERENCE_LENGTH, Hit
from keepsay._extract.understanding import Understanding
from keepsay._graph.store import edges as edge_store
from keepsay._recall import search
from keepsay._recall.evidence import Query
from keepsay._recall.filters import Filters
from keepsay._recall.quote import as_data, date_notes
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.users import Tx

MAX_QUOTATIONS = 5
NOT_FOUND = "I don't have that in memory."
HEADING = "From memory, word for word (no language model wrote this):"

# A search reads this far, since stored questions match a question better than its answer does.
SEARCHED = 40
BEST_READ = 8
CORE_READ = 3


def quoted_answer(user_store: UserStore, query: Query, filters: Filters) -> Answer:
    return answer_and_words(user_store, query, filters)[0]


def answer_and_words(user_store: UserStore, query: Query, filters: Filters) -> tuple[Answer, str]:
    """With the words of its first hit that lead it, if any do."""
    understanding, note = user_store.runtime.understanding, None
    if understanding and understanding.can_answer and is_english_question(query.text):
        try:
            return _read(user_store, understanding, query, filters)
        except ModelError as error:
            note = f"These are the best matches, which may not answer the question. {error}"
    hits = _telling(search.search(user_store, query, filters, SEARCHED, relevant_only=True))
    return replace(_answer(user_store, query, hits[:MAX_QUOTATIONS], hits), note=note), ""


def _telling(hits: Sequence[Hit]) -> list[Hit]:
    """A question that gave a record tells something, whatever its form."""
    return [hit for hit in hits if hit.kinds or not only_asks(hit.text)]


def _read(user_store: UserStore, understanding: Understanding, query: Query, filters: Filters) -> tuple[Answer, str]:
    """Core memory is read as well, since "I'm 34" has nothing in common with a question about age."""
    found = _telling(search.search(user_store, query, filters, SEARCHED))
    hits = found[:BEST_READ]
    sources = {source for hit in hits for source in hit.sources}
    core = search.search(user_store, replace(query, kind="core"), filters, 2 * CORE_READ)
    hits += [hit for hit in core if sources.isdisjoint(hit.sources)][:CORE_READ]
    chosen = answering(query, hits, user_store.user, understanding.find_answers)
    # With two questions, as in a chat's "Where to? And why?", the words may answer the wrong one.
    words = chosen.words if query.text.count("?") < 2 else ""
    return _answer(user_store, query, chosen.hits[:MAX_QUOTATIONS], found, words), words


def _answer(user_store: UserStore, query: Query, hits: list[Hit], found: Sequence[Hit], words: str = "") -> Answer:
    """`words` of the first hit lead the answer. `found` may hold the causes of `hits`."""
    if not hits:
        return Answer(text=NOT_FOUND, hits=[], found=False, quoted=True)
    if query.question.intent == "why":
        for memory in (user_store, *user_store.shared):
            with memory.read() as tx:
                hits = _with_causes(tx, hits, found)[:MAX_QUOTATIONS]
    lines = [HEADING, *(line(hit, user_store.user) for hit in hits)]
    return Answer(text="\n".join([lead(hits[0], words), *lines] if words else lines), hits=hits, quoted=True)


def lead(hit: Hit, words: str) -> str:
    notes = [*date_notes(words, hit.at), f"said {hit.at:%Y-%m-%d}", *["outdated"] * hit.superseded]
    return as_data(f'"{words}" ({"; ".join(notes)}) [{hit.id[:REFERENCE_LENGTH]}]')


def _with_causes(tx: Tx, chosen: Sequence[Hit], found: Sequence[Hit]) -> list[Hit]:
    """The chosen hits, each followed by its stated causes, which share few words with the question and rank low."""
    hits = [*chosen, *(hit for hit in found if hit not in chosen)]
    place_of = {source: place for place, hit in reversed([*enumerate(hits)]) for source in hit.sources}
    events = {entry.key: place_of[entry.id] for entry in log.by_ids(tx, place_of).values()}
    passages = {each.key: events[each.event_key] for each in edge_store.extents(tx, "event_key", events)}
    causes = defaultdict(list)
    for edge in edge_store.causes_around(tx, passages):
        if edge.cause in passages and edge.effect in passages:
            causes[passages[edge.effect]].append(passages[edge.cause])
    order = dict.fromkeys(each for place in range(len(chosen)) for each in (place, *sorted(causes[place])))
    return [hits[place] for place in order]
