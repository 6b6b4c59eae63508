"""What `remember` is told to keep in the vault, as a caption and a value."""

import re

from keepsay._base import checks
from keepsay._base.types import Record
from keepsay._runtime.user_store import UserStore
from keepsay._text.secrets import mask_secrets
from keepsay._vault import editing, items

# A caption is not encrypted, so only a plain label in front of the value becomes one.
_CAPTIONED = re.compile(
    r"(?i)(?:((?:my|our|the|\w+'s) [^\d:=\n]{1,80}?|[^\d:=\n]{1,80}?(?= is \S{0,20}\d)) (?:is|are) "
    r"|([^\d:=\n]{1,80}?) ?[:=] )\s*(\S.*)",
    re.DOTALL,
)


def seal(user_store: UserStore, text: str) -> Record:
    parts, masked = _CAPTIONED.fullmatch(text), mask_secrets(text)
    if parts and parts[3] not in (parts[1] or parts[2]):
        caption, value = mask_secrets(parts[1] or parts[2]), parts[3]
    else:
        caption, value = "A private note" if masked == text else masked[: checks.MAX_LABEL_CHARACTERS], text
    item = editing.add(user_store, caption, value)
    with user_store.read() as tx:
        return items.as_record(tx, item.id)
