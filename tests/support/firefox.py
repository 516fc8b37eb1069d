"""Firefox, driven over WebDriver BiDi. Playwright drives only its own patched build."""

import itertools
import json

from websockets.sync.client import connect

from tests.support.programs import firefox_path, require
from tests.support.waiting import PATIENCE_SECONDS, eventually

ENTER, CONTROL = "\ue007", "\ue009"
PREFERENCES = {"network.dns.disabled": True}  # so that it reaches nothing but an address


class Firefox:
    """One page in a fresh profile, until the test ends. `errors` gathers its console's."""

    def __init__(self, machine):
        require("firefox-esr")
        (profile := machine.folder / "firefox").mkdir()
        lines = (
            f"user_pref({json.dumps(name)}, {json.dumps(value)});"
            for name, value in PREFERENCES.items()
        )
        (profile / "user.js").write_text("\n".join(lines))
        log = machine.enter_context((machine.folder / "firefox.log").open("w"))
        options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        machine.spawn(firefox_path(), *options, stdout=log, stderr=log)
        announcement = profile / "WebDriverBiDiServer.json"
        eventually(lambda: announcement.exists() and announcement.read_text().endswith("}"))
        address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announcement.read_text()))
        self._socket = machine.enter_context(
            connect(address, proxy=None, open_timeout=PATIENCE_SECONDS)
        )
        self._ids = itertools.count()
        self.errors = []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._page = self._call("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 800}
        self._call("browsingContext.setViewport", context=self._page, viewport=size)

    def _call(self, method, **params):
        call_id = next(self._ids)
        self._socket.send(json.dumps({"id": call_id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_SECONDS))).get("id") != call_id:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _evaluate(self, expression):
        target = {"context": self._page}
        reply = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def go(self, address):
        self._call("browsingContext.navigate", context=self._page, url=address, wait="complete")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return json.loads(
            self._evaluate(f"JSON.stringify({found}.map((each) => each.textContent))")["value"]
        )

    def click(self, selector):
        eventually(lambda: self.texts(selector))
        element = self._evaluate(f"document.querySelector({json.dumps(selector)})")
        origin = {"type": "element", "element": {"sharedId": element["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [move, *clicks])

    def type(self, text):
        self._act(
            "key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        )

    def chord(self, *keys):
        down = [{"type": "keyDown", "value": key} for key in keys]
        self._act("key", [*down, *({"type": "keyUp", "value": key} for key in reversed(keys))])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", context=self._page, actions=[source])
