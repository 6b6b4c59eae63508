import re
from functools import partial

import pytest

from keepsay._extract.reading import Finding, Name, Reading
from keepsay._extract.understanding import Odds
from keepsay._text.passages import Span, sentences

# A word, the area that it gives a sentence, and which of the matters it is about.
WORDS = {
    "cat": ("pets", 0),
    "vet": ("pets", 1),
    "cello": ("arts", 2),
    "pottery": ("arts", 3),
    "sketch": ("arts", 4),
    "kiln": ("home", 3),
    "ran": ("fitness", 5),
    "swam": ("fitness", 6),
    "baked": ("food", 7),
    "sushi": ("food", 8),
    "sailed": ("travel", 9),
}


class AreaReader:
    """It keeps every sentence, and knows one name. With none of the words above, a sentence has no known area."""

    version, language = "areas", "english"

    def read(self, texts, keep_all):
        return [
            Reading(
                [_finding(text, span) for span in sentences(text)],
                [Name(Span(*found.span()), "person", "", False) for found in re.finditer("Ines", text)],
            )
            for text in texts
        ]

    def judge(self, pairs, **_):
        return [Odds(0, 0) for _ in pairs]


def _finding(text, span):
    area, matter = next((WORDS[word] for word in re.findall(r"\w+", span.of(text)) if word in WORDS), ("", 10))
    sort = "fact" if span.of(text).startswith("Ines") else "me"
    return Finding(span, sort, area, bytes(127 * (place == matter) for place in range(96)))


@pytest.fixture
def open_memory(open_memory):
    """The stand-in embedder knows no meanings, so it must not overrule an area."""
    return partial(open_memory, embedder="none")


@pytest.fixture(autouse=True)
def scripted_areas(request, monkeypatch):
    if "real_memory" not in request.fixturenames:
        monkeypatch.setattr("keepsay._api.opening.Understanding", lambda *_, **__: AreaReader())
