"""The server's routes."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from typing import Any

from anyio import to_thread
from msgspec import Struct, json
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from duebook.book.agenda.reminders import Dismiss, Snooze
from duebook.book.auth.servers import ListLocalServers
from duebook.book.auth.tokens import SignOut
from duebook.book.book import Book
from duebook.book.core.decoding import decode
from duebook.book.core.limits import REQUEST_LIMIT, TOO_DEEP, TOO_LARGE
from duebook.common.caller import STRANGER
from duebook.common.errors import Code, Refusal
from duebook.common.memory import out_of_memory
from duebook.common.text import one_line, quote
from duebook.mcp.http import McpEndpoint
from duebook.mnemosyne.endpoint import AppEndpoint
from duebook.web import api, live
from duebook.web.auth import Auth
from duebook.web.calendars import calendar_routes
from duebook.web.origin_check import json_response, refused
from duebook.web.page import page_routes

COMMANDS = {**api.COMMANDS, "reminders/snooze": Snooze, "reminders/dismiss": Dismiss}
ROUTES: dict[str, api.Route] = {name: (kind, Book.run) for name, kind in COMMANDS.items()}
ROUTES.update(api.ASKING_GIT)


class SignInForm(Struct):
    code: str
    """A one-time code, or a token."""


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_LIMIT:
            raise Refusal(Code.TOO_LONG, TOO_LARGE)
    return bytes(body)


def _arguments(body: bytes) -> Any:
    try:
        return json.decode(body or b"{}")
    except RecursionError:
        raise Refusal(Code.BAD_ARGUMENT, TOO_DEEP) from None
    except ValueError as error:
        raise Refusal(Code.BAD_ARGUMENT, f"The request's body is not JSON ({error}).") from None


async def _error_response(_: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return refused(error)
    if isinstance(error, ClientDisconnect):
        return refused(Refusal(Code.CANCELLED, "The request did not arrive whole."))
    if isinstance(error, MemoryError):
        return refused(out_of_memory(error))
    return refused(Refusal(Code.FAULT, f"duebook had an internal error: {one_line(repr(error))}."))


def build_app(auth: Auth, changes: live.Changes) -> Starlette:
    mcp = McpEndpoint(auth.book, auth.caller)
    routes = {**ROUTES, **calendar_routes(auth.settings)}

    async def health(_: Request) -> Response:
        try:
            await auth.run(ListLocalServers())
        except Refusal:  # its message would reveal the database's address to anyone
            return json_response({"status": "the database cannot be read"}, 503)
        return json_response({"status": "ok"})

    async def sign_in(request: Request) -> Response:
        form = decode(SignInForm, _arguments(await _body(request)))
        return json_response({"token": (await auth.sign_in(form.code)).token})

    async def sign_out(request: Request) -> Response:
        return json_response(await auth.run(SignOut(await auth.token(request)), STRANGER))

    async def stream(request: Request) -> Response:
        await auth.token(request)
        return live.event_stream(live.events(auth, changes, request))

    # These two load the readers of files and conversations, which most servers never need.
    async def import_file(request: Request) -> Response:
        from duebook.web import uploads

        return await uploads.import_file(auth, request)

    async def draft(request: Request) -> Response:
        from duebook.web import drafts

        return await drafts.ROUTES[request.scope["path"]](auth, request)

    async def call(request: Request) -> Response:
        caller = await auth.caller(request)
        name = request.path_params["name"]
        if name not in routes:
            raise Refusal(Code.NOT_FOUND, f"The API has no {quote(name)}: {', '.join(routes)}.")
        body = await _body(request)
        kind, run = routes[name]
        return await to_thread.run_sync(
            lambda: json_response(run(auth.book, decode(kind, _arguments(body)), caller))
        )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncGenerator[None]:
        changes.start()
        async with mcp.running():
            yield

    return Starlette(
        routes=[
            Route("/mcp", mcp),
            Route("/api/live", stream),
            Route("/api/sign-in", sign_in, methods=["POST"]),
            Route("/api/sign-out", sign_out, methods=["POST"]),
            Route("/api/import", import_file, methods=["POST"]),
            Route("/api/conversations", draft, methods=["POST"]),
            Route("/api/draft", draft, methods=["POST"]),
            Route("/api/drafters", draft, methods=["POST"]),
            Route("/api/{name:path}", call, methods=["POST"]),
            Route("/healthz", health),
            *page_routes(),
            WebSocketRoute("/", AppEndpoint(auth.book, auth.find_token, auth.is_proxied).serve),
        ],
        exception_handlers=dict.fromkeys(
            (Refusal, ClientDisconnect, MemoryError, Exception), _error_response
        ),
        lifespan=lifespan,
    )
