import pytest

from keepsay._text.words import terms


@pytest.mark.parametrize(
    ("written", "sought"),
    [
        ("الْمَكْتَبَةِ", "المكتبة"),
        ("مـــدرسة", "مدرسة"),
        ("שָׁלוֹם", "שלום"),
        ("l'ophtalmologue", "ophtalmologue"),
        ("dell’acqua", "l'acqua"),
        ("jusqu'à l'Hôpital", "hopital"),
        ("d'aujourd'hui", "aujourd'hui"),
        ("L'Oréal", "loreal"),
        ("L'Oréal", "l'oreal"),
        ("O'Brien's", "obrien"),
    ],
)
def test_a_word_is_found_however_it_is_written(written, sought):
    assert terms(sought)
    assert set(terms(sought)) <= set(terms(written))


def test_english_apostrophes_split_no_word():
    assert terms("don't o'clock ma'am c'mon") == ["dont", "oclock", "maam", "cmon"]
