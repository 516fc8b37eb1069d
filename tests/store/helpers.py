"""Looking at a book's files, and harming them, from other processes.

Closing a database file in the process that has it open would release that process's locks.
"""

import subprocess
import sys
import time
from contextlib import closing

import apsw


def shell(*command):
    subprocess.run(list(map(str, command)), check=True)


def texts(machine, *options):
    return [task["text"] for task in machine.json(*options, "list")]


def texts_in_file(path):
    """What the file holds without its log."""
    with closing(apsw.Connection(f"file:{path}?immutable=1", flags=apsw.SQLITE_OPEN_URI | 1)) as db:
        return [text for (text,) in db.execute("SELECT text FROM tasks ORDER BY id")]


def overwrite(path, offset, length=4096):
    script = "import sys; f = open(sys.argv[1], 'r+b'); f.seek(%d); f.write(b'\\xa5' * %d)"
    shell(sys.executable, "-c", script % (offset, length), path)


def damage_table(path, table):
    with closing(apsw.Connection(f"file:{path}?immutable=1", flags=apsw.SQLITE_OPEN_URI | 1)) as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table])
    overwrite(path, (page - 1) * 4096)


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)
