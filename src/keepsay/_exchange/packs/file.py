"""The pack format: a version line, a signature, a manifest, then one item a line. age may wrap the whole."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from keepsay._base import checks
from keepsay._base.errors import InputError
from keepsay._base.files import written_whole
from keepsay._exchange.packs import identity
from keepsay._exchange.packs.types import Pack, PackItem

MAX_BYTES = 64 * 2**20
MAX_ITEMS = 50_000

_FIRST_LINE = b"keepsay-pack 1"
_MAX_MANIFEST_BYTES = 32 * 2**10
_AGE = b"age-encryption.org/v1\n"

_Model = TypeVar("_Model", bound=BaseModel)
# A stranger's words are shown in terminals, so they hold no control characters.
_Line = Annotated[str, Field(max_length=200, pattern=r"^[^\p{Cc}]*$")]
_ItemKind = Literal["event", "episodic", "semantic", "procedural", "resource"]


class Manifest(BaseModel):
    name: Annotated[str, Field(max_length=64, pattern=r"^[a-z0-9]+([._-][a-z0-9]+)*$")]
    title: _Line
    description: Annotated[str, Field(max_length=2000, pattern=r"^[\P{Cc}\n]*$")]
    author: _Line
    author_key: Annotated[str, Field(pattern=r"^ssh-ed25519 [A-Za-z0-9+/]{68}$")]
    licence: _Line
    version: Annotated[int, Field(ge=1, lt=2**31)]
    created_at: AwareDatetime
    counts: dict[_ItemKind, int]
    sha256: str

    def as_pack(self) -> Pack:
        shown = self.model_dump(exclude={"author_key", "sha256"})
        return Pack(**shown, fingerprint=identity.fingerprint(self.author_key))


class _Item(BaseModel):
    kind: _ItemKind
    text: Annotated[str, Field(pattern=r"\S")]
    at: AwareDatetime
    speaker: _Line | None = None


@dataclass(frozen=True)
class Opened:
    """A pack whose signature and content were checked."""

    manifest: Manifest
    items: list[PackItem]


def encode(items: Sequence[PackItem], **described: Any) -> tuple[Manifest, bytes]:
    lines = (checked(_Item, vars(item), "An item cannot go in a pack").model_dump_json() for item in items)
    body = "".join(f"{line}\n" for line in lines).encode()
    if len(items) > MAX_ITEMS or len(body) > MAX_BYTES - 2**20:
        raise too_many()
    key = identity.own_key()
    described |= {
        "author_key": identity.public_text(key),
        "counts": Counter(item.kind for item in items),
        "sha256": hashlib.sha256(body).hexdigest(),
    }
    manifest = checked(Manifest, described, "The pack cannot be made")
    line = manifest.model_dump_json().encode()
    return manifest, b"\n".join([_FIRST_LINE, base64.b64encode(key.sign(_FIRST_LINE + b"\n" + line)), line, body])


def decode(data: bytes, where: str, passphrase: str | None = None) -> Opened:
    if data.startswith(_AGE):
        data = _decrypt(data, where, passphrase)
    first, signature, line, body = [*data.split(b"\n", 3), b"", b"", b""][:4]
    if first != _FIRST_LINE:
        if first.startswith(b"keepsay-pack ") and first[13:].isdigit():
            raise InputError(f"{where} has a pack format that this Keepsay cannot read. Upgrade Keepsay.")
        raise InputError(f"{where} is not a Keepsay pack.")
    refused = f"{where} is damaged or was changed, so it was refused"
    manifest = checked(Manifest, line[:_MAX_MANIFEST_BYTES], refused)
    if not identity.signed_by(manifest.author_key, signature, first + b"\n" + line):
        raise InputError(f"{refused}: its signature does not match. Get a fresh copy from its author.")
    if hashlib.sha256(body).hexdigest() != manifest.sha256:
        raise InputError(f"{refused}: its content is cut short or is not what was signed. Get a fresh copy.")
    if body.count(b"\n") > MAX_ITEMS:
        raise InputError(f"{where} has more than {MAX_ITEMS:,} items, the most that a pack may hold.")
    items = [PackItem(**vars(checked(_Item, each, refused))) for each in body.split(b"\n")[:-1]]
    if Counter(item.kind for item in items) != manifest.counts:
        raise InputError(f"{refused}: it does not hold what its manifest counts.")
    return Opened(manifest, items)


def checked(model: type[_Model], data: bytes | dict[str, Any], problem: str) -> _Model:
    try:
        return model.model_validate_json(data) if isinstance(data, bytes) else model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"{part}: " for part in fault["loc"] if str(part).isidentifier())
        raise InputError(f"{problem} ({place}{fault['msg']}).") from None


def encrypt(data: bytes, recipients: Sequence[str], passphrase: str | None) -> bytes:
    if passphrase is not None:
        if recipients or not passphrase:
            raise InputError("Encrypt a pack either to recipients' keys or with a passphrase that is not empty.")
        return bytes(_age().passphrase.encrypt(data, checks.string("passphrase", passphrase)))
    if not recipients:
        return data
    # The author is a recipient too, so that they can inspect what they wrote.
    return bytes(_age().encrypt(data, [*map(_recipient, [*recipients, identity.public_text(identity.own_key())])]))


def _age() -> Any:
    """pyrage has no wheel for Windows on Arm, so the core installs without it there."""
    try:
        import pyrage
    except ImportError as error:
        raise InputError(
            "Encrypted packs need the package pyrage. Install it with `pip install pyrage`,"
            " which on Windows on Arm needs a Rust compiler."
        ) from error
    return pyrage


def _needs_passphrase(data: bytes) -> bool:
    return data.startswith(_AGE + b"-> scrypt ")


def _recipient(key: str) -> Any:
    pyrage = _age()
    try:
        return (pyrage.x25519 if key.startswith("age1") else pyrage.ssh).Recipient.from_str(key.strip())
    except pyrage.RecipientError:
        raise InputError("A recipient must be a public key, as `keepsay pack key` prints it for them.") from None


def _decrypt(data: bytes, where: str, passphrase: str | None) -> bytes:
    pyrage = _age()
    try:
        if not _needs_passphrase(data):
            own = pyrage.ssh.Identity.from_buffer(identity.private_text(identity.own_key()))
            return bytes(pyrage.decrypt(data, [own]))
        if passphrase is None:
            raise InputError(f"{where} is encrypted with a passphrase. Give it to open the pack (--passphrase).")
        return bytes(pyrage.passphrase.decrypt(data, checks.string("passphrase", passphrase)))
    except pyrage.DecryptError:
        cause = "the passphrase is wrong" if _needs_passphrase(data) else "it is not for your key (`keepsay pack key`)"
        raise InputError(f"{where} cannot be decrypted: {cause}, or the file is damaged.") from None


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from error
    if len(data) > MAX_BYTES:
        raise too_large(str(path))
    return data


def looks_like_a_pack(path: Path) -> bool:
    """An empty file counts as a pack here, since overwriting it loses nothing."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(len(_AGE))
        return not start or start.startswith((_AGE, b"keepsay-pack "))
    return False


def too_many() -> InputError:
    return InputError(f"A pack holds at most {MAX_ITEMS:,} items in {MAX_BYTES >> 20} MB. Choose less.")


def too_large(where: str) -> InputError:
    return InputError(f"{where} is larger than {MAX_BYTES >> 20} MB, the limit for a pack or a catalogue's index.")


def write_bytes(path: Path, data: bytes) -> None:
    """The file appears whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path, 0o666) as draft:
            draft.write(data)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be written: {getattr(error, 'strerror', error)}.") from error
