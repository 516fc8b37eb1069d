"""A file's sections, and the list items in each that may be tasks, with the lines below them."""

import re
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from duebook.book.transfer.identities import digest
from duebook.formats.markdown.boxes import BULLET, Box
from duebook.formats.markdown.lines import HEADING_LIMIT, Line
from duebook.formats.markdown.titles import Id, is_task_id, read_id

WORD = re.compile(r"\w+")
LABEL = re.compile(rf"\*\*([^*]+)\*\*:?\s*$|{BULLET} +(\S.*)")
"""A bold line, or a list item with no box."""
LEAD = re.compile(rf"\s*+(?:{BULLET} +)?(?:\*\*([^*]{{1,60}})\*\*|([^:：]{{1,60}})[:：]\W*$)")
"""A line that introduces what follows."""
CHECKPOINT = re.compile(r"(?i)[>\s]*+\W{0,9}(checkpoint|检查点|檢查點|チェックポイント)\W")
PLAIN_ITEM = re.compile(rf"\s*+{BULLET}\s+(.*)")
LIST_MARGIN = 4
"""How far an outermost list may be indented."""
LABEL_LEVEL, BOLD_LEVEL = 6, 7

Trail = tuple[tuple[int, str], ...]
"""The headings and labels above a line, outermost first, each with its level."""


class Item(Struct, eq=False, gc=False):
    """A box or, in a file with none, an outermost list item."""

    line: Line
    box: Box
    id: Id | None
    identity: str
    trail: Trail
    parent: "Item | None"
    lead: str
    """What introduces its list, such as `Acceptance criteria`."""
    body: list[Line]


class Section(Struct, eq=False):
    """A heading, and the lines up to the next one."""

    heading: Line
    level: int
    title: str
    id: Id | None
    parent: "Section | None"
    trail: Trail
    """Without its own heading."""
    box: Box | None = None
    lines: list[Line] = []
    items: list[Item] = []
    labels: set[int] = set()
    """The numbers of the lines that divide its boxes into groups."""

    @property
    def is_phase(self) -> bool:
        return bool(self.id and self.id.form == "phase")

    def opening_lines(self) -> list[Line]:
        """Those before its first box."""
        end = self.items[0].line.number if self.items else None
        return [line for line in self.lines if end is None or line.number < end]

    def path(self) -> "list[Section]":
        """Itself, then the sections around it. The file's start, which has no heading, is none."""
        return [self, *self.parent.path()] if self.parent else []


def identity_of(trail: Trail, parent_identity: str, text: str) -> str:
    """A task is known by its words, and by its parent or else its headings.

    Stored uids are made from this, so it must never change. Only words count, so that ticking a
    heading with ✅ does not make its tasks new.
    """
    return digest(parent_identity or _digest_of_trail(trail), *WORD.findall(text))


@lru_cache(1)
def _digest_of_trail(trail: Trail) -> str:
    return digest(*WORD.findall(" ".join(title for _, title in trail)))


def read_outline(lines: list[Line], boxes: dict[int, Box]) -> list[Section]:
    """The sections in the file's order. The first is what comes before any heading."""
    lines = [line for line in lines if line.kind != "comment"]
    labels = _find_labels(lines, boxes)
    outliner = _Outliner(boxes)
    for line in lines:
        outliner.add(line, labels.get(line.number))
    return outliner.sections


def plain_items(lines: list[Line]) -> dict[int, Box]:
    """The outermost list items, as empty boxes. A whole list may be indented."""
    found: dict[int, Box] = {}
    margin = LIST_MARGIN
    for line in lines:
        if line.kind == "heading":
            margin = LIST_MARGIN
        is_outermost = line.kind in ("item", "text") and line.indent <= margin
        if is_outermost and (match := PLAIN_ITEM.match(line.text)):
            margin = line.indent
            text = match[1].strip()
            found[line.number] = Box(margin, "", text, is_numbered=False, is_optional=False)
    return found


def _find_labels(lines: list[Line], boxes: dict[int, Box]) -> dict[int, re.Match[str]]:
    """The labels that stand above boxes, by line. A section needs two for them to count."""
    sections: list[dict[int, re.Match[str]]] = [{}]
    for line, below in pairwise(lines):
        if line.kind == "code" or line.number in boxes or len(line.text) > HEADING_LIMIT:
            continue
        if line.kind == "heading":
            sections.append({})
        elif (box := boxes.get(below.number)) and (label := LABEL.match(line.text)):
            is_bold = label[1]
            if "[" in below.text and (is_bold or box.indent):
                sections[-1][line.number] = label
    return {
        number: label
        for section in sections
        if len(section) > 1
        for number, label in section.items()
    }


