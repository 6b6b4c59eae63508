"""Fills the slots of a person's life, by the rules in `life`, and weighs how sure each filling is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from keepsay._extract.claims import key_of
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules import world
from keepsay._extract.rules.belongings import belonging_slots
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.life import RULES, Rule
from keepsay._extract.rules.patterns import DAY, NAME, plain_words
from keepsay._extract.rules.slots import Slot, bare_value
from keepsay._extract.rules.subjects import Subject
from keepsay._extract.rules.verbs import Predicate, third_person

_LISTED = ("like", "allergy", "language")
_LIST_JOINT = re.compile(r",? and |, | or ")
_FOR_NOW = re.compile(r"\b(?:today|tonight|this (?:morning|afternoon|evening|week|weekend))$")
# "FastAPI", "Fly.io", "Plan B" and "Sarah's team", but not "McAllen".
_UNLIKE_A_TOWN = re.compile(r"(?<!Mc)(?<!Mac)(?<!De)(?<!La)(?<=[a-z])[A-Z]|[a-z]\.[a-z]|ify$| [A-Z]$|^\S+'s$")
_PART_TIME = re.compile(
    r" (?:for (?:the|an?|a few|a couple of) (?:summer|winter|week|weekend|month|night|while|bit)s?"
    r"|(?:on|at) (?:weekends|[A-Z][a-z]+days))$"
)
_REASON_TO_MOVE = re.compile(
    r"\b(?:work|job|career|good|love|family|school|uni|university|college|studies|degree|years?|wife|husband"
    r"|partner|life|start|weather)\b"
)


def personal_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    if predicate.tense == "ongoing" and _FOR_NOW.search(predicate.words):
        return []
    if owned := belonging_slots(subject, predicate):
        return owned
    words = bare_value(predicate.words)
    slots: dict[str, list[Slot]] = {}
    for rule in RULES:
        applies = predicate.tense in rule.tenses and (predicate.changed or not rule.only_as_news)
        if applies and rule.attribute not in slots and (match := rule.compiled.match(words)):
            slots[rule.attribute] = list(_filled(rule, match, subject, predicate))
    if "school" in slots:
        slots.pop("home", None)
        slots.pop("employer", None)
    if any(slots.get(attribute) for attribute in ("home", "diet", "school", "employer")):
        slots.pop("use", None)
    found = [slot for filled in slots.values() for slot in filled]
    return found or _birthday(subject, predicate) or _counted(subject, predicate) or _preference(subject, predicate)


def _filled(rule: Rule, match: re.Match[str], subject: Subject, predicate: Predicate) -> Iterator[Slot]:
    parts = match.groupdict()
    value = parts.get("value") or ""
    if predicate.negated and (rule.ends or predicate.tense == "past"):
        return  # "I don't hate it" and "I didn't move" say nothing of what is so.
    for each in _items(value) if rule.attribute in _LISTED else [value]:
        slot = Slot(
            subject,
            rule.attribute,
            each,
            rule.single_valued,
            positive=predicate.negated == rule.ends,
            changed=predicate.tense == "past" and rule.single_valued != "unsure",
            replaces=parts.get("old") or (each if rule.ends and rule.attribute == "have" else ""),
            wording="" if predicate.negated else _wording(rule, predicate.verb, each),
        )
        after = predicate.words.partition(value)[2] if value else ""
        if not _is_something_else(slot, after, predicate):
            yield _hedged(slot, after, predicate)


def _items(listed: str) -> list[str]:
    """The items of a list, if each can stand alone, as those of "classical and folk music" cannot."""
    items = _LIST_JOINT.split(listed)
    shares_a_word = listed.startswith("the ") or (" " in items[-1] and items[0].endswith(("ic", "al")))
    is_long = any(len(plain_words(each)) > 3 or lex.POINTERS.intersection(each.split()) for each in items)
    return [listed] if is_long or (shares_a_word and listed.islower()) else items


def _is_something_else(slot: Slot, after: str, predicate: Predicate) -> bool:
    """Whether the words only sound like a fact of life: "I moved to Room 12", "I'm the cook tonight"."""
    if slot.attribute in ("occupation", "like"):
        return predicate.tense == "present" and not predicate.changed and bool(_FOR_NOW.search(predicate.words))
    if slot.attribute not in ("home", "employer") or _is_known_place(slot):
        return False
    if re.fullmatch(r" \d{1,3}(?:\.\d+)?", after):
        return True
    of_software = not world.SOFTWARE.isdisjoint(plain_words(after)) and not _REASON_TO_MOVE.search(after)
    is_no_town = of_software or slot.value_key in world.NOT_HOMES or bool(_UNLIKE_A_TOWN.search(slot.value))
    return slot.attribute == "home" and is_no_town


def _hedged(slot: Slot, after: str, predicate: Predicate) -> Slot:
    """A home or an employer that is in doubt stands beside the known one, instead of replacing it."""
    if slot.attribute not in ("home", "employer"):
        return slot
    if slot.attribute == "home" and (left := re.match(rf" from ({NAME})", after)) and not _is_known_place(slot):
        return replace(slot, single_valued="no", replaces=left[1])
    is_a_word = slot.value.islower() and not predicate.uncased
    if slot.attribute == "home":
        is_odd = is_a_word or (after.startswith(" for ") and not _REASON_TO_MOVE.search(after))
    else:
        is_odd = is_a_word and not predicate.changed
    is_brief = predicate.tense == "past" and re.match(r" for (?:\w+ ){1,3}(?:days|weeks|months)\b", after)
    if is_brief or _PART_TIME.search(predicate.words) or (is_odd and not _is_known_place(slot)):
        return replace(slot, single_valued="no")
    return replace(slot, single_valued="unsure") if slot.value_key in world.COUNTRIES else slot


def _is_known_place(slot: Slot) -> bool:
    return slot.attribute == "home" and (slot.value_key in world.CITIES or slot.value_key in world.COUNTRIES)


def _wording(rule: Rule, verb: str, value: str) -> str:
    if verb in lex.LIKING | lex.DISLIKING:
        return f"{third_person(verb)} {value}"
    if rule.attribute == "occupation":
        return rule.wording.format(("an " if value[0].lower() in "aeiou" else "a ") + value)
    return rule.wording.format(value)


def _birthday(subject: Subject, predicate: Predicate) -> list[Slot]:
    born = re.fullmatch(rf"be born on ({DAY})", predicate.words)
    return [Slot(subject, "birthday", born[1], "yes", positive=not predicate.negated)] if born else []


def _counted(subject: Subject, predicate: Predicate) -> list[Slot]:
    count = re.fullmatch(rf"have (\d+|{either(lex.NUMBER_WORDS)}) ([a-z]+)", bare_value(predicate.words))
    if not count or count[2] in lex.VAGUE or predicate.tense != "present" or predicate.negated:
        return []
    return [Slot(subject, f"number of {count[2].removesuffix('s')}", count[1], "yes")]


def _preference(subject: Subject, predicate: Predicate) -> list[Slot]:
    """A preference competes only with others of its sort: "aisle seats" with "window seats", but not with "tea"."""
    choice = re.fullmatch(
        r"prefer (?P<value>.+?)(?: (?:over|to(?= \w+(?: \w+)?$)|rather than|instead of) (?P<old>.+))?", predicate.words
    )
    if not choice or predicate.tense != "present":
        return []
    value = bare_value(choice["value"])
    *kind, head = key_of(value).split() or [""]
    return [
        Slot(
            subject,
            f"prefer {head}" if kind else "prefer",
            value,
            "yes" if len(kind) == 1 else "unsure",
            positive=not predicate.negated,
            replaces=bare_value(choice["old"] or ""),
        )
    ]
