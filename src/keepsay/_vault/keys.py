"""Where the vault's key comes from, and how a value is sealed with it. The key is never in the store."""

import base64
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from keepsay._base.errors import VaultError
from keepsay._base.settings import Settings, config_path

_FORMAT = "v1."
_SALT_BYTES, _NONCE_BYTES = 16, 12


@dataclass(frozen=True)
class Sealer:
    """AES-256-GCM under a key stretched by scrypt. A sealed value carries its salt, so it opens in any store."""

    key: str = field(repr=False)
    salt: bytes = field(default_factory=lambda: secrets.token_bytes(_SALT_BYTES))

    def seal(self, name: str, value: str) -> str:
        """`name` is authenticated too, so one item's value cannot be passed off as another's."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce = secrets.token_bytes(_NONCE_BYTES)
        body = AESGCM(_stretch(self.key, self.salt)).encrypt(nonce, value.encode(errors="replace"), name.encode())
        return _FORMAT + base64.b64encode(self.salt + nonce + body).decode()


def unseal(keys: Sequence[str], name: str, sealed: str) -> tuple[str, Sealer] | None:
    """The value and what sealed it, or None if none of the keys opens it."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    for key in keys:
        try:
            raw = base64.b64decode(sealed.removeprefix(_FORMAT))
            salt, nonce, body = raw[:_SALT_BYTES], raw[_SALT_BYTES:][:_NONCE_BYTES], raw[_SALT_BYTES + _NONCE_BYTES :]
            return AESGCM(_stretch(key, salt)).decrypt(nonce, body, name.encode()).decode(), Sealer(key, salt)
        except (InvalidTag, ValueError):
            continue
    return None


@lru_cache(maxsize=64)
def _stretch(key: str, salt: bytes) -> bytes:
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    return Scrypt(salt=salt, length=32, n=2**15, r=8, p=1).derive(key.encode(errors="surrogateescape"))


def key_file() -> Path:
    return config_path().with_name("vault.key")


def named_key(settings: Settings) -> str | None:
    key = settings.get("vault_key")
    return None if key is None else str(key)


def known_keys(settings: Settings) -> list[str]:
    """The key that is set, or else those of the key file, newest first. Older ones open other stores and exports."""
    if key := named_key(settings):
        return [key]
    try:
        return key_file().read_text(encoding="utf-8").split()[::-1]
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise VaultError(f"The vault's key file {key_file()} cannot be read: {error}.") from error


def readable_keys(settings: Settings) -> list[str]:
    """For adding and searching, which go on whatever is wrong with the key file."""
    try:
        return known_keys(settings)
    except VaultError:
        return []


def new_file_key() -> str:
    """Adds a random key to the key file. It is on disk before anything is sealed with it."""
    key, path = secrets.token_urlsafe(32), key_file()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Appending lets processes that start together each keep their key.
        with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"\n{key}\n")
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise VaultError(f"The vault's key file {path} cannot be written: {error}. Set KEEPSAY_VAULT_KEY.") from error
    return key


def locked(settings: Settings) -> VaultError:
    if named_key(settings):
        cause = "KEEPSAY_VAULT_KEY (or vault_key in the config file) is not the key that sealed it"
    elif key_file().exists():
        cause = f"the key that sealed it is not in {key_file()}"
    else:
        cause = f"KEEPSAY_VAULT_KEY is not set and there is no key file at {key_file()}"
    return VaultError(
        f"The vault cannot be opened: {cause}. Set KEEPSAY_VAULT_KEY to the right key, or restore the key file."
        " Text without credentials can still be added and searched."
    )
