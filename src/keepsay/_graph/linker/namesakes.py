"""Keeps apart two people with one name, where they are different things to one person: a brother and a colleague."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from keepsay._base.entries import derived_id
from keepsay._graph.linker.links import Links, Named, RelationLink
from keepsay._graph.store import entities, relations
from keepsay._graph.vocabulary import FAMILY, is_between_people
from keepsay._store.users import Tx

# One person often goes from one of these to the other.
_ALIKE = ({"colleague_of", "boss_of"}, {"friend_of", "partner_of"})

# A relation's type and its role word.
Tie = tuple[str, str]


def tell_apart(tx: Tx, links: Links, edited_ids: Collection[str], split: Collection[tuple[int, str]]) -> Links:
    """The same links, where each event's names are those of the right namesake. The first keeps the plain name.

    `edited_ids` are the names that the user has edited. `split` has the event key and name id of each mention that
    they have already given to someone else.
    """
    introduced = [
        each
        for each in sorted(links.relations)
        if is_between_people(each.type) and " " not in each.named.words and (each.event_key, each.named.id) not in split
    ]
    if not introduced:
        return links
    ties = _stored_ties(tx, {each.named.words for each in introduced})
    chosen: dict[tuple[int, int], str] = {}
    for link in introduced:
        known = ties[link.holder.id, link.named.words]
        id = _bearer(link, known, edited_ids)
        known[id].add((link.type, link.role))
        chosen[link.event_key, link.start] = id
    # Other mentions in an event mean the last one introduced before them, or else the first.
    in_event = defaultdict(list)
    for link in introduced:
        in_event[link.event_key, link.named.words].append(link.start)

    def meant(event_key: int, start: int, name: Named) -> Named:
        if not (starts := in_event.get((event_key, name.words))):
            return name
        return name._replace(
            namesake=chosen[event_key, max((each for each in starts if each <= start), default=starts[0])]
        )

    role_starts = {(each.event_key, f"{each.holder.words} {each.role}"): each.start for each in introduced}
    return Links(
        [each._replace(named=meant(*each)) for each in links.names],
        [
            each._replace(
                named=meant(each.event_key, role_starts.get((each.event_key, each.alias.words), 0), each.named)
            )
            for each in links.aliases
        ],
        [each._replace(holder=meant(*each[:3]), named=meant(*each[:2], each.named)) for each in links.relations],
        links.causes,
    )


def _stored_ties(tx: Tx, words: Collection[str]) -> defaultdict[tuple[str, str], defaultdict[str, set[Tie]]]:
    """By the holder's id and the name's words, and then by the id of each person with that name."""
    people = {name.key: name for name in entities.find(tx, "words", words)}
    stored = relations.kinds_of(tx, people)
    holders = {name.key: name.id for name in entities.find(tx, "key", {holder for holder, *_ in stored})}
    ties: defaultdict[tuple[str, str], defaultdict[str, set[Tie]]] = defaultdict(lambda: defaultdict(set))
    for holder, key, type, role in stored:
        if is_between_people(type):
            ties[holders[holder], people[key].words][people[key].id].add((type, role))
    return ties


def _bearer(link: RelationLink, known: Mapping[str, set[Tie]], edited_ids: Collection[str]) -> str:
    second = derived_id(link.named.id, link.holder.id, link.type)
    if second in edited_ids:
        return second
    if same := sorted(id for id, ties in known.items() if any(type == link.type for type, _ in ties)):
        return link.named.id if link.named.id in same else same[0]
    return (
        second if any(_differ((link.type, link.role), tie) for tie in known.get(link.named.id, ())) else link.named.id
    )


def _differ(one: Tie, other: Tie) -> bool:
    """The reader alone may take a brother for a friend, so a role word counts only against another role word."""
    (first, first_role), (second, second_role) = one, other
    if first_role and second_role:
        return {first, second} not in _ALIKE
    is_work = {first, second} & {"colleague_of", "boss_of", "client_of", "carer_of"}
    return bool(is_work and {first, second} & FAMILY)
