"""What records know about two hits decides their order, and shows in the explanation."""

from datetime import date

import pytest

SAID = {
    "2021-02-01": "I live in Rome.",
    "2022-02-01": "I moved to Oslo.",
    "2022-03-01": "My sister Ines lives in Lyon.",
    "2023-01-01": "The capital of Zembla is Onhava. The capital of Ruritania is Strelsau.",
    "2023-02-01": "The capital of Zembla is Kobaltana.",
    "2023-03-01": "My rent is £850 a month.",
    "2023-04-01": "Rent's gone up to £920.",
}
QUESTIONS = ("Rome", "Where do I live?", "Where did I live before Oslo?", "Where did I live in 2021?", "Zembla", "rent")


@pytest.fixture
def told(real_memory):
    real_memory.add_many({"text": text, "at": at} for at, text in SAID.items())
    real_memory.consolidate()
    return real_memory


def check_scores(memory, seen):
    for question in QUESTIONS:
        for kind in (None, "event", "core", "semantic", "topic"):
            hits = memory.search(question, kind=kind, explain=True)
            scores = [hit.score for hit in hits]
            assert scores == sorted(scores, reverse=True)
            assert [sum(hit.explanation.signals.values()) for hit in hits] == pytest.approx(scores)
            assert scores == [hit.score for hit in memory.search(question, kind=kind)]
            seen.update(*(hit.explanation.signals for hit in hits))


def test_hits_are_in_the_order_of_their_scores_and_signals_add_up_to_them(told):
    seen = set()
    check_scores(told, seen)
    told.restore(told.search("Rome", kind="core", until="2021-03-01")[0].id)
    check_scores(told, seen)
    assert {"words", "meaning", "current", "held then", "restored"} <= seen


@pytest.mark.parametrize(
    ("question", "answer"),
    [("Where do I live?", "Oslo"), ("Where does my sister live?", "Lyon"), ("Where did I live in 2021?", "Rome")],
)
def test_the_first_hit_is_about_the_right_person_and_time(told, question, answer):
    assert answer in told.search(question)[0].text


def test_what_the_user_said_of_themselves_goes_above_the_like_of_another(real_memory):
    real_memory.add("I'm a nurse at St Mary's.", at="2024-01-01")
    real_memory.add("Bo works at Tesco.", at="2024-01-02")
    real_memory.consolidate()
    assert "nurse" in real_memory.search("Where do I work?")[0].text
    assert "Tesco" in real_memory.search("Where does Bo work?")[0].text


@pytest.mark.parametrize(
    ("question", "answer", "rival"),
    [
        ("Where do I live?", "I moved to Oslo.", "My sister lives in Lyon."),
        ("Where do I work?", "I started at Globex on Monday.", "My brother Sam works at Tesco."),
        ("What car do I drive?", "I bought a Volvo.", "Dad drives a red car."),
        ("Where do I meet Dad?", "Dad meets me at the station.", "I get on well with my dad."),
        ("How do I deploy?", "The team deploys with make release.", "I use Vim on a Mac."),
        ("When do I pay rent?", "We pay rent on the first.", "I live in a flat."),
    ],
)
def test_a_question_about_the_user_is_not_answered_with_someone_else_or_with_any_fact_of_theirs(
    real_memory, question, answer, rival
):
    real_memory.add_many([{"text": answer, "at": "2024-01-01"}, {"text": rival, "at": "2024-02-01"}])
    real_memory.consolidate()
    assert real_memory.search(question)[0].text == answer


@pytest.mark.parametrize("day", ["2024-03-01", date(2024, 3, 1)])
def test_as_of_a_date_includes_that_day_in_the_users_zone(file_memory, day):
    file_memory.profile(timezone="Asia/Tokyo")
    file_memory.add("The kiln cracked.", at="2024-03-01T23:30")
    file_memory.add("The kiln is mended.", at="2024-03-02T00:00")
    assert [hit.text for hit in file_memory.search("kiln", as_of=day)] == ["The kiln cracked."]
    assert file_memory.search("kiln", as_of="2024-03-01T00:00") == []
