"""Queues every searchable event to have its words and dates read again, since both readers have changed."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute(
        "INSERT INTO jobs (event_key, stage, user_id, set_aside, available_at, attempts)"
        " SELECT event_key, 'reindex', user_id, false, 0, 0 FROM passages GROUP BY event_key, user_id"
    )
