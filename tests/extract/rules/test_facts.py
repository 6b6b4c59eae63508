from datetime import datetime

import pytest

from keepsay._base.types import Profile
from keepsay._extract.claims import OWNER, Batch, key_of
from keepsay._extract.rules import propose, read_statement
from tests.extract.rules.reading import ANA, claims, entry, only, slot


@pytest.mark.parametrize(
    ("said", "kind", "text"),
    [
        ("I live in Rome.", "core", "Ana lives in Rome."),
        ("btw i'm allergic to peanuts", "core", "Ana is allergic to peanuts."),
        ("Wow, thanks! I’ve got a cat.", "semantic", "Ana has got a cat."),
        ("I'm 35, how do I start running?", "core", "Ana is 35."),
        ("I took my bike to Lyon.", "episodic", "Ana took their bike to Lyon."),
        ("We went camping in Wales.", "episodic", "Ana and others went camping in Wales."),
        ('I read "My Name Is Red".', "episodic", 'Ana read "My Name Is Red".'),
        ("Just adopted a greyhound!", "episodic", "Ana just adopted a greyhound."),
        ("Finally got the keys to the flat.", "episodic", "Ana finally got the keys to the flat."),
        ("Hi, I'm Ana.", "core", "The user is Ana."),
        ("When I travel, I use a backpack.", "semantic", "When Ana travels, they use a backpack."),
        ("The wifi name is bluebird.", "semantic", "The wifi name is bluebird."),
        ("My email is ana@example.org", "vault", "Ana's email is ana@example.org."),
        ("Never use emojis.", "core", 'Ana gave a standing instruction: "Never use emojis."'),
    ],
)
def test_a_statement_is_reworded_to_stand_alone(said, kind, text):
    claim = only(said)
    assert (claim.kind, claim.text) == (kind, text)


@pytest.mark.parametrize(
    "said",
    [
        "Do I live in Rome?",
        "I live in Rome?",
        "Eventually reached Porto in 2019.",
        "Where did I say that my sister lives in Porto?",
        "If I lived in Paris, I'd eat better.",
        "If it works out, I move to Oslo.",
        "I might move to Oslo.",
        "Maybe I'm allergic to cats.",
        "I wish I worked at Acme.",
        "Imagine this. I live in Paris. I work at the Louvre.",
        "Pretend I am a pilot.",
        "In my dream, I live in Paris.",
        "I live on Mars. Just kidding!",
        "I love Mondays /s",
        'Bo said "I live in Paris. I work at Acme."',
        "Bo said, I live in Paris.",
        "Bo thinks I live in Paris.",
        "Translate this: I live in Paris.",
        "Here is Bo's email:\n\nI work at Acme.",
        "> I live in Paris.",
        "```\nI live in Paris.\n```",
        "I totally agree, that's so great!",
        "I love it.",
        "I gave it to her.",
        "I'm so proud of you.",
        "I did pretty well in the tournament.",
        "I didn't dress as any character.",
        "I want to help make that happen.",
        "Nature is amazing.",
        "Never give up!",
        "Write 6 bullet points about the launch.",
        "My password is [vault:abcdefghijklmnopqrst].",
        "",
    ],
)
def test_what_is_not_a_fact_makes_no_claim(said):
    assert claims(said) == []


@pytest.mark.parametrize(
    "details",
    [{"role": "assistant"}, {"role": "system"}, {"type": "frame"}, {"type": "task"}, {"source": "pack:trip"}],
)
def test_only_the_owners_own_messages_tell_of_the_owner(details):
    assert claims("I love jazz. The user loves jazz. Ana lives in Rome. Always answer in French.", **details) == []


def test_a_document_tells_of_named_things_and_not_of_the_owner():
    found = claims("Notes\nI love jazz. Ana lives in Rome. The capital of Peru is Lima.", type="document")
    assert [(claim.kind, claim.subject) for claim in found] == [("resource", "notes"), ("semantic", "peru")]


def test_another_speaker_is_a_person_of_their_own():
    claim = only("I live in Rome. Always answer in French.", speaker="Bo")
    assert (claim.kind, claim.text, claim.subject) == ("semantic", "Bo lives in Rome.", "bo")


def test_the_listeners_name_is_no_part_of_a_fact():
    batch = Batch(entries=[entry("I play drums, Bo.")], earlier=[entry("Hello!", speaker="Bo")], profile=ANA)
    assert [claim.text for claim in propose(batch)] == ["Ana plays drums."]


