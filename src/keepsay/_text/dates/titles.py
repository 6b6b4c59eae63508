"""Finds the titles in quotation marks, whose words are no dates: the song "Yesterday"."""

import re

from keepsay._text.lazy import regex

MAX_TITLE_WORDS = 12

_QUOTED = regex(
    r"""(?<!\w)"[^"\n]{1,100}"|[“„][^“”„\n]{1,100}[”“]|«[^«»\n]{1,100}»|»[^«»\n]{1,100}«|"""
    r"(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,100}['’](?!\w)|《[^《》\n]{1,100}》|『[^『』\n]{1,100}』|「[^「」\n]{1,100}」"
)
_NAMES_A_WORK = regex(
    r"(?:\b(?:called|titled|entitled|song|track|album|film|movie|book|novel|poem|canción|película|libro|lied|buch|"
    r"roman|chanson|livre|música|canção|filme|livro)(?: (?:is|was|es|ist|est|é))?:? |映画|曲|小説|电影|歌)\Z",
    re.IGNORECASE,
)
_REPORTS_SPEECH = regex(r"\b(?:said|says|replied|answered|asked|texted|told \w+)[,:]? \Z", re.IGNORECASE)
# Titles leave words this short in lower case: "Born on the Fourth of July".
_MINOR_WORD = regex(r"a|an|the|and|or|but|of|on|in|at|to|for|by|with|from|is")
_WORD = regex(r"[^\W\d_][\w']*")


def titles(text: str) -> list[range]:
    return [range(*quoted.span()) for quoted in _QUOTED.finditer(text) if _is_title(quoted)]


def _is_title(quoted: re.Match[str]) -> bool:
    text, start = quoted.string, quoted.start()
    if text[start] in "《『" or _NAMES_A_WORK.search(text, max(0, start - 20), start):
        return True
    if _REPORTS_SPEECH.search(text, max(0, start - 20), start) or re.search(r"\d", quoted[0]):
        return False
    words = _WORD.findall(quoted[0])
    is_title_case = all(word[0].isupper() or _MINOR_WORD.fullmatch(word) for word in words)
    return 0 < len(words) <= MAX_TITLE_WORDS and words[0][0].isupper() and is_title_case
