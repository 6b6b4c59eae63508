"""Right proposals are kept however they are worded, and wrong ones can be listed. These use the real embedder."""

import pytest

from tests.extract.llm.scripts import NOTHING, fact, proposing, replies
from tests.support.llm import ScriptedLLM

RIGHT = [
    ("swimming is thursdays now not tuesdays", "", "Ana swims on Thursdays.", "thursdays"),
    ("no worries, we're on the enterprise plan btw", "", "Ana's company uses the Enterprise plan.", "enterprise"),
    ("turned 35 today", "", "Ana is 35 years old.", "35"),
    ("I'm allergic to nuts, can you suggest a cake?", "I'm allergic to nuts", "Ana has a nut allergy.", "nuts"),
    ("I'm allergic to figs, can you suggest a cake?", "", "Ana has a fig allergy.", "figs"),
    (
        "Any gift ideas for my wife who loves pottery?",
        "my wife who loves pottery",
        "Ana's wife loves pottery.",
        "pottery",
    ),
    ("sold the fiesta, got a used nissan leaf", "", "Ana drives a second-hand Nissan Leaf.", "nissan leaf"),
    ("finally handed in my notice at the bank", "", "Ana has resigned from her banking job.", "resigned"),
    ("choir moved to thurs, it costs 1,200 a year", "", "Ana's choir is on Thursday and costs 1200.", "thurs"),
]


def test_a_right_proposal_is_kept_in_any_wording(open_memory):
    proposals = [
        fact(quote or said, text, f"matter {number}", value, event=number)
        for number, (said, quote, text, value) in enumerate(RIGHT, 1)
    ]
    memory = open_memory(user="Ana", llm=proposing(core=proposals), embedder=None, instructions="Keep every fact.")
    memory.add_many({"text": said, "session": said} for said, *_ in RIGHT)
    memory.consolidate()
    assert memory.dropped_proposals() == []
    assert {text for _, _, text, _ in RIGHT} <= {record.text for record in memory.records()}


def test_a_wrong_one_is_listed_with_its_reason_until_something_is_forgotten(store, open_memory):
    wrong = [
        fact("I moved to Oslo", "Ana has a heart condition.", "health", "heart condition"),
        fact("I moved to Oslo", "Ana moved to Oslo with Bo.", "home", "Oslo"),
    ]
    memory = open_memory(store, "Ana", proposing(core=wrong), embedder=None)
    event = memory.add("I moved to Oslo.")
    memory.consolidate()
    assert [(each.event, each.text, each.reason, each.detail) for each in memory.dropped_proposals()] == [
        (event.id, wrong[0]["text"], "unsupported", "The event does not speak of this."),
        (event.id, wrong[1]["text"], "unsupported", "The event does not name Bo."),
    ]
    assert memory.for_user("bo").dropped_proposals() == []
    memory.forget(memory.add("Something else.").id)
    assert memory.dropped_proposals() == []


@pytest.mark.parametrize(
    ("said", "first"),
    [
        ("My rent is 850 a month.", [fact("rent is 850", "Ana pays 850 in rent.", "housing cost", "850")]),
        ("My rent is 850 a month.", []),
        ("I pay 850 to the landlord.", [fact("I pay 850", "Ana pays 850 in rent.", "housing cost", "850")]),
    ],
)
def test_no_built_in_record_outlives_a_fact_that_the_model_replaced(open_memory, said, first, monkeypatch):
    # The built-in judge would see this change for itself.
    monkeypatch.setattr("keepsay._records.compare.pairs_for", lambda *_: [])

    def replacing(request):
        lines = [line for line in request.messages[0].text.splitlines() if line.startswith('{"known"')]
        number = next(n for n, line in enumerate(lines, 1) if ("Ana pays" if first else "850") in line)
        return {"core": [fact("it's 920", "Ana pays 920 in rent.", "cost", "920", relation="replaces", known=number)]}

    memory = open_memory(
        user="Ana", llm=ScriptedLLM(**replies() | {"Proposals": [NOTHING | {"core": first}, replacing]})
    )
    for text, at in ((said, "2026-01-01"), ("Letter from the agency: from June it's 920.", "2026-05-01")):
        memory.add(text, at=at)
        memory.consolidate()
    assert [record.text for record in memory.records()] == ["Ana pays 920 in rent."]
