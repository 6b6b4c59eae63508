"""Runs Alembic on a connection whose transaction the caller owns, so that an upgrade is all or nothing."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

# Alembic keeps the running migration in module globals.
_one_at_a_time = threading.Lock()


def migrate(connection: Connection, folder: Path) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    with _one_at_a_time:
        command.upgrade(config, "head")
