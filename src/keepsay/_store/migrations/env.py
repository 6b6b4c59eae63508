"""Alembic's entry point."""

from alembic import context

from keepsay._store.database import POSTGRES_SCHEMA, is_sqlite

connection = context.config.attributes["connection"]
context.configure(connection=connection, version_table_schema=None if is_sqlite(connection) else POSTGRES_SCHEMA)
context.run_migrations()
