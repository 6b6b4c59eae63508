"""Find credentials in text. A value counts by its own format or by what the text calls it, never by entropy alone."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from keepsay._text import secret_values as values

PLACEHOLDER = re.compile(r"\[vault(?::(?P<id>[a-z]{20}))?\]")
MASK = "[vault]"
_GLANCE_CHARACTERS = 100


@dataclass(frozen=True)
class Secret:
    """`text[start:end]` is a credential of this `type`, such as "password"."""

    start: int
    end: int
    type: str


def placeholder(item_id: str) -> str:
    return f"[vault:{item_id}]"


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and not overlapping."""
    lowered = text.lower()
    candidates = [secret for hints, find in _FINDERS if any(hint in lowered for hint in hints) for secret in find(text)]
    found: list[Secret] = []
    for secret in sorted(candidates, key=lambda each: each.start):
        if PLACEHOLDER.match(text, secret.start):
            continue
        if found and secret.start < found[-1].end:
            found[-1] = Secret(found[-1].start, max(found[-1].end, secret.end), found[-1].type)
        else:
            found.append(secret)
    return found


def replace_secrets(text: str, stand_in: Callable[[Secret], str]) -> str:
    pieces, reached = [], 0
    for secret in find_secrets(text):
        pieces += [text[reached : secret.start], stand_in(secret)]
        reached = secret.end
    return "".join(pieces) + text[reached:]


def mask_secrets(text: str) -> str:
    """`text` without its credentials. For what is sent to a model but not kept, such as a query."""
    return replace_secrets(text, lambda _: MASK)


def field_type(name: str, value: str) -> str | None:
    """The type of credential that a field such as {"db_password": "..."} holds, if it holds one."""
    named = _FIELD_NAME.search(name[-80:])
    if named and not PLACEHOLDER.search(value) and values.fits(named["noun"], value, literal=True):
        return values.type_of(named["noun"])
    return None


# Each is a prefix, the rest of the token, and its type.
_FORMATS = [
    (("sk-",), r"(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}", "API key"),
    (("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"\w{16,}", "Stripe key"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}", "GitHub token"),
    (("glpat-",), r"[\w-]{20,}", "GitLab token"),
    (("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"), r"\d[\w-]{10,}", "Slack token"),
    (("AKIA", "ASIA"), r"[A-Z\d]{16}\b", "AWS access key"),
    (("AIza", "GOCSPX-", "ya29."), r"[\w-]{24,}", "Google credential"),
    (("hf_", "npm_", "gsk_", "xai-", "pplx-", "dop_v1_", "shpat_"), r"[A-Za-z\d]{30,}", "API key"),
    (("pypi-",), r"Ag[\w-]{40,}", "PyPI token"),
    (("SG.",), r"[\w-]{16,64}\.[\w-]{16,}", "SendGrid key"),
    (("eyJ",), r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}", "token"),
    (("AGE-SECRET-KEY-1",), r"[A-Z\d]{50,}", "private key"),
    (("hooks.slack.com/services/", "discord.com/api/webhooks/"), r"[\w/-]{30,}", "webhook"),
]
_PEM = re.compile(
    r"-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    # To the end marker; when that was cut off, as far as the encoded lines go.
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z\d ]{1,40}-----|(?:(?:\s|\\[nr])*+[\w+/=]{16,}+)++)"
)
_IN_URL = re.compile(
    r"://[^\s:/@\[]{0,200}+:(?!\d{1,5}[/?#])(?P<value>[^\s\"<>]{1,200}?)@(?=[\w\[][^\s@/]{0,255}+(?!@))"
)
_IN_HEADER = re.compile(r"\b(?:Bearer|(?i:authorization)\W{1,5}(?i:bearer|basic|token)) (?P<value>[\w.~+/-]{8,}=*)")
_IN_LOGIN = re.compile(r"\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,100}:(?P<value>[^\s\"']+)")
_IN_MYSQL = re.compile(r"\bmysql\w*\b[^\n]{0,200}? -p[\"']?(?P<value>[^\s\"']+)")
_CARD = re.compile(r"(?<![\w.-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])")

_NOUN = (
    r"(?=[abcdeghklmprstvwп密パ])(?P<noun>pass(?:word|wd|phrase|code)|(?<=[_-])pass|(?<![a-z])pass(?=:)|"
    rf"{'|'.join(values.FOREIGN_PASSWORDS)}|(?<![a-z])pwd?|credentials?|"
    r"(?<!page_)(?<!page)token|(?:api|access|secret|private|license|encryption|signing|account|auth|master)[ _-]?key|"
    r"(?<![a-z])(?:key|pin(?: code| number)?|cvv|ssn|combination)|(?:seed|recovery) phrase|social security number|"
    r"(?:door|alarm|gate|garage|safe|lock|recovery|backup) code|secret)"
)
_QUOTED = (
    r"(?P<quote>[\"'`])(?P<quoted>(?:\\.|(?!(?P=quote))[^\\\n]){1,4096}+)(?P=quote)|[“‘](?P<curly>[^”’\n]{1,200})[”’]"
)
_FIELD_NAME = re.compile(rf"{_NOUN}\Z", re.IGNORECASE)
_NAMED = re.compile(
    rf"{_NOUN}(?:"
    r"(?P<assigned>(?:\\?[\"']|\*\*)?[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))(?:\*\*)?[ \t]{0,20}(?:(?<=:)\n)?)|"
    r"(?P<stated>(?: (?:for|to|of|on|at)(?: [^\s,;]{1,60}){1,6}?)?"
    r"(?:(?: (?:has been |was |is |got )?(?:now )?(?:changed|reset|set|updated) to| is(?: now| still)?| was| will be"
    r"| to|['’]s| es| ist| est| é| è| er| är| [-–—]):?\s{1,3}|:[ \t]{1,3})|[是は：] ?(?=[!-~]{6}))| )",
    re.IGNORECASE,
)
_NAMED_AFTERWARDS = re.compile(
    r"(?<!\S)[\"'`]?(?P<value>[^\s\"'`]{4,200}+)[\"'`]? is (?:my|our|the) (?:[\w-]{1,30} ){0,2}"
    r"(?P<noun>password|passcode|PIN|API key)(?=[.,!]|$| (?:for|to|now)\b)",
    re.MULTILINE,
)
_VALUE = re.compile(rf"\\?(?:{_QUOTED})|(?P<bare>\S{{1,4096}})")
_CHANGE = re.compile(r"\b(?:changed?|(?:re)?set|updated?) (?:my|our|the|his|her|their)\b", re.IGNORECASE)
_FLAG = re.compile(r"--[\w-]{0,30}\Z")
_QUERY_PARAMETER = re.compile(r"[?&;][\w-]{0,30}\Z")


