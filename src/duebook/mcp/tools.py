"""All the tools, and calling one."""

import logging
from typing import Any

from duebook.book.agents.tool_calls import decode_tool_call
from duebook.book.book import Book
from duebook.book.core.command import Result
from duebook.book.core.limits import REQUEST_LIMIT as REQUEST_LIMIT
from duebook.book.core.limits import TOO_LARGE as TOO_LARGE
from duebook.common.caller import Caller
from duebook.common.errors import Refusal, UnknownOutcome
from duebook.common.memory import reporting_out_of_memory
from duebook.common.text import one_line, quote
from duebook.mcp import agenda_tools, backlog_tools, checklist_tools
from duebook.mcp.placeholder_replies import word_doubtful
from duebook.mcp.tool import Reply, Tool
from duebook.mcp.wording import NOTHING_WRITTEN

TOOLS: list[Tool[Any]] = [*backlog_tools.TOOLS, *agenda_tools.TOOLS, *checklist_tools.TOOLS]
BY_NAME = {name: tool for tool in TOOLS for name in (tool.name, tool.mnemosyne_name) if name}
ADDED_BY_CLIENTS = ("wait_for_previous",)  # Gemini CLI

log = logging.getLogger(__name__)


def call_tool(book: Book, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply:
    """Blocks on the database, so servers run it on a worker thread."""
    try:
        with reporting_out_of_memory():
            reply = _call(book, caller, name, arguments)
    except UnknownOutcome as refusal:
        reply = Reply(str(refusal), is_error=True)
    except Refusal as refusal:
        reply = Reply(f"{refusal} {NOTHING_WRITTEN}", is_error=True)
    except Exception as error:
        log.debug("%s failed", name, exc_info=True)
        cause = one_line(repr(error))[:300]
        advice = "Read the book to see whether the change was saved."
        reply = Reply(f"duebook had an internal error: {cause}. {advice}", is_error=True)
    log.debug("%s: %s", quote(name), "refused" if reply.is_error else "answered")
    return reply


def _call(book: Book, caller: Caller, name: str, arguments: dict[str, Any]) -> Reply:
    tool = BY_NAME[name]
    given = {key: value for key, value in arguments.items() if key not in ADDED_BY_CLIENTS}
    command, doubtful = decode_tool_call(tool.command, given)
    if tool.prepare:
        command = tool.prepare(command)
    result: Result = book.run(command, caller)
    # The usual wording would say that what was undone is in the book.
    reply = Reply(NOTHING_WRITTEN) if result.undone_by else tool.word(command, result)
    remarks = word_doubtful(book, caller, command, result, doubtful)
    reply.text = "\n".join(filter(None, [reply.text, *remarks, result.notice]))
    if result.request_id_reused:
        reply.hint = (
            "That is the answer to an earlier call with this request_id and other arguments. "
            f"{NOTHING_WRITTEN} To file these as well, use a new request_id."
        )
    if result.new_session:
        handle = f'Your session is "{result.new_session}". Pass it as session from now on.'
        reply.hint = f"{handle}\n{reply.hint}".strip()
    return reply
