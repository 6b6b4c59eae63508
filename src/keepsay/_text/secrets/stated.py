"""The values that a sentence gives for a credential: "my wifi password is ...", in any word order."""

import re
from collections.abc import Iterator

from keepsay._text.lazy import regex
from keepsay._text.secrets import names, values
from keepsay._text.secrets.names import Name
from keepsay._text.secrets.values import QUOTED, Secret

_REACH = 160
_IS_ELSEWHERE = r"es|era|ist|lautet|war|est|c['’]est|é|è|er|är|jest|je|este|adalah|là|это|είναι|هي|היא"
_IS = r"is|are|was|were|(?:will|should|would|might|used to) be|ha[sd](?: always)? been|remains|reads|it['’]s"
_STILL = r"(?: now| still| just| \w{2,8}(?:al|nt|b|p|te)ly| set to)?"
# What joins the name to its value: a few words on what it is for, then a verb or a sign.
_LINK = regex(
    rf"(?:(?:['’]s|\? [Ii]t(?:['’]s| is)){_STILL}|(?P<about>,?"
    r"(?: (?!(?:and|but|because|so|when|that (?:is|was|are))\b|(?<!, )if (?!I\b))[^\s:=]{0,60}[^\s.!?:=]){0,12}?)"
    rf"(?:(?P<verb> (?:(?P<elsewhere>{_IS_ELSEWHERE})|{_IS}){_STILL}:?| (?:changed|reset|set|updated) to| as(?= \d))|"
    r"(?P<to> to| as)|(?P<sign>\*{0,2} ?(?::|=(?![\r\n]))\*{0,2}| [-–—|→]| ->)))\s{1,3}(?:(?:the|my) word )?|"
    r"(?P<tight>[:：=]|[是为為は는은] ?[:：]?) ?"
)
_PURPOSE = regex(r",? (?:for|to|of|on|at|in|from|by|if|that|I|we|you|here|there|now|again|\(.*)\b")
_CHANGE = regex(r"\b(?:chang(?:e|ed|ing)|(?:re)?set|updated?|switched)\b[^.\n]{0,40}\Z", re.IGNORECASE)
_OWNED = regex(r"\b(?:my|our|his|her|their|wi-?fi|admin|root|app|\w+['’]s)\b[\w -]{0,30}\Z", re.IGNORECASE)
_WORDS = regex(
    r"[A-Za-z]+(?=[\u3040-\u9fff\uac00-\ud7af])|"
    r"[^\W\d_]+(?:[ -][^\W\d_]+){0,23}?(?: \d+)?(?=[.,;!]?[ \t]*(?:\r?\n|\Z)|[.,;!] |\)| [-–—(|]|"
    r" (?:and|but|if|so|btw|lol|now|yesterday|today|for|all|as|should|in case|by the way|"
    r"I|on|at|with|without|remember|please|until|though|ok|thanks|don['’]?t|because|since|again|these days)\b)"
)
_UNIT = r" (?:digits|times|char|(?:[cm]?m|k?g|ms|yen|euros?|dollars|pounds|rupees)\b)"
_QUANTITY = regex(rf"\d+{_UNIT}")
_NO_UNIT = rf"(?![\w/:%]|[.,]\d|{_UNIT})"
_DIGIT_GROUPS = regex(rf"[#*]?\d{{1,8}}(?:[ -]\d{{1,8}}){{0,7}}[#*]?{_NO_UNIT}")
_LATER_NUMBER = regex(rf"(?:\b(?:is|was|not|or|now|to|from|instead of|one|card)|['’]s) (\d{{4,8}}){_NO_UNIT}(?![ -]\d)")
_TOKEN = regex(r"[^\s\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]{1,400}")
_SENTENCE_END = regex(r"\.\s+(?!(?i:it|it's|its|the new|new|now|try|use)\b)|。|\n\s*\n")
# The word before a value that is not next to its name.
_CUE = regex(
    rf"(?:\b(?:{_IS}|{_IS_ELSEWHERE}|to|from|use|try|tried|typed?|enter|now|its|or|be|one|new|old)|"
    r"[:=(/→?]| [-–—]|->)\s*[\"'`“*]*\Z",
    re.I,
)
_ANOTHER_FIELD = regex(
    r"\b(?:user(?:name)?|login|e-?mail|account|ssid|network|host|server|id|name|ticket|port|code|error|room|version|"
    r"usuario|benutzer(?:name)?)(?: name)?(?: is|:|=)?\s*[\"']?\Z",
    re.IGNORECASE,
)
_AFTERWARDS = regex(
    r"(?<!\S)[\"'`]?(?P<value>[^\s\"'`]{4,200}?)[\"'`]?,? (?:is|was|are|as|for|that['’]s) "
    r"(?:my|our|the|your|a|his|her) (?:[\w'’-]{1,30} ){0,3}\Z"
)
_ENDS_THE_PHRASE = regex(r"[.,!]|\s*\Z|\n| (?:for|to|now|when|on|at|and|if|in|btw)\b")
# "... and the bank's is ...": a further value, with the name left out.
_ANOTHER = regex(
    r"(?:,? and|,? but|,|;) (?:[\w'’-]{1,30} ){0,4}?"
    r"(?:one|\w{1,30}['’]s|mine|[yh]?ours|hers|his|theirs|guest|admin|root|backup) (?:is|was) "
)
# What comes before a plain word that is given as the password: "user ana, password ..." or "opens with password ...".
_HANDED_OVER = regex(
    r"\b(?:user(?:name)?|login|network|ssid|connect)(?: is)? (?!and |or )\S+,? (?:and |with )?\Z|"
    r"\b(?:try|(?:with|using)(?: the)?|made (?:the|my)|-u \w+) \Z",
    re.IGNORECASE,
)
_BOLD = regex(r"\*\*(?P<bold>[^\s*]\S{0,200}?)\*\*")
_SEED = regex(r"[a-z]{3,8}(?:, [a-z]{3,8}){11,23}")
_MAY_COUNT = regex(r"[\d!@#$%^&*]|[a-z][A-Z]")
_NEXT_IN_LIST = regex(r"(?:,? and |,? or |[,;]?\s{1,8}(?:[-*] |\d{1,2}[.)] )?|,)")


