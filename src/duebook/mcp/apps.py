"""MCP Apps: which clients render pages, and what they alone are offered."""

from collections.abc import Callable
from typing import Any, cast

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel import Server

from duebook import __version__

Context = ServerRequestContext[Any, Any]

EXTENSION_ID = "io.modelcontextprotocol/ui"
APP_MIME_TYPE = "text/html;profile=mcp-app"
PAGES = "ui://duebook/list-"
PAGE_URI = f"{PAGES}{__version__}.html"
"""Hosts keep a page by its address."""
PAGE = {"uri": PAGE_URI, "mimeType": APP_MIME_TYPE, "_meta": {"ui": {"prefersBorder": True}}}


def declares_apps(capabilities: types.ClientCapabilities | None) -> bool:
    extensions = (capabilities and capabilities.extensions) or {}
    kinds = extensions.get(EXTENSION_ID, {}).get("mimeTypes")
    return isinstance(kinds, list) and APP_MIME_TYPE in kinds


def offer_page(server: Server[Any], renders_apps: Callable[[Context], bool]) -> None:
    """Other clients see no resources, since some give their model more tools for any that exist."""

    async def on_list(*_: Any) -> types.ListResourcesResult:
        return types.ListResourcesResult.model_validate({"resources": [{**PAGE, "name": "list"}]})

    async def on_list_templates(*_: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def on_read(
        _: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        from duebook.mcp.app_page import page_html

        # An old message names the page of the release that it was written with.
        if not params.uri.startswith(PAGES):
            message = f"The only resource is {PAGE_URI}."
            raise MCPError(types.INVALID_PARAMS, message, {"uri": params.uri})
        page = {**PAGE, "uri": params.uri, "text": await to_thread.run_sync(page_html)}
        return types.ReadResourceResult.model_validate({"contents": [page]})

    async def hide_from_others(ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.method.startswith("resources/") and not renders_apps(ctx):
            raise MCPError(types.METHOD_NOT_FOUND, "Method not found", ctx.method)
        result = await call_next(ctx)
        if ctx.method == "initialize":  # the session knows the capabilities only afterwards
            params = types.InitializeRequestParams.model_validate(ctx.params, by_name=False)
            is_hidden = not declares_apps(params.capabilities)
        else:
            is_hidden = ctx.method == "server/discover" and not renders_apps(ctx)
        if is_hidden:
            del cast(dict[str, Any], result)["capabilities"]["resources"]
        return result

    server.extensions[EXTENSION_ID] = {}
    server.middleware.append(hide_from_others)
    server.add_request_handler("resources/list", types.PaginatedRequestParams, on_list)
    server.add_request_handler(
        "resources/templates/list", types.PaginatedRequestParams, on_list_templates
    )
    server.add_request_handler("resources/read", types.ReadResourceRequestParams, on_read)
