"""Puts a statement into words that can be understood alone, or finds that it cannot be."""

import re

from keepsay._extract.rules import lexicon as lex
from keepsay._extract.rules.lexicon import either
from keepsay._extract.rules.patterns import outside_quotes, unquoted, upper_first
from keepsay._extract.rules.verbs import PAST, STEMS, is_past, third_person

_ADVERBS = rf"(?:(?:{either(lex.ADVERBS | lex.NEGATIONS)}|[a-z]+(?<!app)(?<!re)(?<!f)ly) )*"
_FIRST_PERSON = (
    rf"(?P<pair>\band )?\b(?P<self>I|[Ww]e) (?P<adverbs>{_ADVERBS})(?P<verb>[a-z]+)"
    rf"(?: and (?P<second>{either(STEMS)}))?\b"
    r"|(?:\b(?P<other>my|me|myself|mine|our|ours|us|ourselves)|^(?P<opening>My|Our))\b(?![.-]\w)"
)
_LATER = {
    "my": "their", "our": "their", "me": "them", "us": "them", "mine": "theirs", "ours": "theirs",
    "myself": "themselves", "ourselves": "themselves",
}  # fmt: skip
_PLURAL = {"am": "are", "was": "were"}
_FIRST = {"my": "{}'s", "our": "{}'s", "me": "{}", "us": "{} and others", "mine": "{}'s", "ours": "{}'s"}
_TIME_NOUN = either(
    lex.words("morning afternoon evening week weekend month year summer winter spring fall autumn days past") | lex.DAYS
)
_POINTS_OUT = re.compile(
    rf"\b(?:(?:this|these|those|^that)\b(?! {_TIME_NOUN})|such an?\b|here\b|there\b(?! (?:is|are|was|were))"
    r"|(?:it|they)'\w|the (?:same|following|above|other one)\b|(?:something similar|any other|that same|our "
    r"(?:last )?(?:chats?|talks?|conversations?)|we (?:last )?(?:talked|spoke|chatted|met$))\b"
    rf"|(?:^|(?<= )){either(lex.PREPOSITIONS)} that\b|(?:how|make) that\b|that(?:$|,| one\b| too\b)"
    rf"|ones\b|theirs\b|one(?:$|,| (?:so|too|of my own|{either(lex.PREPOSITIONS - {'of'})})\b)|{either(lex.LISTENER)})"
)
_OPENING = re.compile(rf"^(?i:{either(lex.NOT_SUBJECTS)})(?= [^A-Z])")
# What must come before a pronoun in its own clause: "made a cake and ate it", "helps kids with their homework".
_THING_BEFORE = re.compile(rf"\b(?:an?|the|my|our) .+ and (?:\w+ed|{either(PAST)}) $")
_PEOPLE_BEFORE = re.compile(r"\b(?:[a-z]{2,}[^\Wsu]s|people|children)\b(?<!has)(?<!was)(?!.* (?:with|to|for|about) $)")
_PERSON_BEFORE = re.compile(rf"\b(?:{either(lex.RELATIONS)}|(?!My|Our|The|We|Last)[A-Z][a-z])")
_ANTECEDENTS = (
    dict.fromkeys(lex.words("it its"), _THING_BEFORE)
    | dict.fromkeys(lex.words("they them their"), _PEOPLE_BEFORE)
    | dict.fromkeys(lex.words("he him his she her hers"), _PERSON_BEFORE)
)
_PRONOUN = re.compile(rf"\b{either(_ANTECEDENTS)}")


def in_third_person(text: str, name: str) -> str:
    """With `name` for the first "I" or "my", and "they" after that, since the speaker's gender is not known."""
    subject_named = False

    def rewrite(match: re.Match[str]) -> str:
        nonlocal subject_named
        who = name if match.start() == 0 else re.sub("^The ", "the ", name)
        if not match["self"]:
            word = (match["other"] or match["opening"]).lower()
            return _LATER[word] if subject_named or word not in _FIRST else _FIRST[word].format(who)
        again, subject_named = subject_named, True
        verbs = [verb for verb in (match["verb"], match["second"]) if verb]
        if again or match["pair"] or match["self"] != "I":
            verbs = [_PLURAL.get(verb, verb) for verb in verbs]
        else:
            verbs = [verb if is_past(verb) or verb in lex.MODALS else third_person(verb) for verb in verbs]
        who = "they" if again else who if match["self"] == "I" else f"{who} and others"
        return f"{match['pair'] or ''}{who} {match['adverbs']}{' and '.join(verbs)}"

    return upper_first(outside_quotes(_FIRST_PERSON, rewrite, text))


def stands_alone(text: str) -> bool:
    """Whether it avoids "you", "this", and any "it" or "she" with nothing before it to refer to."""
    bare = unquoted(text)
    bare = _OPENING.sub(lambda word: word[0].lower(), bare)
    if _POINTS_OUT.search(bare) or bare.count("(") != bare.count(")"):
        return False
    return all(_ANTECEDENTS[word[0]].search(bare, 0, word.start()) for word in _PRONOUN.finditer(bare))
