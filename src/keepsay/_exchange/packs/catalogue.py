"""A catalogue is a folder, or a site that serves one: `index.json` lists manifests, and each pack is `NAME.pack`."""

import time
from typing import Literal

from pydantic import BaseModel

from keepsay._base import checks
from keepsay._base.errors import ConflictError, InputError, NotFoundError
from keepsay._exchange.packs import file, identity
from keepsay._exchange.packs.file import Manifest, Opened
from keepsay._text.words import terms

_INDEX = "index.json"
_DOWNLOAD_SECONDS = 300


class _Index(BaseModel):
    format: Literal[1]
    packs: list[Manifest]


def search(location: str, query: str) -> list[Manifest]:
    """The packs that share the most words with the query; all of them for an empty one."""
    wanted = set(terms(query))
    scored = [
        (len(wanted.intersection(terms(f"{each.name} {each.title} {each.description} {each.author}"))), each)
        for each in _listed(location)
    ]
    return [each for score, each in sorted(scored, key=lambda pair: -pair[0]) if score or not query.strip()]


def fetch(location: str, name: str) -> Opened:
    listed = next((each for each in _listed(location) if each.name == name), None)
    if listed is None:
        raise NotFoundError(
            f"There is no file {name!r}, and the catalogue has no such pack. See `keepsay pack search`."
        )
    opened = file.decode(_read(location, f"{name}.pack"), f"The catalogue's {name}.pack")
    if opened.manifest != listed:
        raise InputError(f"The catalogue's {name}.pack is not the pack that its index lists, so it was refused.")
    return opened


def publish(location: str, data: bytes, where: str) -> Manifest:
    if _is_site(location):
        raise InputError("Publish to a folder, then serve or upload that folder as a static site.")
    if not data.startswith(b"keepsay-pack "):
        raise InputError(f"{where} is encrypted or is not a pack. A catalogue lists only packs that anyone can read.")
    manifest, folder = file.decode(data, where).manifest, checks.path("catalogue", location)
    listed = {each.name: each for each in _listed(location)} if (folder / _INDEX).exists() else {}
    check_update(listed.get(manifest.name), manifest)
    listed[manifest.name] = manifest
    file.write_bytes(folder / f"{manifest.name}.pack", data)
    index = _Index(format=1, packs=[listed[name] for name in sorted(listed)])
    file.write_bytes(folder / _INDEX, index.model_dump_json(indent=1).encode())
    return manifest


def check_update(held: Manifest | None, offered: Manifest) -> None:
    """A name belongs to the key that first used it, and its versions only go forward."""
    if held is None:
        return
    if offered.author_key != held.author_key:
        ours, theirs = identity.fingerprint(held.author_key), identity.fingerprint(offered.author_key)
        raise ConflictError(
            f"The pack {held.name!r} came from the key {ours}, but this one is signed by another key, {theirs}."
            " If you trust it, remove the first one."
        )
    if (offered.version, offered.created_at) < (held.version, held.created_at):
        raise ConflictError(f"A newer {held.name!r} (version {held.version}) is already there. Remove it to go back.")


def _listed(location: str) -> list[Manifest]:
    return file.checked(_Index, _read(location, _INDEX), f"The catalogue's {_INDEX} cannot be used").packs


def _is_site(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _read(location: str, name: str) -> bytes:
    if not _is_site(location):
        return file.read_bytes(checks.path("catalogue", location) / name)
    import httpx

    data, deadline, where = bytearray(), time.monotonic() + _DOWNLOAD_SECONDS, f"The catalogue's {name}"
    try:
        # Undecoded bytes only: a compressed reply could swell past the limit before it is measured.
        headers = {"Accept-Encoding": "identity"}
        with httpx.stream("GET", f"{location.rstrip('/')}/{name}", headers=headers, timeout=20) as reply:
            if reply.status_code != httpx.codes.OK:
                raise InputError(f"{where} cannot be fetched: HTTP {reply.status_code}. Check the catalogue's address.")
            for piece in reply.iter_raw():
                data += piece
                if len(data) > file.MAX_BYTES:
                    raise file.too_large(where)
                if time.monotonic() > deadline:
                    raise InputError(f"{where} took over {_DOWNLOAD_SECONDS} s to fetch. Try again later.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"{where} cannot be fetched: {error}. Check the catalogue's address.") from error
    return bytes(data)
