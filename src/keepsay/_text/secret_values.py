"""Whether what follows a word such as "password" is a real value, and not prose, code or a stand-in."""

import re

FOREIGN_PASSWORDS = (
    "contraseña", "passwort", "kennwort", "mot de passe", "senha", "wachtwoord", "passord", "lösenord", "hasło",
    "пароль", "密码", "パスワード",
)  # fmt: skip

_STAND_IN = re.compile(
    r"\$\{.*|\$\(.*|(?-i:\$[A-Z_][A-Z_\d]*|\$[a-z_]+)|%\w+%|%\(?\w*\)?s|<.*>|\{.*\}|\[.*\]|(.)\1*|.*(?:\.\.\.|…|\*\*\*).*|"
    r"(?:your|insert|enter|replace)(?:[ _-].*|[a-z]*(?:key|token|secret|password))|.*[_-]here|"
    r"(?:(?:my|new|old|the|test|wrong|example)[ _-]?){0,2}"
    r"(?:pass(?:word)?|pwd|secret|token|(?:api|secret)[ _-]?key)|none|null|true|false|redacted",
    re.IGNORECASE | re.DOTALL,
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]+\d?)+|[A-Za-z]+(?:_[A-Za-z]+)+|[(\[{<].*")
_LOCATION = re.compile(r"\w+://.*|(?:~|\.{1,2})/.*|(?:/[a-z_.-]+){2,}.*|[\w.+-]+@[\w-]+\.[a-z.]+")
_TECHNICAL = re.compile(r"(?i:sha|aes|rsa|hs|rs|md|utf|base|argon|pbkdf|oauth|v)-?\d+\w{0,2}|\d+\+|\d+-[a-z]+|\d+%")
_NUMERIC_NOUN = re.compile(r"pin|.* code|combination|cvv|ssn|social", re.IGNORECASE)
_OWNED = re.compile(r"\b(?:my|our|his|her|their|wi-?fi|admin|root|\w+['’]s)\b[\w -]{0,30}\Z", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,23}?(?: \d+)?(?=[.,;!]?(?:\n|\Z)|[.,;!] | (?:and|but) )")
_IDENTIFIER = re.compile(r"[A-Za-z]+(?:[_:.-][A-Za-z]+)+[_:.-]?\d{0,4}")
_DIGIT_GROUPS = re.compile(r"\d{2,6}(?:[ -]\d{2,6}){1,5}\b")
# Words that say something about a password, where a value might have stood.
_REMARK = re.compile(
    r"a|an|the|in|on|at|to|of|for|with|by|from|as|and|or|but|not|no|so|too|very|that|this|it|is|my|your|being|just|"
    r"what|also|never|always|really|same|wrong|right|incorrect|invalid|valid|weak|strong|long|short|safe|secure|"
    r"insecure|secret|private|empty|blank|null|old|new|good|bad|fine|ok|okay|easy|hard|simple|complex|different|"
    r"gone|lost|stolen|hidden|broken|forgotten|unknown|reset|set|here|there|below|above|unique|important|optional|"
    r"correct|mandatory|necessary|present|absent|sensitive|confidential|temporary|random|ready|sent|kept|known|"
    r"please|again|today|now|continue|proceed|login|somewhere|something|"
    r"\w*(?:str|string|text|pass|password|hash|input)|\w+(?:[^e]ed|ly|ible|able)|(?:miss|work|expir|fail|chang)ing",
    re.IGNORECASE,
)


def type_of(noun: str) -> str:
    noun = noun.lower()
    if noun.startswith(("pass", "pw", *FOREIGN_PASSWORDS)):
        return "password"
    if noun.endswith("key"):
        return "API key" if noun.startswith("api") else "key"
    return noun.upper() if noun in ("pin", "cvv", "ssn") else noun


def is_stand_in(value: str) -> bool:
    """True for `$TOKEN`, `<password>`, `your_api_key`, `****` and the like."""
    return bool(_STAND_IN.fullmatch(value))


def is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(word))


def fits(noun: str, value: str, *, literal: bool) -> bool:
    """Could `value` be what `noun` names? It is `literal` when quotes or syntax show that it is a value."""
    if _NUMERIC_NOUN.match(noun):
        return bool(re.fullmatch(r"[#*]?[\dA-Z][\dA-Z -]{2,40}[#*]?", value)) and sum(map(str.isdigit, value)) >= 3
    if noun.lower() in (*FOREIGN_PASSWORDS, "pass"):  # Only English remarks are known, so a plain word is no value.
        return bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[!-~]{6,}", value)) and not is_stand_in(value)
    if is_stand_in(value) or _LOCATION.fullmatch(value) or _TECHNICAL.fullmatch(value):
        return False
    return _fits_password(value, literal) if _is_password(noun) else _fits_key(noun, value, literal)


def _is_password(noun: str) -> bool:
    return type_of(noun) == "password" or noun.lower().endswith("phrase")


def _fits_password(value: str, literal: bool) -> bool:
    if " " in value:
        return literal and not _reads_as_prose(value)
    unlike_a_word = re.search(r"\d|[!@#$%^&*+=?~_]\w|[a-z][A-Z].*[!#$%*]|\w-\w+-\w+-\w", value)
    return len(value) >= 4 and bool(unlike_a_word or (literal and not _REMARK.fullmatch(value)))


def _fits_key(noun: str, value: str, literal: bool) -> bool:
    if not value.isascii() or " " in value:
        return False
    mixed_case = len(value) >= 16 and len(re.findall(r"[a-z][^a-z]*[A-Z]", value)) >= 4
    has_digit = any(map(str.isdigit, value))
    if noun.lower() == "key" and noun != "KEY":  # Any kind of key, so a hash or an id does not count.
        return mixed_case and has_digit
    if noun == "KEY" and _IDENTIFIER.fullmatch(value):
        return False
    if value.isalpha() or value.isdigit():
        return len(value) >= 20 and (literal or mixed_case or value.isdigit())
    return mixed_case or (has_digit and len(value) >= (8 if literal else 12))


def _reads_as_prose(words: str) -> bool:
    return any(_REMARK.fullmatch(word) and word != "correct" for word in words.split())


def spoken_length(noun: str, before: str, rest: str) -> int:
    """How much of `rest` is a value in plain words or digit groups, as in "my password is swordfish"."""
    if _NUMERIC_NOUN.match(noun):
        digits = _DIGIT_GROUPS.match(rest)
        return digits.end() if digits else 0
    words = _WORDS.match(rest)
    if not words or not _is_password(noun) or noun.lower() in (*FOREIGN_PASSWORDS, "pass"):
        return 0
    if " " not in words[0]:
        return words.end() if _fits_password(words[0], literal=True) else 0
    is_seed = words[0].count(" ") >= 11 and noun.lower().endswith("phrase")
    is_owned = _OWNED.search(before) or words[0].count(" ") >= 3
    return words.end() if is_seed or (is_owned and not _reads_as_prose(words[0])) else 0


def is_quoted_password(noun: str, before: str, value: str) -> bool:
    """In "my password is 'the blue door'" even plain prose is the value."""
    return _is_password(noun) and bool(_OWNED.search(before)) and not is_stand_in(value)


def without_punctuation(word: str) -> str:
    """A word without the marks of the sentence or code around it. "!" stays: many passwords end in one."""
    word = re.split(r"[\"'`](?:[,;)}\]]|\Z)|\\n|[，。]", word)[0].rstrip(".,;:?")
    return word if "(" in word else word.rstrip(")]}").rstrip(".")


def passes_luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
