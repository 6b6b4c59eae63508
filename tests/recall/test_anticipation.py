"""What a request or a remark brings back though it asks for nothing, and what an unrelated message does not."""

import numpy as np
import pytest

from keepsay import Memory
from keepsay._models.embedder import DEFAULT_EMBEDDER, open_embedder

IN_PASSING = "I can't stand horror films."
SAID = [
    f"The quarterly figures are due on Friday and the spreadsheet keeps crashing. {IN_PASSING} "
    "Could you show me how a pivot table groups invoices by month and by supplier?",
    "I get seasick very easily.",
    *(f"The {thing} in the hallway was replaced on Monday." for thing in ("lamp", "rug", "mirror", "radiator")),
]


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("told") / "memory.db", "default", "none", background=False) as memory:
        memory.add_many({"text": text, "session": n} for n, text in enumerate(SAID))
        memory.consolidate()
        yield memory


def quoted(memory, message):
    *system, _ = memory.augment([{"role": "user", "content": message}])
    return [line for each in system for line in each["content"].splitlines() if line.startswith("[")]


def test_a_fact_said_in_passing_is_found_by_its_own_meaning_and_the_hit_is_its_message(told):
    hits = told.search("Which scary movies do I avoid?", explain=True)
    assert (hits[0].text, hits[0].explanation.relevant) == (SAID[0], True)
    assert IN_PASSING not in [hit.text for hit in hits]


@pytest.mark.parametrize(
    ("request_", "fact"),
    [("What should we watch tonight?", "horror"), ("Plan a week in Croatia's islands.", "seasick")],
)
def test_a_request_brings_what_should_shape_the_reply(told, request_, fact):
    assert fact in told.search(request_)[0].text
    assert any(fact in line for line in quoted(told, request_))


def test_general_knowledge_brings_no_passage_though_one_shares_its_subject(told):
    assert quoted(told, "How does a mirror reflect light?") == []
    assert any("mirror" in line for line in quoted(told, "When did we get the mirror?"))


class Narrow:
    """The default embedder with all of its cosines squeezed into the top quarter, as e5's are."""

    name = "narrow"

    def __init__(self):
        self.inner, self.count = open_embedder(DEFAULT_EMBEDDER), 0

    def embed(self, texts, *, query=False):
        self.count += len(texts)
        return np.pad(self.inner.embed(texts), ((0, 0), (0, 1)), constant_values=3**0.5)


def test_the_bar_follows_the_embedder_whose_scale_is_measured_once(open_memory, store):
    first, second = Narrow(), Narrow()
    open_memory(store, embedder=first).add_many(
        {"text": text, "session": text} for text in ("The boiler was serviced.", "The tulips are out.")
    )
    for embedder in (first, second):
        memory = open_memory(store, embedder=embedder)
        assert ["boiler" in line for line in quoted(memory, "heating maintenance")] == [True]
        assert quoted(memory, "Who won the cup final?") == []
    assert second.count == 2
