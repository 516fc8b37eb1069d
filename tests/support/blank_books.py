"""Books with nothing in them, made without running every migration for each test."""

import tempfile
import uuid
from contextlib import closing
from functools import cache
from pathlib import Path

import apsw

from duebook.store.connect import store_at


def _migrate(address):
    with closing(store_at(address)) as db, db.transaction(write=False):
        pass


@cache
def _blank_file():
    """The bytes of a new SQLite book, and the uids in it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "blank.db")
        _migrate(str(path))
        with closing(apsw.Connection(str(path))) as db:
            uids = [uid for (uid,) in db.execute("SELECT uid FROM lists")]
        return path.read_bytes(), uids


def write_blank_file(path):
    content, uids = _blank_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    for uid in uids:  # no two books have the same
        content = content.replace(uid.encode(), uuid.uuid4().hex.encode())
    path.write_bytes(content)


class BlankSchema:
    """One PostgreSQL schema, which is emptied and named afresh for each test."""

    def __init__(self, postgres):
        self._postgres = postgres
        self._name = postgres.new_schema()
        _migrate(postgres.address_of(self._name))
        self._db = postgres.connect(self._name)
        listed = self._db.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = %s", [self._name]
        )
        self._first_rows = {
            table: self._db.execute(f"SELECT json_agg(each)::text FROM {table} each").fetchone()[0]
            for (table,) in listed.fetchall()
        }

    def take(self):
        """Its new address. Whatever an earlier test left running no longer finds it."""
        old, self._name = self._name, f"book_{uuid.uuid4().hex[:12]}"
        self._db.execute(
            f"ALTER SCHEMA {old} RENAME TO {self._name}; SET search_path = {self._name}"
        )
        sized = "SELECT name FROM unnest(%s::text[]) name WHERE pg_relation_size(name) > 0"
        used = [name for (name,) in self._db.execute(sized, [list(self._first_rows)])]
        self._db.execute(f"TRUNCATE {', '.join(used)}")
        for table, rows in self._first_rows.items():
            if rows:
                fill = (
                    f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)"
                )
                self._db.execute(fill, [rows])
        self._db.execute("UPDATE lists SET uid = md5(random()::text)")
        return self._postgres.address_of(self._name)

    def close(self):
        self._db.close()
