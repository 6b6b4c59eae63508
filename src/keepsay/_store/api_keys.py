"""API keys. Only a key's hash is stored."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Column, Connection, Row, Table, Text, bindparam, delete, insert, select, update

from keepsay._base.entries import new_id
from keepsay._store.tables import Json, Moment, metadata

Scope = Literal["read", "write", "reveal"]
# What a key may do in a shared memory. To write includes to read.
Access = Literal["read", "write"]

api_keys = Table(
    "api_keys",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("id", Text, nullable=False),
    Column("user", Text),
    Column("scopes", Json, nullable=False),
    Column("label", Text),
    Column("created_at", Moment, nullable=False),
    Column("shared", Json),
)

_BY_HASH = select(api_keys).where(api_keys.c.hash == bindparam("hash"))


@dataclass(frozen=True, kw_only=True)
class ApiKey:
    """A key with no `user` is an administrator's, and may act for any user. `shared` is by the memory's name."""

    id: str
    user: str | None
    scopes: tuple[Scope, ...]
    label: str | None = None
    created_at: datetime | None = None
    shared: Mapping[str, Access] = field(default_factory=dict, hash=False)


def create(
    connection: Connection,
    *,
    user: str | None,
    scopes: Sequence[Scope],
    label: str | None,
    now: datetime,
    shared: Mapping[str, Access],
) -> tuple[ApiKey, str]:
    """The key, and its token, which cannot be had again."""
    key = ApiKey(id=new_id()[:8], user=user, scopes=tuple(scopes), label=label, created_at=now, shared=dict(shared))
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


def forget_user(connection: Connection, name: str) -> bool:
    """Ends a user's keys, and others' access to their memory, so that none opens a later user of that name."""
    revoked = connection.execute(delete(api_keys).where(api_keys.c.user == name)).rowcount
    sharing = select(api_keys).where(api_keys.c.shared != {}).order_by(api_keys.c.hash).with_for_update()
    guests = [row for row in connection.execute(sharing).all() if name in row.shared]
    for row in guests:
        rest = {other: access for other, access in row.shared.items() if other != name}
        connection.execute(update(api_keys).where(api_keys.c.hash == row.hash).values(shared=rest))
    return bool(revoked or guests)


def _hash(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def _key(row: Row[Any]) -> ApiKey:
    plain = {name: getattr(row, name) for name in ("id", "user", "label", "created_at")}
    return ApiKey(**plain, scopes=tuple(row.scopes), shared=row.shared or {})
