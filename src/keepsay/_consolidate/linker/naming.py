"""The built-in reading of who and what an entry names, and of which names mean the same."""

import re
from collections.abc import Iterator, Sequence

from keepsay._consolidate.claims import OWNER, Batch
from keepsay._consolidate.linker.links import (
    MAX_NAME_CHARACTERS,
    RELATIVE,
    Aliasing,
    Links,
    Named,
    Naming,
    named,
    relative,
    speaker_of,
)
from keepsay._consolidate.rules.lexicon import RELATIONS
from keepsay._entries import Entry
from keepsay._store.entities import Sort
from keepsay._text.names import NAME, find_names, opens_sentence
from keepsay._text.passages import Span

CUE_CHARACTERS = 40
SHORTEST_NICKNAME = 2

# One has too many of these for "my friend" to mean any one of them.
_CROWDS = frozenset({"friend", "colleague", "client", "student", "teammate", "classmate", "child", "parent", "pet"})
_INTRODUCES = re.compile(r"(?:['’]s name)?(?: is| was)?,? \(?(?:named |called )?")
_IS_RELATIVE = re.compile(r"(?: is|,| \() ?")
_SAME_NAME = re.compile(r",? \(?(?:aka|a\.k\.a\.|also known as|goes by|known as) [\"“]?")
_OWN_NAME = re.compile(r"\b(?:[Mm]y (?:full )?name is|[Mm]y name['’]s|[Cc]all me|I go by|[Ff]riends call me) [\"“]?\Z")
_ADDRESSED = re.compile(r"(?:\b(?i:hey|hi|hello|thanks|thank you|bye|dear|congrats|wow|sorry|morning),?|,) \Z")
_GREETED = re.compile(r"\b(?i:hey|hi|hello|thanks|thank you|dear|congrats),? \Z")
_PERSON_BEFORE = re.compile(
    r"\b(?:met|told|asked|married|texted|emailed|(?:talk|talked|spoke|speak) (?:to|with)|(?:lunch|dinner|coffee|meeting|call) with) \Z"
)
_PERSON_AFTER = re.compile(
    r" (?:said|says|told|asked|called|texted|thinks|lives|works|moved|likes|loves|hates|(?:was|got|is) (?:born|married))\b"
)
_TITLE = re.compile(r"(?:Mrs?|Ms|Dr|Prof)\b")
_PLACE_BEFORE = re.compile(
    r"\b(?:(?:live[sd]?|living|born|based|located|stay(?:ed|ing)?|holiday|vacation|grew up) in|(?:mov(?:e[sd]?|ing)|trip|flew|fly|flight|travel\w{0,4}) to|(?:city|town|country) of) \Z"
)
_PROJECT_BEFORE = re.compile(r"\b(?:project|codenamed?|repo|repository),? (?:called |named )?\Z")
_PROJECT_AFTER = re.compile(r" (?:project|repo|repository|codebase)\b")
_ACTS = re.compile(r"['’]s (?!been|so|a |the |not)| and I\b")
_NOT_PROSE = re.compile(
    r"```[^`]*+```|`[^`\n]{1,200}`|\[vault[^\]]{0,30}\]|^ {0,3}#[^\n]*|\*\*[^*\n]{1,80}\*\*", re.MULTILINE
)
_FULL_NAME = re.compile(rf"(?P<first>[^\W\d]{{2,}}) (?!of )(?:{NAME})")


def read_names(batch: Batch, entry: Entry, company: Sequence[Entry]) -> Links:
    """`company` are the turns around the entry, whose speakers it may address."""
    reading = _Reading(batch, entry)
    for span in find_names(reading.text):
        if span.end - span.start <= MAX_NAME_CHARACTERS:
            reading.note(span)
    if reading.is_trusted:
        reading.note_relatives()
        reading.note_aliases(company)
    return reading.links()


