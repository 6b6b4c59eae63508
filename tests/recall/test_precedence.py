"""What records know about two hits decides their order, and shows in the explanation."""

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
