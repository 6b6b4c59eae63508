"""Slots for whatever else a speaker does, so that "I stopped drinking coffee" can end "I drink coffee"."""

import re
from dataclasses import replace

from keepsay._extract.claims import key_of
from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.patterns import DAY, NAME, plain_words
from keepsay._extract.rules.slots import Slot, bare_value, without_asides
from keepsay._extract.rules.subjects import Subject
from keepsay._extract.rules.verbs import Predicate

MAX_VALUE_WORDS = 8

_LEFT = re.compile(rf"be (?:at|in|with) ({NAME})")
_GIVEN_UP = re.compile(
    r"(?:quit|give up(?: on)?|drop|ditched|cancel|cut out|(?:come|move) off|be off(?= the .* diet)) "
    rf"(?:the |my (?=.* (?:membership|subscription)$))?({NAME}|[\w-]+(?: diet)?)(?: membership| subscription)?"
)
_INSTEAD = re.compile(r" instead of (.+)")
_HOW_OFTEN = re.compile(r"(?:^| )(?:every (?:morning|day|evening|night|week)|daily|regularly)$")
# A habit with a detail that tends to change, while the rest of it stays.
_DETAILS = [
    re.compile(rf"(?P<rest>.*?) ?\b(?P<link>at (?=\d)|(?:on|every) (?={DAY}))(?P<detail>.+)"),
    re.compile(r"(?P<detail>\d[\d.,]* ?\w+) (?:of )?(?P<rest>[\w ]+)(?P<link>)"),
]
_PURPOSE = re.compile(
    r"(?P<detail>.+?) (?:for|as) (?!an? (?:while|few|long|\w+$)|about|\d|years|months)(?P<rest>.+)(?P<link>)"
)


def habit_slots(subject: Subject, predicate: Predicate) -> list[Slot]:
    verb, value = predicate.verb, _HOW_OFTEN.sub("", without_asides(predicate.rest))
    ending = _GIVEN_UP if not predicate.negated else _LEFT if predicate.changed else None
    if ending and (gone := ending.fullmatch(bare_value(predicate.words))):
        return [Slot(subject, verb, gone[1], "no", positive=False, changed=True, replaces=gone[1])]
    if verb == "switch" and (tool := re.match(r"(?:over )?to (.+)", value)) and _PURPOSE.fullmatch(value):
        using = replace(predicate, verb="use", rest=tool[1], tense="present")
        return [replace(slot, changed=True) for slot in habit_slots(subject, using)]
    if predicate.tense in ("past", "future") or verb in lex.MODALS or len(plain_words(value)) > MAX_VALUE_WORDS:
        return []
    instead = _INSTEAD.search(predicate.rest) if predicate.changed and not predicate.negated else None
    old = bare_value(instead[1]) if instead else ""
    slot = Slot(subject, verb, value or verb, "no", positive=not predicate.negated, replaces=old)
    for pattern in [*_DETAILS, _PURPOSE] if verb == "use" else _DETAILS:
        if parts := pattern.fullmatch(value):
            attribute = key_of(f"{verb} {parts['rest']} {parts['link'].replace('every', 'on') or 'with'}")
            return [replace(slot, attribute=attribute, value=parts["detail"], single_valued="unsure")]
    link, _, rest = value.partition(" ")
    if link not in lex.PREPOSITIONS or not rest:
        return [slot]
    # "I bank with Monzo" may well be the only bank.
    sole = verb != "be" and re.fullmatch(NAME, rest)
    return [replace(slot, attribute=f"{verb} {link}", value=rest, single_valued="unsure" if sole else "no")]
