"""A real PostgreSQL with pgvector, on loopback, in a temporary folder."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

from keepsay import Memory
from keepsay._base.entries import new_id

ROOT = Path(__file__).parents[2]


class NotInstalledError(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, *, durable=False, autovacuum=True):
        installing = subprocess.run([ROOT / "scripts/install-postgres"], capture_output=True, text=True)
        if installing.returncode:
            raise NotInstalledError(installing.stderr.strip()[-300:])
        self.programs = Path(installing.stdout.strip())
        self.port = free_port()
        self._options = f"-c max_connections=200 -c fsync={durable} -c autovacuum={autovacuum}"
        self._template = None
        self.sockets = self._folder = Path(tempfile.mkdtemp(prefix="keepsay-postgres-"))
        self._numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        self._account = "nobody" if os.geteuid() == 0 else None
        if self._account:
            shutil.chown(self._folder, self._account)

    def __enter__(self):
        self._run("initdb", "--auth=trust", "--username=keepsay", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    @property
    def process_id(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.sockets} {self._options}"
        self._run("pg_ctl", "start", "--wait", "-l", self._folder / "log", "-o", options)

    def stop(self):
        """Stops it as a crash would."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self, template="template1"):
        name = f"store{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return self._url(name)

    def new_store(self):
        """A database that has been migrated already, with an id of its own."""
        if self._template is None:
            Memory(url := self.new_database(), llm="none", embedder="none", background=False).close()
            self._template = url.rpartition("/")[2]
        with psycopg.connect(url := self.new_database(self._template)) as connection:
            connection.execute("UPDATE keepsay.properties SET value = %s WHERE name = 'id'", [new_id()[:10]])
        return url

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def pooled(self, role, connections):
        """A PgBouncer in transaction mode, which clears each session after each transaction. It gives the port."""
        if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
            raise NotInstalledError("PgBouncer is not installed.")
        port, config = free_port(), self._folder / "pgbouncer.ini"
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user={role}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            f"pool_mode = transaction\ndefault_pool_size = {connections}\nquery_wait_timeout = 30\n"
            "server_round_robin = 1\nserver_reset_query_always = 1\n"
        )
        with subprocess.Popen([program, "--quiet", config], user=self._account) as pooler:
            try:
                while not _is_listening(port):
                    assert pooler.poll() is None, "PgBouncer did not start"
                    time.sleep(0.02)
                yield port
            finally:
                pooler.kill()

    def _url(self, database):
        return f"postgresql://keepsay@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self._folder / "data", *arguments]
        done = subprocess.run(command, user=self._account, cwd=self._folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stderr}")
