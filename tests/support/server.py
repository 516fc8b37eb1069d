"""A real `duebook serve` on a free port, and plain clients for it."""

import json
import re
import subprocess

import httpx2
from mcp.client.streamable_http import streamable_http_client

from tests.support.machine import DUEBOOK

PLAIN_HTTP = {"trust_env": False, "timeout": 60, "verify": False}
"""With `verify`, each client would spend 30 ms on loading certificates that it never uses."""


class Server:
    """`Server(machine)` serves that machine's book until the test ends.

    `url` is its address, `link` the one-time sign-in link that it printed, `token` the owner's.
    """

    def __init__(self, machine, *options, env=None, cwd=None):
        self.machine = machine
        self.port = 0
        self._options, self._env, self._cwd = options, env or {}, cwd
        self._log = machine.folder / f"server-{id(self)}.log"
        self.http = machine.enter_context(httpx2.Client(**PLAIN_HTTP))
        self.start()
        self.token = self._env.get("DUEBOOK_TOKEN") or (
            (machine.home / "duebook" / "token").read_text().strip()
        )

    def start(self):
        """Start it, or start it again on the same port."""
        with self._log.open("a") as log:
            self.process = self.machine.spawn(
                *(DUEBOOK, "serve", "--port", self.port, *self._options),
                env=self._env,
                cwd=self._cwd,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.printed = self.process.stdout.readline() + self.process.stdout.readline()
        found = re.findall(r"https?://\S+", self.printed)
        assert found, self.errors
        self.url, self.link = found[0], found[-1]
        self.port = int(self.url.rpartition(":")[2])
        assert self.http.get(f"{self.url}/healthz").status_code == 200

    def stop(self):
        self.process.kill()
        self.process.wait()

    @property
    def errors(self):
        return self._log.read_text()

    def bearer(self, token=None):
        return {"Authorization": f"Bearer {token or self.token}"}

    def post(self, name, /, token=None, **arguments):
        return self.http.post(f"{self.url}/api/{name}", json=arguments, headers=self.bearer(token))

    def call(self, name, /, token=None, **arguments):
        """The result of an API call, which must succeed."""
        response = self.post(name, token, **arguments)
        assert response.status_code == 200, response.text
        return response.json()

    def live(self, token=None):
        """The event stream, connected, as an iterator of `(name, data)`."""
        stream = self.http.stream("GET", f"{self.url}/api/live", headers=self.bearer(token))
        response = self.machine.enter_context(stream)
        assert response.status_code == 200
        return _events(response.iter_lines())

    def agent(self, token=None, query="", **options):
        """The official MCP client, over HTTP."""
        http = httpx2.AsyncClient(headers=self.bearer(token), **PLAIN_HTTP)
        transport = streamable_http_client(f"{self.url}/mcp{query}", http_client=http)
        return self.machine.connect(transport, **options)


def _events(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def until(events, name, holds=lambda _: True):
    """The data of the next event of that name for which `holds` is true."""
    return next(data for kind, data in events if kind == name and holds(data))
