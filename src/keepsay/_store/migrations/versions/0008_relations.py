"""Keeps typed relations between entities."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
REFERENCES = {"passage_key": "passages.key", "holder_key": "names.key", "name_key": "names.key"}


def upgrade() -> None:
    op.create_table(
        "relations",
        sa.Column("passage_key", KEY, nullable=False, autoincrement=False),
        sa.Column("start", sa.Integer, nullable=False, autoincrement=False),
        *(sa.Column(name, KEY, nullable=False) for name in ("holder_key", "name_key")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("type", "role")),
        sa.Column("in_passing", sa.Boolean, nullable=False),
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        sa.PrimaryKeyConstraint("passage_key", "start", name="relations_primary"),
        *(
            sa.ForeignKeyConstraint([column], [target], name=f"relations_{column}_reference", ondelete="CASCADE")
            for column, target in REFERENCES.items()
        ),
        sqlite_with_rowid=False,
    )
    for column in ("holder_key", "name_key"):
        op.create_index(f"relations_by_{column}", "relations", [column])
