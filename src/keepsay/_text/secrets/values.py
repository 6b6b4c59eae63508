"""Whether what follows a word such as "password" is a real value, and not prose, code or a stand-in."""

import re
from dataclasses import dataclass
from typing import Literal

from keepsay._text.lazy import regex

# A password is chosen by a person, and a key by a machine. "any key" is the bare word, which also names cache keys
# and ids. A number is a PIN or the like, and codes come in a list.
Kind = Literal["password", "key", "any key", "number", "codes"]


@dataclass(frozen=True)
class Secret:
    """`text[start:end]` is a credential of this `type`, such as "password"."""

    start: int
    end: int
    type: str


QUOTED = regex(
    r"\\\"(?P<escaped>[^\"\\\n]{1,4096}+)\\\"|[“‘«「„](?P<curly>[^”“’»」\n]{1,200}+)[”“’»」]|"
    r"(?P<quote>[\"'`])(?P<quoted>(?:\\.|(?<=\w)'(?=\w)|(?!(?P=quote))[^\\\n]){1,4096}+)(?P=quote)"
)

_STAND_IN = regex(
    r"\$\{.*|\$\(.*|\{\{.*|(?-i:\$[A-Z_][A-Z_\d]*|\$[a-z_]+(?:[A-Z][a-z]+)*)|\$env:\w+|%\w+%|%\(?\w*\)?s|<.*>|\{.*\}|\[.*\]|"
    r"(.)\1*|.*(?:\.\.\.|…|\*\*\*|xxxxx|••|██|\[vault[]:]).*|.*[_-]here|__\w+__|"
    r"(?:your|insert|enter|replace)(?:[ _-].*|[a-z]*(?:key|token|secret|password))|"
    r"(?:(?:my|new|old|the|test|wrong|example|some|dummy|fake|db|user)[ _-]?){0,2}"
    r"(?:pass(?:word|wd)?|pwd|secret|token|(?:api|secret)[ _-]?key)|change[_-]?me|placeholder|example|todo|tbd|n/a|"
    r"none|null|nil|undefined|true|false|redacted",
    re.IGNORECASE | re.DOTALL,
)
_CODE = regex(
    r"[A-Za-z_][\w.:]*(?:[(\[](?:[\"')\]]|\*?[A-Za-z_][\w.]*(?:[,)\]=(\[]|\Z)|:?-?\d+[,)\]]|\Z)).*|[(\[{<\"'].*|"
    r"[a-z_]+\.[a-z_.]+\(.*|Convert(?:To|From)-\w+|"
    r"[$@]?[A-Za-z_]+(?:(?:\??\.|->|::)[A-Za-z_]+\d?)+!?|[A-Za-z]+(?:_[A-Za-z]+)+|[*&:!][a-zA-Z_]+"
)
_LOCATION = regex(
    r"\w+://.*|(?:~|\.{1,2})/.*|(?:/[a-z_.-]+){2,}.*|[A-Z]:\\.*|arn:.*|[\w.+-]+@[\w-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}|"
    r"[\w./-]+\.(?:com|org|net|io|txt|md|json|ya?ml|pem|key|py|js|ts|env|kdbx|pdf|zip|xlsx?|docx?|csv|conf|html)(?:[:/].*)?"
)
_TECHNICAL = regex(
    r"(?:sha|aes|rsa|hs|rs|md|utf|base|argon|pbkdf|oauth|v|wpa|ed|fido|erc|x|iso|rfc|win|python)-?\d[\d.]*(?:-?[a-z]{1,4})?|"
    r"\d+\+|[\d.-]+-[a-z]+|\d+%|1password|\dfa|\d{4}-\d\d-\d\d(?:t[\d:.+z-]+)?|\$(?:2[aby]|argon2\w*)\$.*|"
    r"[\w.]*\d(?:private|public)key[a-z]*|"
    r"[\d.,:-]+(?:st|nd|rd|th|[ap]m|m?s|[kmg]b?|h|x|mins?|days?|chars?|bits?)",
    re.IGNORECASE,
)
_IDENTIFIER = regex(r"[A-Za-z]+(?:[_:./-][A-Za-z]+)+[_:.-]?\d{0,4}")
_NUMBER = regex(r"[#*]?[\dA-Z][\dA-Z -]{2,60}[#*]?")
# Words of a sentence about a password. A phrase that is the password seldom has one.
_EXPLAINS = regex(
    r"\A(?:in|on|at|an?|see|ask|never|stored|saved|kept|hashed|encrypted|used|\w+ly)\b|"
    r"\b(?:not|too|very|my|your?|I|it|is|be|than|to|what|same|must|should|please|enter|pass\w*|char\w*|"
    r"required|invalid|every)\b",
    re.IGNORECASE,
)
# Words that say something about a password, where a value might have stood.
_REMARK = regex(
    r"a|an|the|in|on|at|to|of|for|with|by|from|as|and|or|but|not|no|yes|so|too|very|that|this|it|is|my|your|being|just|"
    r"worse|worst|best|first|last|next|instead|anyway|alone|before|after|twice|once|then|over|back|down|"
    r"what|also|never|always|really|same|wrong|right|incorrect|invalid|valid|weak|strong|long|short|safe|secure|"
    r"insecure|secret|private|empty|blank|null|old|new|good|bad|fine|ok|okay|easy|hard|simple|complex|different|"
    r"gone|lost|stolen|hidden|broken|forgotten|unknown|reset|set|unset|here|there|below|above|unique|important|optional|"
    r"correct|mandatory|necessary|present|absent|sensitive|case-\w+|confidential|temporary|random|ready|sent|kept|known|"
    r"please|again|today|now|continue|proceed|login|somewhere|something|nothing|mine|yours|ours|out|up|due|stale|"
    r"written|shown|given|taken|public|obvious|awful|ridiculous|useless|enough|unsafe|active|inactive|longer|shorter|"
    r"stronger|weaker|better|silly|ugly|dumb|stupid|tricky|ancient|great|personal|numeric|alphanumeric|default|"
    r"which|where|whatever|who|neither|either|both|one|someone|everything|inside|under|behind|"
    r"ask|see|use|must|should|can|will|you|i|we|they|if|when|each|every|all|only|still|off|any|text|varchar|char|"
    r"value|data|raw|bytes|bool|boolean|"
    r"\w*(?:str|string|text|pass|password|hash|input)|\w+(?:[^e]ed|ible|able)|\w{3,}(?:[aeu]l|[tds]|ve|[^f]e)ly|"
    r"(?:miss|work|expir|fail|chang|annoy|pend|confus|embarrass|load)ing|"
    # The commonest of the same remarks in other languages, by their stems.
    r"(?:in|un|on)?(?:segur|sicur|sicher|corre[ct]|valid|válid|gültig|geldig|veilig|sûr)\w{0,4}|"
    r"(?:fals|fau[xs]|errad|errat|erron|sbagliat|fout|verkeerd|abgelaufen|verlopen|scadut|expir|caduc|obligat|obrigat|"
    r"obbligat|requ[ei]|erforderlich|verplicht|d[ée]b[io]l|faibl|frac|schwach|zwak|fuert|fort|stark|sterk|cort|curt|"
    r"court|kurz|larg|long|lang|lung|f[aá]cil|dif[ií]cil|einfach|geheim|secret|segret|neu|nuev|nov|nuov|nouveau|"
    r"bloque|blocca|gesperrt|vergessen|vergeten|oubli|perd|weg|leer|vide|vac[ií]|vazi|richtig|gleich|igual|"
    r"chang|cambi|geändert|gewijzigd|fel|feil|forkert)\w{0,4}",
    re.IGNORECASE,
)


