"""An app, on a real WebSocket to a real server."""

import json

from websockets.sync.client import connect

from duebook.common.caller import SCOPES


class App:
    """`App(server)` connects. `.register()` and `.allowed()` take it further, and give it back."""

    def __init__(self, server, app_id="notes", **options):
        self.id = app_id
        self.machine = server.machine
        self.token = None
        self._sent = 0
        url = options.pop("url", f"ws://127.0.0.1:{server.port}")
        self.socket = self.machine.enter_context(connect(url, proxy=None, max_size=None, **options))

    def send(self, frame):
        self.socket.send(frame)
        return json.loads(self.socket.recv(timeout=60))

    def request(self, method, /, **params):
        self._sent += 1
        frame = {"id": str(self._sent), "method": f"sdk.{method}", "token": self.token}
        reply = self.send(json.dumps({**frame, "params": {"appId": self.id, **params}}))
        assert reply.pop("id") == frame["id"]
        return reply

    def call(self, method, /, **params):
        """The result, which may be a refusal but not an error."""
        reply = self.request(method, **params)
        assert list(reply) == ["result"], reply
        return reply["result"]

    def error(self, method, /, **params):
        reply = self.request(method, **params)
        assert list(reply) == ["error"], reply
        return reply["error"]

    def manifest(self, scopes=SCOPES):
        return {"id": self.id, "name": "Notes", "version": "1", "scopes": ["vault:read", *scopes]}

    def register(self, scopes=SCOPES):
        self.token = self.call("register", manifest=self.manifest(scopes))["token"]
        return self

    def allowed(self, *options):
        self.register()
        self.machine.run("apps", "allow", self.id, *options)
        return self
