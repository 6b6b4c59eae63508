"""The slots of a person's life, and the many ways in which English fills each."""

import re
from dataclasses import dataclass
from functools import cached_property

from keepsay._extract.claims import SingleValued
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules import world
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import DAY, NAME
from keepsay._extract.rules.verbs import Tense

_NOW: tuple[Tense, ...] = ("present", "ongoing")
_HABIT: tuple[Tense, ...] = ("present",)
_PAST: tuple[Tense, ...] = ("past",)
_EVER: tuple[Tense, ...] = ("present", "past")

_FUNCTION_WORD = either(lex.DETERMINERS | lex.PREPOSITIONS | lex.VAGUE | world.NOT_PLACES)
_UNCASED_NAME = rf"(?:(?:new|san|santa|los|las|st|fort|cape) )?(?!{_FUNCTION_WORD})[a-z]+$"
_PROPER = rf"(?:the (?![a-z]))?(?!{DAY})(?P<value>{NAME}|{_UNCASED_NAME})"
_NAMED = rf"(?P<value>{NAME})"
_ROLE = (
    rf"(?:(?!{either(lex.PREPOSITIONS | lex.DETERMINERS | lex.PRAISE_AND_BLAME)})[\w/-]+ ){{0,3}}"
    rf"(?i:{either(lex.OCCUPATIONS)})(?! {either(lex.OCCUPATIONS)})"
)
_JOB = rf"(?!a new )(?:an? |the )?(?P<value>{_ROLE})(?=$|,| (?:at|in|for|with|and|by|from|on)\b)"
_ANY = r"(?P<value>.+)"
_KEPT = either({form for noun in (*lex.SEVERAL_EACH, *lex.POSSESSIONS) for form in (noun, f"{noun}s")} | {"children"})
_DIET = rf"(?P<value>{either(lex.DIETS)})"
_DWELLING = rf"(?:an?|my|our|his|her) (?:\w+ ){{0,2}}(?:flat|apartment|studio|house|place|home) in {_PROPER}"
_SCHOOL = rf"(?=.*\b(?:School|Academy|College|University|High|Elementary|Primary)\b)(?:the )?{_NAMED}$"
_WORKPLACE = rf"(?!.*(?:{either(world.NOT_WORKPLACES | world.VENUES)}|'s\b|land\b)){_NAMED}"
_AGE = rf"(?P<value>\d{{1,3}}|(?:twen|thir|for|fif|six|seven|eigh|nine)ty-[a-z]+|(?!one){either(lex.NUMBER_WORDS)})"
_MOVE = r"(?:move|relocate|emigrated|shift|make the move) (?:(?:back|over|house|home|up|down|out) )*"
_FROM = r"(?:from (?P<old>.+?) )"


@dataclass(frozen=True)
class Rule:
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


