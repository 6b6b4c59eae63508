"""Find credentials in text. A value counts by its own format or by what the text calls it, never by entropy alone."""

from collections.abc import Callable, Iterable

from keepsay._text.lazy import regex
from keepsay._text.secrets import assigned, formats, names, places, shaped, stated, values
from keepsay._text.secrets.values import Secret

__all__ = [
    "MASK",
    "PLACEHOLDER",
    "Secret",
    "field_type",
    "find_secrets",
    "mask_secrets",
    "placeholder",
    "replace_secrets",
    "replace_spans",
    "without_vault",
]

PLACEHOLDER = regex(r"\[vault(?::(?P<id>[a-z]{20}))?\]")
MASK = "[vault]"


def placeholder(item_id: str) -> str:
    return f"[vault:{item_id}]"


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and not overlapping."""
    lowered = text.lower()
    candidates = [*formats.find(text), *places.find(text, lowered)]
    for name in names.find(text, lowered):
        candidates += assigned.find(text, name) or stated.find(text, name)
    # A name or a place tells better where a value ends, so a shape counts only where they found nothing.
    named = {place for secret in candidates for place in range(secret.start, secret.end)}
    candidates += (secret for secret in shaped.find(text) if named.isdisjoint(range(secret.start, secret.end)))
    found: list[Secret] = []
    for secret in sorted(candidates, key=lambda each: each.start):
        if found and secret.start < found[-1].end:
            found[-1] = Secret(found[-1].start, max(found[-1].end, secret.end), found[-1].type)
        else:
            found.append(secret)
    return found


def replace_secrets(text: str, stand_in: Callable[[Secret], str]) -> str:
    return replace_spans(text, find_secrets(text), stand_in)


def replace_spans(text: str, secrets: Iterable[Secret], stand_in: Callable[[Secret], str]) -> str:
    pieces, reached = [], 0
    for secret in secrets:
        pieces += [text[reached : secret.start], stand_in(secret)]
        reached = secret.end
    return "".join(pieces) + text[reached:]


def mask_secrets(text: str) -> str:
    """`text` without its credentials. For what is sent to a model but not kept, such as a query."""
    return replace_secrets(text, lambda _: MASK)


def without_vault(text: str, stand_in: str = MASK) -> str:
    """`text` with no credential, and no pointer into anyone's vault."""
    return PLACEHOLDER.sub(stand_in, mask_secrets(text))


def field_type(name: str, value: str) -> str | None:
    """The type of credential that a field such as {"db_password": "..."} holds, if it holds one."""
    field = name[-80:]
    for named in names.find(field, field.lower()):
        if named.end == len(field) and values.fits(named.kind, value, literal=True):
            return named.type
    return None
