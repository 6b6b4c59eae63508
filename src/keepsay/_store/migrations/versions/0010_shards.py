"""Gives each user an address and a time for upkeep, and stops release 0.1 from changing a PostgreSQL store."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

REFUSAL = "A newer Keepsay has upgraded this store, so this process can only read it. Upgrade it, and try again"


def upgrade() -> None:
    op.create_table(
        "shards",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name", name="shards_primary"),
    )
    op.create_table(
        "spare_copies",
        sa.Column("owner", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("shard", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("owner", "shard", name="spare_copies_primary"),
    )
    op.add_column("users", sa.Column("shard", sa.Text, nullable=False, server_default="main"))
    op.add_column("users", sa.Column("moves", sa.Integer, nullable=False, server_default="0"))
    op.add_column("users", sa.Column("upkeep_at", sa.Double, nullable=False, server_default="0"))
    op.add_column("users", sa.Column("upkeep_terms", sa.Text, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("queued_at", sa.Double))
    op.execute(f"UPDATE jobs SET queued_at = {time.time()}")
    op.create_index("jobs_by_stage_user_id", "jobs", ["stage", "user_id"])
    op.drop_index("events_by_user_id_ref_hash", "events")
    has_ref = sa.text("ref_hash IS NOT NULL")
    columns = ["user_id", "ref_hash", "superseded"]
    op.create_index(f"events_by_{'_'.join(columns)}", "events", columns, sqlite_where=has_ref, postgresql_where=has_ref)
    if op.get_bind().dialect.name == "postgresql":
        _refuse_first_release()


def _refuse_first_release() -> None:
    """It checks the format only when it starts. It is known by its search path, which has no space after the comma."""
    op.execute(
        "CREATE FUNCTION refuse_first_release() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN RAISE EXCEPTION '{REFUSAL}'; END $$"
    )
    for table in ("events", "jobs", "records", "topics", "filings"):
        op.execute(
            f"CREATE TRIGGER first_release BEFORE INSERT OR UPDATE OR DELETE ON {table} FOR EACH STATEMENT"
            " WHEN (current_setting('search_path') ~ '^keepsay,[^ ]') EXECUTE FUNCTION refuse_first_release()"
        )