RULES = [
    Rule("name", "yes", _HABIT, rf"(?:be (?:called|named)|go by) {_NAMED}$"),
    Rule("age", "yes", _HABIT, rf"be (?:an? )?{_AGE}(?:$|,| and |[ -]years?[ -]old)", "is {} years old"),
    Rule("age", "yes", _PAST, rf"turn {_AGE}(?:$| years| today| on | in )"),
    Rule(
        "home", "yes", _NOW, rf"(?:live|resides?|be (?:based|settled))(?: [a-z]+){{0,4}}? in {_PROPER}", "lives in {}"
    ),
    Rule("home", "yes", _HABIT, rf"be an? [\w -]+ (?:living|based) in {_PROPER}", "lives in {}"),
    Rule("home", "yes", _PAST, rf"{_MOVE}to {_PROPER}"),
    Rule("home", "yes", _HABIT, rf"be based out of {_PROPER}"),
    Rule("home", "yes", _PAST, rf"(?:move|settled) (?:in)?to {_DWELLING}"),
    Rule("home", "no", _NOW, rf"rent {_DWELLING}"),
    Rule("home", "yes", _PAST, rf"settled (?:down )?in {_PROPER}"),
    # Teams move from one tool to another too, so this ends only the value that it names.
    Rule("home", "no", _PAST, rf"{_MOVE}{_FROM}to {_PROPER}"),
    Rule("home", "yes", _PAST, rf"move (?:out of|away from) {_PROPER}$", ends=True),
    Rule("address", "yes", _NOW, r"live (?:at|on) (?P<value>\d+\w? .+)"),
    Rule("address", "yes", _PAST, r"move to (?P<value>\d+\w? [A-Z].+)"),
    Rule("hometown", "yes", _HABIT, rf"(?:be|come) (?:originally )?from {_PROPER}", "is from {}"),
    Rule("hometown", "unsure", _PAST, rf"grow up in {_PROPER}"),
    Rule(
        "employer",
        "yes",
        _NOW,
        rf"(?:work(?: (?:as|in) [\w -]+?| full[ -]time)? (?:at|for)|be employed (?:by|at)) {_PROPER}",
        "works at {}",
    ),
    Rule("employer", "yes", _HABIT, rf"be (?:an? |the )?{_ROLE} (?:at|for|with) {_PROPER}", "works at {}"),
    Rule("employer", "yes", _HABIT, rf"have an? (?:new )?job (?:as [\w -]+? )?(?:at|with) {_PROPER}", "works at {}"),
    Rule(
        "employer",
        "yes",
        _PAST,
        r"(?:start(?: work| as [\w -]+?|(?= at ))"
        r"|(?:start|get|take|accept|land|switch to) (?:an?|my|his|her) [\w -]*?(?:job|role|position)"
        rf"(?: as [\w -]+?)?|(?:get|be) hired) (?:at|with|by) {_PROPER}",
        "works at {}",
    ),
    Rule(
        "employer",
        "yes",
        _PAST,
        rf"(?:join(?= {NAME} as (?:an? |the |their )?{_ROLE})|(?:leave|quit) {NAME} to join) {_NAMED}",
        "works at {}",
    ),
    # One joins clubs and websites too.
    Rule("employer", "unsure", _PAST, rf"join (?!.*{either(world.NOT_WORKPLACES)}){_NAMED}(?:$| as )", "works at {}"),
    Rule(
        "employer",
        "yes",
        _PAST,
        r"(?:(?:quit|leave|lose)(?: (?:my|his|her) job at)?|(?:resign|retire|(?:be|get) "
        rf"(?:fired|laid off)) from) (?:the )?{_NAMED}$",
        ends=True,
    ),
    Rule(
        "employer",
        "yes",
        _PAST,
        r"(?:(?:quit|leave|lose) (?:my|his|her) job|(?:be|get) (?:fired|laid off|made redundant)|retire|resign)$",
        ends=True,
    ),
    # One leaves a town for another too, so this ends only the value that it names.
    Rule("employer", "no", _PAST, rf"(?:leave|quit) (?P<old>{NAME}) for {_NAMED}"),
    Rule("employer", "yes", _HABIT, rf"be (?:over )?at {_WORKPLACE}$", "works at {}", only_as_news=True),
    Rule("employer", "yes", _PAST, rf"(?:switch|change|move) (?:jobs?|companies|employers?) to {_NAMED}"),
    Rule("employer", "yes", _HABIT, r"be (?:unemployed|retired|between jobs|self-employed)$", ends=True),
    Rule(
        "occupation", "yes", _NOW, rf"(?:be|work(?: (?:at|for) {NAME})? as) (?:an? \d+-year-old )?{_JOB}", "works as {}"
    ),
    Rule(
        "occupation",
        "yes",
        _EVER,
        rf"(?:become|(?:be|get) promoted to|(?:start|join)(?: at)?(?: {NAME})? as) {_JOB}",
        "works as {}",
    ),
    Rule("manager", "yes", _NOW, rf"report to {_NAMED}"),
    Rule("school", "yes", _NOW, rf"(?:study(?: [\w ]+?)? at|be a student at) {_PROPER}", "studies at {}"),
    Rule("school", "yes", _HABIT, rf"(?:go to|attend) {_SCHOOL}", "studies at {}"),
    Rule("school", "yes", _PAST, rf"(?:transfer|switch|move) to {_SCHOOL}", "studies at {}"),
    Rule("school", "yes", _PAST, rf"(?:graduate from|drop out of) (?:the )?{_NAMED}", ends=True),
    Rule("diet", "yes", _NOW, rf"(?:be|do|follow|eat|keep|be on) (?:an? )?(?:strict(?:ly)? )?{_DIET}(?: diet)?$"),
    Rule("diet", "yes", _PAST, rf"(?:go|become|turn|switch to) (?:an? |fully )?{_DIET}(?: diet)?$"),
    Rule("diet", "yes", _NOW, r"eat meat$", ends=True),
    Rule("allergy", "no", _HABIT, rf"(?:be (?:\w+ly )?allergic to|have an allergy to) {_ANY}", "is allergic to {}"),
    Rule("allergy", "no", _HABIT, r"have an? (?:severe |mild )?(?P<value>\w+) allergy"),
    Rule("allergy", "no", _HABIT, r"be (?P<value>\w+)[ -]intolerant$"),
    Rule("spouse", "yes", _HABIT, rf"be married to {_ANY}"),
    Rule("spouse", "yes", _PAST, rf"(?:marry|get married to) {_NAMED}"),
    Rule("spouse", "yes", _PAST, rf"divorce {_NAMED}", ends=True),
    Rule("partner", "yes", ("ongoing",), rf"date {_NAMED}"),
    Rule("partner", "yes", _HABIT, r"be single$", "has no partner", ends=True, only_as_news=True),
    Rule("partner", "yes", _PAST, rf"(?:break|split) up with {_NAMED}", ends=True),
    Rule("marital status", "yes", _HABIT, rf"be (?P<value>{either(lex.MARITAL_STATES)})(?:$|(?<=engaged) to {NAME})"),
    Rule("marital status", "yes", _PAST, rf"get (?P<value>{either(lex.MARITAL_STATES)})$"),
    Rule(
        "language",
        "no",
        _HABIT,
        rf"(?:speak(?: fluent)?|be fluent in) (?P<value>{NAME}(?:,? and {NAME})?)",
        "speaks {}",
    ),
    Rule("time zone", "yes", _HABIT, r"be (?:in|on) (?:the )?(?P<value>[A-Z]\S+)(?: time ?zone| time$|(?<=[A-Z]T)$)"),
    Rule("weight", "yes", _HABIT, r"weigh(?: about| around)? (?P<value>\d.*)"),
    Rule("weight", "yes", _HABIT, r"be (?:down|up) to (?P<value>\d[\d.]* ?(?:kg|kilos|lbs?|pounds))$"),
    Rule(
        "salary", "yes", _NOW, r"(?:earn|make) (?:about |around )?(?P<value>[$€£]\d[\d,.]*k?)(?:$| a | per | annually)"
    ),
    Rule(
        "like",
        "no",
        _HABIT,
        rf"(?:{either(lex.LIKING)}|be (?:an? (?:big |huge )?fan of|into"
        rf"|fond of|passionate about|obsessed with)) {_ANY}",
        "likes {}",
    ),
    Rule(
        "like",
        "no",
        _HABIT,
        rf"(?:{either(lex.DISLIKING)}|can not stand|be (?:sick|tired) of) {_ANY}",
        "dislikes {}",
        ends=True,
    ),
    Rule("like", "no", _PAST, rf"(?:go off|lose interest in) {_ANY}", ends=True),
    Rule(
        "have", "no", _HABIT, rf"(?:have|own) (?P<value>(?:an?|any|some) (?:\w+ ){{0,2}}?{_KEPT})(?:$|,| named| called)"
    ),
    Rule("have", "no", _PAST, rf"(?:sell|give away|get rid of) (?:my|our|the|his|her) (?:old )?{_ANY}", ends=True),
    Rule("use", "no", _PAST, rf"(?:switch|migrate|upgrade|change|move) (?:over )?{_FROM}to {_ANY}"),
    Rule(
        "use",
        "no",
        _PAST,
        r"(?:switch|migrate) (?:over |back )?to (?!.* (?:for|as) )(?P<value>.+?)(?: from (?P<old>.+))?$",
    ),
    Rule("use", "no", _PAST, rf"(?:replaced|swapped|ditched|drop|traded(?: in)?) (?P<old>.+?) (?:with|for) {_ANY}"),
]