class _Reading:
    def __init__(self, batch: Batch, entry: Entry) -> None:
        self.batch, self.entry = batch, entry
        self.text = _NOT_PROSE.sub(lambda match: "\n" * len(match[0]), entry.text)
        self.speaker = speaker_of(batch, entry)
        # Assistants and screens are full of capitals, so they only mention what people have named.
        self.is_trusted = entry.role == "user" and entry.type != "frame"
        self.found: dict[Span, Naming] = {}
        self.relatives: list[Naming] = []
        self.same: list[tuple[Named, Named]] = []

    def note(self, span: Span) -> None:
        spelling, before = span.of(self.text), self._before(span)
        if _GREETED.search(before) or _TITLE.match(spelling) or _PERSON_BEFORE.search(before):
            sort = Sort.PERSON
        elif _PROJECT_BEFORE.search(before) or _PROJECT_AFTER.match(self.text, span.end) or spelling[:8] == "Project ":
            sort, spelling = Sort.PROJECT, spelling.removeprefix("Project ")
        elif _PLACE_BEFORE.search(before):
            sort = Sort.PLACE
        else:
            sort = Sort.PERSON if _PERSON_AFTER.match(self.text, span.end) else Sort.THING
        is_plain = spelling.isupper() or (" " not in spelling and opens_sentence(self.text, span.start))
        certain = (
            not is_plain or sort != Sort.THING or (spelling.isupper() and len(spelling) < 5 and before[-2:-1].islower())
        )
        certain = certain or bool(_ACTS.match(self.text, span.end))
        self.found[span] = Naming(
            self.entry.key, span.start, named(self.batch, spelling, sort), certain and self.is_trusted
        )

    def note_relatives(self) -> None:
        starts, ends = {span.start: span for span in self.found}, {span.end: span for span in self.found}
        for match in RELATIVE.finditer(self.text):
            if (role := relative(self.batch, self.speaker, match)) is None or (
                match["holder"] and match.start() not in starts
            ):
                continue
            link = _INTRODUCES.match(self.text, match.end())
            span = starts.get(link.end()) if link else None
            for end in range(max(0, match.start() - 4), match.start()):
                if not span and end in ends and _IS_RELATIVE.fullmatch(self.text, end, match.start()):
                    span = (
                        None
                        if self.text.startswith(("'s", "’s"), match.end()) or self._is_addressed(ends[end], match)
                        else ends[end]
                    )
            if span and self.text.startswith(("'s", "’s"), span.end) and "," in self.text[match.end() : span.start]:
                span = None
            if span:
                self._confirm(span)
            if RELATIONS[match["relation"]] not in _CROWDS:
                self.relatives.append(Naming(self.entry.key, match.start(), role))
                self.same += [(role, self.found[span].named)] if span else []

    def note_aliases(self, company: Sequence[Entry]) -> None:
        spans = list(self.found)
        others = {each for turn in company if (each := speaker_of(self.batch, turn)) and each != self.speaker}
        for span, following in zip(spans, [*spans[1:], None], strict=False):
            before = self._before(span)
            if self.speaker and _OWN_NAME.search(before):
                self.same.append((self._confirm(span), self.speaker))
            elif following and _SAME_NAME.fullmatch(self.text, span.end, following.start):
                self.found[span] = self.found[span]._replace(certain=True)
                self.same.append((self.found[following].named, self.found[span].named))
            elif _ADDRESSED.search(before) or self.text[span.end : span.end + 1] in ",!":
                self.same += [(self._confirm(span), other) for other in others if self._is_short_for(span, other)]

    def links(self) -> Links:
        namings = [*self.found.values(), *self.relatives]
        people = [each.named for each in namings if each.certain and each.named.sort == Sort.PERSON]
        same = [*self.same, *self._first_names([*people, *filter(None, [self.speaker])])]
        aliasings = [Aliasing(self.entry.key, *pair) for pair in same if pair[0].words not in (pair[1].words, OWNER)]
        return Links(namings, aliasings)

    def _first_names(self, people: Sequence[Named]) -> Iterator[tuple[Named, Named]]:
        for person in people:
            if person.words != OWNER and (full := _FULL_NAME.fullmatch(person.spelling)) and not _TITLE.match(full[0]):
                yield named(self.batch, full["first"], Sort.PERSON), person

    def _is_short_for(self, span: Span, other: Named) -> bool:
        short = self.found[span].named.words
        spellings = self.batch.profile.names if other.words == OWNER else (other.spelling,)
        return len(short) >= SHORTEST_NICKNAME and any(each.lower().startswith(short) for each in spellings)

    def _is_addressed(self, span: Span, match: re.Match[str]) -> bool:
        """In "Thanks Ines, my sister liked it" the comma does not make Ines the sister; a second one would."""
        return self.text[span.end] == "," and (
            self.text[match.end() : match.end() + 1] not in ",." or bool(_GREETED.search(self._before(span)))
        )

    def _confirm(self, span: Span) -> Named:
        person = self.found[span].named._replace(sort=Sort.PERSON)
        self.found[span] = self.found[span]._replace(named=person, certain=True)
        return person

    def _before(self, span: Span) -> str:
        return self.text[max(0, span.start - CUE_CHARACTERS) : span.start]
