"""The vault's part in the write path: take credentials out of drafts, then note which entries mention them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, get_args

from keepsay._base import checks
from keepsay._base.entries import DETAILS, Entry
from keepsay._base.errors import InputError
from keepsay._runtime.user_store import UserStore
from keepsay._text.secrets import PLACEHOLDER, field_type, placeholder, replace_secrets
from keepsay._vault.items import Sensitivity
from keepsay._vault.keyring import Keyring, open_keyring
from keepsay._vault.store import Mention, SealedValue

# The source of the entries that the vault writes itself, each to give one item its caption and sensitivity.
VAULT_SOURCE = "vault"
# The name under which sealed values are attached to an entry.
VAULT = "vault"

_CAPTION_REACH = 80
_BREAK = re.compile(r"[.!?]\s|\n|\[vault[:a-z]*\]")


class _SecretRemover:
    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store
        self.sealed: dict[str, SealedValue] = {}

    @cached_property
    def _keyring(self) -> Keyring:
        return open_keyring(self._user_store)

    def cleaned(self, value: Any, name: str = "") -> Any:
        """A JSON value with placeholders for its credentials. `name` is that of the field that holds it."""
        if isinstance(value, Mapping):
            return {self.cleaned(key): self.cleaned(each, str(key)) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.cleaned(each, name) for each in value]
        if name and isinstance(value, str | int) and (type_ := field_type(name, str(value))):
            return self._take(type_, str(value))
        if isinstance(value, str):
            return replace_secrets(value, lambda secret: self._take(secret.type, value[secret.start : secret.end]))
        return value

    def _take(self, type_: str, value: str) -> str:
        sealed = self._keyring.seal(type_, value)
        self.sealed.setdefault(sealed.id, sealed)
        return placeholder(sealed.id)


def seal_secrets(user_store: UserStore, entry: Entry) -> tuple[Entry, list[dict[str, str]]]:
    """The entry without its credentials, and those sealed. The key is needed only if there are any."""
    remover = _SecretRemover(user_store)
    cleaned = {name: remover.cleaned(held) for name in ("text", *DETAILS) if (held := getattr(entry, name))}
    return (replace(entry, **cleaned) if remover.sealed else entry), [*map(vars, remover.sealed.values())]


def sensitivity_set_by(entry: Entry) -> str | None:
    fields = entry.payload.get("fields") if entry.source == VAULT_SOURCE else None
    sensitivity = fields.get("sensitivity") if isinstance(fields, dict) else None
    return sensitivity if sensitivity in get_args(Sensitivity) else None


def sealed_values(attached: Any) -> list[SealedValue]:
    try:
        return [
            SealedValue(**{name: checks.event_text(each[name]) for name in ("id", "type", "sealed")})
            for each in attached
        ]
    except (TypeError, KeyError) as error:
        raise InputError("An entry's vault values are not as Keepsay wrote them.") from error


def mentions_in(entry: Entry) -> Iterator[Mention]:
    if entry.from_pack:
        return
    details = [json.dumps(held, ensure_ascii=False) for name in DETAILS if (held := getattr(entry, name))]
    text, seen = "\n".join([entry.text, *details]), set()
    for match in PLACEHOLDER.finditer(text):
        if not match["id"] or match["id"] in seen:
            continue
        seen.add(match["id"])
        if (sensitivity := sensitivity_set_by(entry)) and match.end() == len(entry.text):
            caption = text[: match.start()].removesuffix(": ")
        else:
            caption, sensitivity = _words_around(text, match), None
        yield Mention(id=match["id"], event_key=entry.key, caption=checks.storable(caption), sensitivity=sensitivity)


def _words_around(text: str, match: re.Match[str]) -> str:
    before = _BREAK.split(text[max(0, match.start() - _CAPTION_REACH) : match.start()])
    lead = next((piece for piece in reversed(before) if piece.strip()), "")
    tail = _BREAK.split(text[match.end() : match.end() + _CAPTION_REACH])[0]
    return " ".join(f"{lead}…{tail}".split()).removesuffix(".")
