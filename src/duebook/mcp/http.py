"""MCP over Streamable HTTP. It keeps no state, so any server can answer any request."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import cast

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from msgspec import structs
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from duebook.book.book import Book
from duebook.book.caller import Caller
from duebook.mcp.server import Context, build_server, client_name, conversation_id

SESSION_HEADER = "mcp-session-id"


class McpEndpoint:
    def __init__(self, book: Book, authenticate: Callable[[Request], Awaitable[Caller]]) -> None:
        self._authenticate = authenticate
        server = build_server(book, _identify)
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller = await self._authenticate(request)
        await self._manager.handle_request(scope, receive, send)


async def _identify(context: Context, _: types.CallToolRequestParams) -> Caller:
    request = cast(Request, context.request)
    return structs.replace(
        request.state.caller,
        client=client_name(context),
        agent=True,
        session=conversation_id(context),
        project=request.query_params.get("project"),
    )
