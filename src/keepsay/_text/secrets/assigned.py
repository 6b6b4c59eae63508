"""The value that code, configuration or markup gives to a credential's name."""

import re

from keepsay._text.lazy import regex
from keepsay._text.secrets import values
from keepsay._text.secrets.names import Name
from keepsay._text.secrets.values import QUOTED, Secret

_SIGN = regex(
    # The name is itself a value, and a second field holds the credential: Kubernetes, .NET, property lists.
    r"(?P<pair>[\"']?,?\s{1,40}[\"']?value[\"']?\s?[:=]\s?|\",\"value\":|</\w{1,20}>\s{0,40}<(?:value|string)>|"
    r"\"\s?\{[^{}]{0,200}?default\s{0,20}= )|"
    r"(?P<element>[\"']?(?: [\w:]{1,30}=\"[^\"\n]{0,100}\"){0,4}>(?:<!\[CDATA\[)?\s{0,40}+"
    r"(?=[^<\n]{1,4096}+\s{0,40}(?:</|\]\]>)|[^<\n]{1,4096}\]\]>))|"
    # A closing quote or bracket, a type, and the sign.
    r"(?:\\?[\"']|\*\*|`)?(?:\[?\])?(?:: ?&?[\w']{1,20}(?: str)?(?= ?= ?[\"'])|(?: As)? [Ss]tring(?= =))?"
    r"[ \t]{0,40}(?P<sign>:=|=>|<-|\??=(?!=)|={2,3}(?= ?[\"'])|:(?!:))(?:\*\*)?[ \t]{0,40}(?:[|>]-?\n[ \t]{0,40})?|"
    # The argument of a setter, the one after the name, or a string after a keyword.
    r"(?P<call>[\"'] ?, ?|(?:[\"'][)\]]?)? ?(?:\|\||\?\?|\?:|or) ?|\(|[ \t]{1,40})(?=[\"'])|"
    r"(?P<typed>[\"']\]?[\"']?\)\.(?:send_?[kK]eys|fill|type)\(| --(?:body|value) | FOR \S{1,80} = )|"
    r"(?P<space>[ \t]{1,40})"
)
# A string's prefix, and a call that only converts or hashes it.
_STRING_PREFIX = regex(
    r"(?:(?:(?:new |Secret)?Str(?:ing)?(?:::from)?|\[\]byte|(?i:[\w.]{0,30}(?:crypt|hash\w{0,8}|encoder\.encode|md5)))"
    r"\()?[bruNE@]?(?=[\"'])"
)
_WORD = regex(r"\S{1,4096}")
_ELEMENT = regex(r"(?:(?!\]\]>)[^<\n]){1,4096}")
_NEXT_SETTING = regex(r";(?=[A-Za-z ]{1,30}(?:=|\Z)|\Z)")
_LINE_START = regex(r"(?:\A|\n)[ \t-]*(?:export |set (?:-\w+ )?|ENV )?\Z")
_LINE_END = regex(r"[ \t]*(?:\r?\n|\Z| #)")
_GLANCE_CHARACTERS = 200


def find(text: str, name: Name) -> list[Secret]:
    if not (sign := _SIGN.match(text, name.end)):
        return []
    before, start = text[max(0, name.start - 40) : name.start], sign.end()
    if prefix := _STRING_PREFIX.match(text, start):
        start = prefix.end()
    if sign["element"] or (sign["pair"] or "").endswith(">"):
        value = _ELEMENT.match(text, start)
        span = value.span() if value else None
    elif quoted := QUOTED.match(text, start):
        # In a list of names, the next string is only another name.
        is_listed = "," in (sign["call"] or "") and not re.search(r"\w\(\s?[\"']\Z", before)
        is_prose = sign[0].isspace() and not (name.is_identifier or name.noun.startswith("passw"))
        span = None if is_listed or is_prose else quoted.span(quoted.lastgroup or 0)
    else:
        span = _bare(text, name, sign, before)
    return [Secret(*span, name.type)] if span and _fits(name, text[slice(*span)], sign) else []


def _fits(name: Name, value: str, sign: re.Match[str]) -> bool:
    if values.fits(name.kind, value, literal=True):
        return True
    # A person may choose a service's secret as they would a password.
    is_chosen = name.is_identifier and name.kind == "key" and name.noun != "key" and not sign["space"]
    is_chosen = is_chosen and (name.noun.startswith(("secret", "auth")) or value.isalnum())
    return is_chosen and len(value) >= 8 and values.fits("password", value, literal=True)


def _bare(text: str, name: Name, sign: re.Match[str], before: str) -> tuple[int, int] | None:
    """Where a value without quotes is. One that follows a word of a sentence is left to the rules for sentences."""
    start, spelled = sign.end(), text[name.start : name.end]
    # Text with no spaces can hold name after name, and reading all that follows each would be slow.
    is_crowded = len(before) == 40 and not re.search(r"\s", before)
    if not (match := _WORD.match(text, start, start + (_GLANCE_CHARACTERS if is_crowded else 4096))):
        return None
    word, is_shell = match[0], sign[0] == "="
    is_variable = spelled.isupper() and name.is_identifier
    is_flag = spelled.startswith("-")
    is_setting = bool(_LINE_START.search(before) and _LINE_END.match(text, match.end()))
    if sign["space"] and not (is_flag or (is_setting and name.is_identifier)):
        return None
    is_in_file = "\n" in before or text.startswith(("\n", "\r", " #"), match.end())
    if sign["sign"] == ":" and not (name.is_identifier or (is_setting and is_in_file)):
        return None
    if is_shell and before.endswith(("?", "&")):
        word = values.without_punctuation(re.split(r"[&;#]", word)[0])
    elif is_shell and not is_variable and _NEXT_SETTING.search(word):
        word = _NEXT_SETTING.split(word)[0]
    elif not is_setting or (word.endswith((",", ";")) and not (is_shell and is_variable)):
        word = values.without_punctuation(word)
    is_literal = is_flag or (is_shell and is_variable and "(" not in word)
    # In code, a bare word before a comma or bracket is a variable.
    is_argument = word.isalpha() and text.startswith((",", ")", ";"), start + len(word)) and not before.endswith(";")
    is_sentence = word.isalpha() and not (is_setting or is_shell or is_flag or sign["pair"])
    if word.startswith("-") or (not is_literal and (values.is_code(word) or is_argument or is_sentence)):
        return None
    return start, start + len(word)
