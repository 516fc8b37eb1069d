"""What clients send to a hook, and the answers that they understand."""

import os
import re
import threading
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Event = dict[str, Any]

DEFAULT_NAME = "duebook"
SESSION_TOOLS = "(backlog|agenda|mnemosyne_todo|mnemosyne_agenda)_[a-z]+|todo_read|todo_write"
"""A pattern for all the tools, since the reply of any may bring the session's news."""
INPUT_KEYS = {"PreToolUse": "updatedInput", "BeforeTool": "tool_input"}
TIMEOUT_SECONDS = 2


def read_event(decode: Callable[[bytes], Any]) -> Event:
    """The JSON object on standard input, or an empty one."""
    chunks: list[bytes] = []

    def read() -> None:
        with suppress(OSError):
            chunks.extend(iter(lambda: os.read(0, 1 << 16), b""))

    if not os.isatty(0):
        # An agent's shell may hold the pipe open and never write to it.
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        reader.join(TIMEOUT_SECONDS)
    with suppress(ValueError, RecursionError, TypeError):
        # Cursor on Windows sends one or two byte-order marks first.
        return {**decode(b"".join(chunks).lstrip(BOM_UTF8))}
    return {}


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
    """A pattern for a server's tools, as clients prefix their names."""
    return f"^mcp_+{name}_+({SESSION_TOOLS})$"


def with_session(event: Event, name: str) -> Event | None:
    """The answer that fills in `session`, or None to leave the call as it is."""
    kind, session = str(event.get("hook_event_name")), session_of(event)
    arguments: dict[str, Any] = event.get("tool_input") or {}
    if kind not in INPUT_KEYS or not re.match(tool_pattern(name), str(event.get("tool_name"))):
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


def _answer(kind: str, fields: dict[str, Any]) -> Event:
    return {"hookSpecificOutput": {"hookEventName": kind, **fields}}
