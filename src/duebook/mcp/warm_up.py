"""Loading what any first tool call needs, so that it is about as quick as the next.

Nothing is saved, and no answer is kept.
"""

from contextlib import suppress
from functools import cache

from mcp import types
from mcp.types import methods
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from duebook.book import finishing  # noqa: F401  # pyright: ignore[reportUnusedImport]
from duebook.book.agents.tool_calls import decode_tool_call
from duebook.book.book import Book
from duebook.book.core.records import TRACKED, Revision, Session
from duebook.book.core.tables import table_of
from duebook.book.integrity import may_exist
from duebook.book.tasks.filing.add import AddTasks
from duebook.common.caller import Caller
from duebook.common.errors import Refusal
from duebook.mcp.roots import LenientRoots
from duebook.mcp.tools import TOOLS, call_tool


def open_book(book: Book, caller: Caller) -> None:
    """`caller` has a new session, so its read is no sign of life and takes nobody's news."""
    for tool in TOOLS:
        with suppress(Refusal):  # by then the tool's decoder is made
            decode_tool_call(tool.command, {})
    for kind in (*TRACKED.values(), Session, Revision):
        table_of(kind)
    with suppress(Exception):  # nothing may fail the start: the first call will say what is wrong
        book.zone()
        if may_exist(book.address):
            call_tool(book, caller, "backlog_next", {})
            if book.is_free():
                filing, _ = decode_tool_call(AddTasks, {"tasks": ["Warm up"]})
                book.rehearse(filing, caller)


@cache
def build_call_models(version: str, *, with_roots: bool) -> None:
    """Have pydantic build the models with which the SDK checks a call and its result."""
    models = [
        methods.CLIENT_REQUESTS["tools/call", version],
        types.RequestParams,
        types.CallToolRequestParams,
    ]
    if with_roots and version in MODERN_PROTOCOL_VERSIONS:
        models += [types.ListRootsRequest, types.InputRequiredResult]
    elif with_roots:
        models += [types.ListRootsRequest, types.JSONRPCRequest, LenientRoots]
        methods.validate_client_result("roots/list", version, {"roots": []})
    for model in models:
        model.model_rebuild()
    result = types.CallToolResult(content=[types.TextContent(text="")])
    methods.serialize_server_result(
        "tools/call", version, result.model_dump(by_alias=True, exclude_none=True)
    )
