"""Indexes what replies drew on, and drops sync's cursors, which a restored store could make skip entries."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_table("sync_cursors")
    op.create_table(
        "reply_sources",
        sa.Column("event_key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("source_id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("event_key", "source_id", name="reply_sources_primary"),
        sa.ForeignKeyConstraint(
            ["event_key"], ["events.key"], name="reply_sources_event_key_reference", ondelete="CASCADE"
        ),
    )
    op.create_index("reply_sources_by_user_id_source_id", "reply_sources", ["user_id", "source_id"])
