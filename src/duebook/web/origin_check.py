"""Host and Origin checks and security headers, so that no other web page reaches the book."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from duebook.common.errors import Code, Refusal, describe_refusal
from duebook.common.loopback import is_loopback
from duebook.common.text import quote

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]
STATUS = {
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.SCOPE_DENIED: 403,
    Code.NOT_FOUND: 404,
    Code.TOO_LONG: 413,
    Code.FAULT: 500,
    Code.STORAGE: 503,
    Code.OUTCOME_UNKNOWN: 503,
}


def json_response(value: object, status: int = 200) -> Response:
    return Response(json.encode(value), status, media_type="application/json")


def refused(refusal: Refusal) -> Response:
    status = STATUS.get(refusal.code, 400)
    response = json_response(describe_refusal(refusal), status)
    if status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class OriginCheck:
    """Checks `Host` against DNS rebinding and `Origin` against other pages, and sets the policy."""

    def __init__(self, app: ASGIApp, host: str, public_url: str | None) -> None:
        self._app = app
        self._is_on_network = not is_loopback(host)
        self._public_url = public_url
        self._host_names = {urlsplit(public_url).hostname} if public_url else set[str | None]()
        if self._is_on_network:
            self._host_names |= {host.lower(), socket.gethostname().lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *HEADERS]
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (problem := self._problem(Headers(scope=scope))):
            app = refused(Refusal(Code.FORBIDDEN, problem))
        await app(scope, receive, send_with_policy)

    def _problem(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # An address, unlike a name, cannot be pointed here by someone else.
        is_allowed_address = self._is_on_network and _is_address(name)
        if not (is_loopback(name) or name in self._host_names or is_allowed_address):
            return (
                f"This server does not answer to {quote(host)}. "
                "To serve it under that name, start it with --url."
            )
        if origin is not None and origin.lower() not in (f"http://{host}", self._public_url):
            return f"Pages at {quote(origin)} may not use this server. Open the board itself."
        return None