def is_stand_in(value: str) -> bool:
    """True for `$TOKEN`, `<password>`, `your_api_key`, `****` and the like."""
    return bool(_STAND_IN.fullmatch(value))


def is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(word))


def is_remark(word: str) -> bool:
    return bool(_REMARK.fullmatch(word))


def is_random(value: str) -> bool:
    """Letter case changes more often than in any name."""
    changes = len(re.findall(r"[a-z][^a-zA-Z]*[A-Z]", value))
    return len(value) >= 16 and changes >= 3 and len("".join(re.findall("[a-z]{3,}", value))) < len(value) * 0.45


def is_machine_made(value: str) -> bool:
    """It is random, or its digits and letters alternate as in no name. A UUID or a long hash is more often an id."""
    alternates = re.fullmatch(r"[A-Za-z\d]{16,36}(?:-\w{2,5})?", value) and len(re.findall(r"\d\D", value)) >= 4
    return is_random(value) or bool(alternates)


def fits(kind: Kind, value: str, *, literal: bool) -> bool:
    """Could `value` be of this kind? It is `literal` when quotes or syntax show that it is a value."""
    if not any(map(str.isalnum, value)):
        return False
    if is_stand_in(value) or _LOCATION.fullmatch(value) or _TECHNICAL.fullmatch(value):
        return False
    if kind == "number":
        return bool(_NUMBER.fullmatch(value)) and sum(map(str.isdigit, value)) >= 3
    if kind == "codes":
        return bool(re.fullmatch(r"(?=.*\d)[A-Za-z\d -]{6,80}|[A-Z]{4,}(?:-[A-Z]{4,})+", value))
    return _fits_password(value, literal) if kind == "password" else _fits_key(kind, value, literal)


def _fits_password(value: str, literal: bool) -> bool:
    if " " in value:
        return literal and not reads_as_prose(value)
    unlike_a_word = re.search(r"\d|[!@#$%^&*+=?~_]\w|[a-z][A-Z].*[!#$%*]|\w-\w+-\w+-\w", value)
    return len(value) >= 4 and bool(unlike_a_word or (literal and not is_remark(value)))


def _fits_key(kind: Kind, value: str, literal: bool) -> bool:
    if re.fullmatch(r"[A-Z\d]{4,6}(?:[ -][A-Z\d]{4,6}){3,}", value):
        return True
    if not value.isascii() or " " in value:
        return False
    has_digit = any(map(str.isdigit, value))
    if kind == "any key":
        return has_digit and is_machine_made(value)
    if value.isalpha() or value.isdigit():
        return is_random(value) or (len(value) >= 20 and (literal or value.isdigit()))
    if _IDENTIFIER.fullmatch(value):
        return is_random(value)
    return is_random(value) or (has_digit and len(value) >= (8 if literal else 12))


def explains(words: str) -> bool:
    return bool(_EXPLAINS.search(words))


def reads_as_prose(words: str) -> bool:
    """Among four or more words in lower case, one such as "crooked" or "the" proves nothing."""
    if words.islower() and words.count(" ") >= 3:
        return explains(words) or sum(map(is_remark, words.split())) > 2
    return any(map(is_remark, words.split()))


def without_punctuation(word: str) -> str:
    """A word without the marks of the sentence or code around it. "!" stays: many passwords end in one."""
    word = re.split(r"[\"'`](?:[,;)}\]>/]|[.?]?\Z)|\\n|</|[，。、；！？（）—\u3040-\u9fff\uac00-\ud7af]", word)[0]
    word = word.rstrip(".,;:?")
    for opening, closing in ("()", "[]", "{}"):
        word = word if opening in word else word.rstrip(closing).rstrip(".,")
    return word
