"""Standing instructions: how the owner wants the agent to behave from now on."""

import re
from dataclasses import replace

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.chatter import says_something
from keepsay._extract.rules.clauses import Clause
from keepsay._extract.rules.facts import Fact
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import NAME, upper_first, without_trailers
from keepsay._extract.rules.slots import Slot
from keepsay._extract.rules.subjects import Subject
from keepsay._extract.rules.verbs import Predicate, read_predicate

_LASTING = r"from now on|going forward|in (?:the )?future|by default|every time|whenever|when I ask|any ?more"
_LASTS = re.compile(_LASTING, re.IGNORECASE)
_ORDER = re.compile(
    rf"(?:(?:{_LASTING}),? )?(?:please |I (?:want|need) you to |you must |make sure (?:to|you) )*"
    r"(?:(?P<always>always|only ever)|(?P<never>never|do not ever|stop)|(?P<do_not>do not))? ?(?P<order>.+)",
    re.IGNORECASE,
)
_ABOUT_REPLIES = re.compile(r"(?:keep|give|use|avoid|include)\D*\b(?:answers|replies|responses|emojis?)\b")
_CALL_ME = re.compile(rf"(?i:(?:you can |just )?call me) (?P<name>{NAME})(?:, not .+)?")
_LANGUAGE = re.compile(rf"{either(lex.REPLYING)}(?: to me| me)?(?: only)? in (?P<language>[A-Z][a-z]+)")
_LENGTH = re.compile(r"\b(?:short|brief|concise|long|detailed|thorough)\b")


def read_instruction(clause: Clause, owner: Subject) -> Fact | None:
    words = without_trailers(clause.text)
    if called := _CALL_ME.fullmatch(words):
        slot = Slot(owner, "nickname", called["name"], "yes")
        return Fact(text=f"{owner.name} wants to be called {slot.value}.", span=clause.span, subject=owner, slot=slot)
    said = f"{clause.lead}, {clause.text}" if clause.lead else clause.text
    if not (parts := _ORDER.fullmatch(words)):
        return None
    command = parts["order"][0].lower() + parts["order"][1:]
    if not (parts["always"] or parts["never"] or _LASTS.search(said) or _ABOUT_REPLIES.match(command)):
        return None
    order = read_predicate(command)
    imperative = order.tense == "present" or (parts["never"] or "").lower() == "stop"
    if not imperative or order.verb not in lex.INSTRUCTING or not says_something(order.rest):
        return None
    slot = replace(_slot(owner, order), positive=not (parts["never"] or parts["do_not"]))
    text = f'{owner.name} gave a standing instruction: "{upper_first(said)}."'
    return Fact(text=text, span=clause.span, subject=owner, slot=slot)


def _slot(owner: Subject, order: Predicate) -> Slot:
    if language := _LANGUAGE.fullmatch(order.words):
        return Slot(owner, "instruction language", language["language"], "yes")
    if _ABOUT_REPLIES.match(order.words) and len(order.words.split()) <= 5 and (length := _LENGTH.search(order.words)):
        return Slot(owner, "instruction length", length[0], "yes")
    return Slot(owner, "instruction", order.words, "no")
