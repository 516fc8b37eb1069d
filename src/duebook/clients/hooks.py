"""What clients send to a hook, and the answers that they understand.

A client waits for `fill_in_session` before each call of a tool. So this module imports next to
nothing that Python has not loaded already: no `typing`, `re` or `threading`.
"""

import _thread
import os
import sys
from codecs import BOM_UTF8

from duebook.clients import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Event = dict[str, "Any"]

DEFAULT_NAME = "duebook"
# All the tools need the session, since the reply of any may bring its news.
TOOL_FAMILIES = ("backlog", "agenda", "mnemosyne_todo", "mnemosyne_agenda")
CHECKLIST_TOOLS = ("todo_read", "todo_write")
INPUT_KEYS = {"PreToolUse": "updatedInput", "BeforeTool": "tool_input"}
TIMEOUT_SECONDS = 2


def fill_in_session(name: str = DEFAULT_NAME) -> None:
    """Answer the event of a tool call, for the server that the client calls `name`."""
    try:
        if answer := _with_session(read_event(), name):
            print(quick_json.dumps(answer), flush=True)
    except Exception as error:
        report_failure(error)


def report_failure(error: Exception) -> None:
    """A hook only prints its error, since one that fails would block the client."""
    from duebook.common.text import one_line

    print(f"duebook: {one_line(str(error))}", file=sys.stderr, flush=True)


def read_event() -> Event:
    """The JSON object on standard input, or an empty one."""
    # Cursor on Windows sends one or two byte-order marks first.
    sent = b"" if os.isatty(0) else _read_input().lstrip(BOM_UTF8)
    try:
        event: Any = quick_json.loads(sent.decode("utf-8", "surrogatepass") or "{}")
        return {**event}
    except (ValueError, RecursionError, TypeError):
        return {}


def _read_input() -> bytes:
    """With a time limit, since an agent's shell may hold the pipe open and never write to it."""
    chunks: list[bytes] = []
    reading = _thread.allocate_lock()

    def read() -> None:
        try:
            while chunk := os.read(0, 1 << 16):
                chunks.append(chunk)
        except OSError:
            pass
        reading.release()

    reading.acquire()
    _thread.start_new_thread(read, ())
    reading.acquire(timeout=TIMEOUT_SECONDS)
    return b"".join(chunks)


def session_of(event: Event) -> str | None:
    """The conversation's id. A subagent's is extended, so that it has its own checklist."""
    conversation = event.get("session_id") or event.get("conversation_id")
    subagent = event.get("agent_id")
    return conversation and (f"{conversation}/{subagent}" if subagent else str(conversation))


def folder_of(event: Event) -> str:
    """The workspace that the event names, since Cursor runs hooks outside it."""
    if roots := event.get("workspace_roots"):
        return str(roots[0])
    return str(event.get("cwd") or ".")


def tool_pattern(name: str) -> str:
    """For a client's settings: a server's tools, as clients prefix their names."""
    return f"^mcp_+{name}_+(({'|'.join(TOOL_FAMILIES)})_[a-z]+|{'|'.join(CHECKLIST_TOOLS)})$"


def is_tool_of(name: str, called: str) -> bool:
    prefix, _, rest = called.partition(f"_{name}_")
    tool = rest.lstrip("_")
    is_known = tool in CHECKLIST_TOOLS or tool.rpartition("_")[0] in TOOL_FAMILIES
    return is_known and prefix.rstrip("_") == "mcp"


def _with_session(event: Event, name: str) -> Event | None:
    """The answer that fills in `session`, or None to leave the call as it is."""
    kind, session = str(event.get("hook_event_name")), session_of(event)
    arguments: Event = event.get("tool_input") or {}
    if kind not in INPUT_KEYS or not is_tool_of(name, str(event.get("tool_name"))):
        return None
    if not session or arguments.get("session"):
        return None
    # Both clients replace the arguments, so all are repeated. This grants no permission.
    return _answer(kind, {INPUT_KEYS[kind]: {**arguments, "session": session}})


def with_context(event: Event, text: str) -> Event | None:
    """The answer that adds text to the conversation, or None where the text itself will do."""
    match event.get("hook_event_name"):
        case "SessionStart":
            return _answer("SessionStart", {"additionalContext": text})
        case "sessionStart":
            return {"additional_context": text}
        case _:
            return None


def _answer(kind: str, fields: Event) -> Event:
    return {"hookSpecificOutput": {"hookEventName": kind, **fields}}
