"""One app's connection: its registration, then its requests, one at a time and in order."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from anyio import to_thread
from msgspec import Struct, convert, json
from starlette.websockets import WebSocket, WebSocketDisconnect

from duebook.book.auth.apps import AskForScopes, GetGrant, Granted, check_id, narrowed
from duebook.book.auth.tokens import Token, bearer
from duebook.book.book import Book
from duebook.book.core.limits import TOO_DEEP, check_request
from duebook.common.caller import (
    AGENDA_READ,
    AGENDA_WRITE,
    OWNER,
    SCOPES,
    STRANGER,
    TODO_READ,
    TODO_WRITE,
    Caller,
)
from duebook.common.errors import Code, Refusal, UnknownOutcome
from duebook.common.memory import out_of_memory
from duebook.common.text import quote
from duebook.mnemosyne import agenda, peer, todo
from duebook.mnemosyne.fields import Call, Fields, Method, fields_of, without_none

REGISTER_SECONDS = 30
TOKEN_SECONDS = 24 * 3600
METHODS: dict[str, tuple[str, Method]] = {
    "sdk.todo.add": (TODO_WRITE, todo.add),
    "sdk.todo.read": (TODO_READ, todo.read),
    "sdk.todo.apply": (TODO_WRITE, todo.apply),
    "sdk.agenda.add": (AGENDA_WRITE, agenda.add),
    "sdk.agenda.read": (AGENDA_READ, agenda.read),
    "sdk.agenda.apply": (AGENDA_WRITE, agenda.apply),
}


class Request(Struct):
    method: str
    params: Fields | None = None
    token: str | None = None


class Manifest(Struct):
    id: str
    name: str = ""
    scopes: list[str] = []


class Registration(Struct):
    manifest: Manifest
    secret: str | None
    """The book's token that it came with. Without one, the app needs the owner's consent."""
    ticket: str
    """What the protocol calls its token. It is valid on this connection only."""


class AppEndpoint(Struct):
    book: Book
    find_token: Callable[[str], Awaitable[Token]]
    is_proxied: bool

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            try:
                await Connection(self, socket).answer_requests()
            except TimeoutError:
                await socket.close(1008, f"Call sdk.register within {REGISTER_SECONDS} seconds.")


class Connection(Struct):
    endpoint: AppEndpoint
    socket: WebSocket
    registration: Registration | None = None

    async def answer_requests(self) -> None:
        async with asyncio.timeout(REGISTER_SECONDS) as deadline:
            while (frame := await self.socket.receive())["type"] == "websocket.receive":
                reply = await self._answer(frame.get("text") or frame.get("bytes") or "")
                if self.registration:
                    deadline.reschedule(None)
                await self.socket.send_text(json.encode(reply).decode())

    async def _answer(self, frame: str | bytes) -> Fields:
        given: Any = None
        try:
            try:
                given = json.decode(frame)
                check_request(given, -1)  # the params are one level in
                request = convert(given, Request)
                manifest = None
                if request.method == "sdk.register":
                    manifest = convert((request.params or {}).get("manifest"), Manifest)
            except RecursionError:
                raise Refusal(Code.BAD_REQUEST, TOO_DEEP) from None
            except ValueError as error:
                raise Refusal(
                    Code.BAD_REQUEST,
                    f"{error}. A frame is a JSON object with id, method, params and token; "
                    "the params of sdk.register hold a manifest with id, name and scopes.",
                ) from None
            if manifest:
                reply = {"result": await self._register(manifest, request)}
            else:
                reply = {"result": await self._call(request)}
        except Refusal as refusal:
            reply = _as_error(refusal)
        except MemoryError as error:
            reply = _as_error(out_of_memory(error))
        request_id = fields_of(given).get("id")
        return {"id": request_id if isinstance(request_id, str | int) else None, **reply}

    async def _register(self, manifest: Manifest, request: Request) -> Fields:
        import jwt

        check_id(manifest.id)
        if secret := bearer(self.socket.headers) or request.token:
            await self.endpoint.find_token(secret)
        else:
            await to_thread.run_sync(self._ask_for_consent, manifest)
        # Some clients read their id out of it, so it has the form of a JWT.
        now = int(time.time())
        claims = {"sub": manifest.id, "iat": now, "exp": now + TOKEN_SECONDS}
        self.registration = Registration(manifest, secret, jwt.encode(claims, os.urandom(32)))
        expires_at = (now + TOKEN_SECONDS) * 1000
        return {"token": self.registration.ticket, "expiresAt": expires_at, "appId": manifest.id}

    def _ask_for_consent(self, manifest: Manifest) -> None:
        if objection := peer.objection(self.socket, self.endpoint.is_proxied):
            raise Refusal(
                Code.UNAUTHORIZED,
                f"{objection}, so this app needs a token. Make one with `duebook tokens add`, and "
                "send it as `Authorization: Bearer TOKEN` or as the token of sdk.register.",
            )
        self.endpoint.book.run(AskForScopes(manifest.id, manifest.name, manifest.scopes), STRANGER)

    async def _call(self, request: Request) -> Fields:
        app = self.registration
        if app is None or request.token != app.ticket:
            raise Refusal(
                Code.UNAUTHORIZED, "Call sdk.register first, and send the token it gives."
            )
        if request.method not in METHODS:
            raise Refusal(
                Code.METHOD_NOT_FOUND,
                f"duebook has no {quote(request.method)}. It has {', '.join(METHODS)}.",
            )
        try:
            token = await self.endpoint.find_token(app.secret) if app.secret else None
            return await to_thread.run_sync(self._run, app.manifest, token, request)
        except Refusal as refusal:
            return _as_result(refusal, request.method)

    def _run(self, manifest: Manifest, token: Token | None, request: Request) -> Fields:
        """Run a method. The grant is read each time, so changes apply at once everywhere."""
        book = self.endpoint.book
        scope, method = METHODS[request.method]
        consent = None if token else book.run(GetGrant(manifest.id), STRANGER)
        grant = consent.grant if consent else token and token.grant
        caller = Caller(
            client=f"app {manifest.id}",
            who=token.who if token else OWNER,
            agent=True,
            remote=True,
            grant=narrowed(grant, manifest.scopes),
        )
        # The book would refuse too, but only after reading the params, and with no advice.
        if not caller.may(scope):
            advice = _how_to_get_scope(manifest, consent, scope)
            raise Refusal(Code.SCOPE_DENIED, f"{request.method} needs the scope {scope}. {advice}")
        return {"ok": True, **method(Call(book, caller, request.params or {}))}


def _how_to_get_scope(manifest: Manifest, consent: Granted | None, scope: str) -> str:
    """`consent` is None for an app that has a token."""
    if scope not in manifest.scopes:
        return "Declare it in the scopes of the manifest, and register again."
    if consent is None:
        return "Ask the book's owner for a token that has it."
    # The command denies what the app waits for and it does not name.
    wanted = [each for each in SCOPES if each == scope or each in consent.waiting]
    options = " ".join(f"--scope {each}" for each in wanted)
    return (
        "The book's owner can allow it on the board, or with "
        f"`duebook apps allow {manifest.id} {options}`."
    )


def _as_error(refusal: Refusal) -> Fields:
    return {"error": f"{refusal.code}: {refusal}"}


def _as_result(refusal: Refusal, method: str) -> Fields:
    """Turn a refusal into a result. In the protocol, only denied access is an error."""
    verb = method.rpartition(".")[2]
    if isinstance(refusal, UnknownOutcome):
        if verb == "apply":
            return {"ok": False, "error": "TIMEOUT"}
        raise refusal  # clients take any refused add to mean that nothing was written
    if refusal.code in (Code.FOREIGN_DATABASE, Code.NEWER_BOOK):
        return {"ok": False, "error": "FILE_SHAPE"}
    if refusal.code == Code.STORAGE:
        return {"ok": False, "error": "FILE_ERROR" if verb == "read" else "WRITE_FAILED"}
    if refusal.code in (Code.SCOPE_DENIED, Code.UNAUTHORIZED):
        raise refusal
    lists = refusal.details.get("lists")
    return without_none(ok=False, error=refusal.code, message=str(refusal), lists=lists)
