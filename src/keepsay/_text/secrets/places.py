"""Credentials that are known by their place in a URL, a header, a command, a statement or a call."""

import re
from collections.abc import Iterator

from keepsay._text.lazy import regex
from keepsay._text.secrets.values import Kind, Secret, fits

# The value is the pattern's last group that took part.
_ARGUMENT = r"(?:'([^'\n]{1,200})'|\"([^\"\n]{1,200})\"|([^\s'\"-][^\s'\"]{0,200}))"
_STRING = r"(?:'([^'\n]{1,200})'|\"([^\"\n]{1,200})\")"
_LINE = r"\b[^\n|;]{0,200}? "
_UNLIKE_A_WORD = r"(?=\S{0,60}[\d!#$%&*@])(?=\S{0,60}[A-Za-z])(\S{5,100}[^\s.,;)])"
_USER_AND_PASSWORD = rf"[\"'][^\"'\n]{{1,100}}[\"'], ?{_STRING}(?:, ?[\"'][\w.]+[\"'])?\s?[)\]]"
_PORT = r"\d{1,5}[/?#]"
_LOG_IN = r"log(?:ged)? ?in(?:to)?|sign(?:ed)? ?in(?:to)?"
# Each pattern, by the lower-case words of which a text must hold one.
_PASSWORDS = {
    # The last "@" ends the password.
    "://": rf"://[^\s:/\[]{{0,200}}+:(?!{_PORT})([^\s\"<>]{{1,200}}?)@(?=[\w\[][^\s@/,]{{0,255}}+(?!@))",
    "@tcp(": r"\w:([^\s:]{1,200})@tcp\(",
    "authorization": r"(?i:authorization\W{1,5}basic) ([\w+/]{8,}=*)",
    "curl": rf"\bcurl{_LINE}(?:-u|--user)[ =]?[\"']?[\w.@-]{{1,100}}:([^\s\"']+)",
    "mysql mariadb 7z": rf"\b(?:mysql\w*|mariadb|7za?){_LINE}-p{_ARGUMENT}",
    "sshpass login mongo": rf"\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo[a-z]*){_LINE}-p ?{_ARGUMENT}",
    "redis-cli": rf"\bredis-cli{_LINE}-a {_ARGUMENT}",
    "zip sqlcmd ipmitool mosquitto": rf"\b(?:(?:un)?zip|sqlcmd|ipmitool|mosquitto_\w+){_LINE}-P {_ARGUMENT}",
    "ldap": rf"\bldap[a-z]+{_LINE}-w {_ARGUMENT}",
    "htpasswd": rf"\bhtpasswd -[a-zA-Z]{{0,5}}b[a-zA-Z]{{0,5}} \S+ \S+ {_ARGUMENT}",
    "smbclient": rf"\bsmbclient{_LINE}-U ?['\"]?[\w\\/.]+%([^\s'\"]+)",
    "openssl": rf"-pass(?:in|out|word)? pass:{_ARGUMENT}",
    "ssh-keygen": rf"\bssh-keygen{_LINE}-[NP] {_ARGUMENT}",
    "enc": rf"\bopenssl enc{_LINE}-k {_ARGUMENT}",
    "sqlplus oracle": r"(?:\bsqlplus (?:-\w )?|:thin:)\w{1,60}/([^\s@]{1,200})@",
    "add_user snmp secret": rf"\b(?:add_user \S+|snmp-server community|(?:enable|username \S+) secret) {_ARGUMENT}",
    ":5432:": r"(?m)^[\w.*-]+:5432:[\w*-]+:[\w-]+:(\S{1,200})$",
    "wifi.begin jwt.": (
        rf"(?:WiFi\.begin|jwt\.(?:sign|encode|verify|decode))\((?:\{{[^{{}}]{{0,200}}\}}|[^,]{{1,100}}), ?{_STRING}"
    ),
    "wpa_passphrase": rf"\bwpa_passphrase (?:\"[^\"\n]{{1,40}}\"|\S{{1,40}}) {_ARGUMENT}",
    "wifi:": r"\bWIFI:(?:[A-Z]:[^;\n]{0,60};){0,4}P:((?:\\.|[^;\n\\]){1,100});",
    "hash crypt": rf"(?:hashpw|hashSync|bcrypt\.hash|password_hash|make_password|\bcrypt)\(b?{_STRING}",
    "/add": r"\bnet user \S{1,60} ([^\s/]\S{0,200}) /add",
    "chpasswd": r"\w:([^\s'\"]{1,200})['\"]? ?\| ?(?:sudo )?chpasswd",
    "stdin sudo": rf"\becho (?:-n )?{_ARGUMENT} ?\| ?(?:sudo -S|[^\n|]{{0,100}}stdin)",
    "securestring": rf"(?i:ConvertTo-SecureString(?: -String)?) {_STRING}",
    "storepass keypass requirepass masterauth": rf"(?:(?:store|key|require)pass|masterauth) {_ARGUMENT}",
    "identified": rf"(?i:\bidentified (?:with \w+ )?by) {_STRING}|\bIDENTIFIED BY (?!PASSWORD)([^\s;'\"]+)",
    # A call that takes a user and then a password, with or without a server before them.
    "login auth credential signin bind": (
        r"(?i:login|auth(?:enticate)?|credentials?|signin\w{0,30}|bind_s)\"?\s?[=:]?\s?[(\[]"
        rf"(?:[^,()\n]{{1,200}}, ?)??{_USER_AND_PASSWORD}"
    ),
    "connect pdo mysqli": rf"(?:getConnection|_connect|PDO|mysqli)\((?:[^,()\n]{{1,200}}, ?)?{_USER_AND_PASSWORD}",
    # A user and a password, as people hand them over.
    "log sign cred": (
        rf"(?i:\b(?:{_LOG_IN}|logon|creds|credentials))\b[^\n/]{{0,60}}?[ :]"
        rf"(?:[\w.@+-]{{2,60}} / |(?:[\w.+-]{{1,60}}@[\w.-]{{1,60}}|[\w-]{{2,60}})[/:](?!/)){_UNLIKE_A_WORD}"
    ),
    "@": (
        r"(?<=\w)@[a-z\d.-]{1,60}\.[a-z]{2,10}(?: ?[/|] | ?: ?|\t| (?=\S{6,40}[!#$%&*](?:\s|\Z)))"
        r"(?=\S{0,40}[A-Za-z]{3}\S{0,40}(?:\d\d|[!#$%&*]))([^\s/@=]{7,40}[^\s/@=.,;)\"'])(?=[.,;]?(?:\s|\Z))"
    ),
    "p:": rf"(?i:\bu(?:ser)?: ?\S{{1,60}}\s[\s/|]{{0,3}}p: ?){_UNLIKE_A_WORD}",
    "unlock log sign protected": (
        rf"(?i:\b(?:unlock(?:s|ed)?|protected|{_LOG_IN})\b[^\n.]{{0,60}}? (?:with|using)) "
        rf"(?:\S{{2,60}} and )?(?=\S{{0,60}}[a-z]){_UNLIKE_A_WORD}"
    ),
}
_TOKENS = {
    "bearer authorization": (
        r"\b(?:Bearer |(?i:authorization[\"']?\]? ?[:=,] ?[\"']?(?:[a-z-]{3,10} )?))([\w.~+/-]{7,}[\w+/-]=*)"
    ),
    "://": r"://([A-Za-z\d]{32,200})@\w",
    "sig= appid=": r"[?&](?:sig|appid)=([\w%+/=-]{16,200})",
}
_KINDS: dict[Kind, dict[str, str]] = {"password": _PASSWORDS, "key": _TOKENS}
_PATTERNS = [(hints.split(), regex(each), kind) for kind in _KINDS for hints, each in _KINDS[kind].items()]
_HINTS = [(hint, place) for place, (hints, _, _) in enumerate(_PATTERNS) for hint in hints]
_COOKIES = regex(r"(?i:\bcookie| -b)[\"']?(?::| ) ?[\"']?((?:[\w.-]{1,100}=[^\s;\"']{0,4096}(?:; ?)?){1,50})")
_COOKIE = regex(r"(?<![^;\s\"':])(?!_g|(?i:expires|path|domain))[\w.-]+=([^\s;]{8,})")
_TABLE = regex(r"(?im)^(?P<left>(?:[\w *]{0,40}+(?P<bar>[,|\t])){1,20}?)[ *]*password[ *]*(?:[,|\t].{0,200})?\r?\n")
_INSERT = regex(r"\(([\w\s,`\"]{1,500})\)\s*values\s*\(", re.IGNORECASE)
_CELL = regex(r"\s*(?:'((?:[^']|''){0,500}+)'|[^,']{1,100}+)\s*,?")