def _formatted(prefixes: tuple[str, ...], rest: str, type_: str) -> "_Finder":
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, prefixes))}){rest}", re.ASCII)

    def find(text: str) -> Iterator[Secret]:
        return (Secret(*match.span(), type_) for match in pattern.finditer(text))

    return tuple(prefix.lower() for prefix in prefixes), find


def _private_keys(text: str) -> Iterator[Secret]:
    return (Secret(*match.span(), "private key") for match in _PEM.finditer(text))


def _logins(text: str) -> Iterator[Secret]:
    for pattern in (_IN_URL, _IN_LOGIN, _IN_MYSQL):
        for match in pattern.finditer(text):
            if not values.is_stand_in(match["value"]):
                yield Secret(*match.span("value"), "password")


def _headers(text: str) -> Iterator[Secret]:
    for match in _IN_HEADER.finditer(text):
        value = match["value"].rstrip(".")
        if values.fits("token", value, literal=True):
            yield Secret(match.start("value"), match.start("value") + len(value), "token")


def _cards(text: str) -> Iterator[Secret]:
    return (Secret(*match.span(), "card number") for match in _CARD.finditer(text) if values.passes_luhn(match[0]))


def _named(text: str) -> Iterator[Secret]:
    """Values that the text calls a credential: `DB_PASSWORD=...`, `--token ...`, "my wifi password is ..."."""
    reached = read = 0
    for name in _NAMED.finditer(text):
        if name.start() < reached or not (value := _VALUE.match(text, name.end())):
            continue
        # Text with no spaces can hold name after name, and judging all that follows each would be slow.
        is_read, read = name.end() < read and value["bare"], value.end()
        start = _VALUE.match(text, name.end(), name.end() + _GLANCE_CHARACTERS) if is_read else None
        if (not start or _credential_span(text, name, start)) and (span := _credential_span(text, name, value)):
            reached = span[1]
            yield Secret(*span, values.type_of(name["noun"]))


def _credential_span(text: str, name: re.Match[str], value: re.Match[str]) -> tuple[int, int] | None:
    noun, before = name["noun"], text[max(0, name.start() - 60) : name.start()]
    sign, stated, flag = (name["assigned"] or "").strip("* \t\n"), bool(name["stated"]), bool(_FLAG.search(before))
    is_verb = noun == "pin" and not (sign or stated or flag)
    if is_verb or (name["stated"] == " to " and not _CHANGE.search(before)):
        return None
    if not value["bare"]:
        group = "quoted" if value["quoted"] else "curly"
        fits = values.fits(noun, value[group], literal=bool(sign) or stated or flag)
        return value.span(group) if fits or (stated and values.is_quoted_password(noun, before, value[group])) else None
    start, word, shell = value.start(), value["bare"], name["assigned"] == "="
    if shell and _QUERY_PARAMETER.search(before):
        word = re.split(r"[&;#]", word)[0]
    word = values.without_punctuation(word)
    if stated or shell or sign == ":":
        spoken = values.spoken_length(noun, before, text[start : start + 300])
        # In code, a bare word before a comma is a variable.
        if spoken >= max(1, len(word)) and (stated or not text.startswith((",", ";"), start + spoken)):
            return start, start + spoken
    variable = bool(sign) and noun.isupper()
    if not stated and values.is_code(word) and not (shell and variable and "(" not in word):
        return None
    return (start, start + len(word)) if values.fits(noun, word, literal=flag or variable) else None


def _named_afterwards(text: str) -> Iterator[Secret]:
    for match in _NAMED_AFTERWARDS.finditer(text):
        if values.fits(match["noun"], match["value"], literal=False):
            yield Secret(*match.span("value"), values.type_of(match["noun"]))


# The lower-case strings of which a text must hold one, and the search that is then worth its time.
_Finder = tuple[tuple[str, ...], Callable[[str], Iterator[Secret]]]
_FINDERS: list[_Finder] = [
    (("private key",), _private_keys),
    *(_formatted(*each) for each in _FORMATS),
    (("@", "curl", "mysql"), _logins),
    (("bearer", "authorization"), _headers),
    (("pass", " pin", "api key"), _named_afterwards),
    (("card", "visa", "amex"), _cards),
    (
        (
            "pass",
            "pw",
            "combination",
            "secret",
            "token",
            "credential",
            "key",
            "pin",
            " code",
            "phrase",
            "cvv",
            "ssn",
            "social",
            *values.FOREIGN_PASSWORDS,
        ),
        _named,
    ),
]
