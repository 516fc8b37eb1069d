"""A task as the file has it, with what is needed to place it among the others."""

from typing import Literal

from msgspec import Struct

from duebook.book.transfer.imported_task import ImportedTask
from duebook.formats.markdown.boxes import Box
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Section, Trail
from duebook.formats.markdown.statuses import Status
from duebook.formats.markdown.titles import Id


class Candidate(Struct, eq=False, gc=False):
    task: ImportedTask
    kind: Literal["heading", "item", "row"]
    line: Line
    section: Section
    """The one that it stands in. For a heading, the one around it."""
    trail: Trail
    id: Id | None
    box: Box | None = None
    parent: "Candidate | None" = None
    body: list[Line] = []
    """The lines of its description."""
    checks: list[Box] = []
    """The boxes of its description that test its result."""
    status: Status | None = None
    unknown_status: str = ""
    waits_for: list[str] | None = None
    """The texts that say what it depends on. None where the file is silent on that."""
    blocks: tuple[str, ...] = ()
    """The texts that say what depends on it."""


def task_at(line: Line, text: str, identity: str) -> ImportedTask:
    where = f"line {line.number}"
    return ImportedTask(text, where=where, key=where, identity=identity)
