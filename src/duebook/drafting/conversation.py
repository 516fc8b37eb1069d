"""A conversation, whichever program recorded it, and the tasks drafted from it."""

from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, cast

from msgspec import Struct, ValidationError, convert

from duebook.common.text import one_line, shorten

USER, AGENT = "User", "Assistant"


class Turn(Struct, gc=False):
    speaker: str
    """`USER`, `AGENT`, a name from a meeting or chat, or nothing."""
    text: str
    is_plan: bool = False
    """The last state of the agent's plan tool, written as a Markdown checklist."""


class Conversation(Struct):
    source: str
    turns: list[Turn]
    name: str = ""
    damaged_lines: list[int] = []
    """The lines of a transcript that were not JSON, and were skipped."""
    ended: datetime | None = None
    """When it was last added to, if the file says. Its "by Friday" counts from then."""

    @property
    def title(self) -> str:
        opening = self.name or next((turn.text for turn in self.turns), "")
        return shorten(one_line(opening[:300].partition("\n")[0]), 60)


class DraftItem(Struct):
    """A drafted task or decision."""

    text: str
    quote: str
    """The words of the conversation that it came from."""
    group: str = ""
    description: str = ""
    found: bool = True
    """Whether the quote is in the conversation."""
    kind: Literal["task", "decision"] = "task"
    number: int = 0
    """Its place in the draft, from 1."""
    due: str = ""
    due_quote: str = ""
    after: list[int] = []
    """The numbers of the tasks that it waits for."""
    after_quote: str = ""
    filed: str = ""
    """Its id, if it was filed from an earlier try that stopped part of the way."""

    @property
    def starts_ticked(self) -> bool:
        return self.found and not self.filed

    @property
    def is_decision(self) -> bool:
        return self.kind == "decision"


def instant_of(value: Any) -> datetime | None:
    """A time in ISO form or in epoch seconds, if it is a likely one."""
    with suppress(ValidationError):
        instant = convert(value, datetime, strict=False)
        return instant if 2000 < instant.year < 3000 else None
    return None


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a JSON array. Anything that is not an array has none."""
    items = cast("list[Any]", value) if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def text_of(content: Any) -> str:
    """The words of a message, given as a string or as blocks of which some are text."""
    if isinstance(content, str):
        return content.strip()
    texts = (
        block.get("text")
        for block in objects(content)
        if block.get("type", "text") in ("text", "input_text", "output_text")
        and not block.get("thought")
    )
    return "\n\n".join(text for text in texts if isinstance(text, str)).strip()
