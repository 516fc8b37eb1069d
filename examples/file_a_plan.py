"""File a three-step plan through the official MCP client, work on it, and print it.

Run it with `duebook` on the PATH and a Python that has `mcp`, such as the clone's `.venv`.
It uses a book of its own, in a temporary folder.
"""

import asyncio
import re
import tempfile
from typing import Any

from mcp import Client, StdioServerParameters, types

PLAN = {
    "Step 1 · Mockup": ["Draw three mockups", "Choose one together", "List the missing icons"],
    "Step 2 · Build": ["Cut the CSS tokens", "Build the checkout page", "Wire up payment"],
    "Step 3 · Ship": ["Test on a phone", "Write the release notes", "Deploy"],
}


async def call(client: Client, tool: str, **arguments: Any) -> str:
    result = await client.call_tool(tool, arguments)
    text = "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))
    print(text, end="\n\n")
    return text


async def main(home: str) -> None:
    server = StdioServerParameters(command="duebook", args=["mcp"], env={"DUEBOOK_HOME": home})
    async with Client(server) as client:
        tasks = [{"text": text, "group": step} for step, texts in PLAN.items() for text in texts]
        await call(client, "backlog_add", tasks=tasks, list="Sprint 12", create_list=True)
        ids = re.findall(r"^\[(t\d+)\]", await call(client, "backlog_list"), re.MULTILINE)
        ops = [
            {"op": "complete", "task": ids[0]},
            {"op": "complete", "task": ids[1]},
            {"op": "move", "task": ids[2], "before": ids[4]},
        ]
        await call(client, "backlog_update", ops=ops)
        await call(client, "backlog_list", include_done=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(folder))
