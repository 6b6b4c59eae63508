"""Whether an event bears out what a model says about it. These checks know words, not meanings, and lean to no."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from keepsay._base.entries import Entry
from keepsay._extract.claims import OWNER
from keepsay._extract.llm.sheets import MAX_EVENT_TOKENS, Sheet
from keepsay._text.passages import Span, sentences
from keepsay._text.secrets import PLACEHOLDER
from keepsay._text.tokens import MAX_CHARACTERS_PER_TOKEN
from keepsay._text.words import fold, terms

Reason = Literal["unknown event", "unknown candidate", "unsupported", "wrong speaker", "not a statement", "no change"]

MAX_TEXT_CHARACTERS = 600
MIN_SHARED_WORDS = 0.5
ROOT_LETTERS = 3

_READ_CHARACTERS = int(MAX_EVENT_TOKENS * MAX_CHARACTERS_PER_TOKEN)
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n't\b")
_SUPPOSING = re.compile(r"\W*(?:what if|if i (?:were|had|could)|suppose|imagine|pretend|hypothetically|i wish)\b")
_FIRST_PERSON = re.compile(r"\W*(?:i|my|we|our)\b")
_SECOND_PERSON = re.compile(r"\byou(?:rs?)?\b")


class DroppedError(Exception):
    """A proposal failed a check. It is counted and left out; the others go on."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def require(condition: object, reason: Reason = "unsupported") -> None:
    if not condition:
        raise DroppedError(reason)


@dataclass(frozen=True)
class Evidence:
    """The whole sentences of one event that a proposal quotes."""

    sheet: Sheet
    entry: Entry
    span: Span

    @classmethod
    def find(cls, sheet: Sheet, entry: Entry, quote: str) -> "Evidence":
        """Case and punctuation may differ, since models tidy them; the words and their order may not."""
        text = entry.text[:_READ_CHARACTERS]
        words = _WORD.findall(quote[:MAX_TEXT_CHARACTERS])
        match = re.search(r"\W+".join(map(re.escape, words)), text, re.IGNORECASE) if words else None
        if match is None:
            raise DroppedError("unsupported")
        touched = [each for each in sentences(text) if each.start < match.end() and each.end > match.start()]
        return cls(sheet, entry, Span(touched[0].start, touched[-1].end))

    @property
    def words(self) -> str:
        return self.span.of(self.entry.text)

    def require_statement(self, text: str, *, denies: bool = False) -> None:
        """The quotation asserts something, and `text` keeps its sense and says it mostly in its words."""
        quoted = fold(self.words)
        require(not quoted.rstrip("\"'”)! ").endswith("?") and not _SUPPOSING.match(quoted), "not a statement")
        require(not PLACEHOLDER.search(self.words), "not a statement")
        require(not _FIRST_PERSON.match(fold(text)), "wrong speaker")
        require(denies or not _NEGATION.search(quoted) or _NEGATION.search(fold(text)))
        require(set(terms(text)) - self._people & set(terms(self.words)))
        self.require_paraphrase(text)

    def require_paraphrase(self, text: str) -> None:
        """No name or number is made up, and at least half of the other words were said."""
        said = set(terms(text)) - self._people
        require(said and len(text) <= MAX_TEXT_CHARACTERS)
        # The stemmer is English, and other languages change a word's ending when "I" becomes a name.
        starts = {term[:ROOT_LETTERS] for term in terms(self.words)}
        shared = (said & (self._terms | self._lead_in_terms)) | {term for term in said if term[:ROOT_LETTERS] in starts}
        require(len(shared) >= MIN_SHARED_WORDS * len(said))
        require(set(_NUMBER.findall(text)) <= set(_NUMBER.findall(f"{self._text} {self._names}")))
        require(_proper_names(text) <= self._terms | self._lead_in_terms | self._people)

    def require_verbatim(self, value: str) -> None:
        require(set(terms(value, keep_stop_words=True)) <= set(terms(self.words, keep_stop_words=True)))

    def subject(self, name: str) -> str:
        """The key of whom a proposal is about. Anyone but the speaker must be named or addressed."""
        batch = self.sheet.batch
        subject = batch.subject_of(name)
        if subject == batch.subject_of(self.sheet.author(self.entry)) and (
            subject != OWNER or batch.is_owners(self.entry)
        ):
            return subject
        if subject == OWNER:
            named = any(set(terms(own)) <= set(terms(self.words)) for own in batch.profile.names)
            addressed = self.entry.type == "message" and not self.entry.from_pack
            on_screen = self.entry.type == "frame" and not self.entry.from_pack
            require(named or on_screen or (addressed and _SECOND_PERSON.search(fold(self.words))), "wrong speaker")
        else:
            words = set(terms(name))
            require(words and words <= self._terms | self._lead_in_terms, "wrong speaker")
        return subject

    @property
    def _text(self) -> str:
        return self.entry.text[:_READ_CHARACTERS]

    @property
    def _names(self) -> str:
        speakers = map(self.sheet.author, [self.entry, *self.sheet.before[self.entry.key]])
        return " ".join([self.sheet.batch.owner_name, *self.sheet.batch.profile.names, *speakers])

    @cached_property
    def _people(self) -> set[str]:
        return set(terms(self._names))

    @cached_property
    def _terms(self) -> set[str]:
        return set(terms(self._text))

    @cached_property
    def _lead_in_terms(self) -> set[str]:
        """What a pronoun or a short answer may stand for."""
        return {term for each in self.sheet.before[self.entry.key] for term in terms(each.text[:_READ_CHARACTERS])}


def _proper_names(text: str) -> set[str]:
    later_words = (word for sentence in sentences(text) for word in _WORD.findall(sentence.of(text))[1:])
    return {term for word in later_words if word[0].isupper() for term in terms(word)}
