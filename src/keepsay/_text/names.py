"""Finds proper names by their capitals."""

from collections.abc import Iterator

from keepsay._text.lazy import regex
from keepsay._text.passages import Span
from keepsay._text.words import STOP_WORDS

MAX_NAME_WORDS = 8

_UPPER = "".join(letter for letter in map(chr, range(0x530)) if letter.isupper())
_SHORTENED = r"(?:Mrs?|Ms|Dr|Prof|St|Mt|[A-HJ-Z])\.(?= ?[A-Z])"
_WORD = rf"(?:{_SHORTENED}|[a-z]?[{_UPPER}](?:\w|[-&.](?=\w)|['’](?=[{_UPPER}])){{0,40}}\+{{0,2}})"
_LINK = r"(?:of the|of|de la|de|da|di|del|van|von|der|bin|al|&)"
NAME = rf"{_WORD}(?: (?:{_LINK} )?(?!I\b){_WORD}){{0,{MAX_NAME_WORDS - 1}}}"

_NAME = regex(rf"(?<![\w/\\@#.-]){NAME}")
_PIECE = regex(r"\S+")
_OPENS_SENTENCE = regex(r"(?:\A|[^\w\s,&\"“'‘(]|\n)[\s\"“'‘(]*\Z")
_NEVER_NAMES = STOP_WORDS | frozenset(
    """monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays
    sundays january february march april may june july august september october november december today tomorrow
    yesterday mon tue tues wed thu thurs fri feb apr aug sep sept oct nov dec let ok okay lol
    omg btw pm im ive de da di del van von der la bin al & not no yes""".split()  # noqa: SIM905
)
# Words that stand before a name at the start of a sentence, where their own capital means nothing.
_OPENERS = _NEVER_NAMES | frozenset(
    """after also although anyway because before both bye call cheers congrats congratulations dear every good great
    hello hey hi just last list maybe meet met morning next nice now oh once only please since sorry still sure tell
    thank thanks though unless until visit visited well while wow yeah yep ask asked told saw called using use try
    name show describe explain find give here everyone everybody someone somebody nobody people""".split()  # noqa: SIM905
)


def find_names(text: str) -> Iterator[Span]:
    """Runs of capitalised words. One that opens a sentence may be an ordinary word: see `opens_sentence`."""
    for match in _NAME.finditer(text):
        words = list(_PIECE.finditer(text, *match.span()))
        dropped = _OPENERS if opens_sentence(text, match.start()) else _NEVER_NAMES
        while words and words[0][0].lower() in dropped:
            del words[0]
        while words and words[-1][0].lower() in _NEVER_NAMES:
            del words[-1]
        if words and words[-1].end() - words[0].start() > 1:
            yield Span(words[0].start(), words[-1].end())


def opens_sentence(text: str, start: int) -> bool:
    return bool(_OPENS_SENTENCE.search(text[max(0, start - 6) : start]))
