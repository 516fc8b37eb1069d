"""An app that files a task and prints the To-do, through the WebSocket of `duebook serve`.

Run it as `python app.py "Water the plants" [ws://127.0.0.1:7799]`. It needs only `websockets`.
"""

import json
import sys
from typing import Any

from websockets.sync.client import connect

MANIFEST = {"id": "quick-add", "name": "Quick add", "scopes": ["todo:read", "todo:write"]}


def main(text: str, url: str = "ws://127.0.0.1:7799") -> None:
    with connect(url, proxy=None, max_size=None) as socket:

        def call(method: str, token: str | None, **params: Any) -> Any:
            socket.send(json.dumps({"id": "1", "method": method, "params": params, "token": token}))
            reply = json.loads(socket.recv())
            if "error" in reply:  # the first time, this says how to allow the app
                sys.exit(reply["error"])
            if reply["result"].get("ok") is False:
                sys.exit(f"Refused: {reply['result']['error']}")
            return reply["result"]

        token = call("sdk.register", None, manifest=MANIFEST)["token"]
        print(f"Filed into {call('sdk.todo.add', token, tasks=[text])['listLabel']}.")
        for task in call("sdk.todo.read", token)["view"]["tasks"]:
            print(f"[{task['id']}] {task['text']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
