"""Keeps the span behind each record's id, each user's extractor, and which statements are saved lines."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "anchors",
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("event_key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("stop", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "id", name="anchors_primary"),
        sa.ForeignKeyConstraint(["event_key"], ["events.key"], name="anchors_event_key_reference", ondelete="CASCADE"),
        sqlite_with_rowid=False,
    )
    op.create_index("anchors_by_event_key", "anchors", ["event_key"])
    op.execute(
        "INSERT INTO anchors (user_id, id, event_key, start, stop, kind)"
        " SELECT user_id, id, event_key, start, stop, CASE WHEN maker = 'habit' THEN maker ELSE kind END"
        " FROM records WHERE maker IN ('rule', 'habit')"
    )
    op.create_table(
        "extractions",
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("sought_through", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("user_id", name="extractions_primary"),
    )
    # Unless records are still to be derived, an edit's target that has no anchor by now was forgotten.
    op.execute(
        "INSERT INTO extractions (user_id, version, sought_through) SELECT id, 'rules 1', CASE"
        " WHEN EXISTS (SELECT 1 FROM jobs WHERE user_id = users.id AND stage = 'derive') THEN 0"
        " ELSE (SELECT COALESCE(MAX(event_key), 0) FROM edits WHERE user_id = users.id) END FROM users"
    )
    op.add_column("records", sa.Column("listed", sa.Boolean, nullable=False, server_default=sa.false()))