class _Outliner:
    def __init__(self, boxes: dict[int, Box]) -> None:
        self.sections = [Section(Line(0, "heading", ""), 0, "", None, None, ())]
        self._boxes = boxes
        self._trail: Trail = ()
        self._open: list[Item] = []
        """The items that the next line may belong to, outermost first."""
        self._leads: list[tuple[int, str]] = []
        """The lines that introduce the next item, each with the least indent that it covers."""
        self._under_plain_item = False

    def add(self, line: Line, label: re.Match[str] | None) -> None:
        box = self._boxes.get(line.number)
        if line.kind == "heading":
            self._add_heading(line, box)
        elif box:
            self.sections[-1].lines.append(line)
            self._add_item(line, box)
        elif title := _bold_heading(line):
            self._start_section(line, BOLD_LEVEL, title, None)
        else:
            self.sections[-1].lines.append(line)
            self._add_text(line, is_label=bool(label))
        if label:
            self.sections[-1].labels.add(line.number)
            bold_text, item_text = label.groups()
            self._under_plain_item = not bold_text
            self._extend_trail(LABEL_LEVEL, (bold_text or item_text).strip("*:： "))

    def _add_heading(self, line: Line, box: Box | None) -> None:
        if box:
            self._leave_plain_item()
        self._start_section(line, line.level, box.text if box else line.title, box)
        if not box:
            self._extend_trail(line.level, line.title)

    def _start_section(self, line: Line, level: int, title: str, box: Box | None) -> None:
        found = read_id(title)
        if level == BOLD_LEVEL and is_task_id(found):
            level += 1  # below a phase in bold
        parent = self.sections[-1]
        while parent.parent and parent.level >= level:
            parent = parent.parent
        trail = (
            self._trail if box else tuple(each for each in self._trail if each[0] < min(level, 6))
        )
        self.sections.append(Section(line, level, title, found, parent, trail, box))
        self._open.clear()
        self._leads.clear()

    def _extend_trail(self, level: int, title: str) -> None:
        """A heading with no title only ends the one before."""
        outer = tuple(each for each in self._trail if each[0] < level)
        self._trail = (*outer, (level, title)) if title else outer

    def _leave_plain_item(self) -> None:
        if self._under_plain_item:
            self._under_plain_item = False
            self._extend_trail(LABEL_LEVEL, "")

    def _add_item(self, line: Line, box: Box) -> None:
        if not line.indent:
            self._leave_plain_item()
        # A subtask is indented at least two columns further than its parent.
        while self._open and box.indent < self._open[-1].box.indent + 2:
            self._open.pop()
        while self._leads and box.indent < self._leads[-1][0]:
            self._leads.pop()
        parent = self._open[-1] if self._open else None
        identity = identity_of(self._trail, parent.identity if parent else "", box.text)
        lead = self._leads[-1][1] if self._leads else ""
        item = Item(line, box, read_id(box.text), identity, self._trail, parent, lead, [])
        self._open.append(item)
        self.sections[-1].items.append(item)

    def _add_text(self, line: Line, *, is_label: bool) -> None:
        if line.kind != "code":
            self._note_lead(line)
            while len(self._open) > 1 and line.indent <= self._open[-1].box.indent:
                self._open.pop()
        is_checkpoint = line.kind == "text" and not line.indent and CHECKPOINT.match(line.text)
        if is_label or is_checkpoint or (line.kind == "rule" and not line.indent):
            self._open.clear()
        elif self._open:
            self._open[-1].body.append(line)

    def _note_lead(self, line: Line) -> None:
        if match := LEAD.match(line.text):
            covers = line.indent + 1 if line.kind == "item" else line.indent
            while self._leads and self._leads[-1][0] >= covers:
                self._leads.pop()
            self._leads.append((covers, match[1] or match[2]))


def _bold_heading(line: Line) -> str:
    """The title of a line such as `**Task 2: Add the route**`, which stands for a heading."""
    if line.kind != "text" or not line.text.startswith("**") or len(line.text) > HEADING_LIMIT:
        return ""
    title = line.text.replace("**", "").strip()
    found = read_id(title)
    return title if found and (is_task_id(found) or found.form == "phase") else ""
