import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay._extract.claims import MAX_CLAIMS_PER_EVENT, Claim
from tests.extract.rules.reading import claims, only

PIECES = [
    *"""I my we is was not moved to from live in at the of and , . ? : " ' ( ``` 1. 2. 3 Rome Bo's sister use
    Friday it she prefer - 東京 switched favorite name meeting have a Just How""".split(),  # noqa: SIM905
    "\n",
]


@pytest.mark.parametrize(
    ("said", "goal"),
    [
        ("How to make tea:\n1. Boil water\n2. Add leaves", "How to make tea"),
        ("Steps to make tea: 1. Boil water. 2. Add leaves.", "How to make tea"),
        ("My tea routine:\n- Boil water\n- Add leaves", "Ana's tea routine"),
        ("To make tea, first Boil water, then Add leaves.", "How to make tea"),
    ],
)
def test_a_step_list_is_a_procedure(said, goal):
    claim = only(said)
    assert (claim.kind, claim.fields["goal"]) == ("procedural", goal)
    assert claim.fields["steps"] == ["Boil water", "Add leaves"]


def test_an_assistants_list_is_a_procedure_only_if_it_says_what_for():
    steps = "\n\n1. **Unplug the kettle**:\n   - Let it cool.\n2. **Add vinegar**"
    taught = only("Sure! Here are the steps to descale your kettle:" + steps, role="assistant")
    assert taught.text == "How to descale the kettle: 1. Unplug the kettle. 2. Add vinegar."
    assert claims("Here are some thoughts:" + steps, role="assistant") == []


def test_a_long_paste_is_a_resource_and_its_author_is_not_the_owner():
    claim = only("A winter abroad\n\nI live in Tromsø. " + "Snow fell on and on. " * 200)
    assert (claim.kind, claim.fields["title"]) == ("resource", "A winter abroad")


def test_an_event_gives_a_bounded_number_of_claims():
    register = "".join(f"The owner of Plot{number} is Bo. " for number in range(300_000))
    assert len(claims(register, type="document")) == MAX_CLAIMS_PER_EVENT


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join) | st.text(max_size=60))
def test_any_text_gives_claims_that_point_into_it_and_survive_json(said):
    for claim in claims(f"I live in Rome. {said}"):
        assert 0 <= claim.span.start < claim.span.end <= len(f"I live in Rome. {said}")
        assert Claim.from_json(json.loads(json.dumps(claim.to_json()))) == claim
