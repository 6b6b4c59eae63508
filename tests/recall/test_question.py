from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay._recall.question import Landmark, read_question
from keepsay._text.words import terms

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Why did Ana move?", "why"),
        ("What made Bo give up the piano?", "why"),
        ("What causes has Bo supported?", "list"),
        ("When did I start at Acme?", "when"),
        ("How long have we had the cat?", "when"),
        ("How many weeks passed between the two trips?", "when"),
        ("What did Bo say when he left?", "related"),
        ("How many concerts have I been to?", "count"),
        ("Which books has Ines recommended?", "list"),
        ("List my open projects", "list"),
        ("Tell me about Ines", "entity"),
        ("Who is Ines Costa?", "entity"),
        ("Ines Costa", "entity"),
        ("Where does Ana live?", "current"),
        ("What’s my dentist’s name?", "current"),
        ("What did Elise do for New Year?", "related"),
        ("kayak rental", "related"),
    ],
)
def test_intent(text, intent):
    assert read_question(text, NOW).intent == intent


@pytest.mark.parametrize(
    ("text", "past"),
    [("Where did I use to live?", True), ("What is my previous address?", True), ("Where do I live?", False)],
)
def test_a_question_about_the_past_does_not_ask_for_the_current_value(text, past):
    question = read_question(text, NOW)
    assert (question.past, question.intent == "current") == (past, not past)


def test_a_date_gives_a_window_and_an_event_gives_a_landmark():
    (window,) = read_question("What did I cook in March?", NOW).windows
    assert (window.since, window.until) == (datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 4, 1, tzinfo=UTC))
    assert read_question("Where did I work before I moved?", NOW).landmark == Landmark("before", "i moved")
    assert read_question("Where did I work before March 2020?", NOW).landmark is None


@given(st.text())
def test_any_text_can_be_read(text):
    assert read_question(text, NOW).subject_terms <= set(terms(text))


@pytest.mark.parametrize(
    ("text", "purpose"),
    [
        ("Where should we eat tonight?", "request"),
        ("Book me a table for two.", "request"),
        ("What did you recommend for the leak?", "look-up"),
        ("Where do I live?", "look-up"),
        ("my dentist", "look-up"),
        ("In what order did I visit them?", "survey"),
        ("Summarise the kitchen project", "survey"),
        ("How is the kitchen coming along?", "survey"),
        ("How is my sister going to get here?", "look-up"),
        ("Where is the summary that Bo sent?", "look-up"),
        ("I ended up staying late at the office again.", "remark"),
    ],
)
def test_the_purpose_is_read_from_the_wording(text, purpose):
    assert read_question(text, NOW).purpose == purpose


@pytest.mark.parametrize(
    ("survey", "subject"),
    [
        ("Could you give me a quick overview of the kitchen project? Keep it short.", "kitchen project"),
        ("In what order did we discuss the suppliers in our earlier chats?", "suppliers"),
        ("Catch me up on the lease. I mean the one in Leeds.", "lease mean one Leeds"),
        ("I need a kitchen renovation timeline", "need kitchen renovation timeline"),
        ("Summarise", "summarise"),
    ],
)
def test_a_survey_is_matched_by_its_subject(survey, subject):
    assert read_question(survey, NOW).terms == set(terms(subject))
