"""API keys. Only a key's hash is stored."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Column, Connection, Row, Table, Text, bindparam, delete, insert, select

from keepsay._base.entries import new_id
from keepsay._store.tables import Json, Moment, metadata

Scope = Literal["read", "write", "reveal"]

api_keys = Table(
    "api_keys",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("id", Text, nullable=False),
    Column("user", Text),
    Column("scopes", Json, nullable=False),
    Column("label", Text),
    Column("created_at", Moment, nullable=False),
)

_BY_HASH = select(api_keys).where(api_keys.c.hash == bindparam("hash"))


@dataclass(frozen=True, kw_only=True)
class ApiKey:
    """A key with no `user` is an administrator's, and may act for any user."""

    id: str
    user: str | None
    scopes: tuple[Scope, ...]
    label: str | None = None
    created_at: datetime | None = None


def create(
    connection: Connection, *, user: str | None, scopes: Sequence[Scope], label: str | None, now: datetime
) -> tuple[ApiKey, str]:
    """The key, and its token, which cannot be had again."""
    key = ApiKey(id=new_id()[:8], user=user, scopes=tuple(scopes), label=label, created_at=now)
    token = new_token()
    connection.execute(insert(api_keys).values(hash=_hash(token), **vars(key)))
    return key, token


def new_token() -> str:
    return f"ks_{secrets.token_urlsafe(32)}"


def find(connection: Connection, token: str) -> ApiKey | None:
    row = connection.execute(_BY_HASH, {"hash": _hash(token)}).one_or_none()
    return _key(row) if row else None


def listed(connection: Connection) -> list[ApiKey]:
    return [_key(row) for row in connection.execute(select(api_keys).order_by(api_keys.c.created_at))]


def revoke(connection: Connection, id: str) -> bool:
    return bool(connection.execute(delete(api_keys).where(api_keys.c.id == id)).rowcount)


def _hash(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def _key(row: Row[Any]) -> ApiKey:
    return ApiKey(id=row.id, user=row.user, scopes=tuple(row.scopes), label=row.label, created_at=row.created_at)
