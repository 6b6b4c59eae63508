"""The built-in reading of who and what an entry names, and of which names mean the same."""

import re
from collections.abc import Iterator, Mapping, Sequence

from keepsay._base.entries import Entry
from keepsay._extract.claims import OWNER, Batch
from keepsay._extract.rules.lexicon import PEOPLES, RELATIONS, synonyms
from keepsay._graph.linker.links import (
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
from keepsay._graph.store.entities import Sort
from keepsay._text.names import NAME, find_names, opens_sentence
from keepsay._text.passages import Span

CUE_CHARACTERS = 40
SHORTEST_NICKNAME = 2
LONGEST_ACRONYM = 5

# One has too many of these for "my friend" to mean any one of them.
_CROWDS = frozenset({"friend", "colleague", "client", "student", "teammate", "classmate", "child", "parent", "pet"})
# Short forms that are seldom names in their own right.
_SHORT_NAMES = synonyms(
    """Abby/Abigail Becky/Rebecca Bob/Robert Cathy/Catherine Dave/David Deb/Deborah Greg/Gregory Jen/Jennifer
    Jess/Jessica Jim/James Josh/Joshua Liz/Elizabeth Matt/Matthew Mel/Melanie/Melissa Mike/Michael Nick/Nicholas
    Pam/Pamela Pete/Peter Steph/Stephanie Steve/Steven/Stephen Sue/Susan Tim/Timothy Vicky/Victoria"""
)
_INTRODUCES = re.compile(r"(?:['’]s name)?(?: is)?,? \(?(?:named |called )?")
_POSSESSIVE = ("'s", "’s")
_SAME_NAME = re.compile(
    r",? \(?(?:aka|a\.k\.a\.|also known as|goes by|known as) [\"“]?|(?:, | \()(?:or )?(?=\w+ for short)"
)
_OWN_NAME = re.compile(r"\b(?:[Mm]y (?:full )?name is|[Mm]y name['’]s|[Cc]all me|I go by|[Ff]riends call me) [\"“]?\Z")
_ADDRESSED = re.compile(r"(?:\b(?i:hey|hi|hello|thanks|thank you|bye|dear|congrats|wow|sorry|morning),?|,) \Z")
_GREETED = re.compile(r"\b(?i:hey|hi|hello|thanks|thank you|dear|congrats),? \Z")
_PERSON_BEFORE = re.compile(
    r"\b(?:met|told|asked|married|texted|emailed|(?:talk|talked|spoke|speak) (?:to|with)"
    r"|(?:lunch|dinner|coffee|meeting|call) with) \Z"
)
_PERSON_AFTER = re.compile(
    r" (?:said|told|asked|called|texted|thinks|lives|works (?:at|as)|moved|likes|loves|hates"
    r"|(?:was|got|is) (?:born|married))\b"
)
_TITLE = re.compile(r"(?:Mrs?|Ms|Dr|Prof)\b")
_PLACE_BEFORE = re.compile(
    r"\b(?:(?:live[sd]?|living|born|based|located|stay(?:ed|ing)?|holiday|vacation|grew up) in"
    r"|(?:mov(?:e[sd]?|ing)|trip|flew|fly|flight|travel\w{0,4}) to|(?:city|town|country) of"
    r"|visit(?:ed|ing)?|(?:been|went|headed) to|back from|(?:was|were|am|[’']m|[’']re|arrived|landed) in)(?: the)? \Z"
)
_PROJECT_BEFORE = re.compile(r"\b(?:project|codenamed?|repo|repository),? (?:called |named )?\Z")
_PROJECT_AFTER = re.compile(r" (?:project|repo|repository|codebase)\b")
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
        spelling, sort = span.of(self.text), self._sort(span) if self.is_trusted else Sort.THING
        name = named(self.batch, spelling.removeprefix("Project "), sort)
        certain = self.is_trusted and (sort != Sort.THING or self._is_proper(span))
        self.found[span] = Naming(self.entry.key, span.start, name, certain)

    def note_relatives(self) -> None:
        starts, ends = {span.start: span for span in self.found}, {span.end: span for span in self.found}
        for match in RELATIVE.finditer(self.text):
            role = relative(self.batch, self.speaker, match)
            if role is None or (match["holder"] and match.start() not in starts):
                continue
            if match["holder"]:
                self._confirm(starts[match.start()])
            span = self._named_after(match, starts) or self._named_before(match, ends)
            person = self._confirm(span) if span else None
            if RELATIONS[match["relation"]] not in _CROWDS:
                self.relatives.append(Naming(self.entry.key, match.start(), role))
                self.same += [(role, person)] if person else []

    def note_aliases(self, company: Sequence[Entry]) -> None:
        spans = list(self.found)
        others = {each for turn in company if (each := speaker_of(self.batch, turn)) and each != self.speaker}
        for span, following in zip(spans, [*spans[1:], None], strict=False):
            before = self._before(span)
            if self.speaker and _OWN_NAME.search(before):
                self.same.append((self._confirm(span), self.speaker))
            elif following and (link := _SAME_NAME.match(self.text, span.end)) and link.end() == following.start:
                self.found[span] = self.found[span]._replace(certain=True)
                self.same.append((self.found[following].named, self.found[span].named))
            elif _ADDRESSED.search(before) or self.text[span.end : span.end + 1] in ",!":
                self.same += [(self._confirm(span), other) for other in others if self._is_short_for(span, other)]

    def links(self) -> Links:
        namings = [*self.found.values(), *self.relatives]
        people = [each.named for each in namings if each.certain and each.named.sort == Sort.PERSON]
        same = [*self.same, *self._first_names([*people, *filter(None, [self.speaker])])]
        aliasings = [Aliasing(self.entry.key, *pair) for pair in same if pair[0].words not in (pair[1].words, OWNER)]
        # A pack is someone else's word, and does not say who is who in this memory.
        return Links(namings, [] if self.entry.from_pack else aliasings)

    def _first_names(self, people: Sequence[Named]) -> Iterator[tuple[Named, Named]]:
        for person in people:
            if person.words != OWNER and (full := _FULL_NAME.fullmatch(person.spelling)) and not _TITLE.match(full[0]):
                yield named(self.batch, full["first"], Sort.PERSON), person
            first = person.spelling.partition(" ")[0]
            if person.words != OWNER and (short := _SHORT_NAMES.get(first, first)) != first:
                yield named(self.batch, short, Sort.PERSON), person

    def _is_short_for(self, span: Span, other: Named) -> bool:
        short = self.found[span].named.words
        spellings = self.batch.profile.names if other.words == OWNER else (other.spelling,)
        return len(short) >= SHORTEST_NICKNAME and any(each.lower().startswith(short) for each in spellings)

    def _sort(self, span: Span) -> Sort:
        spelling, before = span.of(self.text), self._before(span)
        if _GREETED.search(before) or _TITLE.match(spelling) or _PERSON_BEFORE.search(before):
            return Sort.PERSON
        if _PROJECT_BEFORE.search(before) or _PROJECT_AFTER.match(self.text, span.end) or spelling[:8] == "Project ":
            return Sort.PROJECT
        if _PLACE_BEFORE.search(before):
            return Sort.PLACE
        is_company = self.text.startswith(" and I ", span.end) and opens_sentence(self.text, span.start)
        return Sort.PERSON if is_company or _PERSON_AFTER.match(self.text, span.end) else Sort.THING

    def _is_proper(self, span: Span) -> bool:
        """Whether its capitals are its own, and not those of a sentence's start, a cheer or a shout."""
        spelling = span.of(self.text)
        if opens_sentence(self.text, span.start):
            return " " in spelling and not spelling.isupper() and not self.text.startswith(("!", ","), span.end)
        return not spelling.isupper() or len(spelling) <= LONGEST_ACRONYM

    def _named_after(self, role: re.Match[str], starts: Mapping[int, Span]) -> Span | None:
        """As in "my sister Ines". In "my sister, Bo's friend" and "my sister is Danish" no one is introduced."""
        link = _INTRODUCES.match(self.text, role.end())
        span = starts.get(link.end()) if link else None
        if link and span and (link[0] == " " or not self.text.startswith(_POSSESSIVE, span.end)):
            is_loose = link[0] == ", " and self.text[span.end : span.end + 1] not in ",.!"
            return None if is_loose or (link[0] == " is " and span.of(self.text) in PEOPLES) else span
        return None

    def _named_before(self, role: re.Match[str], ends: Mapping[int, Span]) -> Span | None:
        """As in "Ines is my sister". One comma, as in "Thanks Ines, my sister liked it", is not enough."""
        link = next((each for each in (" is ", " (", ", ") if self.text.endswith(each, 0, role.start())), None)
        span = ends.get(role.start() - len(link)) if link else None
        if span is None or self.text.startswith(_POSSESSIVE, role.end()):
            return None
        is_set_off = self.text.startswith(",", role.end()) and not _GREETED.search(self._before(span))
        return span if link != ", " or is_set_off else None

    def _confirm(self, span: Span) -> Named:
        person = self.found[span].named._replace(sort=Sort.PERSON)
        self.found[span] = self.found[span]._replace(named=person, certain=True)
        return person

    def _before(self, span: Span) -> str:
        return self.text[max(0, span.start - CUE_CHARACTERS) : span.start]
