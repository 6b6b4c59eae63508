"""Standing instructions: how the owner wants the agent to behave from now on."""

import re

from keepsay._consolidate.rules import lexicon as lex
from keepsay._consolidate.rules.clauses import Clause
from keepsay._consolidate.rules.facts import Fact
from keepsay._consolidate.rules.lexicon import either
from keepsay._consolidate.rules.patterns import NAME, upper_first, without_trailers
from keepsay._consolidate.rules.slots import Slot
from keepsay._consolidate.rules.subjects import Subject, Voice
from keepsay._consolidate.rules.verbs import read_predicate
from keepsay._consolidate.rules.wording import says_something

_LASTING = r"from now on|going forward|in (?:the )?future|by default|every time|whenever|when I ask|any ?more"
_ORDER = re.compile(
    rf"(?:(?P<lasting>{_LASTING}),? )?(?:please |I (?:want|need) you to |you must |make sure (?:to|you) |to )*"
    r"(?:(?P<always>always|only ever)|(?P<never>never|do not ever|stop)|(?P<do_not>do not))? ?(?P<order>.+)",
    re.IGNORECASE,
)
_ABOUT_REPLIES = re.compile(r"\b(?:answers|replies|responses|emojis?|bullet points)\b")
_CALL_ME = re.compile(rf"(?i:(?:you can |just )?call me) (?P<name>{NAME})(?:, not .+)?")
_LANGUAGE = re.compile(rf"{either(lex.REPLYING)}(?: to me| me)?(?: only)? in (?P<language>[A-Z][a-z]+)")
_LENGTH = re.compile(r"\b(short|brief|concise|long|detailed|thorough)\b")


def read_instruction(clause: Clause, voice: Voice) -> Fact | None:
    owner = Subject(key=voice.key, name=voice.name, sort="speaker")
    if called := _CALL_ME.fullmatch(without_trailers(clause.text)):
        slot = Slot(subject=owner, attribute="nickname", value=called["name"], single_valued="yes")
        return Fact(text=f"{voice.name} wants to be called {called['name']}.", span=clause.span, subject=owner, slot=slot)
    said = f"{clause.lead}, {clause.text}" if clause.lead else clause.text
    parts = _ORDER.fullmatch(clause.text)
    if not parts:
        return None
    order = read_predicate(without_trailers(parts["order"][0].lower() + parts["order"][1:]))
    lasting = parts["always"] or parts["never"] or re.search(_LASTING, said, re.IGNORECASE) or _ABOUT_REPLIES.search(said)
    commands = order.tense == "present" or (parts["never"] or "").lower() == "stop"
    if not (lasting and commands and order.verb in lex.INSTRUCTING and says_something(order.rest)):
        return None
    if order.words.startswith(("give up", "be afraid")):
        return None
    slot = Slot(subject=owner, attribute="instruction", value=order.words, single_valued="no", positive=not (parts["never"] or parts["do_not"]))
    if language := _LANGUAGE.fullmatch(order.words):
        slot = Slot(subject=owner, attribute="instruction language", value=language["language"], single_valued="yes", positive=slot.positive)
    elif _ABOUT_REPLIES.search(said) and (length := _LENGTH.search(said)) and len(order.words.split()) <= 5:
        slot = Slot(subject=owner, attribute="instruction length", value=length[1], single_valued="yes", positive=slot.positive)
    return Fact(text=f'{voice.name} gave a standing instruction: "{upper_first(said)}."', span=clause.span, subject=owner, slot=slot)
