"""A throw-away PostgreSQL server on loopback."""

import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.programs import IS_ROOT, postgres_folder, require

THROW_AWAY = (
    "-c fsync=off -c synchronous_commit=off -c full_page_writes=off -c autovacuum=off "
    "-c wal_level=minimal -c max_wal_senders=0 -c max_wal_size=128MB -c shared_buffers=32MB "
    "-c dynamic_shared_memory_type=mmap"  # in its own folder, where a kill leaves nothing else
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, durable=False):
        require("postgresql")
        self.folder = Path(tempfile.mkdtemp(prefix="duebook-postgres-"))
        self.port = free_port()
        self.address = f"postgresql://duebook@127.0.0.1:{self.port}/postgres"
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' {'' if durable else THROW_AWAY}"
        if IS_ROOT:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
        self._run("initdb", "-U", "duebook", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")

    def _run(self, program, *arguments, check=True):
        subprocess.run(
            [postgres_folder() / program, "-D", self.folder / "data", *arguments],
            user="nobody" if IS_ROOT else None,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=check,
        )

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", self._options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "fast", check=False)

    def connect(self, schema="public"):
        return psycopg.connect(self.address_of(schema), autocommit=True)

    def new_schema(self):
        schema = f"book_{uuid.uuid4().hex[:12]}"
        with self.connect() as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return schema

    def address_of(self, schema):
        return f"{self.address}?options=-csearch_path%3D{schema}"

    def new_book(self):
        """The address of an empty schema."""
        return self.address_of(self.new_schema())

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)
