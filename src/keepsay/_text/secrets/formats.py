"""Credentials that are known by their own shape, wherever they stand."""

import re
from collections.abc import Iterator

from keepsay._text.lazy import regex
from keepsay._text.secrets.values import Secret, is_random, is_stand_in

# Each is a prefix, the rest of the token, and its type.
_FORMATS = [
    (("sk-",), r"(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}", "API key"),
    (("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"\w{16,}", "Stripe key"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}", "GitHub token"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), r"[\w-]{20,}", "GitLab token"),
    (("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"), r"\d[\w-]{10,}", "Slack token"),
    (("AKIA", "ASIA"), r"[A-Z\d]{16}\b", "AWS access key"),
    (("AIza", "GOCSPX-", "ya29."), r"[\w-]{24,}", "Google credential"),
    (("hf_", "npm_", "gsk_", "xai-", "pplx-", "dop_v1_", "shpat_", "shpss_", "sbp_"), r"[A-Za-z\d]{30,}", "API key"),
    (("1//0",), r"(?=[\w-]{0,60}\d)[\w-]{36,}", "token"),
    (("re_",), r"[A-Za-z\d]{8}_[A-Za-z\d]{20,}", "API key"),
    (("dapi", "key-", "SK"), r"[a-f\d]{32}\b", "API key"),
    (("dckr_pat_", "hvs.", "ATATT", "PMAK-", "lin_api_", "tskey-", "sq0atp-", "dp.st."), r"[\w=-]{20,}", "API key"),
    (("pypi-",), r"Ag[\w-]{40,}", "PyPI token"),
    (("SG.",), r"[\w-]{16,64}\.[\w-]{16,}", "SendGrid key"),
    (("eyJ",), r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}", "token"),
    (("AGE-SECRET-KEY-1",), r"[A-Z\d]{50,}", "private key"),
    (("hooks.slack.com/services/", "discord.com/api/webhooks/"), r"[\w/-]{30,}", "webhook"),
]
_PATTERNS = [
    (regex(rf"(?<![\w-])(?:{'|'.join(map(re.escape, prefixes))}){rest}", re.ASCII), type_)
    for prefixes, rest, type_ in _FORMATS
]
_PREFIXES = [(prefix, place) for place, (prefixes, _, _) in enumerate(_FORMATS) for prefix in prefixes]
# Providers that are not listed mostly follow one convention: a short prefix, then a long random run. Their ids of
# objects look alike, but are shorter or say what they are.
_PREFIXED = regex(
    r"(?<![\w/.-])(?!(?:pk|cs|msg|req|resp|call|toolu|srvtoolu|chatcmpl|file|id|sha\d+)[_-])"
    r"(?:[a-z][a-z\d]{1,9}[_-]){1,3}(?P<run>[A-Za-z\d]{32,200}+)(?![\w/+=-])|"
    r"(?<![\d:])\d{8,10}:(?P<bot>AA[\w-]{30,40}+)",
    re.ASCII,
)
_LONG_RUN = regex(r"[_:-][A-Za-z\d_-]{32}")
_PEM = regex(
    r"-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    # To the end marker; when that was cut off, as far as the encoded lines go.
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z\d ]{1,40}-----|(?:(?:\s|\\[nr])*+[\w+/=]{16,}+)++)"
)
_CARD = regex(r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){10,12}(?![\w-])")
_PAYING = regex(r"card|visa|amex|cv[vc]|\bexp|\bcc\b|debit|credit|[ck]art[aeã]|tarjeta|\b\d\d/\d\d\b", re.I)


def find(text: str) -> Iterator[Secret]:
    for place in sorted({place for prefix, place in _PREFIXES if prefix in text}):
        pattern, type_ = _PATTERNS[place]
        yield from (Secret(*match.span(), type_) for match in pattern.finditer(text) if not is_stand_in(match[0]))
    if _LONG_RUN.search(text):
        tokens = (match for match in _PREFIXED.finditer(text) if match["bot"] or is_random(match["run"]))
        yield from (Secret(*match.span(), "token") for match in tokens)
    if "PRIVATE KEY" in text:
        yield from (Secret(*match.span(), "private key") for match in _PEM.finditer(text))
    cards = [Secret(*match.span(), "card number") for match in _CARD.finditer(text) if _passes_luhn(match[0])]
    if cards and _PAYING.search(text):
        yield from cards


def _passes_luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
