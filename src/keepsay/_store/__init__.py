"""All SQL and migrations: one store over SQLite and PostgreSQL."""
