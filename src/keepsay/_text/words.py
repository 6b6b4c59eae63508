"""The one analyzer. Both databases index its terms, so they find the same things."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from keepsay._text.lazy import regex

CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
MAX_TERM_LENGTH = 64

# Vowel signs of Indic scripts are marks, which \w leaves out.
_LETTER = rf"(?:[^\W_{CJK}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = regex(rf"([{CJK}]+)|({_LETTER}+(?:'{_LETTER}+)?(?:\+\+|#(?!\w))?)|([\u2600-\u27bf\U0001f300-\U0001faff])")
_ACCENT = regex("[\u0300-\u036f]")
# Arabic and Hebrew vowel marks, and the Arabic stretching stroke, which writers add or leave out at will.
_VOWEL_MARK = regex(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"
)
# French and Italian words that lose their vowel before another: "l'eau", "dell'acqua".
_ELIDED = regex(
    r"(?<![\w'’])((?:[cdjlmnst]|(?:jus|lors|puis|quoi|pres|quel)?qu|un|(?:a|da|de|ne|su|co|que|be)ll|quest|"
    r"sant|anch|dov|com|cos|senz|tutt|mezz)['’])(?=([aeiouhyàâæèéêìîïòôœùû]\w*))",
    re.IGNORECASE,
)
_CLITIC = regex(r"'(?:s|m|d|ll|re|ve)$")

STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does doing for from had has have having
    he her hers him his how i if in into is it its me my of on or our ours she should so some than that the their
    them then there these they this those to us was we were what when where which who whom whose why will with
    would you your yours""".split()  # noqa: SIM905
)

_local = threading.local()


def terms(text: str, *, keep_stop_words: bool = False) -> list[str]:
    """Stemmed, case-folded words in order. Scripts written without spaces give characters and their pairs."""
    found: list[str] = []
    for run, word, symbol in _TOKEN.findall(_searchable(text)):
        if run:
            found += run
            found += (run[start : start + 2] for start in range(len(run) - 1))
        elif symbol:
            found.append(symbol)
        elif (bare := _CLITIC.sub("", word) if "'" in word else word) not in STOP_WORDS or keep_stop_words:
            found.append(stem(bare))
    return found


def fold(text: str) -> str:
    """Text without differences of case, accent, width or apostrophe."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold().replace("’", "'")))
    return unicodedata.normalize("NFC", plain).lower()


def _searchable(text: str) -> str:
    """This is no part of `fold`, because stored ids are made from what that gives."""
    if "'" in text or "’" in text:
        # A name such as "L'Oréal" is also typed as one word.
        text = _ELIDED.sub(
            lambda elided: f"{elided[1]}{elided[2]} " if elided[2].istitle() and elided[1].istitle() else "", text
        )
    folded = fold(text)
    if folded.isascii():
        return folded
    return unicodedata.normalize("NFC", _VOWEL_MARK.sub("", unicodedata.normalize("NFD", folded)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    spelled = word.replace("'", "").replace("++", "plusplus").replace("#", "sharp")
    return str(_local.stemmer.stemWord(spelled[:MAX_TERM_LENGTH]))