def find(text: str, name: Name) -> list[Secret]:
    before, rest = text[max(0, name.start - _REACH) : name.start], text[name.end : name.end + 2 * _REACH]
    spans = [(name.end + start, name.end + end) for start, end in _following(name, before, rest)]
    said_first = _AFTERWARDS.search(before) if _ENDS_THE_PHRASE.match(rest) else None
    # A plain word counts there if it opens the sentence or follows "use".
    is_offered = said_first and re.search(r"(?:\A|\b[Uu]sed? )\Z", before[: said_first.start()])
    is_literal = bool(is_offered and said_first and said_first["value"].islower()) and name.noun == "password"
    if said_first and values.fits(name.kind, said_first["value"], literal=is_literal):
        spans.append((name.start - len(before) + said_first.start(1), name.start - len(before) + said_first.end(1)))
    # A long key runs on past the words that were looked at.
    whole = (_TOKEN.match(text, start) if end == name.end + len(rest) < len(text) else None for start, end in spans)
    return [
        Secret(start, max(end, start + len(values.without_punctuation(more[0]))) if more else end, name.type)
        for (start, end), more in zip(spans, whole, strict=True)
    ]


def _following(name: Name, before: str, rest: str) -> Iterator[tuple[int, int]]:
    if rest[:1].isascii() and rest[:1].isalnum() and name.noun.isascii():
        return
    first = _linked(name, before, rest) or _adjacent(name, before, rest)
    if first:
        yield first
        if (link := _ANOTHER.match(rest, first[1])) and (second := _said(name, before, rest, link.end())):
            yield second
    if first and name.kind == "codes":
        while (gap := _NEXT_IN_LIST.match(rest, first[1])) and (first := _value(name, rest, gap.end())):
            yield first
    elif name.kind == "number":
        yield from _later_numbers(rest, first)
    elif name.kind != "any key" and not name.is_identifier and (first or name.noun not in ("pass", "auth")):
        yield from _further_on(name, rest, first)


