"""Reading Markdown plans: checkbox items are tasks, and headings are steps.

Lines are scanned rather than parsed, which is many times faster and keeps descriptions as written.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from textwrap import dedent

from msgspec import Struct

from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.known_tasks import digest
from duebook.book.transfer.task_import import Import
from duebook.formats.reading import PRIORITIES, damaged

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w-]+:.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
BULLET = r"([\s>]*)(?:[-*+]|\d{1,9}[.)]|#{1,6}(?= +\[[ xX]\]))\s+"
CHECKBOX = re.compile(rf"{BULLET}\[ ?([\sxX~/>!?✓✔✅-]?)\ufe0f? ?\](?:\*?\s+|$|(?=\w))(.*)")
PLAIN_ITEM = re.compile(rf"(?=\S){BULLET}()(.*)")
TICKS = ("x", "X", "✓", "✔", "✅")
FIELDS_LINE = re.compile(
    r"\n?(?=\w)(?:Due: (\d\S+\w)(?:; )?)?(?:Priority: (high|medium|low)(?:; )?)?"
    r"(?:Tags: (.{1,80}))?(?:\n+|$)"
)
"""The line of due date, priority and tags that an export puts first below a task."""
HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
HORIZONTAL_RULE = re.compile(r" {0,3}([-*_=])(?: *\1){2,}\s*$")
FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
WORD = re.compile(r"\w+")
LABEL = re.compile(r"\*\*([^*]+)\*\*:?\s*$|(?:[-*+]|\d{1,9}[.)]) +(\S.*)")
"""A bold line, or a list item with no checkbox."""
FINISHED = re.compile(r"\W*(done|completed?|finished|fait|terminée?s?|已?完成)\W*", re.IGNORECASE)
NUMBER = re.compile(r"\**(T\d+|\d+(?:\.\d+)+|\d+(?=[.:]))[.:]?\**\s")
DEPENDS = re.compile(r"depends on:? ((?:T\d+(?:,? and |, ?| ?[-–] ?)?)+)", re.IGNORECASE)
RANGE_LIMIT = 100

Line = tuple[int, str, bool]
"""Its number, its text, and whether it is inside code."""
Headings = tuple[tuple[int, str], ...]
"""The headings above a line, outermost first, each with its level."""


class Item(Struct):
    """A list item that is a task."""

    task: ImportedTask
    indent: int
    headings: Headings
    body: list[str]
    """The lines below it, which become its description."""


def read(text: str) -> Import:
    """Read a plan. In a file with no checkbox at all, the outermost list items are the tasks."""
    lines = list(_lines(text))
    has_checkboxes = any(CHECKBOX.match(line) for _, line, is_code in lines if not is_code)
    scanner = _Scanner(has_checkboxes)
    scanner.scan(_labels_as_headings(lines) if has_checkboxes else lines)
    items = scanner.items
    _set_steps(items)
    _set_descriptions(items)
    _set_identities(items)
    tasks = [item.task for item in items]
    _link_by_number(tasks)
    left_out = [_line_range(numbers) for numbers in scanner.left_out.values()]
    return Import(entries=tasks, remarks={"Text left out, as it is under no task": left_out})


class _Scanner:
    """Sorts lines into items, their bodies, and text that belongs to no item."""

    def __init__(self, has_checkboxes: bool) -> None:
        self.items: list[Item] = []
        self.left_out: dict[int, list[int]] = {}
        """The numbers of the lines that belong to no item, by how many items come before them."""
        self._has_checkboxes = has_checkboxes
        self._headings: Headings = ()
        self._open: list[Item] = []
        """The items that the next line may belong to, outermost first."""

    def scan(self, lines: Iterable[Line]) -> None:
        item_pattern = CHECKBOX if self._has_checkboxes else PLAIN_ITEM
        for number, line, is_code in lines:
            if is_code:
                self._add_text(number, line, is_code=True)
            elif HORIZONTAL_RULE.match(line):
                self._open.clear()
            elif match := item_pattern.match(line):
                self._add_item(number, match)
            elif match := HEADING.match(line):
                self._add_heading(len(match[1]), match[2])
            else:
                self._add_text(number, line, is_code=False)

    def _add_item(self, number: int, match: re.Match[str]) -> None:
        margin, mark, text = match.groups()
        indent = len(margin)
        # A subtask is indented at least two columns further than its parent.
        while self._open and indent < self._open[-1].indent + 2:
            self._open.pop()
        task = _task(mark, text.strip(), f"line {number}")
        if self._open:
            task.parent = self._open[-1].task.key
        if not self._has_checkboxes:
            titles = (title for _, title in self._headings)
            task.done = "✅" in text or any(map(FINISHED.fullmatch, titles))
        item = Item(task, indent, self._headings, [])
        self._open.append(item)
        self.items.append(item)

    def _add_heading(self, level: int, title: str) -> None:
        """Start a section. A heading with no title only ends the one before."""
        title = title.rstrip()
        without_hashes = title.rstrip("#")
        if without_hashes.endswith(" "):  # "## Build ##" has closing hashes, but "## C#" has not
            title = without_hashes.rstrip()
        outer = tuple(heading for heading in self._headings if heading[0] < level)
        self._headings = (*outer, (level, title)) if title else outer
        self._open.clear()

    def _add_text(self, number: int, line: str, is_code: bool) -> None:
        text = line.lstrip()
        if not self._open:
            if text:
                self.left_out.setdefault(len(self.items), []).append(number)
            return
        if text and not is_code:
            indent = len(line) - len(text)
            while len(self._open) > 1 and indent <= self._open[-1].indent:
                self._open.pop()
        self._open[-1].body.append(line)


def _line_range(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"line {numbers[0]}"
    return f"lines {numbers[0]}-{numbers[-1]}"


def _lines(text: str) -> Iterator[Line]:
    """The lines without front matter and comments. Underlined headings are rewritten with `#`."""
    front_matter = FRONT_MATTER.match(text)
    lines = text.expandtabs(4).split("\n")
    skipped = front_matter[0].count("\n") if front_matter else 0
    fence, in_comment, opened_at = "", False, 0
    for number, line in enumerate(lines[skipped:], skipped + 1):
        if fence:
            if _closes_fence(line, fence):
                fence = ""
            yield number, line, True
        elif in_comment:
            in_comment = "-->" not in line
        elif line.lstrip().startswith("<!--"):
            in_comment, opened_at = "-->" not in line, number
        elif match := FENCE.match(line):
            fence, opened_at = match[1], number
            yield number, line, True
        elif line[:1].isalnum() and _is_underlined(lines, number):
            hashes = "#" if lines[number].startswith("=") else "##"
            yield number, f"{hashes} {line}", False
        else:
            yield number, line, False
    if (fence or in_comment) and any(map(CHECKBOX.match, lines[opened_at:])):
        what, closing = ("code block", fence) if fence else ("comment", "-->")
        problem = f"a {what} is never closed, and would hide the tasks below it"
        raise damaged(opened_at, problem, f"Close it with {closing}")


def _closes_fence(line: str, fence: str) -> bool:
    text = line.strip()
    return text.startswith(fence) and not text.strip(fence[0])


def _is_underlined(lines: list[str], number: int) -> bool:
    below = lines[number].rstrip() if number < len(lines) else ""
    return bool(re.fullmatch(r"={3,}|-{3,}", below)) and not re.match(BULLET, lines[number - 1])


def _find_labels(lines: list[Line]) -> dict[int, re.Match[str]]:
    """The labels that stand above checkboxes, by line. A section needs two for them to count."""
    sections: list[dict[int, re.Match[str]]] = [{}]
    filled = [line for line in lines if line[1].strip()]
    for (number, line, is_code), (_, below, _) in pairwise(filled):
        if is_code or CHECKBOX.match(line):
            continue
        if HEADING.match(line):
            sections.append({})
        elif (label := LABEL.match(line)) and (checkbox := CHECKBOX.match(below)):
            is_bold, is_indented = label[1], checkbox[1]
            if is_bold or is_indented:
                sections[-1][number] = label
    labels: dict[int, re.Match[str]] = {}
    for section in sections:
        if len(section) > 1:
            labels |= section
    return labels


def _labels_as_headings(lines: list[Line]) -> Iterator[Line]:
    """The lines, with each label rewritten as a heading of the lowest level."""
    labels = _find_labels(lines)
    under_list_item = False
    for number, line, is_code in lines:
        if label := labels.get(number):
            bold_text, item_text = label.groups()
            under_list_item = not bold_text
            line = f"###### {(bold_text or item_text).strip('*:： ')}"
        elif under_list_item and not is_code and not line[:1].isspace() and CHECKBOX.match(line):
            under_list_item = False
            yield number, "###### ", False  # an empty heading ends the one before
        yield number, line, is_code


def _task(mark: str, text: str, where: str) -> ImportedTask:
    task = ImportedTask(text, where=where, key=where, done=mark in TICKS)
    # Kiro, whose tasks are numbered, writes [-] for "in progress". Elsewhere it means "dropped".
    if (mark == "-" and not NUMBER.match(text)) or re.fullmatch(r"~~[^~]+~~", text):
        task.archived = True
    elif mark.strip() and not task.done:
        task.extra["marked"] = f"[{mark}]"
    return task


def _titles_by_section(items: list[Item]) -> dict[Headings, list[str]]:
    sections = {item.headings for item in items}
    return {headings: [title for _, title in headings] for headings in sections}


def _set_steps(items: list[Item]) -> None:
    """Name each task's step after its nearest heading."""
    sections = _titles_by_section(items)
    uses = Counter(titles[-1] for titles in sections.values() if titles)
    steps: dict[Headings, str] = {}
    for headings, titles in sections.items():
        # A heading such as "Goals" that repeats under each phase needs the phase's name too.
        is_repeated = titles and uses[titles[-1]] > 1
        steps[headings] = " / ".join(titles[-2:] if is_repeated else titles[-1:])
    for item in items:
        item.task.group = steps[item.headings]


