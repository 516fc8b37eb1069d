"""A server that does nothing, on the same SDK: the least that a call or a start can cost."""

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def list_tools(*_):
    return types.ListToolsResult(
        tools=[types.Tool(name="nothing", input_schema={"type": "object"})]
    )


async def call_tool(*_):
    return types.CallToolResult(content=[types.TextContent(text="nothing")])


async def serve():
    server = Server("floor", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(serve)
