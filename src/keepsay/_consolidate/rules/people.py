"""The slots of a person's life, and the many ways in which English fills each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from keepsay._consolidate.claims import SingleValued, key_of
from keepsay._consolidate.rules import lexicon as lex
from keepsay._consolidate.rules.lexicon import either
from keepsay._consolidate.rules.patterns import DAY, NAME, plain_words
from keepsay._consolidate.rules.slots import Slot, bare_value
from keepsay._consolidate.rules.subjects import Subject, belonging
from keepsay._consolidate.rules.verbs import Predicate, Tense, third_person

_NOW: tuple[Tense, ...] = ("present", "ongoing")
_HABIT: tuple[Tense, ...] = ("present",)
_PAST: tuple[Tense, ...] = ("past",)
_EVER: tuple[Tense, ...] = ("present", "past")

_FUNCTION_WORD = either(lex.DETERMINERS | lex.PREPOSITIONS | lex.VAGUE | lex.NOT_PLACES)
_PROPER = rf"(?:the (?![a-z]))?(?!{DAY})(?P<value>{NAME}|(?!{_FUNCTION_WORD})[a-z]+$)"
_NAMED = rf"(?P<value>{NAME})"
_ROLE = (
    rf"(?:(?!{either(lex.PREPOSITIONS | lex.DETERMINERS | lex.PRAISE_AND_BLAME)})[\w/-]+ ){{0,3}}"
    rf"(?i:{either(lex.OCCUPATIONS)})(?! {either(lex.OCCUPATIONS)})"
)
_JOB = rf"(?:an? |the )?(?P<value>{_ROLE})(?=$|,| (?:at|in|for|with|and|by|from|on)\b)"
_ANY = r"(?P<value>.+)"
_KEPT = either({form for noun in (*lex.SEVERAL_EACH, *lex.POSSESSIONS) for form in (noun, f"{noun}s")} | {"children"})
_DIET = rf"(?P<value>{either(lex.DIETS)})"
_DWELLING = rf"(?:an?|my|our|his|her) (?:\w+ ){{0,2}}(?:flat|apartment|house|place|home) in {_PROPER}"
_SCHOOL = rf"(?=.*\b(?:School|Academy|College|University|High|Elementary|Primary)\b)(?:the )?{_NAMED}$"
_WORKPLACE = rf"(?!.*(?:{either(lex.NOT_WORKPLACES | lex.VENUES)}|'s\b|land\b)){_NAMED}"
_FOR_NOW = re.compile(r"\b(?:today|tonight|this (?:morning|afternoon|evening|week|weekend))$")
_FROM = r"(?:from (?P<old>.+?) )"
_DOSE = r"(?P<value>\d[\d.,]* ?(?:mg|mcg|ml|IU|units))"
_DOSES = [
    re.compile(rf"(?:take|be on) {order}(?: daily| (?:a|per|every) day)?")
    for order in (rf"{_DOSE} (?:of )?(?P<drug>\w+)", rf"(?P<drug>\w+) {_DOSE}")
]
_LIST_JOINT = re.compile(r",? and |, | or ")


@dataclass(frozen=True)
class _Rule:
    """`pattern` starts at the verb's stem. `ends` turns the sense round: to quit Acme is not to work there.

    "I'm at Acme" tells of a job `only_as_news`: with "now", or the like.
    """

    attribute: str
    single_valued: SingleValued
    tenses: tuple[Tense, ...]
    pattern: str
    wording: str = ""
    ends: bool = False
    only_as_news: bool = False

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


_RULES = [
    _Rule("name", "yes", _HABIT, rf"(?:be (?:called|named)|go by) {_NAMED}$"),
    _Rule("age", "yes", _HABIT, r"be (?:an? )?(?P<value>\d{1,3})(?:$|,| and |[ -]years?[ -]old)", "is {} years old"),
    _Rule("age", "yes", _PAST, r"turn (?P<value>\d{1,3})(?:$| years| today| on | in )"),
    _Rule(
        "home", "yes", _NOW, rf"(?:live|resides?|be (?:based|settled))(?: [a-z]+){{0,4}}? in {_PROPER}", "lives in {}"
    ),
    _Rule("home", "yes", _HABIT, rf"be an? [\w -]+ (?:living|based) in {_PROPER}", "lives in {}"),
    _Rule("home", "yes", _PAST, rf"(?:move|relocate|emigrated|make the move) (?:back |over |house )?to {_PROPER}"),
    _Rule("home", "yes", _PAST, rf"(?:move|settled) (?:in)?to {_DWELLING}"),
    _Rule("home", "yes", _PAST, rf"settled (?:down )?in {_PROPER}"),
    # Teams move from one tool to another too, so this ends only the value that it names.
    _Rule("home", "no", _PAST, rf"(?:move|relocate|emigrated) (?:back |over |house )?{_FROM}to {_PROPER}"),
    _Rule("home", "yes", _PAST, rf"move (?:out of|away from) {_PROPER}$", ends=True),
    _Rule("address", "yes", _NOW, r"live (?:at|on) (?P<value>\d+\w? .+)"),
    _Rule("address", "yes", _PAST, r"move to (?P<value>\d+\w? [A-Z].+)"),
    _Rule("hometown", "yes", _HABIT, rf"(?:be|come) (?:originally )?from {_PROPER}", "is from {}"),
    _Rule("hometown", "unsure", _PAST, rf"grow up in {_PROPER}"),
    _Rule(
        "employer",
        "yes",
        _NOW,
        rf"(?:work(?: as [\w -]+?| full[ -]time)? (?:at|for)|be employed (?:by|at)) {_PROPER}",
        "works at {}",
    ),
    _Rule("employer", "yes", _HABIT, rf"be (?:an? |the )?{_ROLE} (?:at|for|with) {_PROPER}", "works at {}"),
    _Rule("employer", "yes", _HABIT, rf"have an? (?:new )?job (?:as [\w -]+? )?(?:at|with) {_PROPER}", "works at {}"),
    _Rule(
        "employer",
        "yes",
        _PAST,
        r"(?:start(?: work| as [\w -]+?)?"
        r"|(?:start|get|take|accept|land|switch to) (?:an?|my|his|her) [\w -]*?(?:job|role|position)"
        rf"(?: as [\w -]+?)?|(?:get|be) hired) (?:at|with|by) {_PROPER}",
        "works at {}",
    ),
    _Rule(
        "employer",
        "yes",
        _PAST,
        rf"(?:join (?!.*{either(lex.NOT_WORKPLACES)}){_NAMED}(?:$| as )|(?:leave|quit) {NAME} to join "
        rf"(?P<new>{NAME}))",
        "works at {}",
    ),
    _Rule(
        "employer",
        "yes",
        _PAST,
        r"(?:(?:quit|leave|lose)(?: (?:my|his|her) job at)?|(?:resign|retire|(?:be|get) "
        rf"(?:fired|laid off)) from) (?:the )?{_NAMED}$",
        ends=True,
    ),
    _Rule(
        "employer",
        "yes",
        _PAST,
        r"(?:(?:quit|leave|lose) (?:my|his|her) job|(?:be|get) (?:fired|laid off)|retire|resign)$",
        ends=True,
    ),
    # One leaves a town for another too, so this ends only the value that it names.
    _Rule("employer", "no", _PAST, rf"(?:leave|quit) (?P<old>{NAME}) for {_NAMED}"),
    _Rule("employer", "yes", _HABIT, rf"be (?:over )?at {_WORKPLACE}$", "works at {}", only_as_news=True),
    _Rule("employer", "yes", _PAST, rf"(?:switch|change|move) (?:jobs?|companies|employers?) to {_NAMED}"),
    _Rule("employer", "yes", _HABIT, r"be (?:unemployed|retired|between jobs)$", ends=True),
    _Rule(
        "occupation", "yes", _NOW, rf"(?:be|work(?: (?:at|for) {NAME})? as) (?:an? \d+-year-old )?{_JOB}", "works as {}"
    ),
    _Rule(
        "occupation",
        "yes",
        _EVER,
        rf"(?:become|(?:be|get) promoted to|(?:start|join)(?: at)?(?: {NAME})? as) {_JOB}",
        "works as {}",
    ),
    _Rule("manager", "yes", _NOW, rf"report to {_NAMED}"),
    _Rule("school", "yes", _NOW, rf"(?:study(?: [\w ]+?)? at|be a student at) {_PROPER}", "studies at {}"),
    _Rule("school", "yes", _HABIT, rf"(?:go to|attend) {_SCHOOL}", "studies at {}"),
    _Rule("school", "yes", _PAST, rf"(?:transfer|switch|move) to {_SCHOOL}", "studies at {}"),
    _Rule("diet", "yes", _NOW, rf"(?:be|follow|eat|keep|be on) (?:an? )?(?:strict(?:ly)? )?{_DIET}(?: diet)?$"),
    _Rule("diet", "yes", _PAST, rf"(?:go|become|turn|switch to) (?:an? |fully )?{_DIET}(?: diet)?$"),
    _Rule("diet", "yes", _NOW, r"eat meat$", ends=True),
    _Rule("allergy", "no", _HABIT, rf"(?:be (?:\w+ly )?allergic to|have an allergy to) {_ANY}", "is allergic to {}"),
    _Rule("allergy", "no", _HABIT, r"have an? (?:severe |mild )?(?P<value>\w+) allergy"),
    _Rule("allergy", "no", _HABIT, r"be (?P<value>\w+)[ -]intolerant$"),
    _Rule("spouse", "yes", _HABIT, rf"be married to {_ANY}"),
    _Rule("spouse", "yes", _PAST, rf"(?:marry|get married to) {_NAMED}"),
    _Rule("spouse", "yes", _PAST, rf"divorce {_NAMED}", ends=True),
    _Rule("partner", "yes", ("ongoing",), rf"date {_NAMED}"),
    _Rule("partner", "yes", _PAST, rf"(?:break|split) up with {_NAMED}", ends=True),
    _Rule("marital status", "yes", _HABIT, rf"be (?P<value>{either(lex.MARITAL_STATES)})$"),
    _Rule("marital status", "yes", _PAST, rf"get (?P<value>{either(lex.MARITAL_STATES)})$"),
    _Rule(
        "language",
        "no",
        _HABIT,
        rf"(?:speak(?: fluent)?|be fluent in) (?P<value>{NAME}(?:,? and {NAME})?)",
        "speaks {}",
    ),
    _Rule("time zone", "yes", _HABIT, r"be (?:in|on) (?:the )?(?P<value>[A-Z]\S+)(?: time ?zone| time$|(?<=[A-Z]T)$)"),
    _Rule("weight", "yes", _HABIT, r"weigh(?: about| around)? (?P<value>\d.*)"),
    _Rule("weight", "yes", _HABIT, r"be (?:down|up) to (?P<value>\d[\d.]* ?(?:kg|kilos|lbs?|pounds))$"),
    _Rule(
        "salary", "yes", _NOW, r"(?:earn|make) (?:about |around )?(?P<value>[$€£]\d[\d,.]*k?)(?:$| a | per | annually)"
    ),
    _Rule(
        "like",
        "no",
        _HABIT,
        rf"(?:{either(lex.LIKING)}|be (?:an? (?:big |huge )?fan of|into|fond of|passionate about)) {_ANY}",
        "likes {}",
    ),
    _Rule(
        "like",
        "no",
        _HABIT,
        rf"(?:{either(lex.DISLIKING)}|can not stand|be (?:sick|tired) of) {_ANY}",
        "dislikes {}",
        ends=True,
    ),
    _Rule("like", "no", _PAST, rf"go off {_ANY}", ends=True),
    _Rule(
        "have", "no", _HABIT, rf"(?:have|own) (?P<value>(?:an?|any|some) (?:\w+ ){{0,2}}?{_KEPT})(?:$|,| named| called)"
    ),
    _Rule("have", "no", _PAST, rf"(?:sell|give away|get rid of) (?:my|our|the|his|her) (?:old )?{_ANY}", ends=True),
    _Rule("use", "no", _PAST, rf"(?:switch|migrate|upgrade|change|move) (?:over )?{_FROM}to {_ANY}"),
    _Rule(
        "use",
        "no",
        _PAST,
        r"(?:switch|migrate) (?:over |back )?to (?!.* (?:for|as) )(?P<value>.+?)(?: from (?P<old>.+))?$",
    ),
    _Rule("use", "no", _PAST, rf"(?:replaced|swapped|ditched|drop|traded(?: in)?) (?P<old>.+?) (?:with|for) {_ANY}"),
]
_LISTED = ("like", "allergy", "language")


def personal_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    if predicate.tense == "ongoing" and _FOR_NOW.search(predicate.words):
        return []
    words = bare_value(predicate.words)
    slots: dict[str, list[Slot]] = {}
    for rule in _RULES:
        applies = predicate.tense in rule.tenses and (predicate.changed or not rule.only_as_news)
        if applies and rule.attribute not in slots and (match := rule.compiled.match(words)):
            slots[rule.attribute] = list(_filled(rule, match, subject, predicate))
    if "school" in slots or any(slot.value_key in lex.NOT_HOMES for slot in slots.get("home", ())):
        slots.pop("home", None)
    if slots.keys() & {"home", "diet", "school", "employer"}:
        slots.pop("use", None)
    found = [slot for filled in slots.values() for slot in filled]
    others = (_birthday, _counted, _preference, _belongings)
    return found or next(filter(None, (read(subject, predicate) for read in others)), [])


def _filled(rule: _Rule, match: re.Match[str], subject: Subject, predicate: Predicate) -> Iterator[Slot]:
    parts = match.groupdict()
    value = parts.get("value") or parts.get("new") or ""
    if predicate.negated and (rule.ends or predicate.tense == "past"):
        return  # "I don't hate it" and "I didn't move" say nothing of what is so.
    values = _LIST_JOINT.split(value) if rule.attribute in _LISTED else [value]
    if any(len(plain_words(each)) > 3 or lex.POINTERS.intersection(each.split()) for each in values):
        values = [value]
    for each in values:
        yield Slot(
            subject,
            rule.attribute,
            each,
            "unsure" if rule.attribute == "home" and key_of(each) in lex.COUNTRIES else rule.single_valued,
            positive=predicate.negated == rule.ends,
            changed=predicate.tense == "past" and rule.attribute != "hometown",
            replaces=parts.get("old") or (each if rule.ends and rule.attribute == "have" else ""),
            wording="" if predicate.negated else _wording(rule, predicate.verb, each),
        )


def _wording(rule: _Rule, verb: str, value: str) -> str:
    if verb in lex.LIKING | lex.DISLIKING:
        return f"{third_person(verb)} {value}"
    if rule.attribute == "occupation":
        return rule.wording.format(("an " if value[0].lower() in "aeiou" else "a ") + value)
    return rule.wording.format(value)


def _birthday(subject: Subject, predicate: Predicate) -> list[Slot]:
    born = re.fullmatch(rf"be born on ({DAY})", predicate.words)
    return [Slot(subject, "birthday", born[1], "yes", positive=not predicate.negated)] if born else []


def _belongings(subject: Subject, predicate: Predicate) -> list[Slot]:
    """Gives "I drive a Polo" the slot of "My car is a Polo", and "I take 5 mg of X" that of "My X is 5 mg"."""
    words = bare_value(predicate.words)
    if predicate.tense == "present" and (car := re.match(rf"drive an? (?:[a-z\d]+ ){{0,2}}{_NAMED}", words)):
        thing, value = belonging(subject, "car"), car["value"]
    elif predicate.tense in _NOW and (dose := next(filter(None, (each.fullmatch(words) for each in _DOSES)), None)):
        thing, value = belonging(subject, dose["drug"].lower()), dose["value"]
    else:
        return []
    return [Slot(thing, thing.aspect or "value", value, "yes", positive=not predicate.negated)]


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
