"""`memory.packs`."""

import builtins
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from keepsay._base import checks
from keepsay._base.errors import ConflictError, InputError
from keepsay._base.types import RecordKind, Time
from keepsay._exchange.packs import catalogue as catalogues
from keepsay._exchange.packs import file, identity, installed
from keepsay._exchange.packs.choice import Choice, chosen_items
from keepsay._exchange.packs.file import Opened
from keepsay._exchange.packs.types import Pack, PackItem
from keepsay._runtime.user_store import UserStore
from keepsay._store import scrub
from keepsay._text.secrets import without_vault
from keepsay._text.words import fold

Location = str | os.PathLike[str]


class Packs:
    """Signed files of chosen memory. A `catalogue` is a folder or an address; the default is KEEPSAY_CATALOGUE."""

    def __init__(self, user_store: UserStore) -> None:
        self._user_store = user_store

    def choose(
        self,
        *,
        topic: str | None = None,
        kind: RecordKind | None = None,
        entity: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        everything: bool = False,
        sources: bool = False,
        from_packs: bool = False,
    ) -> builtins.list[PackItem]:
        """Exactly what would leave: the current records that meet every condition. Look, then pass it to `create`.

        `sources` adds the messages themselves, and `from_packs` what came from other people's packs.
        """
        choice = Choice(
            topic=checks.optional_label("topic", topic),
            kind=None if kind is None else checks.choice("kind", kind, RecordKind),
            entity=checks.optional_label("entity", entity),
            since=self._user_store.time(since),
            until=self._user_store.time(until),
        )
        if (choice == Choice()) != everything:
            raise InputError("Choose by topic, kind, entity or time, or else everything (--all); one of the two.")
        return chosen_items(self._user_store, choice, sources=sources, from_packs=from_packs)

    def create(
        self,
        path: Location,
        items: Iterable[PackItem],
        *,
        name: str | None = None,
        title: str | None = None,
        description: str = "",
        author: str | None = None,
        licence: str = "All rights reserved",
        version: int = 1,
        recipients: Sequence[str] = (),
        passphrase: str | None = None,
    ) -> Pack:
        """Writes and signs a pack. Its `name`, by default from the file's, is what an update is known by."""
        target = checks.path("pack", path)
        if target.exists() and not file.looks_like_a_pack(target):
            raise InputError(f"{target} exists and is not a pack, so it was left alone. Name another file.")
        if not (listed := [replace(item, text=without_vault(item.text)) for item in _items(items)]):
            raise InputError("Nothing was chosen, so no pack was written. Choose more, or messages too (--sources).")
        name = name or "-".join(re.findall(r"[a-z0-9]+", fold(target.stem)))
        manifest, data = file.encode(
            listed,
            name=name,
            title=title or name,
            description=without_vault(checks.string("description", description)),
            author=next(iter(self._user_store.profile().names), "") if author is None else author,
            licence=licence,
            version=version,
            created_at=self._user_store.now(),
        )
        keys = recipients if isinstance(recipients, list | tuple | set) else [recipients]
        file.write_bytes(target, file.encrypt(data, [checks.string("recipient", key) for key in keys], passphrase))
        return manifest.as_pack()

    def inspect(
        self, pack: Location, *, passphrase: str | None = None, catalogue: Location | None = None
    ) -> tuple[Pack, builtins.list[PackItem]]:
        """Verifies a file, or a catalogue's pack of that name, and returns what it holds. Nothing is stored."""
        opened = open_pack(self._user_store, pack, passphrase, catalogue)
        return opened.manifest.as_pack(), opened.items

    def add(
        self,
        pack: Location,
        *,
        passphrase: str | None = None,
        catalogue: Location | None = None,
        fingerprint: str | None = None,
    ) -> Pack:
        """Verifies a pack and makes it searchable, in place of an older version. `fingerprint` insists on a signer."""
        opened = open_pack(self._user_store, pack, passphrase, catalogue, fingerprint)
        installed.install(self._user_store, opened)
        return opened.manifest.as_pack()

    def list(self) -> builtins.list[Pack]:
        """The packs that were added. Their hits have the source "pack:NAME"."""
        with self._user_store.read() as tx:
            return [manifest.as_pack() for manifest in installed.manifests(tx)]

    def remove(self, name: str) -> None:
        """Destroys a pack's content and all that was derived from it."""
        installed.remove(self._user_store, checks.label("name", name))
        scrub.run_if_due(self._user_store.runtime.database)

    def publish(self, path: Location, *, catalogue: Location | None = None) -> Pack:
        """Copies a pack into a catalogue's folder and lists it in the index."""
        data = file.read_bytes(checks.path("pack", path))
        return catalogues.publish(_catalogue(self._user_store, catalogue), data, str(path)).as_pack()

    def search(self, query: str = "", *, catalogue: Location | None = None) -> builtins.list[Pack]:
        """A catalogue's packs, best match first. The query is not sent anywhere."""
        found = catalogues.search(_catalogue(self._user_store, catalogue), checks.string("query", query))
        return [manifest.as_pack() for manifest in found]

    def key(self) -> str:
        """This machine's public key, for those who want to encrypt a pack to it."""
        return identity.public_text(identity.own_key())


def open_pack(
    user_store: UserStore,
    pack: Location,
    passphrase: str | None,
    catalogue: Location | None,
    fingerprint: str | None = None,
) -> Opened:
    path, location = checks.path("pack", pack), catalogue or user_store.runtime.settings.get("catalogue")
    if location and isinstance(pack, str) and not path.is_file():
        opened = catalogues.fetch(_catalogue(user_store, location), pack)
    else:
        opened = file.decode(file.read_bytes(path), str(pack), passphrase)
    if fingerprint is not None and fingerprint != (signer := identity.fingerprint(opened.manifest.author_key)):
        raise ConflictError(f"The pack is signed by {signer}, not by {fingerprint}, so it was refused.")
    return opened


def _items(items: Iterable[PackItem]) -> list[PackItem]:
    listed = list(items) if isinstance(items, Iterable) else None
    if listed is None or not all(isinstance(item, PackItem) and isinstance(item.text, str) for item in listed):
        raise InputError("A pack is made of PackItems, as `choose` gives them.")
    return listed


def _catalogue(user_store: UserStore, given: Location | None) -> str:
    if location := given or user_store.runtime.settings.get("catalogue"):
        return location if isinstance(location, str) else str(checks.path("catalogue", location))
    raise InputError("Name a catalogue, a folder or an address, with --catalogue or KEEPSAY_CATALOGUE.")