def _later_numbers(rest: str, first: tuple[int, int] | None) -> Iterator[tuple[int, int]]:
    """The sentence's other numbers of the same length, as in "from 1234 to 5678" or "and mine is 5678"."""
    numbers = [each.span(1) for each in _LATER_NUMBER.finditer(re.split(r"[.!?]\s|\n", rest, maxsplit=1)[0])]
    if model := first or (numbers[0] if len(numbers) > 1 and _PURPOSE.match(rest) else None):
        yield from (span for span in numbers if span[1] - span[0] == model[1] - model[0])


def _linked(name: Name, before: str, rest: str) -> tuple[int, int] | None:
    if not (link := _LINK.match(rest)):
        return None
    about = link["about"] or ""
    # In "the password to the safe is", the link goes on. But "to" is Polish for "is".
    if link["to"] and not _CHANGE.search(before) and not name.noun.startswith("has"):
        again = _LINK.match(rest, link.end() - 1)
        if not again or again["to"]:
            return None
        link, about = again, " to"
    is_brief = name.kind == "number" and about.count(" ") < 4
    # In "the password policy is", the sentence is about something else.
    if about and not (name.is_foreign or _PURPOSE.match(about) or is_brief or link["elsewhere"]):
        return None
    found = _said(name, before, rest, link.end(), is_labelled=bool(link["sign"]) and not about)
    # In code, a bare word before a comma or bracket is a variable.
    is_code = found and (link["sign"] or link["tight"]) and rest.startswith((",", ";", ")"), found[1])
    return None if found and is_code and rest[slice(*found)].isalpha() else found


def _said(name: Name, before: str, rest: str, start: int, *, is_labelled: bool = False) -> tuple[int, int] | None:
    """The value where the sentence says that one stands, so that it may even be plain words."""
    is_owned = bool(_OWNED.search(before[-50:]))
    # These have everyday senses too.
    is_clear = name.noun not in ("pass", "clave", "parola") or is_owned or names.speaks_of_logging_in(rest[:start])
    if found := _value(name, rest, start, is_owned=is_owned):
        return found if is_clear or not (rest[start] == "`" or rest[slice(*found)].isdigit()) else None
    if name.kind == "password" and (seed := _SEED.match(rest, start)):
        return seed.span()
    if not (words := _WORDS.match(rest, start) if name.kind == "password" and is_clear else None):
        return None
    count = len(words[0].split())
    if count == 1:
        # In other scripts a remark cannot be told from a value, so only "name: word" counts.
        is_judged = words[0].isascii() or is_labelled
        return words.span() if is_judged and values.fits("password", words[0], literal=True) else None
    is_long_phrase = count >= 12 or (count >= 4 and name.noun == "passphrase" and not values.explains(words[0]))
    is_seed = is_long_phrase and not name.noun.startswith("passw") and not name.is_foreign
    is_phrase = not name.is_foreign and (count >= 4 or is_owned or "phrase" in name.noun)
    return words.span() if is_seed or (is_phrase and not values.reads_as_prose(words[0])) else None


