"""A throw-away PostgreSQL server on loopback."""

import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.programs import IS_ROOT, postgres_folder, require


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
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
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

    def new_book(self):
        """The address of an empty schema."""
        schema = f"book_{uuid.uuid4().hex[:12]}"
        with psycopg.connect(self.address, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{self.address}?options=-csearch_path%3D{schema}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)
