"""MCP over Streamable HTTP. It keeps no state, so any server can answer any request."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import cast
from urllib.parse import quote, unquote

from mcp import types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from msgspec import structs
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from duebook.book.book import Book
from duebook.book.core.sessions import new_handle
from duebook.common.caller import Caller
from duebook.common.text import one_line, shorten
from duebook.mcp.server import Context, build_server, client_name, conversation_id

SESSION_HEADER = "mcp-session-id"


class McpEndpoint:
    """Clients that open with `initialize` get a session id, which carries all there is to know."""

    def __init__(self, book: Book, authenticate: Callable[[Request], Awaitable[Caller]]) -> None:
        self._authenticate = authenticate
        server = build_server(book, _identify)
        server.middleware.append(_note_opening)
        # No tool takes an argument from a header, and without this each call lists them all.
        server.get_tool_input_schema = dict[str, None]().get
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller, request.state.opening = await self._authenticate(request), None

        async def send_with_session(message: Message) -> None:
            if message["type"] == "http.response.start" and request.state.opening:
                session = f"{new_handle()}.{quote(client_name(request.state.opening))}"
                MutableHeaders(scope=message)[SESSION_HEADER] = session
            await send(message)

        await self._manager.handle_request(scope, receive, send_with_session)


async def _note_opening(ctx: Context, call_next: CallNext) -> HandlerResult:
    result = await call_next(ctx)
    if ctx.method == "initialize":
        cast(Request, ctx.request).state.opening = ctx
    return result


async def _identify(context: Context, _: types.CallToolRequestParams) -> Caller:
    request = cast(Request, context.request)
    handle, _dot, client = request.headers.get(SESSION_HEADER, "").partition(".")
    return structs.replace(
        request.state.caller,
        client=shorten(one_line(unquote(client)), 40) or client_name(context),
        agent=True,
        session=conversation_id(context) or handle,
        project=request.query_params.get("project"),
    )
