"""MCP over Streamable HTTP. It keeps no state, so any server can answer any request."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, cast
from urllib.parse import quote, unquote

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from msgspec import Struct, json, structs
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from duebook.book.book import Book
from duebook.book.core.sessions import new_handle
from duebook.common.caller import Caller
from duebook.common.text import one_line, shorten
from duebook.mcp.apps import Context, declares_apps
from duebook.mcp.server import (
    CALLS_AT_ONCE,
    board_in,
    build_server,
    client_name,
    conversation_id,
    display_name,
    provide_threads,
)

Authenticate = Callable[[Request, bool], Awaitable[Caller]]
"""Is also told whether the call will have to queue."""

SESSION_HEADER = "mcp-session-id"
RENDERS_APPS = ";apps"
"""Ends the session id of a client that declared MCP Apps, which it does only in `initialize`."""


class Initialize(Struct):
    method: Literal["initialize"]
    params: dict[str, Any]


class McpEndpoint:
    """Gives a client that opens with `initialize` a session id, which holds its handle and name."""

    def __init__(self, book: Book, authenticate: Authenticate) -> None:
        self._authenticate = authenticate
        self._unanswered = 0
        server = build_server(book, _identify, _person)
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        provide_threads()
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller = await self._authenticate(request, self._unanswered > CALLS_AT_ONCE)
        body = bytearray()

        async def receive_and_copy() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def send_with_session(message: Message) -> None:
            is_accepted = message["type"] == "http.response.start" and message["status"] == 200
            if is_accepted and (session := _new_session_id(body)):
                MutableHeaders(scope=message)[SESSION_HEADER] = session
            await send(message)

        self._unanswered += 1
        try:
            await self._manager.handle_request(scope, receive_and_copy, send_with_session)
        finally:
            self._unanswered -= 1


def _new_session_id(body: bytearray) -> str | None:
    """A session id if the body is a valid `initialize` request, else None."""
    try:
        request = json.decode(body, type=Initialize)
        params = types.InitializeRequestParams.model_validate(request.params, by_name=False)
    except (ValueError, RecursionError):
        return None
    mark = RENDERS_APPS if declares_apps(params.capabilities) else ""
    return f"{new_handle()}.{quote(display_name(params.client_info))}{mark}"


def _handle_and_client(context: Context) -> tuple[str, str]:
    session = cast(Request, context.request).headers.get(SESSION_HEADER, "")
    handle, _dot, client = session.removesuffix(RENDERS_APPS).partition(".")
    return handle, shorten(one_line(unquote(client)), 40) or client_name(context)


async def _identify(context: Context, _: types.CallToolRequestParams) -> Caller:
    request = cast(Request, context.request)
    handle, client = _handle_and_client(context)
    return structs.replace(
        request.state.caller,
        client=client,
        agent=True,
        session=conversation_id(context) or handle,
        project=request.query_params.get("project"),
    )


def _person(context: Context) -> Caller | None:
    """The token's holder, with the rights that the same token has on the board."""
    request = cast(Request, context.request)
    is_marked = request.headers.get(SESSION_HEADER, "").endswith(RENDERS_APPS)
    if not (is_marked or declares_apps(context.session.client_capabilities)):
        return None
    return structs.replace(request.state.caller, client=board_in(_handle_and_client(context)[1]))
