"""This machine's pack key. One Ed25519 key, in OpenSSH form, both signs packs and opens those encrypted to it."""

import base64
import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from keepsay._base.errors import InputError
from keepsay._base.settings import config_path


def key_path() -> Path:
    return config_path().with_name("pack.key")


def own_key() -> Ed25519PrivateKey:
    """It is made on first use."""
    path = key_path()
    try:
        if not path.exists():
            _create(path)
        key = serialization.load_ssh_private_key(path.read_bytes(), password=None)
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise InputError(f"The pack key {path} cannot be used: {error}. Restore it, or move it away.") from error
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"The pack key {path} is not an Ed25519 key. Restore it, or move it away.")
    return key


def private_text(key: Ed25519PrivateKey) -> bytes:
    form = serialization.PrivateFormat.OpenSSH
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())


def public_text(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()


def fingerprint(public: str) -> str:
    """As `ssh-keygen -l` prints it."""
    digest = hashlib.sha256(base64.b64decode(public.split()[1])).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")


def signed_by(public: str, signature: bytes, message: bytes) -> bool:
    try:
        key = serialization.load_ssh_public_key(public.encode())
        if not isinstance(key, Ed25519PublicKey):
            return False
        key.verify(base64.b64decode(signature, validate=True), message)
    except (InvalidSignature, ValueError, UnsupportedAlgorithm):
        return False
    return True


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(private_text(Ed25519PrivateKey.generate()))
        draft.flush()
        # A link appears whole and never replaces, so processes that start together end up with one key.
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
