"""Finds the messages that say a fact again. Nothing links those of a transcript that was added from outside."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from itertools import islice

from keepsay._base.entries import Entry
from keepsay._store import log, passages
from keepsay._store.users import Tx
from keepsay._text.passages import sentences
from keepsay._text.secrets import PLACEHOLDER
from keepsay._text.words import terms

MAX_SENTENCES = 50
MAX_TERMS = 40
CANDIDATES = 500

_QUESTION_MARKS = ("?", "？", "؟")


def repeating(tx: Tx, texts: Iterable[str]) -> list[Entry]:
    """The messages that repeat a statement in these texts, in the order of the log. Their own are among them."""
    found = {
        entry.key: entry
        for fact in _facts(texts)
        for entry in _candidates(tx, fact)
        if entry.type == "message" and not entry.from_pack and _repeats(tx, entry, fact)
    }
    return [found[key] for key in sorted(found)]


def _facts(texts: Iterable[str]) -> set[frozenset[str]]:
    """The terms of each statement. One of a single word, such as "Thanks", counts only if there is no other."""
    said = (span.of(text) for text in texts for span in sentences(text))
    stated = (PLACEHOLDER.sub("", each) for each in said if not each.endswith(_QUESTION_MARKS))
    facts = {frozenset(terms(each)[:MAX_TERMS]) for each in islice(stated, MAX_SENTENCES)} - {frozenset()}
    return {fact for fact in facts if len(fact) > 1} or facts


def _candidates(tx: Tx, fact: frozenset[str]) -> Iterable[Entry]:
    """The events whose passages have the rarest of the fact's terms."""
    weights: defaultdict[int, float] = defaultdict(float)
    for term in fact:
        keys = passages.postings(tx, term, tx.base_key, tx.end_key).tolist()
        for key in keys:
            weights[key] += 1 / len(keys)
    best = passages.by_keys(tx, nlargest(CANDIDATES, weights, key=weights.__getitem__))
    return log.by_keys(tx, {passage.event_key for passage in best.values()}).values()


def _repeats(tx: Tx, entry: Entry, fact: frozenset[str]) -> bool:
    """A statement needs more than half of the fact's terms, and a question all of them."""
    stated: set[str] = set()
    for sentence in (span.of(entry.text) for span in sentences(entry.text)):
        shared, asks = fact.intersection(terms(sentence)), sentence.endswith(_QUESTION_MARKS)
        if shared == fact or (not asks and 2 * len(shared) > len(fact)):
            return True
        stated |= set() if asks else shared
    if entry.role != "assistant" or not stated:
        return False
    # An assistant leans on the message before: "It's Biscuit" completes "What is my cat called?".
    before = fact.intersection(term for each in log.before(tx, entry, 1) for term in terms(each.text))
    return before == fact or (not stated <= before and 2 * len(stated | before) > len(fact))