def _adjacent(name: Name, before: str, rest: str) -> tuple[int, int] | None:
    """A value right after its name, or on the line below a heading."""
    if not (gap := re.match(r"\*{0,2}(?::?[ \t]*\r?\n\s{0,8}(?:[-*] )?| \(?|(?=[!-~]))", rest)):
        return None
    if name.noun == "pass" and QUOTED.match(rest, gap.end()):  # "Pass `next` to go on."
        return None
    if (not gap[0] and name.noun.isascii()) or ("\n" in gap[0] and (name.is_identifier or before.endswith(","))):
        return None
    if found := _value(name, rest, gap.end()):
        value = rest[slice(*found)]
        # "Pin" and "pass" are verbs too, and a count may follow any word.
        is_counting = value.isdigit() and (
            len(value) < 4 or re.match(r" (?!and\b|for\b|if\b)[a-z]+s\b", rest[found[1] :])
        )
        is_doubtful = name.noun in ("pass", "auth") and not re.search(r"\b(?:user|login|wifi)", before, re.IGNORECASE)
        return None if is_doubtful or (is_counting and not name.noun.startswith(("cv", "security"))) else found
    word = _WORDS.match(rest, 1) if name.noun == "password" and gap[0] == " " else None
    if not (word and re.fullmatch("[A-Za-z]{5,30}", word[0]) and _HANDED_OVER.search(before)):
        return None
    return word.span() if values.fits("password", word[0], literal=True) and not names.is_about(word[0]) else None


def _value(name: Name, rest: str, start: int, *, is_owned: bool = False) -> tuple[int, int] | None:
    """What stands at `start`, if quotes or its own look show that it is a value."""
    if quoted := QUOTED.match(rest, start) or _BOLD.match(rest, start):
        value = quoted[quoted.lastgroup or 0]
        is_own_phrase = is_owned and name.kind == "password" and not values.is_stand_in(value)
        fits = is_own_phrase or values.fits(name.kind, value, literal=True)
        return quoted.span(quoted.lastgroup or 0) if fits else None
    digits = _DIGIT_GROUPS.match(rest, start) if name.kind in ("number", "codes", "password") else None
    if digits and not re.match(r"(?![.,;!?)])[!-~]|[.!-]\w", rest[digits.end() :]):
        return digits.span() if values.fits(name.kind, digits[0], literal=True) else None
    if _QUANTITY.match(rest, start) or not (token := _TOKEN.match(rest, start)):
        return None
    word = values.without_punctuation(token[0])
    if values.is_code(word) and not (is_owned and "_" in word):
        return None
    is_mixed = name.kind == "password" and re.search("[a-z][A-Z].*[a-z][A-Z]", word)
    return (start, start + len(word)) if values.fits(name.kind, word, literal=bool(is_mixed)) else None


def _further_on(name: Name, rest: str, first: tuple[int, int] | None) -> Iterator[tuple[int, int]]:
    """Later in the sentence, only what looks like nothing but a credential counts."""
    if not _MAY_COUNT.search(rest):
        return
    end = _SENTENCE_END.search(rest, first[1] if first else 0)
    repeats = 0
    for token in _TOKEN.finditer(rest):
        if (repeats := repeats + names.starts_with_noun(token[0])) > 3:  # Those names read the rest.
            return
        if first and token.start() < first[1] and first[0] < token.end():
            continue
        if token.start() > min(_REACH, end.start() if end else _REACH):
            return
        if len(token[0]) < 6 or not _MAY_COUNT.search(token[0]):
            continue
        place = token.end() - len(token[0].lstrip("(\"'`“*"))
        word, lead = values.without_punctuation(rest[place : token.end()].removesuffix("**")), rest[:place]
        if len(word) < 6 or not re.search(r"[a-z]", word) or re.search(r"[=:/(<{]", word.rstrip("=")):
            continue
        if not values.fits(name.kind, word, literal=False) or values.is_code(word) or _ANOTHER_FIELD.search(lead[-30:]):
            continue
        is_cued = bool(_CUE.search(lead[-30:])) or name.is_foreign
        if name.kind == "password":
            has_digit, has_mark = re.search(r"\d", word), re.search(r"\w[!@#$%^&*]", word)
            is_name = re.fullmatch(r"[a-z\d]+(?:[.-][a-z\d]+)+", word) and first
            counts = (has_digit and has_mark) or (is_cued and (has_digit or has_mark) and not is_name)
        else:
            counts = (is_cued or lead.endswith(", ")) and values.is_machine_made(word)
        if counts:
            yield place, place + len(word)
