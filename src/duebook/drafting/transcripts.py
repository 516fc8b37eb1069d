"""The session files of Claude Code, Codex and Gemini CLI.

These formats are private, so each row type names only what is needed and other rows are skipped.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import DecodeError, Struct, field, json

from duebook.common.text import one_line
from duebook.drafting.conversation import AGENT, USER, Turn, objects, text_of

PLAN_TOOL = re.compile(r"(TodoWrite|update_plan|write_todos|todo_write|TaskCreate|TaskUpdate)$")
TITLE_KEYS = ("content", "step", "subject", "description")
MARKS = {"completed": "x", "cancelled": "-", "deleted": "-"}
# What a client puts in the user's mouth: context in <hyphenated-tags>, and notices.
INJECTED = re.compile(
    r"(?:^|(?<=>))[ \t]*<([a-z]+[-_][\w-]+)>.*?(?:</\1>|\Z)"
    r"|\A(?:# AGENTS\.md instructions|Caveat: The messages below|\[Request interrupted).*",
    re.S | re.M,
)


class PlanCall(Struct):
    tool: str
    arguments: dict[str, Any]


Event = Turn | PlanCall


def _said(speaker: str, content: Any) -> list[Event]:
    text = text_of(content)
    if speaker == USER:
        text = INJECTED.sub("", text).strip()
    return [Turn(speaker, text)] if text else []


def _called(tool: Any, arguments: Any) -> Iterator[Event]:
    for given in objects([arguments]):
        if tool == "ExitPlanMode":
            yield from _said(AGENT, given.get("plan"))
        elif known := PLAN_TOOL.search(str(tool)):
            yield PlanCall(known[1], given)


def _turns(events: list[Event]) -> list[Turn]:
    """The turns, with the plan tool's last state standing where it was last called."""
    turns: list[Turn] = []
    plan: dict[str, dict[str, Any]] = {}
    place = 0
    for event in events:
        if isinstance(event, Turn):
            turns.append(event)
            continue
        place, given = len(turns), event.arguments
        if event.tool == "TaskCreate":
            plan[str(len(plan) + 1)] = given
        elif event.tool == "TaskUpdate":
            plan.get(str(given.get("taskId")), {}).update(given)
        else:
            plan = plan if given.get("merge") else {}
            for item in objects(given.get("todos") or given.get("plan")):
                plan.setdefault(str(item.get("id", len(plan) + 1)), {}).update(item)
    lines = [
        f"- [{MARKS.get(str(item.get('status')), ' ')}] {one_line(str(title))}"
        for item in plan.values()
        if (title := next(filter(None, map(item.get, TITLE_KEYS)), None))
    ]
    if lines:
        turns.insert(place, Turn(AGENT, "\n".join(lines), is_plan=True))
    return turns


class ClaudeMessage(Struct):
    content: Any = None


class ClaudeRow(Struct, rename="camel"):
    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    message: ClaudeMessage | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None


def claude_code(rows: Iterable[ClaudeRow]) -> list[Turn]:
    events: list[Event] = []
    length_after: dict[str, int] = {}
    for row in rows:
        # A summary repeats what the file already holds, unless the file begins with it.
        is_aside = row.is_meta or row.is_sidechain or (row.is_compact_summary and events)
        content = None if is_aside or not row.message else row.message.content
        if row.type == "user" and (prompt := _said(USER, content)):
            # A prompt that follows an earlier row is a rewind, which abandons what came since.
            events[length_after.get(row.parent_uuid or "", len(events)) :] = prompt
        elif row.type == "assistant":
            events += _said(AGENT, content)
            for block in objects(content):
                events += _called(block.get("name"), block.get("input"))
        if row.uuid:
            length_after[row.uuid] = len(events)
    return _turns(events)


class CodexPayload(Struct):
    type: str = ""
    role: str = ""
    content: Any = None
    name: str = ""
    arguments: str = ""
    num_turns: int = 0


class CodexRow(Struct):
    type: str
    payload: CodexPayload


def codex(rows: Iterable[CodexRow]) -> list[Turn]:
    events: list[Event] = []
    prompts: list[int] = []
    for row in rows:
        item = row.payload
        if item.type == "thread_rolled_back" and item.num_turns > 0 and prompts:
            del events[prompts[-item.num_turns :][0] :], prompts[-item.num_turns :]
        elif row.type != "response_item":
            continue
        elif item.role == "user" and (prompt := _said(USER, item.content)):
            prompts.append(len(events))
            events += prompt
        elif item.role == "assistant":
            events += _said(AGENT, item.content)
        elif PLAN_TOOL.search(item.name):
            with suppress(DecodeError, RecursionError):  # the client refused that call too
                events += _called(item.name, json.decode(item.arguments))
    return _turns(events)


class GeminiCall(Struct):
    name: str = ""
    args: Any = None


class GeminiRow(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    content: Any = None
    tool_calls: list[GeminiCall] = []
    messages: "list[GeminiRow] | None" = None
    remove_ids: list[str] = []
    settings: "GeminiRow | None" = field(name="$set", default=None)
    patch: "GeminiRow | None" = field(name="$patch", default=None)
    rewind_to: str | None = field(name="$rewindTo", default=None)


def gemini(rows: Iterable[GeminiRow]) -> list[Turn]:
    by_id: dict[str, list[Event]] = {}
    for row in rows:
        while row.rewind_to in by_id:
            by_id.popitem()
        for removed in row.patch.remove_ids if row.patch else ():
            by_id.pop(removed, None)
        if (history := (row.settings or row).messages) is not None:
            by_id.clear()
        for message in history or [row]:
            if message.type in ("user", "gemini"):
                events = _said(USER if message.type == "user" else AGENT, message.content)
                for call in message.tool_calls:
                    events += _called(call.name, call.args)
                by_id[message.id] = events
    return _turns([event for events in by_id.values() for event in events])
