"""A scratch machine: its own home, a book, and the real doors to that book."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types

from duebook.api import OpenBook
from duebook.common.caller import Caller
from duebook.common.repository import find_repository
from duebook.settings import Settings
from tests.support.blank_books import write_blank_file

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT.parent / "shared" / "samples"
DUEBOOK = os.environ.get("TESTED_PROGRAM") or str(Path(sys.executable).with_name("duebook"))
ZONE = "Europe/Paris"


class Clock:
    """Stands still at noon on Saturday 2 January 2027, Paris time, until it is moved."""

    def __init__(self):
        self.now = datetime(2027, 1, 2, 11, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class Agent:
    """The official MCP client, for tests that are not asynchronous."""

    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def raw(self, tool, arguments, meta=None):
        return self.portal.call(lambda: self.client.call_tool(tool, arguments, meta=meta))

    def call(self, tool, /, **arguments):
        """The text of a reply, which must not be an error."""
        return self._text(tool, arguments, is_error=False)

    def refused(self, tool, /, **arguments):
        """The text of a reply, which must be an error."""
        return self._text(tool, arguments, is_error=True)

    def _text(self, tool, arguments, is_error):
        result = self.raw(tool, arguments)
        text = "\n".join(block.text for block in result.content)
        assert result.is_error == is_error, text
        return text


class Machine(ExitStack):
    copies_blank_book = False
    """Whether `open` copies a new SQLite book into place, which is quicker than migrating."""

    def __init__(self, folder, address):
        super().__init__()
        self.folder = folder
        self.address = address
        self.clock = Clock()
        self.home = folder / "home"
        self.home.mkdir()
        self.env = {
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "LANG": "C.UTF-8",
            "DUEBOOK_HOME": str(self.home / "duebook"),
            "DUEBOOK_DB": address,
            "DUEBOOK_DRAFTER": "rules",  # no client that is on the PATH is offered
            "TZ": ZONE,
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",  # keeps tests off the real desktop
        }

    def git(self, folder, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *map(str, arguments)]
        subprocess.run(command, cwd=folder, env=self.env, check=True, capture_output=True)

    def repository(self, name, origin=None):
        folder = self.folder / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "--initial-branch=main")
        if origin:
            self.git(folder, "remote", "add", "origin", origin)
        return folder

    def open(self, session=None, *, cwd=None, zone=ZONE, language="en", real_time=False, **caller):
        """The book in this process, on `self.clock`. With a session, the caller is an agent."""
        caller = {
            "client": f"Agent {session}" if session else "Python",
            "agent": bool(session),
            "session": session,
            "repository": cwd and find_repository(str(cwd)),
            **caller,
        }
        if self.copies_blank_book and "://" not in self.address and not Path(self.address).exists():
            write_blank_file(Path(self.address))
        settings = Settings(db=self.address, language=language, home=self.env["DUEBOOK_HOME"])
        clock = None if real_time else self.clock
        book = OpenBook(settings, Caller(**caller), zone=ZoneInfo(zone), clock=clock)
        return self.enter_context(book)

    def run(self, *arguments, cwd=None, status=0, env=None, stdin=None):
        """Run the `duebook` command. Gives its output, followed by its errors."""
        done = subprocess.run(
            [DUEBOOK, *map(str, arguments)],
            cwd=cwd or self.home,
            env={**self.env, **(env or {})},
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def spawn(self, *command, cwd=None, env=None, **options):
        """Start a process, which is killed when the test ends."""
        env = {**self.env, **(env or {})}
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd or self.home, env=env, **options
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def connect(self, server, *, roots=None, **options):
        """The official client, connected to `server`. `mode="legacy"` opens with `initialize`."""

        async def list_roots(_):
            return types.ListRootsResult(roots=[types.Root(uri=uri) for uri in roots])

        info = types.Implementation(name="claude-code", version="1")
        options = {"client_info": info, "list_roots_callback": roots and list_roots, **options}
        portal = self.enter_context(start_blocking_portal())
        client = portal.wrap_async_context_manager(Client(server, **options))
        return Agent(portal, self.enter_context(client))

    def agent(self, *arguments, cwd=None, env=None, **options):
        """The official client, with a `duebook mcp` process of its own."""
        server = StdioServerParameters(
            command=DUEBOOK,
            args=["mcp", *arguments],
            cwd=cwd or self.home,
            env={**self.env, **(env or {})},
        )
        return self.connect(server, **options)
