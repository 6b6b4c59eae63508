"""Turns the names that the trained reader found in an event into mentions, aliases and relations."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import cast, get_args

from keepsay._base.entries import BLANK, Entry
from keepsay._extract.claims import OWNER, Batch
from keepsay._extract.prose import MAX_CHARACTERS, prose_of
from keepsay._extract.reading import Name, Reading
from keepsay._graph.linker.links import (
    MAX_NAME_CHARACTERS,
    AliasLink,
    Links,
    Named,
    NameLink,
    RelationLink,
    holder_of,
    named,
    role_name,
    speaker_of,
)
from keepsay._graph.store.entities import Sort
from keepsay._graph.types import RelationType
from keepsay._graph.vocabulary import GENERAL_ROLES, ROLE_PHRASE, ROLES, is_between_people
from keepsay._text.names import NAME, find_names, opens_sentence
from keepsay._text.passages import Span
from keepsay._text.secrets import PLACEHOLDER
from keepsay._text.words import terms

SHORTEST_NICKNAME = 2
MAX_NOTE_LINKS = 500
# A role and the name of whoever has it stand at most this many characters apart: "my dog, who is called Rex".
ROLE_WITHIN = 20

_SORTS = {
    "person": Sort.PERSON,
    "pet": Sort.PERSON,
    "org": Sort.ORGANISATION,
    "place": Sort.PLACE,
    "project": Sort.PROJECT,
}
# By the reader's label, which lacks the "_of" of a relation between people.
_RELATIONS = {label: each for each in get_args(RelationType) for label in (each, each.removesuffix("_of"))}
_INTRODUCES = re.compile(r"(?:['’]s name)? is (?:named |called )?|,? (?:named|called) | ")
# What stands around the role in "Ines, my sister, rang" and the like.
_FOLLOWS_A_NAME = ((", ", ","), (" (", ")"), (" is ", "."))
_SAME_NAME = re.compile(r",? \(?(?:aka|a\.k\.a\.|also known as|goes by|known as) [\"“]?|(?:, | \()(?=\w+ for short)")
_OWN_NAME = re.compile(r"\b(?:[Mm]y (?:full )?name is|[Mm]y name['’]s|[Cc]all me|I go by) [\"“]?")
_NOT_PROSE = re.compile(r"```[^`]*+```|`[^`\n]{1,200}`|\[vault[^\]]{0,30}\]")
_FULL_NAME = re.compile(rf"(?!(?:Mrs?|Ms|Dr|Prof)\b)(?P<first>[^\W\d]{{2,}}) (?!of )(?:{NAME})")


def capitalised(entry: Entry) -> list[Span]:
    """What may be a name, to judge by its capitals alone."""
    prose = _NOT_PROSE.sub(lambda match: "\n" * len(match[0]), entry.text)
    return [span for span in find_names(prose) if span.end - span.start <= MAX_NAME_CHARACTERS]


def link_names(batch: Batch, entry: Entry, candidates: Sequence[Span], turns_before: Sequence[Entry]) -> Links:
    """`candidates` are the entry's capitalised words. It may address the speakers of `turns_before`."""
    names = _EventNames(batch, entry, candidates)
    links = Links(names=list(_note_links(batch, entry)))
    if entry.role == "user" and entry.type != "frame":
        links.extend(names.roles_and_relations())
        pairs = [*names.stated_aliases(), *names.nicknames(turns_before), *names.first_names()]
        links.aliases += [AliasLink(entry.key, *pair) for pair in pairs if pair[0].words not in (pair[1].words, OWNER)]
    links.names += [NameLink(entry.key, span.start, name) for span, name in sorted(names.found.items())]
    # A pack is someone else's word, and does not say who is who in this memory.
    return Links(links.names) if entry.from_pack else links


