"""Format 1. Its tables are spelled out in SQL, so that later changes to the code cannot change them."""

from pathlib import Path

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    connection = op.get_bind()
    script = Path(__file__).with_name(f"{revision}_{connection.dialect.name}.sql").read_text(encoding="utf-8")
    for statement in script.split(";\n")[:-1]:
        connection.exec_driver_sql(statement)
