"""Whether an event bears out what a model says about it.

The quotation, names and numbers are checked exactly. The model's own wording is checked by its meaning.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from keepsay._base.entries import Entry
from keepsay._base.types import DropReason
from keepsay._extract.claims import OWNER
from keepsay._extract.llm.sheets import MAX_EVENT_TOKENS, Sheet
from keepsay._text.passages import Span, sentences
from keepsay._text.secrets import PLACEHOLDER
from keepsay._text.tokens import MAX_CHARACTERS_PER_TOKEN
from keepsay._text.words import fold, terms

MAX_TEXT_CHARACTERS = 600
# The default embedder puts a fair rewording above this cosine, and a sentence on another matter below it.
LEAST_LIKENESS = 0.25
# A text with this share of the event's own words is on its matter, and needs no embedder to say so.
MIN_SHARED_WORDS = 0.5
ROOT_LETTERS = 3

_READ_CHARACTERS = int(MAX_EVENT_TOKENS * MAX_CHARACTERS_PER_TOKEN)
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")
_THOUSANDS = re.compile(r"(?<=\d)[,. ](?=\d{3}\b)")
_CLAUSE_END = re.compile(r"[,;.!?](?=\s)|[，；。！？\n—]| [-–] | (?:but|and|so|because|now) ", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n't\b")
_SUPPOSING = re.compile(r"\W*(?:what if|if i (?:were|had|could)|suppose|imagine|pretend|hypothetically|i wish)\b")
_CONDITION = re.compile(r"\b(?:if|whether)\s*$")
_FIRST_PERSON = re.compile(r"\W*(?:i|my|we|our)\b")
_SECOND_PERSON = re.compile(r"\byou(?:rs?)?\b")


class DroppedError(Exception):
    """A proposal failed a check. It is noted and left out; the others go on."""

    def __init__(self, reason: DropReason, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


def require(condition: object, reason: DropReason = "unsupported", detail: str = "") -> None:
    if not condition:
        raise DroppedError(reason, detail)


@dataclass(frozen=True)
class Evidence:
    """`quoted` is what a proposal quotes of one event, and `span` the whole sentences that hold it."""

    sheet: Sheet
    entry: Entry
    span: Span
    quoted: Span

    @classmethod
    def find(cls, sheet: Sheet, entry: Entry, quote: str) -> "Evidence":
        """Case and punctuation may differ, since models tidy them; the words and their order may not."""
        text = entry.text[:_READ_CHARACTERS]
        words = _WORD.findall(quote[:MAX_TEXT_CHARACTERS])
        match = re.search(r"\W+".join(map(re.escape, words)), text, re.IGNORECASE) if words else None
        if match is None:
            raise DroppedError("unsupported", "The quotation is not in the event.")
        touched = [each for each in sentences(text) if each.start < match.end() and each.end > match.start()]
        return cls(sheet, entry, Span(touched[0].start, touched[-1].end), Span(*match.span()))

    @property
    def words(self) -> str:
        return self.span.of(self.entry.text)

    def require_statement(self, text: str, *, value: str = "", denies: bool = False) -> None:
        """The quotation asserts something, and `text` keeps its sense."""
        require(not self._is_asked() and not self._is_supposed(), "not a statement", "It quotes a question or a wish.")
        require(not PLACEHOLDER.search(self.words), "not a statement", "It quotes a sentence that held a secret.")
        require(not _FIRST_PERSON.match(fold(text)), "wrong speaker", "It does not say who is meant.")
        require(denies or not self._is_denied(value) or _NEGATION.search(fold(text)), detail="It loses a negation.")
        self.require_paraphrase(text, self.words)

    def require_paraphrase(self, text: str, source: str | None = None) -> None:
        """No name or number is made up, and the text is on the matter of `source`, or else of the whole event."""
        said, source = set(terms(text)) - self._people, source or self._text
        require(said and len(text) <= MAX_TEXT_CHARACTERS, detail="It is empty or too long.")
        self.require_nothing_made_up(text)
        # The stemmer is English, and other languages change a word's ending when "I" becomes a name.
        starts = {term[:ROOT_LETTERS] for term in terms(source)}
        own = {term for term in said if term[:ROOT_LETTERS] in starts}
        is_in_its_words = own and len(own | (said & self._terms)) >= MIN_SHARED_WORDS * len(said)
        require(is_in_its_words or self._means_the_same(text, source), detail="The event does not speak of this.")

    def require_nothing_made_up(self, text: str) -> None:
        said = f"{self._text} {self._lead_in} {self._names}"
        number = min(_numbers(text) - _numbers(said) - set(_DIGITS.findall(said)), default=None)
        require(not number, detail=f"The event does not give the number {number}.")
        name = next((name for name in _proper_names(text) if not self._names_it(name)), None)
        require(not name, detail=f"The event does not name {name}.")

    def require_value(self, value: str, text: str) -> None:
        """The value is in the quoted sentences or in `text`, which has been checked."""
        known = set(terms(f"{self.words} {text}", keep_stop_words=True))
        require(set(terms(value, keep_stop_words=True)) <= known, detail="Its value is not in the quotation.")

    def gives_number(self, number: float) -> bool:
        said = _THOUSANDS.sub("", f"{self._text} {self._lead_in}")
        return any(float(each.replace(",", ".")) == abs(number) for each in _DECIMAL.findall(said))

    def mentions(self, words: str) -> bool:
        """Whether the event, or a turn just before it, holds all of these words."""
        return bool(wanted := set(terms(words, keep_stop_words=True))) and wanted <= self._terms

    def subject(self, name: str, text: str = "") -> str:
        """The key of whom a proposal is about. The owner must have spoken, or be named or addressed."""
        batch, author = self.sheet.batch, self.sheet.author(self.entry)
        subject = batch.subject_of(name)
        if subject == batch.subject_of(author) and (subject != OWNER or batch.is_owners(self.entry)):
            return subject
        if subject == OWNER:
            named = any(set(terms(own)) <= set(terms(self.words)) for own in batch.profile.names)
            addressed = self.entry.type == "message" and not self.entry.from_pack
            on_screen = self.entry.type == "frame" and not self.entry.from_pack
            is_meant = named or on_screen or (addressed and _SECOND_PERSON.search(fold(self.words)))
        else:
            # A description, such as "the team" or "Ana's sister", need not be in the event word for word.
            names = [word for word in _WORD.findall(name) if word[0].isupper() and word.lower() not in text.split()]
            is_meant = bool(terms(name)) and all(map(self._names_it, names))
        require(is_meant, "wrong speaker", f"The event is not about {name}.")
        return subject

    def _is_asked(self) -> bool:
        """A question may state a fact on the way: only a quotation that is the question itself states nothing."""
        rest = self.entry.text[self.quoted.end : self.span.end].lstrip("\"'”) !")
        opening = _CLAUSE_END.split(self.entry.text[self.span.start : self.quoted.start])[-1]
        # With several clauses in the quotation, the first of them is no question.
        is_one_clause = not _CLAUSE_END.search(self.quoted.of(self.entry.text))
        return rest.startswith(("?", "？")) and is_one_clause and len(opening.split()) <= 1

    def _is_supposed(self) -> bool:
        before = fold(self.entry.text[self.span.start : self.quoted.start])
        return bool(_SUPPOSING.match(fold(self.words)) or _CONDITION.search(before))

    def _is_denied(self, value: str) -> bool:
        """Whether a negation governs the value, or the quotation. One in another clause, or after it, does not."""
        found = re.compile(re.escape(value), re.IGNORECASE).search(self.entry.text, *self.span) if value else None
        before = self.entry.text[self.span.start : found.start() if found else self.quoted.start]
        return bool(_NEGATION.search(fold(_CLAUSE_END.split(before)[-1])))

    def _means_the_same(self, text: str, source: str) -> bool:
        """Names would make any two sentences alike. A short answer takes its matter from the turn before it."""
        bare = " ".join(word for word in text.split() if not self._people.intersection(terms(word)))
        with_lead_in = [f"{self._lead_in[-MAX_TEXT_CHARACTERS:]} {source}"] if self._lead_in else []
        nearest = self.sheet.likeness(bare, [source, self.quoted.of(self.entry.text), *with_lead_in])
        return nearest >= LEAST_LIKENESS

    def _names_it(self, name: str) -> bool:
        """The event may shorten it, as in "thurs"."""
        return all(
            term in self._terms or term in self._people or any(term[:n] in self._terms for n in range(3, len(term)))
            for term in terms(name)
        )

    @property
    def _text(self) -> str:
        return self.entry.text[:_READ_CHARACTERS]

    @cached_property
    def _lead_in(self) -> str:
        """What a pronoun or a short answer may stand for."""
        return " ".join(each.text[:_READ_CHARACTERS] for each in self.sheet.before[self.entry.key])

    @property
    def _names(self) -> str:
        speakers = map(self.sheet.author, [self.entry, *self.sheet.before[self.entry.key]])
        return " ".join([self.sheet.batch.owner_name, *self.sheet.batch.profile.names, *speakers])

    @cached_property
    def _people(self) -> set[str]:
        return set(terms(self._names))

    @cached_property
    def _terms(self) -> set[str]:
        return set(terms(f"{self._text} {self._lead_in}", keep_stop_words=True))


def _numbers(text: str) -> set[str]:
    """Runs of digits, so that 1,200 is 1200 and 6.30 is 6:30."""
    return set(_DIGITS.findall(_THOUSANDS.sub("", text)))


def _proper_names(text: str) -> list[str]:
    later_words = (word for sentence in sentences(text) for word in _WORD.findall(sentence.of(text))[1:])
    return [word for word in later_words if word[0].isupper()]
