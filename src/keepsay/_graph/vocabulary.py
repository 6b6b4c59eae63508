"""The words for relations. A search loads no trained model, so questions are matched to relations by these."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from keepsay._graph.types import RelationType
from keepsay._text.words import terms

# A slash joins words for one role. The first is part of names' ids, so it must never change.
_ROLES: dict[RelationType, str] = {
    "partner_of": "spouse/wife/husband/hubby partner/girlfriend/boyfriend/fiance/fiancee",
    "parent_of": "mother/mom/mum/mommy/mama father/dad/daddy/papa parent",
    "child_of": "son daughter child/kid baby",
    "sibling_of": "sister/sis brother/bro sibling",
    "relative_of": "cousin aunt uncle niece nephew grandmother/grandma/granny grandfather/grandpa grandson"
    " granddaughter",
    "friend_of": "friend/buddy/pal best_friend roommate/flatmate classmate",
    "colleague_of": "colleague/coworker/co-worker teammate assistant",
    "boss_of": "manager/boss/supervisor/line_manager team_lead",
    "client_of": "client student mentee",
    "carer_of": "doctor/gp dentist therapist accountant lawyer advisor/adviser vet teacher coach mentor",
    "neighbour_of": "neighbor/neighbour landlord/landlady",
    "pet_of": "dog/puppy/pup cat/kitten/kitty pet rabbit hamster parrot turtle snake horse",
}
_ASKED_WITH: dict[RelationType, str] = {
    "lives_in": "live home based reside",
    "from": "hometown born grew origin",
    "works_at": "work employer employ job company firm workplace",
    "studies_at": "study school university college",
    "member_of": "member belong club",
    "works_on": "work project own",
    "visits": "visit trip travel",
    "left": "left leave quit former",
}
# "My friend" is no name for any one person, as one has many.
GENERAL_ROLES = frozenset(
    {"friend", "colleague", "client", "student", "teammate", "classmate", "child", "parent", "pet", "sibling"}
)
# These hold for life, whatever else changes.
FAMILY: frozenset[RelationType] = frozenset({"parent_of", "child_of", "sibling_of", "relative_of", "pet_of"})


class Role(NamedTuple):
    """What one person is to another, under its usual word: "mother" for "mum"."""

    word: str
    relation: RelationType


ROLES = {
    word: Role(group.split("/")[0], relation)
    for relation, listed in _ROLES.items()
    for group in (each.replace("_", " ") for each in listed.split())
    for word in group.split("/")
}
# "My sister", "Bo's older brother", "I have a dog".
ROLE_PHRASE = re.compile(
    r"\b(?:[Mm]y|[Oo]ur|(?P<holder>[A-Z][a-z]{1,30})['’]s"
    r"|(?:I|[Ww]e)(?: have|(?:['’]ve)? got| adopted) an?(?=(?: [a-z]+){1,2}(?: named| called|,) [A-Z]))"
    r" (?:(?:little|big|older|younger|elder|new|dear|good) )?"
    rf"(?P<role>{'|'.join(sorted(ROLES, key=len, reverse=True))})(?![\w-])"
)


def is_between_people(relation: str) -> bool:
    return relation in _ROLES


def terms_for(relation: RelationType, role: str = "") -> frozenset[str]:
    """The terms by which a question asks for a relation. "Sibling" asks for a sister, and "brother" does not."""
    words = (
        word
        for word, each in ROLES.items()
        if each.relation == relation and (role in ("", each.word) or {role, each.word} & GENERAL_ROLES)
    )
    return frozenset(terms(_ASKED_WITH.get(relation) or " ".join(word.split()[-1] for word in words)))


def relations_asked_for(question_terms: Iterable[str]) -> list[RelationType]:
    return [relation for relation, words in _TERMS.items() if not words.isdisjoint(question_terms)]


_TERMS = {relation: terms_for(relation) for relation in _ROLES | _ASKED_WITH}
