"""A stand-in for the trained models, for tests of what is done with their answers. It knows a handful of words."""

import re
import zlib

from keepsay._extract.reading import Finding, Reading
from keepsay._extract.understanding import Odds
from keepsay._text.passages import Span, sentences

# Each holds one value at a time: a statement's last word, or the word itself where it is listed as a value.
MATTERS = {"home": r"\b(?:lives?|moved)\b", "work": r"\b(?:works?|quit)\b", "food": r"\b(?:vegetarian|sushi)\b"}
VALUES = r"\b(?:vegetarian|love|hate|quit)\b|\b(?<!^)[A-Z][a-z]+"
KEPT = r"\b(?:I|[Mm]y|lives|works|moved)\b"


class ScriptedUnderstanding:
    version, language, can_answer = "scripted", "english", False

    def read(self, texts, keep_all):
        return [_reading(text, keep) for text, keep in zip(texts, keep_all, strict=True)]

    def judge(self, pairs, **_):
        return [_odds(*pair) for pair in pairs]


def _reading(text, keep_all):
    found = list(_findings(text, keep_all))
    return Reading(doubtful=found) if text.startswith("Perhaps") else Reading(found)


def _findings(text, keep_all):
    for sentence in sentences(text):
        if keep_all or (re.search(KEPT, sentence.of(text)) and "?" not in sentence.of(text)):
            joint = text.find(" and work", *sentence)
            for span in [sentence] if joint < 0 else [Span(sentence.start, joint), Span(joint + 5, sentence.end)]:
                words = span.of(text)
                sort = "event" if " went " in words else "me" if _subject(words) == "I" else "fact"
                vector = bytearray(96)
                vector[zlib.crc32((_matter(words) or words).encode()) % 96] = 127
                yield Finding(span, sort, _matter(words) or "hobbies", bytes(vector))


def _matter(words):
    return next((matter for matter, cue in MATTERS.items() if re.search(cue, words)), None)


def _subject(words):
    return "I" if re.search(r"\bI\b|^work", words) else words.split()[0]


def _odds(earlier, later):
    if not _matter(earlier) or (_matter(earlier), _subject(earlier)) != (_matter(later), _subject(later)):
        return Odds(0, 0)
    return Odds(0, 1) if re.findall(VALUES, earlier) == re.findall(VALUES, later) else Odds(1, 0)
