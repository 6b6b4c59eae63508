"""Indexes the entries of the log that arrange topics."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _create(table: str, primary: list[str], *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("edit_key", KEY, nullable=False, autoincrement=False),
        *columns,
        sa.PrimaryKeyConstraint("user_id", *primary, name=f"{table}_primary"),
        sa.ForeignKeyConstraint(["edit_key"], ["events.key"], name=f"{table}_edit_key_reference", ondelete="CASCADE"),
    )
    op.create_index(f"{table}_by_edit_key", table, ["edit_key"])


def upgrade() -> None:
    _create(
        "topic_edits",
        ["edit_key"],
        sa.Column("topic_key", KEY, nullable=False),
        sa.Column("turn", sa.BigInteger, nullable=False),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
    )
    op.create_index("topic_edits_by_topic_key", "topic_edits", ["topic_key"])
    _create("topic_pins", ["event_id", "edit_key"], sa.Column("event_id", ID, nullable=False))