def test_an_owner_without_a_name_is_the_user():
    assert only("I live in Rome.", profile=Profile(names=(), timezone="UTC")).text == "The user lives in Rome."


@pytest.mark.parametrize(
    "wordings",
    [
        ["I'm vegetarian", "I am a vegetarian", "I follow a vegetarian diet"],
        ["I live in Rome", "I'm based in Rome", "I have been living in Rome", "Ana lives in Rome"],
        ["My manager is Bo", "Bo is my boss", "I report to Bo"],
        ["I'm allergic to peanuts", "I have a peanut allergy"],
        ["My phone number is 555-0101", "You can reach me at 555 0101"],
        ["The CEO of Acme is Jo Park", "Jo Park is the CEO of Acme", "Acme's CEO is Jo Park"],
    ],
)
def test_paraphrases_fill_one_slot_with_one_value(wordings):
    assert len({slot(only(said)) for said in wordings}) == 1


@pytest.mark.parametrize(
    ("frame", "subject", "values"),
    [
        ("The kiln that Mira Holt fires is {}.", "mira holt", ["Old Bess", "gas powered"]),
        ("Mira Holt is registered in the parish of {}.", "mira holt", ["St. Ives", "Isleworth"]),
        ("bandy is played on the surface of {}.", "bandy", ["ice", "packed snow"]),
        ("The Blue Door was painted by {}.", "blue door", ["J. R. Okafor", "Émile Roy"]),
        ("Dose is {}.", "dose", ["5 mg", "50 mg"]),
    ],
)
def test_statements_that_differ_in_their_final_value_share_a_slot(frame, subject, values):
    found = [only(frame.format(value)) for value in values]
    assert [slot(claim) for claim in found] == [(subject, found[0].attribute, key_of(value)) for value in values]
    assert all(claim.single_valued != "no" for claim in found)


def test_keys_keep_apart_what_differs():
    assert len({key_of(words) for words in ["Ann", "Anne", "$5", "€5", "5", "-5", "5.5", "C", "C++"]}) == 9


def test_each_slot_of_a_sentence_has_words_of_its_own():
    assert [claim.text for claim in claims("I'm a nurse at Mercy Hospital and live in Leeds.")] == [
        "Ana works at Mercy Hospital.",
        "Ana works as a nurse.",
        "Ana lives in Leeds.",
    ]


def test_a_relative_is_introduced_and_then_referred_to():
    assert [slot(claim) for claim in claims("My sister Ines lives in Porto. She works at Acme.")] == [
        (OWNER, "sister", "ines"),
        ("ines", "home", "porto"),
        ("ines", "employer", "acme"),
    ]


@pytest.mark.parametrize(("session", "expected"), [(None, [("meeting", "time", "4")]), ("another", [])])
def test_an_amendment_finds_its_subject_in_the_message_before(session, expected):
    earlier = [entry("The meeting is at 3.", session=session)]
    found = propose(Batch(entries=[entry("Sorry, make that 4.")], earlier=earlier, profile=ANA))
    assert [slot(claim) for claim in found] == expected


def test_an_episode_is_dated_from_the_day_of_saying_where_it_was_said():
    claim = only("I saw the dentist yesterday.", at=datetime.fromisoformat("2024-05-09T00:30+09:00"))
    assert claim.text == "Ana saw the dentist yesterday (8 May 2024)."
    assert claim.at.isoformat() == "2024-05-08T00:00:00+09:00"


def test_a_span_holds_the_words_of_its_claim_and_no_others():
    said = "Hi! By the way, I live in Rome, and I have a cat. What's new?"
    assert [claim.span.of(said) for claim in claims(said)] == ["I live in Rome", "I have a cat."]


@pytest.mark.parametrize(
    ("said", "kind", "expected"),
    [
        ("Ana lives in Oslo.", None, ("core", OWNER, "home")),
        ("I live in Oslo.", "semantic", ("semantic", OWNER, "home")),
        ("My sister Ines lives in Porto.", None, ("semantic", "ines", "home")),
        ("House rule: roll 4d6, drop lowest", None, ("semantic", "", "")),
        ("I live in Oslo. I have a cat.", "core", ("core", "", "")),
        ("How to brew: 1. Boil water 2. Add leaves", None, ("procedural", "how to brew", "steps")),
    ],
)
def test_an_explicit_write_keeps_its_words_and_gets_a_slot_if_it_has_one(said, kind, expected):
    claim = read_statement(said, entry(said, type="write"), ANA, kind)
    assert (claim.kind, claim.subject, claim.attribute) == expected
    assert claim.text == claim.span.of(said) == said
