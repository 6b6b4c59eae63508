"""One store over SQLite and PostgreSQL: connections, shards, migrations and the tables that features share."""
