"""Tells news from talk: "I ran a race" is worth keeping, and "I totally agree" is not."""

import re

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import DAY, NAME, is_concrete, plain_words
from keepsay._extract.rules.statements import Statement
from keepsay._extract.rules.subjects import Subject, as_individual
from keepsay._extract.rules.verbs import Predicate

_CHATTER = re.compile(
    rf"{either(lex.CHATTER)}|be (?:more )?{either(lex.FEELINGS)}(?! to \d)"
    rf"|(?:try|want|like|love) to {either(lex.PONDERING)}"
    r"|(?:like|love) (?:how|that|what|they|hearing|the way|the sound of|the .*(?:idea|suggestion|theme))\b"
    r"|want to (?:\w+$|chat|talk|ask|tell|say|share|thank)|end up "
    r"|have (?:to|no idea|(?:some |a )?(?:trouble|question|issues?|problems?|hard time|feeling))\b"
    r"|(?:can|must|may)\b(?! not stand| not eat| speak)|\w+ that\b|get (?:an? |the )?\S* ?(?:error|stuck|confused)"
    r"|(?:start|begin|do|make|have|try|finish|want|give) (?:when|because|something|stuff|some other)\b"
    r"|be (?:our|off to) "
)
_WORTH_KEEPING = re.compile(rf"think (?:of|about) \w+ing|see (?:an? |the |my |{NAME})|be (?:afraid|tired) of")
_BEFELL = re.compile(r"\w+(?:ed|en) (?:with|by|to|from|into|as) ")  # "Was diagnosed with", but not "was elated".
_THE_ONE = re.compile(
    rf"\b(?<!for )(?<!all )[Tt]he (?:whole |main |first )?{either(lex.CONTEXT_BOUND)}"
    rf"(?=$|,| (?!of|to ){either(lex.PREPOSITIONS | {'and'})})"
)
_WHEN = re.compile(rf"\b(?:{DAY}|[Ll]ast \w+|ago)\b")
_EMPTY = (
    lex.VAGUE | lex.DETERMINERS | lex.PREPOSITIONS | lex.ADVERBS | lex.POINTERS | lex.AUXILIARIES | lex.NUMBER_WORDS
)


def is_chatter(predicate: Predicate) -> bool:
    nods = predicate.words.startswith("like the ") and not (predicate.negated or is_concrete(predicate.rest))
    return bool(nods or _CHATTER.match(predicate.words)) and not _WORTH_KEEPING.match(predicate.words)


def says_something(words: str) -> bool:
    """Whether there is more to it than "a great time" or "so much to do"."""
    return is_concrete(words) or any(word not in _EMPTY for word in plain_words(words.lower()))


def needs_context(statement: Statement) -> bool:
    """Whether only the conversation can tell what it is about: "I did well in the tournament", "I didn't dress up"."""
    predicate, text = statement.predicate, statement.text
    did_not = statement.said.startswith("did not ")
    return bool(did_not or _THE_ONE.search(text)) and not (is_concrete(predicate.rest) or _WHEN.search(text))


def is_news(statement: Statement, subject: Subject) -> bool:
    """Whether a statement that fills no slot is still worth a record."""
    predicate, person = statement.predicate, as_individual(subject)
    if person.aspect or person.sort == "thing" or is_chatter(predicate):
        return False
    if statement.said.startswith("will ") and not is_concrete(predicate.rest) and not _WHEN.search(statement.text):
        return False  # A passing promise: "I'll keep at it".
    dated = statement.clause.lead or _WHEN.search(predicate.rest)
    if person.sort == "speaker" and predicate.verb == "be" and not (dated or is_concrete(predicate.rest)):
        return predicate.tense == "past" and bool(_BEFELL.match(predicate.rest))
    acts = predicate.verb != "be" and predicate.tense != "present"
    if person.sort == "named":
        return acts and is_concrete(predicate.rest)
    if person.sort == "speaker" and statement.subject != "I":
        # "We" is as often everybody as the speaker's own circle, so only deeds count.
        particular = predicate.tense == "past" or is_concrete(statement.text[1:])
        return acts and particular and says_something(predicate.rest)
    return says_something(predicate.rest) or (predicate.tense == "past" and predicate.verb in lex.MILESTONES)
