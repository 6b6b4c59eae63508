import pytest

from keepsay._extract.last_value import slot_in


@pytest.mark.parametrize(
    ("sentence", "slot"),
    [
        ("The capital of Peru is Lima.", ("Peru", "capital of", "Lima")),
        ("The kind of tea that Bo Lind drinks is oolong.", ("Bo Lind", "kind of tea that drinks", "oolong")),
        ("Dana's manager is Luis de la Torre.", ("Dana", "manager", "Luis de la Torre")),
        ("My rent is £850", ("", "rent", "£850")),
        ("Ines works at Bayer.", ("Ines", "works at", "Bayer")),
        ("judo was invented in Japan.", ("judo", "was invented in", "Japan")),
        ("Ana Reis holds the rank of captain.", ("Ana Reis", "holds the rank of", "captain")),
    ],
)
def test_a_plain_statement_gives_its_last_value_to_a_slot(sentence, slot):
    assert slot_in(sentence)[:3] == slot


@pytest.mark.parametrize(
    "sentence",
    [
        "Family is the source of strength.",
        "Life is filled with the joy of giving.",
        "The best part of Paris is the food.",
        "Finally visited Rome.",
        "Painting reminds me of Paris.",
        "She lives in Rome.",
        "Ines never works at Bayer.",
    ],
)
def test_small_talk_and_denials_have_none(sentence):
    assert slot_in(sentence) is None
