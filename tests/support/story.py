"""A short life, read by a stand-in that knows its names and is unsure of whatever might be so."""

import re

from keepsay._extract.reading import Name
from keepsay._extract.understanding import Odds
from keepsay._text.passages import Span
from tests.support.understanding import ScriptedUnderstanding

TYPES = {"Ines|Nessa|Sam": "person", "Lyon|Porto|Bergen|Oslo": "place", "Bayer|Fjordlab": "org"}
RELATIONS = {"(?:lives? in|moved to) $": "lives_in", "works? at $": "works_at"}
SAID = {
    "2024-01-11": "I live in Lyon.",
    "2024-02-01": "My sister Ines lives in Porto.",
    "2024-03-01": "I work at Bayer.",
    "2024-04-01": "Sam fixed the boiler with Ines.",
    "2024-05-01": "Sam works at Fjordlab.",
    "2024-06-01": "Nessa sent a postcard.",
    "2024-08-16": "I moved to Bergen.",
    "2024-09-01": "I might work at Fjordlab.",
    "2024-10-01": "I might live in Oslo.",
}


class StoryUnderstanding(ScriptedUnderstanding):
    def read(self, texts, keep_all):
        readings = super().read(texts, keep_all)
        for text, reading in zip(texts, readings, strict=True):
            reading.names = sorted(_names(text))
        return readings

    def judge(self, pairs, **_):
        judged = zip(pairs, super().judge(pairs), strict=True)
        return [Odds(odds.replaces / 2, 0) if " might " in later else odds for (_, later), odds in judged]


def _names(text):
    for pattern, type in TYPES.items():
        for name in re.finditer(pattern, text):
            before = "" if " might " in text else text[: name.start()]
            relation = next((each for cue, each in RELATIONS.items() if re.search(cue, before)), "")
            yield Name(Span(*name.span()), type, relation, not text.startswith("I "))


def read_as_a_story(monkeypatch):
    monkeypatch.setattr("keepsay._api.opening.Understanding", lambda *_, **__: StoryUnderstanding())


def tell(memory):
    memory.profile(names=["Noor"], timezone="UTC")
    memory.add_many([{"text": text, "at": at} for at, text in SAID.items()])
    memory.consolidate()
