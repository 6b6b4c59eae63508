"""The packs in a user's memory. Each is entries of the log with its own source, and one more for its manifest."""

import re

from keepsay._base.entries import PACK_SOURCE, Draft
from keepsay._base.errors import NotFoundError
from keepsay._exchange.packs import file
from keepsay._exchange.packs.catalogue import check_update
from keepsay._exchange.packs.file import Manifest, Opened
from keepsay._exchange.packs.types import PackItem
from keepsay._log import erase
from keepsay._log.append import admit, prepare
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.log import Selection
from keepsay._store.tables import chunks
from keepsay._store.users import Tx
from keepsay._text.secrets import without_vault

_MOST_LISTED = 10_000
_THE_USER = re.compile(r"\b[Tt]he user\b")


def manifests(tx: Tx, name: str | None = None) -> list[Manifest]:
    chosen = Selection(types=["pack"], source=None if name is None else PACK_SOURCE + name)
    return [
        file.checked(Manifest, dict(entry.payload), "A pack in this store is damaged; remove it")
        for entry in log.in_time_order(tx, chosen, limit=_MOST_LISTED)
    ]


def install(user_store: UserStore, pack: Opened) -> None:
    """One transaction, so that the store holds the old version or the new, whole."""
    manifest, source = pack.manifest, PACK_SOURCE + pack.manifest.name
    label = Draft(type="pack", text=manifest.name, source=source, payload=manifest.model_dump(mode="json"))
    arrivals = prepare(user_store, [label, *(_draft(item, manifest) for item in pack.items)])
    with user_store.write() as tx:
        held = next(iter(manifests(tx, manifest.name)), None)
        check_update(held, manifest)
        _clear(user_store, tx, manifest.name)
        for page in chunks(arrivals):
            admit(user_store, tx, page)
    user_store.runtime.wake(user_store.user)


def remove(user_store: UserStore, name: str) -> None:
    with user_store.write() as tx:
        if not _clear(user_store, tx, name):
            raise NotFoundError(f"No pack named {name!r} was added. See `keepsay pack list`.")
    user_store.runtime.wake(user_store.user)


def _clear(user_store: UserStore, tx: Tx, name: str) -> int:
    keys = log.keys(tx, Selection(source=PACK_SOURCE + name))
    for chunk in chunks(reversed(keys)):
        erase.destroy(user_store, tx, list(log.by_keys(tx, chunk).values()))
    return len(keys)


def _draft(item: PackItem, manifest: Manifest) -> Draft:
    source, text = PACK_SOURCE + manifest.name, without_vault(item.text)
    # Here "the user", like a message with no speaker, would mean whoever added the pack.
    author = manifest.author.strip() or f"The {manifest.name} pack's author"
    if item.kind == "event":
        return Draft(
            text=text, at=item.at, speaker=(item.speaker or "").strip() or author, session=source, source=source
        )
    text = _THE_USER.sub(lambda _: author, text) if item.kind in ("semantic", "episodic") else text
    return Draft(type="write", text=text, at=item.at, speaker=author, source=source, payload={"kind": item.kind})
