"""The names and noun phrases that records are about, which make titles and summaries."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from keepsay._extract.claims import UNNAMED_OWNER
from keepsay._extract.rules import lexicon
from keepsay._records.store.records import Statement
from keepsay._text.names import find_names, opens_sentence
from keepsay._text.secrets import PLACEHOLDER
from keepsay._text.words import STOP_WORDS, terms
from keepsay._topics.librarian.areas import cued

READ_CHARACTERS = 400
MAX_PHRASE_CHARACTERS = 40
MAX_PHRASE_WORDS = 3
SUMMARY_PEOPLE, SUMMARY_PHRASES, SUMMARY_CHARACTERS = 3, 5, 120

_TOKEN = re.compile(r"[^\W_][\w'’+#-]*|[^\w\s]")
_OPENS = (lexicon.DETERMINERS | lexicon.PREPOSITIONS) - {"to", "that"}
_EMPTY = (
    STOP_WORDS
    | lexicon.VAGUE
    | lexicon.NOT_SUBJECTS
    | lexicon.ADVERBS
    | lexicon.SUBORDINATORS
    | lexicon.NUMBER_WORDS
    | {form for verb in lexicon.IRREGULAR_VERBS for form in verb.split("/")[1:]}
    | lexicon.DAYS
    | lexicon.MONTHS
    | lexicon.words("user themselves rather afterwards first second night morning evening weekend hour recent couple")
)
_VERB_OR_ADVERB = re.compile(r"\w{2,}(?:[^e]ed|[^i]ly)")


class Phrase(NamedTuple):
    words: str
    is_name: bool
    holders: list[Statement]


def actor(row: Statement) -> str:
    name = row.fields.get("name")
    return name if isinstance(name, str) and len(name) <= MAX_PHRASE_CHARACTERS else ""


def key_phrases(rows: Sequence[Statement]) -> list[Phrase]:
    """Each with the records that hold it: the most widely held first, then names, then longer ones."""
    holders: defaultdict[tuple[str, ...], dict[str, Statement]] = defaultdict(dict)
    spelled: dict[tuple[str, ...], tuple[str, bool]] = {}
    for row in rows:
        for key, words, is_name in _phrases(str(row.fields.get("goal") or row.text)[:READ_CHARACTERS]):
            holders[key][row.id] = row
            spelled.setdefault(key, (words, is_name))
    found = (Phrase(*spelled[key], list(held.values())) for key, held in holders.items())
    return sorted(found, key=lambda each: (-len(each.holders) * _worth(each), each.words))


def summary(title: str, rows: Sequence[Statement]) -> str:
    """Whom the records are about, and what they most often mention; failing that, the latest of them."""
    actors = Counter(name for name in map(actor, rows) if _is_name(name))
    people = [name for name, _ in actors.most_common(SUMMARY_PEOPLE)]
    said, chosen = set(terms(" ".join([title, *people]))), list[str]()
    for phrase in key_phrases(rows):
        is_telling = _worth(phrase) > 1 or len(phrase.holders) > 1 or cued(phrase.words)
        if is_telling and len(chosen) < SUMMARY_PHRASES and said.isdisjoint(terms(phrase.words)[-1:]):
            chosen.append(phrase.words)
            said.update(terms(phrase.words))
    if len(rows) == 1 or (rows and len(chosen) < 2):
        return textwrap.shorten(rows[-1].text[:READ_CHARACTERS], SUMMARY_CHARACTERS, placeholder="…")
    about = ": ".join(filter(None, [_listed(people), ", ".join(chosen)]))
    return about and f"About {about}."


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:] if words.split()[0].islower() else words


def _worth(phrase: Phrase) -> float:
    return 1.6 if phrase.is_name else 1.5 if " " in phrase.words else 1.0


def _is_name(words: str) -> bool:
    return words != UNNAMED_OWNER and [span.of(words) for span in find_names(words)] == [words]


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@lru_cache(maxsize=4096)
def _phrases(text: str) -> tuple[tuple[tuple[str, ...], str, bool], ...]:
    text = PLACEHOLDER.sub(".", text)
    inner = (span.of(text) for span in find_names(text) if not opens_sentence(text, span.start))
    names = [(name, True) for name in inner if name.lower() not in _EMPTY]
    nouns = [(" ".join(run[-length:]), False) for run in _noun_runs(text) for length in (MAX_PHRASE_WORDS, 2, 1)]
    keyed = ((tuple(terms(words)), words, is_name) for words, is_name in dict.fromkeys([*names, *nouns]))
    return tuple(each for each in keyed if each[0] and 2 < len(each[1]) <= MAX_PHRASE_CHARACTERS)


def _noun_runs(text: str) -> Iterator[list[str]]:
    """The plain words that follow an article, a possessive or a preposition."""
    run: list[str] | None = None
    for word in [*_TOKEN.findall(text), "."]:
        opens = word.lower() in _OPENS or word.endswith(("'s", "’s"))
        is_plain = word.islower() and word[0].isalpha() and word not in _EMPTY and not _VERB_OR_ADVERB.fullmatch(word)
        if run is not None and is_plain and not opens:
            run.append(word)
            continue
        if run and not (run[-1].endswith("ing") and not cued(run[-1])):
            yield run
        # A name or a vague adjective may stand between the article and its noun.
        is_passed = run == [] and word[0].isalpha() and word.lower() not in STOP_WORDS and word != "user"
        run = [] if opens or is_passed else None
