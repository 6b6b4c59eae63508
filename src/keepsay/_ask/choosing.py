"""What the answerer is shown of each hit, and which hits answer the question by its odds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from keepsay._base.types import Hit
from keepsay._extract.answerer import AnswerOdds, Asked
from keepsay._recall.evidence import Query
from keepsay._recall.question import Question
from keepsay._recall.quote import excerpt
from keepsay._text.passages import sentences
from keepsay._text.words import terms

MESSAGE_TOKENS = 90
QUESTION_WORDS = 40

# In log odds, fitted on the development part of `benchmarks.refusals`.
MAY_ANSWER = -0.75
ANSWERS = 0.5
CERTAIN = 2.0
AS_GOOD = 1.2
COST_OF_A_PLACE = 0.15
COST_OF_THE_WRONG_TIME = 2.0

CLEAR_SPAN = 0.4
UNSURE_QUOTATIONS = 3
OTHERS_READ = 3
SENTENCES_READ = 3

Answerer = Callable[[Sequence[Asked]], list[AnswerOdds]]


class Chosen(NamedTuple):
    """`words` are those of the first hit that answer, if the answer is that short and that sure."""

    hits: list[Hit]
    words: str = ""


def answering(query: Query, hits: Sequence[Hit], user: str, answerer: Answerer) -> Chosen:
    """No hits if none may answer. `hits` are in the order of the search."""
    question = " ".join(query.text.split()[-QUESTION_WORDS:])
    messages = (excerpt(hit.text, query.question.subject_terms, MESSAGE_TOKENS).of(hit.text) for hit in hits)
    asked = [Asked(question, _speaker(query, hit, user), text) for hit, text in zip(hits, messages, strict=True)]
    findings = answerer(asked)
    if all(_score(*each) < MAY_ANSWER for each in enumerate(findings)):
        for place, (sentence, finding) in _answering_sentences(query.question, asked, answerer).items():
            asked[place], findings[place] = sentence, finding
    best = max((_score(*each) for each in enumerate(findings)), default=MAY_ANSWER)
    if best >= MAY_ANSWER and _best_if_said_by_the_named(query, asked, answerer) > max(best, ANSWERS):
        return Chosen([])
    return _choose(query.question, hits, asked, findings)


def _score(place: int, finding: AnswerOdds) -> float:
    return finding.log_odds - COST_OF_A_PLACE * place


def _answering_sentences(
    question: Question, asked: Sequence[Asked], answerer: Answerer
) -> dict[int, tuple[Asked, AnswerOdds]]:
    """By their message's place, the sentences that surely answer when they are read alone.

    A sentence about someone else can lead the answerer to take the whole message for being about them.
    """
    alone: dict[int, Asked] = {}
    for place, each in enumerate(asked):
        parts = [span.of(each.message) for span in sentences(each.message)]
        shared = {part: len(question.subject_terms.intersection(terms(part))) for part in parts}
        if len(parts) > 1 and any(shared.values()) and len(alone) < SENTENCES_READ:
            alone[place] = each._replace(message=max(parts, key=shared.__getitem__))
    read = zip(alone, answerer([*alone.values()]) if alone else [], strict=True)
    return {place: (alone[place], finding) for place, finding in read if _score(place, finding) >= CERTAIN}


def _best_if_said_by_the_named(query: Query, asked: Sequence[Asked], answerer: Answerer) -> float:
    """How well the words of other speakers would answer, had the one whom the question names said them.

    If better than that person's own, the question has mixed up who said what.
    """
    named = {each.speaker for each in asked if _is_named(query, each.speaker)}
    if len(named) != 1:
        return MAY_ANSWER
    (name,) = named
    others = [place for place, each in enumerate(asked) if each.speaker != name][:OTHERS_READ]
    swapped = [
        Asked(question, name, message.replace(name, speaker))
        for question, speaker, message in (asked[place] for place in others)
    ]
    return max(map(_score, others, answerer(swapped)), default=MAY_ANSWER)


def _choose(question: Question, hits: Sequence[Hit], asked: Sequence[Asked], findings: Sequence[AnswerOdds]) -> Chosen:
    """Of hits that answer a question about the present equally well, the search knows best which is current."""
    scores = {place: _score(place, each) for place, each in enumerate(findings)}
    ranks = {place: score - _cost_of_time(question, hits[place]) for place, score in scores.items()}
    places = sorted((place for place in scores if scores[place] >= MAY_ANSWER), key=lambda place: -ranks[place])
    sure = [place for place in places if scores[place] >= ANSWERS]
    if not sure:
        return Chosen([hits[place] for place in places[:UNSURE_QUOTATIONS]])
    if question.wants_many and len(sure) > 1:
        return Chosen([hits[place] for place in sure])
    best = sure[0]
    if question.seeks_latest:
        best = min(place for place in sure if ranks[place] >= ranks[best] - AS_GOOD)
    if hits[best].superseded and not question.past:  # What replaced it may name no new value: "I quit."
        later = [hit for hit in hits[:UNSURE_QUOTATIONS] if hit.at > hits[best].at and not hit.superseded]
        return Chosen([hits[best], *later[:1]])
    _, span, span_odds = findings[best]
    is_clear = span_odds >= CLEAR_SPAN and scores[best] >= CERTAIN
    return Chosen([hits[best]], span.of(asked[best].message) if span and is_clear else "")


def _cost_of_time(question: Question, hit: Hit) -> float:
    is_wrong = not hit.superseded if question.seeks_former else hit.superseded and not question.past
    return COST_OF_THE_WRONG_TIME * is_wrong


def _speaker(query: Query, hit: Hit, user: str) -> str:
    """The user is "Me", unless the question names them. With no name in the profile, any speaker may be the user."""
    if hit.role == "assistant":
        return hit.speaker or "Assistant"
    if hit.user not in (None, user):
        return hit.speaker or "Colleague"
    names = query.profile.names
    if not hit.speaker or any(terms(hit.speaker)[:1] == terms(name)[:1] for name in names):
        return next((name for name in names if _is_named(query, name)), "Me")
    return "Me" if query.question.about_me and not names else hit.speaker


def _is_named(query: Query, name: str) -> bool:
    return bool(query.question.terms.intersection(terms(name)[:1]))
