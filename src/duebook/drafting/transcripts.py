"""The session files of Claude Code, Codex and Gemini CLI.

These formats are private, so each row type names only what is needed and other rows are skipped.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

from msgspec import DecodeError, Struct, field, json

from duebook.common.text import one_line
from duebook.drafting.conversation import AGENT, USER, Turn, objects, text_of

PLAN_TOOL = re.compile(r"(TodoWrite|update_plan|write_todos|todo_write|TaskCreate|TaskUpdate)$")
TITLE_KEYS = ("content", "step", "subject", "description")
MARKS = {"completed": "x", "cancelled": "-", "deleted": "-"}
# What a client adds to the user's messages: context in <hyphenated-tags>, and notices.
INJECTED = re.compile(
    r"(?:^|(?<=>))[ \t]*<([a-z]+[-_][\w-]+)>.*?(?:</\1>|\Z)"
    r"|\A(?:# AGENTS\.md instructions|Caveat: The messages below|\[Request interrupted).*",
    re.S | re.M,
)


class PlanCall(Struct):
    tool: str
    arguments: dict[str, Any]


Event = Turn | PlanCall
Plan = dict[str, dict[str, Any]]
"""The items of a plan tool, by id."""


def _message_events(speaker: str, content: Any) -> list[Event]:
    text = text_of(content)
    if speaker == USER:
        text = INJECTED.sub("", text).strip()
    return [Turn(speaker, text)] if text else []


def _call_events(tool: Any, arguments: Any) -> list[Event]:
    """The events of a tool call. Only calls that carry a plan have any."""
    if not isinstance(arguments, dict):
        return []
    given = cast("dict[str, Any]", arguments)
    if tool == "ExitPlanMode":
        return _message_events(AGENT, given.get("plan"))
    known = PLAN_TOOL.search(str(tool))
    return [PlanCall(known[1], given)] if known else []


def _turns(events: list[Event]) -> list[Turn]:
    """The turns, with the plan tool's final state inserted where it was last called."""
    turns: list[Turn] = []
    plan: Plan = {}
    plan_index = 0
    for event in events:
        if isinstance(event, Turn):
            turns.append(event)
        else:
            _update_plan(plan, event)
            plan_index = len(turns)
    if checklist := _as_checklist(plan):
        turns.insert(plan_index, Turn(AGENT, checklist, is_plan=True))
    return turns


def _update_plan(plan: Plan, call: PlanCall) -> None:
    given = call.arguments
    if call.tool == "TaskCreate":
        plan[str(len(plan) + 1)] = given
    elif call.tool == "TaskUpdate":
        task_id = str(given.get("taskId"))
        if task_id in plan:
            plan[task_id].update(given)
    else:
        if not given.get("merge"):
            plan.clear()
        for item in objects(given.get("todos") or given.get("plan")):
            item_id = str(item.get("id", len(plan) + 1))
            plan.setdefault(item_id, {}).update(item)


def _as_checklist(plan: Plan) -> str:
    lines: list[str] = []
    for item in plan.values():
        if titles := [item[key] for key in TITLE_KEYS if item.get(key)]:
            mark = MARKS.get(str(item.get("status")), " ")
            lines.append(f"- [{mark}] {one_line(str(titles[0]))}")
    return "\n".join(lines)


class ClaudeMessage(Struct):
    content: Any = None


class ClaudeOrigin(Struct):
    kind: str = "human"


class ClaudeAttachment(Struct, rename="camel"):
    type: str = ""
    prompt: Any = None
    command_mode: str = "prompt"
    origin: ClaudeOrigin | None = None
    is_meta: bool | None = None

    def is_typed(self) -> bool:
        """Typed while the agent worked. Notices and other agents' messages queue the same way."""
        is_prompt = (self.type, self.command_mode) == ("queued_command", "prompt")
        return is_prompt and (self.origin or ClaudeOrigin()).kind == "human" and not self.is_meta


class ClaudeRow(Struct, rename="camel"):
    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    message: ClaudeMessage | None = None
    attachment: ClaudeAttachment | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None


def claude_code(rows: Iterable[ClaudeRow]) -> list[Turn]:
    events: list[Event] = []
    event_count_after: dict[str, int] = {}
    for row in rows:
        # A summary repeats what the file already holds, unless the file begins with it.
        is_aside = row.is_meta or row.is_sidechain or (row.is_compact_summary and events)
        content = None if is_aside or not row.message else row.message.content
        if row.type == "user" and (prompt := _message_events(USER, content)):
            # A prompt that follows an earlier row is a rewind, which abandons what came since.
            kept = event_count_after.get(row.parent_uuid or "", len(events))
            events[kept:] = prompt
        elif row.type == "assistant":
            events += _message_events(AGENT, content)
            for block in objects(content):
                events += _call_events(block.get("name"), block.get("input"))
        elif row.attachment and row.attachment.is_typed() and not is_aside:
            events += _message_events(USER, row.attachment.prompt)
        if row.uuid:
            event_count_after[row.uuid] = len(events)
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
    prompt_indexes: list[int] = []
    for row in rows:
        item = row.payload
        if item.type == "thread_rolled_back" and item.num_turns > 0 and prompt_indexes:
            first_undone = max(0, len(prompt_indexes) - item.num_turns)
            del events[prompt_indexes[first_undone] :]
            del prompt_indexes[first_undone:]
        elif row.type != "response_item":
            continue
        elif item.role == "user" and (prompt := _message_events(USER, item.content)):
            prompt_indexes.append(len(events))
            events += prompt
        elif item.role == "assistant":
            events += _message_events(AGENT, item.content)
        elif PLAN_TOOL.search(item.name):
            with suppress(DecodeError, RecursionError):  # the client refused that call too
                events += _call_events(item.name, json.decode(item.arguments))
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
        if row.patch:
            for removed in row.patch.remove_ids:
                by_id.pop(removed, None)
        history = (row.settings or row).messages
        if history is not None:  # a whole history replaces the messages so far
            by_id.clear()
        for message in history or [row]:
            if message.type in ("user", "gemini"):
                events = _message_events(USER if message.type == "user" else AGENT, message.content)
                for call in message.tool_calls:
                    events += _call_events(call.name, call.args)
                by_id[message.id] = events
    return _turns([event for events in by_id.values() for event in events])
