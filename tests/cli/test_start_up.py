"""What the most frequent commands may not load, since nearly all their time goes on imports."""

import json
import subprocess
import sys
from zoneinfo import ZoneInfo

import platformdirs
import pytest
import tzlocal

from duebook.common import dates
from duebook.settings import Settings

SERVERS = {"mcp", "pydantic", "starlette", "anyio", "psycopg", "icalendar", "psutil"}
SLOW = {
    *("dataclasses", "hashlib", "importlib.metadata", "importlib.resources", "json", "logging"),
    *("platformdirs", "shutil", "socket", "subprocess", "tempfile"),
    *("tzlocal", "urllib.request", "click.shell_completion"),
}
NOT_FOR_A_LISTING = {
    f"duebook.book.{part}"
    for part in (
        *("agenda", "agents", "finishing", "history", "invariants", "merge", "transfer"),
        *("tasks.changes", "tasks.filing", "tasks.news.pending", "tasks.recurring", "tasks.work"),
    )
}
CALL = {"hook_event_name": "PreToolUse", "session_id": "one", "tool_name": "mcp__team__todo_read"}


def start(machine, *arguments, stdin=""):
    """What a command prints, and the modules that it adds to those that Python starts with."""
    program = """
import atexit, os, sys
before = set(sys.modules)
atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr))
os._exit = sys.exit
from duebook.cli import main
main()
"""
    command = [sys.executable, "-c", program, *arguments]
    options = {"env": machine.env, "cwd": machine.home, "capture_output": True, "text": True}
    done = subprocess.run(command, input=stdin, check=True, **options)
    return done.stdout, set(done.stderr.split())


def test_the_hook_loads_next_to_nothing(laptop):
    answer, loaded = start(laptop, "hook", "--name", "team", stdin=json.dumps(CALL))
    assert json.loads(answer)["hookSpecificOutput"]["updatedInput"] == {"session": "one"}
    ours = {"duebook", "duebook.cli", "duebook.clients"}
    ours |= {"duebook.clients.hooks", "duebook.clients.quick_json"}
    assert loaded - {"gc", "_json"} <= ours


def test_a_listing_loads_neither_the_write_path_nor_slow_libraries(laptop):
    laptop.open().add([{"text": "Renew", "due": "2031-05-05T09:00"}])
    if sys.platform == "linux":
        del laptop.env["DUEBOOK_HOME"]
    listing, loaded = start(laptop, "list")
    assert "Renew  (due Mon 2031-05-05 09:00)" in listing
    assert "apsw" in loaded
    assert loaded & (SERVERS | SLOW | NOT_FOR_A_LISTING) == set()


@pytest.mark.parametrize("command", ["add Pay", "done t1", "next", "inbox", "prime"])
def test_the_other_frequent_commands_load_no_slow_library(laptop, command):
    laptop.open().add("Renew")
    said, loaded = start(laptop, *command.split())
    assert said
    assert loaded & (SERVERS | SLOW) == set()


def test_the_default_home_is_the_systems_own(tmp_path, monkeypatch):
    monkeypatch.delenv("DUEBOOK_HOME", raising=False)
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    for home in ("", "relative", str(tmp_path)):
        monkeypatch.setenv("HOME", home)
        assert Settings().home == platformdirs.user_data_path("duebook", appauthor=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert Settings().home == platformdirs.user_data_path("duebook", appauthor=False)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no link to its zone")
def test_a_zone_that_is_not_named_outright_is_left_to_tzlocal(tmp_path, monkeypatch):
    def zone(target, variable=""):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        monkeypatch.setenv("TZ", variable)
        return dates.local_zone().key

    link, folder = tmp_path / "localtime", tmp_path / "zoneinfo"
    (folder / "Asia").mkdir(parents=True)
    (folder / "Japan").symlink_to("Asia/Tokyo")
    (folder / "posix").symlink_to(".")
    monkeypatch.setattr(dates, "SYSTEM_ZONE", link)
    monkeypatch.setattr(tzlocal, "get_localzone", lambda: ZoneInfo("UTC"))
    assert zone(folder / "Asia/Tokyo") == "Asia/Tokyo"
    assert zone(folder / "Asia/Tokyo", "America/Argentina/Salta") == "America/Argentina/Salta"
    assert zone(folder / "Asia/Tokyo", str(folder / "Japan")) == "UTC"
    assert zone(folder / "Japan") == zone(folder / "posix/Asia/Tokyo") == "UTC"
