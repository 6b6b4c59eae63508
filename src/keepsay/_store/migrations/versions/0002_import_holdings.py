"""Every import that held an event is recorded, where only the last file of a document's part was."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "holdings",
        sa.Column("event_key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("import_id", sa.Text, nullable=False),
        sa.Column("place", sa.BigInteger, nullable=False),
        sa.Column("user_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("event_key", "import_id", "place", name="holdings_primary"),
        sa.ForeignKeyConstraint(["event_key"], ["events.key"], name="holdings_event_key_reference", ondelete="CASCADE"),
    )
    op.create_index("holdings_by_user_id_place", "holdings", ["user_id", "place"])
    op.create_index("holdings_by_user_id_import_id", "holdings", ["user_id", "import_id"])
    # A transcript's turns and a PDF's pages are left out, so that no note at the same path can remove them.
    op.execute(
        """INSERT INTO holdings (event_key, import_id, place, user_id)
        SELECT events.key, coalesce(events.batch, ''), file_parts.place, events.user_id
        FROM file_parts JOIN events ON events.key = file_parts.event_key
        WHERE events.metadata IS NULL
            OR (events.metadata NOT LIKE '%,"seconds"%' AND events.metadata NOT LIKE '%,"page"%')"""
    )
    op.drop_table("file_parts")