def _set_descriptions(items: list[Item]) -> None:
    for item in items:
        if not item.body:
            continue
        task = item.task
        task.description = dedent("\n".join(item.body))
        if fields := FIELDS_LINE.match(task.description):
            due, priority, tags = fields.groups()
            task.due, task.priority = due, PRIORITIES.get(priority)
            task.tags = (tags or "").split(",")
            task.description = task.description[fields.end() :]


def _set_identities(items: list[Item]) -> None:
    """Identify each task by its words, and by its parent or else its headings."""
    # Only words count, so that ticking a heading with ✅ does not make its tasks new.
    section_identities = {
        headings: digest(*WORD.findall(" ".join(titles)))
        for headings, titles in _titles_by_section(items).items()
    }
    identities: dict[str, str] = {}
    for item in items:
        task = item.task
        context = identities[task.parent] if task.parent else section_identities[item.headings]
        task.identity = identities[task.key] = digest(context, *WORD.findall(task.text))


def _link_by_number(tasks: list[ImportedTask]) -> None:
    """Make 1.2 a subtask of 1, and turn "depends on T003" into a dependency."""
    by_number: dict[str, ImportedTask] = {}
    for task in tasks:
        if match := NUMBER.match(task.text):
            number = match[1]
            parent = by_number.get(number.rpartition(".")[0])
            if parent and parent.group == task.group and not task.parent:
                task.parent = parent.key
            by_number[number] = task
    if not by_number:
        return
    for task in tasks:
        task.after = [
            by_number[number].key if number in by_number else number
            for number in _depends_on(task.text)
        ]


def _depends_on(text: str) -> Iterator[str]:
    """The numbers after "depends on", with a range such as T008-T010 written out."""
    named = ", ".join(DEPENDS.findall(text))
    for first, last in re.findall(r"T(\d{1,9})(?: ?[-–] ?T(\d{1,9}))?", named):
        yield f"T{first}"
        if last:
            between = range(int(first) + 1, int(last))[:RANGE_LIMIT]
            for number in (*between, last):
                yield "T" + str(number).zfill(len(first))