def find(text: str, lowered: str) -> Iterator[Secret]:
    for place in sorted({place for hint, place in _HINTS if hint in lowered}):
        _, pattern, kind = _PATTERNS[place]
        for match in pattern.finditer(text):
            if fits(kind, match[match.lastindex or 0], literal=True):
                yield Secret(*match.span(match.lastindex or 0), "password" if kind == "password" else "token")
    if "cookie" in lowered or "curl" in lowered:
        for header in _COOKIES.finditer(text):
            cookies = _COOKIE.finditer(text, *header.span(1))
            yield from (Secret(*each.span(1), "cookie") for each in cookies if fits("key", each[1], literal=True))
    if "values" in lowered:
        yield from _inserted(text)
    if "password" in lowered:
        yield from _tabled(text)


def _inserted(text: str) -> Iterator[Secret]:
    """The password column of an SQL INSERT."""
    for insert in _INSERT.finditer(text):
        reached = insert.end()
        for column in insert[1].lower().split(","):
            if not (cell := _CELL.match(text, reached)):
                break
            reached = cell.end()
            is_password = column.strip(' \n`"').endswith(("password", "passwd", "pwd", "pass"))
            if is_password and cell[1] and fits("password", cell[1], literal=True):
                yield Secret(*cell.span(1), "password")


def _tabled(text: str) -> Iterator[Secret]:
    """The password column of a CSV or Markdown table."""
    reached = 0
    for header in _TABLE.finditer(text):
        bar, reached = re.escape(header["bar"]), max(reached, header.end())
        to_the_left, bars = header["left"].count(header["bar"]), header[0].count(header["bar"])
        row = re.compile(rf"(?:[^\n{bar}]*{bar}){{{to_the_left}}} *([^\s{bar}]*)[^\n]*\n?")
        while (cells := row.match(text, reached)) and cells[0].count(header["bar"]) == bars:
            reached = cells.end()
            if fits("password", cells[1], literal=False):
                yield Secret(*cells.span(1), "password")
