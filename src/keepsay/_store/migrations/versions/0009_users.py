"""Keeps each user's size, last activity and limits, and the shared memories that a key opens."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("events", "size"):
        op.add_column("users", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("users", sa.Column("last_active", sa.BigInteger))
    op.add_column("users", sa.Column("limits", sa.Text))
    op.add_column("api_keys", sa.Column("shared", sa.Text))
    text_bytes = "length(CAST(text AS BLOB))" if op.get_bind().dialect.name == "sqlite" else "octet_length(text)"
    size = f"{text_bytes} + coalesce(length(metadata), 0) + coalesce(length(payload), 0)"
    op.execute(
        f"UPDATE users SET (events, size, last_active) = (SELECT count(*), coalesce(sum({size}), 0), max(learned_at)"
        " FROM events WHERE user_id = users.id AND type != 'tombstone')"
    )
