"""The words by which a text calls something a credential, alone or inside a name such as `DB_PASSWORD_PROD`."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from keepsay._text.lazy import regex
from keepsay._text.secrets.values import Kind

_FOREIGN_PASSWORDS = (
    "contraseña", "contrasena", "contrasenya", "clave", "passwort", "kennwort", "mot de passe", "mdp", "senha",
    "palavra-passe", "wachtwoord", "passord", "lösenord", "adgangskode", "kodeord", "salasana", "hasło", "haslo",
    "heslo", "jelszó", "jelszav", "parola", "lozinka", "şifre", "kata sandi", "mật khẩu", "nenosiri", "пароль",
    "парола", "κωδικός", "סיסמ", "كلمة المرور", "كلمة مرور", "كلمة السر", "رمز عبور", "पासवर्ड", "รหัสผ่าน",
    "密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호", "비번", "geheimzahl", "türcode", "digicode",
    "code de la porte", "code de ma carte", "code secret", "пин-код", "pincode", "pinkod",
)  # fmt: skip
_KEY_USES = (
    "api|access|secret|private|licen[sc]e|product|activation|encryption|signing|hmac|aes|jwt|account|auth|"
    "authenticator|master|subscription|app|setup|deploy|admin|service|client|stream"
)
_LOCKED = (
    "door|alarm|gate|garage|shed|safe|lock|locker|padlock|lockbox|key ?box|keypad|entry|entrance|access|security|"
    "unlock|building|phone|voicemail"
)
# A group's name is the kind of value. A short word must stand alone, or be one part of a name in camel case.
_NOUN = regex(
    r"(?P<codes>(?:recovery|backup|scratch)[ _-]?(?:codes?|key))|"
    rf"(?P<foreign>(?:{'|'.join(_FOREIGN_PASSWORDS)})(?-i:[a-z]{{0,3}}))|"
    r"(?P<password>pas{1,2}[word]{4,5}s?|pass?wd|pswd?|p/w|pass[ _-]?(?:phrase|code)|"
    r"(?:seed|recovery|secret) (?:phrase|words?)|wallet seed(?! phrase)|key ?material|(?:12|24) words|mnemonic|"
    r"(?:wi-?fi|wpa2?|network|pre-?shared)[ _-]?key|wi-?fi code|security answer|security question(?= is \w+\.?$)|"
    r"(?-i:(?<=[A-Z]{2})(?:PASS|PWD)(?==))|(?-i:(?<![a-z])|(?=[A-Z]))(?:pass|pwd?|psk)(?-i:(?![a-z])))|"
    rf"(?P<key>(?:{_KEY_USES})[ _-]?key|token|secret|credentials?|session cookie|(?:totp|2fa|otp) seed|"
    r"(?-i:(?<=_)(?:PAT|SALT)\b|SESS(?:ION)?ID)|"
    r"(?-i:(?<![a-z])|(?=[A-Z]))auth(?-i:(?![a-z])))|"
    r"(?P<number>(?<![a-z])(?:pin(?:[ -]?(?:code|number))?|puk|cv[vc]2?|ssn|otp|combination|lock combo|"
    r"social security number|"
    rf"(?:{_LOCKED}|verification|2fa|mfa|one-time|log-?in|sign-in|authenticat(?:or|ion))[ _-]?code|"
    rf"code(?= (?:for|to|on) (?:\w+ ){{1,3}}(?:{_LOCKED})\b))(?![a-z]))|"
    r"(?P<any_key>(?-i:(?<![a-z])|(?=[A-Z]))key(?-i:(?![a-z])))",
    re.IGNORECASE,
)
# A text with none of these is spared the search, and in any other only the words around them are searched.
_HINTS = (
    "pas", "pw", "psk", "phrase", "seed", "mnemonic", "key", "token", "secret", "credential", "auth", "pin",
    "puk", "cv", "ssn", "otp", "comb", "social", "code", "psw", "p/w", "word", "secur", "sess", "_pat", "_salt",
    *_FOREIGN_PASSWORDS,
)  # fmt: skip
_HINT = regex("|".join(_HINTS))
_IN_A_NAME = string.ascii_letters + string.digits + "_.-"
_NAME_AFTER = regex(r"(?-i:(?:[_-]{1,2}[A-Za-z\d]{1,30}|[A-Z][a-z]{1,30}|\d{1,4}){0,4})")
# A name that goes on with one of these is about a credential, and does not hold one.
_ABOUT = regex(
    r"path|file|dir|name|type|kind|len|size|min|max|ttl|time|expir|age|days|count|limit|url|uri|endpoint|host|port|"
    r"policy|hash|salt|field|label|hint|prompt|reset|regex|pattern|header|prefix|format|mode|method|alg|provider|"
    r"enable|require|ref|env|var|arn|version|manager|store|error|message|input|protect|less|user|rate|usage|id\b|"
    r"change|strength|encoder|valid|domain|backend|auth|login|based|free|through|region|scope|issuer|audience",
    re.IGNORECASE,
)
# What stands before the word gives it another sense.
_OTHER_SENSE = regex(
    r"(?:boarding|ski|bus|rail|day|season|gym|guest|press|backstage|mountain|hall|parking|transit|metro|lift|museum|"
    r"first|second|third|final|\dn?[snrt][tdh]|tests?|checks?|festival|park|travel|weekend|annual|monthly|game|battle)"
    r"[ _-]pass\Z|(?:page|next|continuation|cursor|sync|csrf|unexpected|eos|bos|pad)[ _-]?token\Z|"
    r"(?:public|pub|publishable|primary|foreign|cache|idempotency|partition|sort|site|host|object|s3)[ _-]?key\Z|"
    r"(?:postal|post|area|gpio|address|map|enamel|lapel)[ _-]pin(?: code)?\Z|(?:palabra clave|existing_?secret)\Z",
    re.IGNORECASE,
)
_TALK = regex(r"\b(?:code|log(?:ged)? ?in|sign(?:ed)? in|wi-?fi|unlock)", re.IGNORECASE)
_OWN_KEY = regex(r"\b(?:my|our|your) (?:[\w-]+ ){1,2}\Z", re.IGNORECASE)
_ROOM_FOR_A_VALUE = regex(r"\d|\S{3}")
_KINDS: dict[str, Kind] = {"foreign": "password", "any_key": "any key"}


@dataclass(frozen=True)
class Name:
    """`text[start:end]` is the whole name, and `noun` the word in it, in lower case."""

    start: int
    end: int
    noun: str
    kind: Kind
    is_foreign: bool
    # It is written as a program would write it, so it is no word of a sentence.
    is_identifier: bool

    @property
    def type(self) -> str:
        if self.kind == "password" and not self.noun.startswith(("seed", "recovery")):
            return "password"
        if self.noun.endswith("key"):
            return "API key" if self.noun.startswith("api") else "key"
        return self.noun.upper() if self.noun in ("pin", "puk", "cvv", "cvc", "ssn", "otp") else self.noun


def find(text: str, lowered: str) -> Iterator[Name]:
    for match in _beside_other_words(text, list(_nouns(text, lowered))):
        lead = text[max(0, match.start() - 60) : match.start()]
        start, after = match.start() - len(lead) + len(lead.rstrip(_IN_A_NAME)), _NAME_AFTER.match(text, match.end())
        assert after
        end = after.end() if match[0].isascii() else match.end()  # Other scripts put the value right after the word.
        if _ABOUT.search(after[0]) or _OTHER_SENSE.search(lead[-20:] + match[0]):
            continue
        group, whole = str(match.lastgroup), text[start:end]
        is_identifier = bool(re.search(r"_|\w\.\w|[a-z][A-Z]|\A--|\A[A-Z]{5,}\Z", whole))
        kind: Kind = _KINDS.get(group, group)  # type: ignore[arg-type]
        if kind == "any key" and (match[0] == "KEY" or _OWN_KEY.search(lead)):
            kind = "key"
        yield Name(start, end, match[0].lower(), kind, group == "foreign", is_identifier)


def _beside_other_words(text: str, nouns: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Reading a noun's surroundings is slow, and needless where it has only such nouns on both sides."""
    has_room = [True, *(_ROOM_FOR_A_VALUE.search(text, one.end(), two.start()) for one, two in pairwise(nouns)), True]
    return (noun for place, noun in enumerate(nouns) if has_room[place] or has_room[place + 1])


def _nouns(text: str, lowered: str) -> Iterator[re.Match[str]]:
    if len(lowered) != len(text):  # The one capital that grows in lower case would shift every place after it.
        lowered = text.replace("İ", "I").lower()
    reached = searched = 0
    for hint in _HINT.finditer(lowered):
        for start in range(max(reached, searched, hint.start() - 14), hint.end()):
            if start >= reached and (match := _NOUN.match(text, start)):
                reached = match.end()
                yield match
        searched = hint.end()


def starts_with_noun(word: str) -> bool:
    return bool(_NOUN.match(word))


def is_about(word: str) -> bool:
    """True for the second word of "password reset" and the like."""
    return bool(_ABOUT.match(word) or re.search(r"(?:ion|ing|ity|ry|ment)\Z", word))


def speaks_of_logging_in(text: str) -> bool:
    return bool(_TALK.search(text))


def speaks_of_credentials(text: str) -> bool:
    return speaks_of_logging_in(text) or any(name.kind in ("password", "number") for name in find(text, text.lower()))
