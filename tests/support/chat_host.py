"""A chat that renders MCP Apps: a small host in Chromium, on a real MCP client."""

import json
from pathlib import Path

from mcp import types
from mcp.client.extension import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from tests.support.browser import open_page

RENDERS_APPS = {
    "extensions": [advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})],
    "client_info": types.Implementation(name="claude-ai", version="1"),
}
"""The options of a client that declares the extension."""
CAPABILITIES = {
    "serverTools": {},
    "openLinks": {},
    "updateModelContext": {"text": {}},
    "viewState": {"maxBytes": 10_000},
}
CONTEXT = {
    "displayMode": "inline",
    "availableDisplayModes": ["inline", "fullscreen"],
    # Chromium can misplace a click that comes just after a frame has changed its size.
    "containerDimensions": {"height": 700},
}


def as_sent(result):
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


class ChatHost:
    def __init__(self, browser, machine, agent, **options):
        self.agent = agent
        self.page = open_page(browser, machine, **options)
        self.page.expose_function("callTool", self._call_tool)
        self.page.set_content('<body style="margin: 0"><div id="message"></div></body>')
        self.page.add_script_tag(path=Path(__file__).with_suffix(".js"))
        self.app = self.page.frame_locator("iframe")
        (tool,) = (tool for tool in agent.tools() if tool.name == "board_show")
        read = agent.portal.call(agent.client.read_resource, tool.meta["ui"]["resourceUri"])
        self.html = read.contents[0].text

    def _call_tool(self, params):
        return json.dumps(as_sent(self.agent.raw(params["name"], params["arguments"])))

    def call(self, tool, /, **arguments):
        """The model calls a tool. It gives the notification that the page gets of the result.

        As in some real hosts, that has neither `_meta` nor structured content.
        """
        result = as_sent(self.agent.raw(tool, arguments))
        params = {"content": result["content"], "isError": result["isError"]}
        return {"method": "ui/notifications/tool-result", "params": params}

    def show(self, outcome, *, bare=False, **context):
        """Draw a message's page, or draw it again. A `bare` host offers tool calls alone."""
        settings = {
            "page": self.html,
            "outcome": outcome,
            "isBare": bare,
            "capabilities": {"serverTools": {}} if bare else CAPABILITIES,
            "context": context if bare else {**CONTEXT, **context},
        }
        self.page.evaluate("(settings) => host.show(settings)", settings)

    def send(self, method, params, **more):
        message = {"method": method, "params": params, **more}
        self.page.evaluate("(message) => host.send(message)", message)

    def heard(self, method):
        """The parameters of each such message from the page."""
        heard = self.page.evaluate("host.heard")
        return [message["params"] for message in heard if message.get("method") == method]

    @property
    def frame(self):
        return self.page.frames[-1]
