"""All the tools, and calling one."""

import logging
from typing import Any

from duebook.book.agents.tool_calls import decode_tool_call
from duebook.book.book import Book
from duebook.book.core.command import News, Result
from duebook.book.core.placeholders import is_empty
from duebook.book.core.sessions import in_session
from duebook.book.tasks.news.wording import word_news
from duebook.common.caller import Caller
from duebook.common.errors import Refusal, UnknownOutcome
from duebook.common.memory import reporting_out_of_memory
from duebook.common.text import one_line, quote
from duebook.mcp import agenda_tools, backlog_tools, checklist_tools
from duebook.mcp.placeholder_replies import word_doubtful
from duebook.mcp.tool import Reply, Tool
from duebook.mcp.wording import NOTHING_WRITTEN, PAGE_BYTES, size


def by_name(tools: list[Tool[Any]]) -> dict[str, Tool[Any]]:
    return {name: tool for tool in tools for name in (tool.name, tool.mnemosyne_name) if name}


TOOLS: list[Tool[Any]] = [*backlog_tools.TOOLS, *agenda_tools.TOOLS, *checklist_tools.TOOLS]
BY_NAME = by_name(TOOLS)
ADDED_BY_CLIENTS = ("wait_for_previous",)  # Gemini CLI
SAME_TURN = "If you completed the task before reading this and your work does not fit, reopen it."

log = logging.getLogger(__name__)


def call_tool(
    book: Book,
    caller: Caller,
    name: str,
    arguments: dict[str, Any],
    tools: dict[str, Tool[Any]] = BY_NAME,
) -> Reply:
    """Blocks on the database. Whatever goes wrong is told in the reply."""
    try:
        with reporting_out_of_memory():
            reply = _call(book, caller, tools[name], arguments)
    except Refusal as refusal:
        is_unknown = isinstance(refusal, UnknownOutcome)
        reply = Reply(str(refusal) if is_unknown else f"{refusal} {NOTHING_WRITTEN}", is_error=True)
        _add_news(reply, name, refusal.details.get("news", []))
    except Exception as error:
        log.debug("%s failed", name, exc_info=True)
        cause = one_line(repr(error))[:300]
        advice = "Read the book to see whether the change was saved."
        reply = Reply(f"duebook had an internal error: {cause}. {advice}", is_error=True)
    log.debug("%s: %s", quote(name), "refused" if reply.is_error else "answered")
    return reply


def _call(book: Book, caller: Caller, tool: Tool[Any], arguments: dict[str, Any]) -> Reply:
    given = {key: value for key, value in arguments.items() if key not in ADDED_BY_CLIENTS}
    session = given.get("session")
    session = session if isinstance(session, str) and not is_empty(session) else None
    # Every tool takes a session, so that any reply can bring its news.
    if "session" not in tool.command.__struct_fields__:
        given.pop("session", None)
        caller = in_session(caller, session)
    try:
        command, doubtful = decode_tool_call(tool.command, given)
    except Refusal as refusal:
        refusal.details["news"] = book.news_for_refusal(refusal, caller, session)
        raise
    if tool.prepare:
        command = tool.prepare(command)
    result: Result = book.run(command, caller, with_news=True)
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
    _add_news(reply, tool.name, result.news)
    return reply


def _add_news(reply: Reply, name: str, news: list[News]) -> None:
    """In the second block, since programs read the first. It takes the room that is left."""
    if not news:
        return
    # Calls of one turn are all sent before any reply is read, and nothing marks them as such.
    may_precede_completion = name == "todo_write"
    changes_work = any(not (each.minor or each.advice) for each in news)
    caution = SAME_TURN if may_precede_completion and changes_work else ""
    room = PAGE_BYTES - size(reply.text) - size(reply.hint) - size(caution)
    lines = [reply.hint, word_news(news, "backlog_list ids", room), caution]
    reply.hint = "\n".join(filter(None, lines))
