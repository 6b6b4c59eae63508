"""Keeps a language model's latest dropped proposals."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "dropped_proposals",
        sa.Column("event_key", KEY, nullable=False, autoincrement=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "quote", "reason", "detail")),
        sa.PrimaryKeyConstraint("event_key", "text", name="dropped_proposals_primary"),
        sa.ForeignKeyConstraint(
            ["event_key"], ["events.key"], name="dropped_proposals_event_key_reference", ondelete="CASCADE"
        ),
    )
    op.create_index("dropped_proposals_by_user_id_event_key", "dropped_proposals", ["user_id", "event_key"])
