"""Keeps what the trained models made of events and of pairs of statements."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _event(table: str, column: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], ["events.key"], name=f"{table}_{column}_reference", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "readings",
        sa.Column("event_key", KEY, nullable=False, autoincrement=False),
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("found", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("event_key", name="readings_primary"),
        _event("readings", "event_key"),
    )
    op.create_table(
        "verdicts",
        sa.Column("user_id", sa.Integer, nullable=False, autoincrement=False),
        *(sa.Column(name, ID, nullable=False) for name in ("earlier", "later")),
        *(sa.Column(name, KEY, nullable=False) for name in ("earlier_event_key", "later_event_key")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("replaces", "repeats")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("said_at", "arrival")),
        sa.PrimaryKeyConstraint("user_id", "earlier", "later", name="verdicts_primary"),
        _event("verdicts", "earlier_event_key"),
        _event("verdicts", "later_event_key"),
        sqlite_with_rowid=False,
    )
    for columns in (["earlier_event_key"], ["later_event_key"], ["user_id", "said_at"]):
        op.create_index(f"verdicts_by_{'_'.join(columns)}", "verdicts", columns)
    op.add_column("records", sa.Column("matter", sa.LargeBinary))