def _note_links(batch: Batch, entry: Entry) -> Iterator[NameLink]:
    """The notes that a note links to. Each is placed where the text has its title, or else at the start."""
    is_note = entry.type == "document" or entry.source == "documents"  # A daily note's bullets are messages.
    titles = entry.metadata.get("links") if is_note and entry.metadata else None
    for title in titles[:MAX_NOTE_LINKS] if isinstance(titles, list) else ():
        if isinstance(title, str) and len(title) <= MAX_NAME_CHARACTERS and terms(title) and "[vault" not in title:
            start = entry.text.find(title)
            if start >= 0 or BLANK not in entry.text:  # The link may have stood in the part that was forgotten.
                yield NameLink(entry.key, max(start, 0), named(batch, title.strip()))


class _EventNames:
    def __init__(self, batch: Batch, entry: Entry, candidates: Sequence[Span]) -> None:
        self.batch, self.entry, self.text = batch, entry, entry.text
        self.speaker = speaker_of(batch, entry)
        self.reading = batch.readings.get(entry.key) or Reading()
        self.uses_capitals = any(
            span.of(self.text).istitle() and not opens_sentence(self.text, span.start) for span in candidates
        )
        self.read = [each for each in self.reading.names if self._is_a_name(each)]
        self.found = {each.span: named(batch, each.span.of(self.text), _SORTS[each.type]) for each in self.read}
        ends = [each.span.end for each in self.read]
        for span in candidates:
            following = bisect_right(ends, span.start)
            if following == len(ends) or not span.overlaps(self.read[following].span):
                self.found[span] = named(batch, span.of(self.text), Sort.THING if self._is_a_thing(span) else Sort.ECHO)
        self.starts = {span.start: span for span in self.found}
        self.ends = {span.end: span for span in self.found}

    def roles_and_relations(self) -> Links:
        """The reader says what someone is to the speaker. A phrase such as "my sister" adds the word for it."""
        links, prose = Links(), prose_of(self.entry)
        stated = self._read_relations(prose.own_until)
        for phrase in ROLE_PHRASE.finditer(prose.text):
            speaker = self.speaker if phrase.start() < prose.own_until else None
            holder, alias = holder_of(self.batch, speaker, phrase), role_name(self.batch, speaker, phrase)
            if holder is None or alias is None or (phrase["holder"] and phrase.start() not in self.starts):
                continue
            role, span = ROLES[phrase["role"]], self._bearer(phrase, holder, stated)
            if role.word not in GENERAL_ROLES:
                links.names.append(NameLink(self.entry.key, phrase.start(), alias))
            if span:
                person, in_passing = self._as_person(span), self.text[phrase.end() : span.start] in (" ", ", ", " (")
                stated[span] = RelationLink(
                    self.entry.key, span.start, holder, role.relation, person, role.word, in_passing
                )
                links.aliases += [AliasLink(self.entry.key, alias, person)] * (role.word not in GENERAL_ROLES)
        links.relations = [each for _, each in sorted(stated.items()) if each.holder.words != each.named.words]
        return links

    def stated_aliases(self) -> Iterator[tuple[Named, Named]]:
        for phrase in _OWN_NAME.finditer(self.text, 0, MAX_CHARACTERS):
            if self.speaker and (span := self.starts.get(phrase.end())):
                yield self._as_person(span), self.speaker
        for span in [span for span in self.found if span.end < MAX_CHARACTERS]:
            if (joint := _SAME_NAME.match(self.text, span.end)) and (other := self.starts.get(joint.end())):
                sort = max(self.found[span].sort, Sort.THING)
                self.found |= {each: self.found[each]._replace(sort=sort) for each in (span, other)}
                yield self.found[other], self.found[span]

    def nicknames(self, turns_before: Sequence[Entry]) -> Iterator[tuple[Named, Named]]:
        """Someone who is talking to Katarina means her by "Kat"."""
        others = {each for turn in turns_before if (each := speaker_of(self.batch, turn)) and each != self.speaker}
        for name in (self.found[each.span] for each in self.read if each.type == "person" and not each.relation):
            for other in others if len(name.words) >= SHORTEST_NICKNAME else ():
                spellings = self.batch.profile.names if other.words == OWNER else (other.spelling,)
                if any(each.lower().startswith(name.words) for each in spellings):
                    yield name, other

    def first_names(self) -> Iterator[tuple[Named, Named]]:
        people = [each for each in self.found.values() if each.sort == Sort.PERSON]
        for person in filter(None, [*people, self.speaker]):
            if person.words != OWNER and (full := _FULL_NAME.fullmatch(person.spelling)):
                yield named(self.batch, full["first"], Sort.PERSON), person

    def _read_relations(self, own_until: int) -> dict[Span, RelationLink]:
        relations, last_person = {}, None
        for name in self.read:
            speaker = self.speaker if name.span.start < own_until else None
            holder, relation = last_person if name.of_other else speaker, _relation_of(name)
            if holder and relation:
                relations[name.span] = RelationLink(
                    self.entry.key, name.span.start, holder, relation, self.found[name.span]
                )
            last_person = self.found[name.span] if name.type == "person" else last_person
        return relations

    def _bearer(self, phrase: re.Match[str], holder: Named, stated: dict[Span, RelationLink]) -> Span | None:
        """Who has a role: the person whom the words introduce, or a near one that the reader gave that relation."""
        joint = _INTRODUCES.match(self.text, phrase.end())
        if joint and (span := self.starts.get(joint.end())):
            sort, is_possessive = self.found[span].sort, self.text.startswith(("'s", "’s"), span.end)
            if (sort in (Sort.PERSON, Sort.THING)) if joint[0] == " " else (sort == Sort.PERSON and not is_possessive):
                return span
        for before, after in _FOLLOWS_A_NAME:
            span = (
                self.ends.get(phrase.start() - len(before)) if self.text.endswith(before, 0, phrase.start()) else None
            )
            if span and self.found[span].sort == Sort.PERSON and self.text.startswith(after, phrase.end()):
                return span
        wanted = (holder.words, ROLES[phrase["role"]].relation, "")
        gaps = {
            span: max(span.start - phrase.end(), phrase.start() - span.end)
            for span, each in stated.items()
            if (each.holder.words, each.type, each.role) == wanted
        }
        return min((span for span in gaps if 0 < gaps[span] <= ROLE_WITHIN), key=gaps.__getitem__, default=None)

    def _is_a_name(self, name: Name) -> bool:
        """From a writer who gives names their capitals, "youth centre" is a common noun."""
        if any(name.span.overlaps(Span(*sealed.span())) for sealed in PLACEHOLDER.finditer(self.text)):
            return False
        spelling = name.span.of(self.text)
        is_lower_case = spelling.rpartition(" ")[2].islower() and name.type != "project"
        if is_lower_case and (self.uses_capitals or spelling.partition(" ")[0].isupper()):
            return False
        return len(spelling) <= MAX_NAME_CHARACTERS and BLANK not in spelling and "\n" not in spelling

    def _is_a_thing(self, span: Span) -> bool:
        """The reader marks no products or titles. They count where they stand in something worth keeping."""
        is_kept = self.entry.type in ("write", "correction") or (
            span.start < MAX_CHARACTERS and any(span.overlaps(each.span) for each in self.reading.findings)
        )
        return is_kept and not opens_sentence(self.text, span.start)

    def _as_person(self, span: Span) -> Named:
        self.found[span] = self.found[span]._replace(sort=Sort.PERSON)
        return self.found[span]


def _relation_of(name: Name) -> RelationType | None:
    """None also where the reader's two labels disagree, as with a place that is a sibling."""
    relation = cast("RelationType | None", _RELATIONS.get(name.relation))
    return relation if relation and is_between_people(relation) == (name.type in ("person", "pet")) else None
