"""Finds a user's scopes, and the events in one, without reading their whole log."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    is_set = sa.text("scope IS NOT NULL")
    columns = ["user_id", "scope"]
    op.create_index("events_by_user_id_scope", "events", columns, sqlite_where=is_set, postgresql_where=is_set)
