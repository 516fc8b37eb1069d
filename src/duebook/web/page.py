"""The board's page, with one script and one style sheet in place of 150 requests."""

import hashlib
from collections.abc import Callable
from functools import cache

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from duebook.bundle import STATIC, joined_styles, linked_modules

STYLES = (
    *("base", "shell", "overlays", "tasks", "picture", "task-panel", "agents"),
    *("inbox", "report", "agenda", "calendars", "apps", "uploads"),
)


def page_routes() -> list[BaseRoute]:
    return [
        Route("/", _page),
        _joined("/static/board.js", "text/javascript", _script),
        _joined("/static/board.css", "text/css", lambda: joined_styles(STYLES)),
        Mount("/static", StaticFiles(directory=STATIC, check_dir=False)),
    ]


async def _page(_: Request) -> Response:
    return FileResponse(STATIC / "index.html")


def _script() -> str:
    return "".join(linked_modules("main.js").values())


def _joined(path: str, media_type: str, join: Callable[[], str]) -> Route:
    @cache
    def body_and_etag() -> tuple[bytes, str]:
        body = join().encode()
        return body, f'"{hashlib.sha256(body).hexdigest()}"'

    def send(request: Request) -> Response:
        body, etag = body_and_etag()
        if etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers={"etag": etag})
        return Response(body, media_type=media_type, headers={"etag": etag})

    return Route(path, send)
