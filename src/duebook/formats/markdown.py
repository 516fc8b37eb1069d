"""Markdown plans: checkbox items are tasks, and headings are steps.

Lines are scanned rather than parsed, which is many times faster and keeps descriptions as written.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from textwrap import dedent

from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import, digest
from duebook.formats.exporting import Run, list_of, tasks_of
from duebook.formats.reading import PRIORITIES, damaged

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w-]+:.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
BULLET = r"([\s>]*)(?:[-*+]|\d{1,9}[.)]|#{1,6}(?= +\[[ xX]\]))\s+"
CHECKBOX = re.compile(rf"{BULLET}\[ ?([\sxX~/>!?✓✔✅-]?)\ufe0f? ?\](?:\*?\s+|$|(?=\w))(.*)")
PLAIN_ITEM = re.compile(rf"(?=\S){BULLET}()(.*)")
TICKS = ("x", "X", "✓", "✔", "✅")
FACTS = re.compile(
    r"\n?(?=\w)(?:Due: (\d\S+\w)(?:; )?)?(?:Priority: (high|medium|low)(?:; )?)?"
    r"(?:Tags: (.{1,80}))?(?:\n+|$)"
)
"""The line that `write` puts first below a task."""
HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
RULE = re.compile(r" {0,3}([-*_=])(?: *\1){2,}\s*$")
FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
WORD = re.compile(r"\w+")
LABEL = re.compile(r"\*\*([^*]+)\*\*:?\s*$|(?:[-*+]|\d{1,9}[.)]) +(\S.*)")
FINISHED = re.compile(r"\W*(done|completed?|finished|fait|terminée?s?|已?完成)\W*", re.IGNORECASE)
NUMBER = re.compile(r"\**(T\d+|\d+(?:\.\d+)+|\d+(?=[.:]))[.:]?\**\s")
DEPENDS = re.compile(r"depends on:? ((?:T\d+(?:,? and |, ?| ?[-–] ?)?)+)", re.IGNORECASE)
RANGE_LIMIT = 100

Line = tuple[int, str, bool]
"""Its number, its text, and whether it is inside code."""
Headings = tuple[tuple[int, str], ...]
"""The headings above a line, outermost first, each with its level."""


def read(text: str) -> Import:
    """A file with no checkbox at all has its outermost list items taken as tasks."""
    lines = list(_lines(text))
    has_boxes = any(CHECKBOX.match(line) for _, line, literal in lines if not literal)
    item = CHECKBOX if has_boxes else PLAIN_ITEM
    found: list[tuple[ImportedTask, Headings, list[str]]] = []
    headings: Headings = ()
    above: list[tuple[int, ImportedTask, list[str]]] = []
    """The items that the next line may belong to, each with its indent and its lines."""
    outside: dict[int, list[int]] = {}
    """The lines that belong to no item, by how many items come before them."""
    for number, line, literal in _with_labels(lines) if has_boxes else lines:
        indent = len(line) - len(line.lstrip())
        if not literal and RULE.match(line):
            above.clear()
        elif not literal and (match := item.match(line)):
            while above and above[-1][0] + 1 >= len(match[1]):
                above.pop()
            entry = _entry(match[2], match[3].strip(), f"line {number}")
            entry.parent = above[-1][1].key if above else None
            if not has_boxes:
                entry.done = "✅" in line or any(FINISHED.fullmatch(it) for _, it in headings)
            above.append((len(match[1]), entry, []))
            found.append((entry, headings, above[-1][2]))
        elif not literal and (match := HEADING.match(line)):
            level, title = len(match[1]), match[2].rstrip()
            title = bare.rstrip() if (bare := title.rstrip("#")).endswith(" ") else title
            headings = (*(it for it in headings if it[0] < level), (level, title))
            headings = headings if title else headings[:-1]
            above.clear()
        elif above:
            while line.strip() and not literal and len(above) > 1 and above[-1][0] >= indent:
                above.pop()
            above[-1][2].append(line)
        elif line.strip():
            outside.setdefault(len(found), []).append(number)
    _finish(found)
    entries = [entry for entry, _, _ in found]
    spans = [f"lines {it[0]}-{it[-1]}" if it[1:] else f"line {it[0]}" for it in outside.values()]
    return Import(entries=entries, remarks={"Text left out, as it is under no task": spans})


def _lines(text: str) -> Iterator[Line]:
    """Comments are left out."""
    front = FRONT_MATTER.match(text)
    lines = text.expandtabs(4).split("\n")
    skipped = front[0].count("\n") if front else 0
    fence, in_comment, opened = "", False, 0
    for number, line in enumerate(lines[skipped:], skipped + 1):
        opened = opened if fence or in_comment else number
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
            yield number, line, True
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
        elif match := FENCE.match(line):
            fence = match[1]
            yield number, line, True
        elif line[:1].isalnum() and _is_underlined(lines, number):
            yield number, f"{'#' if lines[number][0] == '=' else '##'} {line}", False
        else:
            yield number, line, False
    if (fence or in_comment) and any(map(CHECKBOX.match, lines[opened:])):
        what, closing = ("code block", fence) if fence else ("comment", "-->")
        problem = f"a {what} is never closed, and would hide the tasks below it"
        raise damaged(opened, problem, f"Close it with {closing}")


def _with_labels(lines: list[Line]) -> Iterator[Line]:
    """Bold lines, or items with no box, are headings where they divide a section's checkboxes."""
    sections: list[dict[int, re.Match[str]]] = [{}]
    for (number, line, literal), (_, below, _) in pairwise(it for it in lines if it[1].strip()):
        if literal or CHECKBOX.match(line):
            continue
        if HEADING.match(line):
            sections.append({})
        elif (
            (label := LABEL.match(line)) and (box := CHECKBOX.match(below)) and (label[1] or box[1])
        ):
            sections[-1][number] = label
    labels = {number: it[number] for it in sections if len(it) > 1 for number in it}
    in_item = False
    for number, line, literal in lines:
        if label := labels.get(number):
            in_item = not label[1]
            line = f"###### {(label[1] or label[2]).strip('*:： ')}"
        elif in_item and not literal and not line[:1].isspace() and CHECKBOX.match(line):
            in_item = False
            yield number, "###### ", False  # an empty heading ends the one before
        yield number, line, literal


def _is_underlined(lines: list[str], number: int) -> bool:
    below = lines[number].rstrip() if number < len(lines) else ""
    return bool(re.fullmatch(r"={3,}|-{3,}", below)) and not re.match(BULLET, lines[number - 1])


def _entry(mark: str, text: str, where: str) -> ImportedTask:
    entry = ImportedTask(text, where=where, key=where, done=mark in TICKS)
    # Kiro, whose tasks are numbered, writes [-] for "in progress". Elsewhere it means "dropped".
    if (mark == "-" and not NUMBER.match(text)) or re.fullmatch(r"~~[^~]+~~", text):
        entry.archived = True
    elif mark.strip() and not entry.done:
        entry.extra["marked"] = f"[{mark}]"
    return entry


def _finish(found: list[tuple[ImportedTask, Headings, list[str]]]) -> None:
    """Give each entry its step, its description, and the links that its number implies."""
    sections = {headings: [name for _, name in headings] for headings in {it[1] for it in found}}
    uses = Counter(names[-1] for names in sections.values() if names)
    # A heading such as "Goals" that comes back under each phase says too little alone.
    steps = {
        headings: " / ".join(names[-2 if names and uses[names[-1]] > 1 else -1 :])
        for headings, names in sections.items()
    }
    # Words alone, so that ticking a heading with ✅ does not make its tasks new.
    marks = {headings: digest(*WORD.findall(" ".join(it))) for headings, it in sections.items()}
    numbered: dict[str, ImportedTask] = {}
    identities: dict[str, str] = {}
    for entry, headings, lines in found:
        entry.group = steps[headings]
        entry.description = dedent("\n".join(lines)) if lines else ""
        if facts := FACTS.match(entry.description):
            entry.due, entry.priority = facts[1], PRIORITIES.get(facts[2])
            entry.tags = (facts[3] or "").split(",")
            entry.description = entry.description[facts.end() :]
        above = identities.get(entry.parent or "", marks[headings])
        entry.identity = identities[entry.key] = digest(above, *WORD.findall(entry.text))
        if match := NUMBER.match(entry.text):
            parent = numbered.get(match[1].rpartition(".")[0])
            if parent and parent.group == entry.group:
                entry.parent = entry.parent or parent.key
            numbered[match[1]] = entry
    for entry, _, _ in found if numbered else ():
        entry.after = [numbered[it].key if it in numbered else it for it in _depends_on(entry.text)]


def _depends_on(text: str) -> Iterator[str]:
    named = ", ".join(DEPENDS.findall(text))
    for first, last in re.findall(r"T(\d{1,9})(?: ?[-–] ?T(\d{1,9}))?", named):
        inside = range(int(first) + 1, int(last or 0))[:RANGE_LIMIT]
        yield from (f"T{n:0>{len(first)}}" for n in (first, *inside, last) if n)


def write(run: Run, project: str) -> str:
    lines: list[str] = []
    for (name, _), tasks in groupby(
        tasks_of(run, project), lambda t: (list_of(t, project), t.list_key)
    ):
        for place, (step, members) in enumerate(groupby(tasks, lambda task: task.group)):
            # Tasks in no step stand under their list's name.
            lines += [f"# {name}", ""] if place == 0 or not step else []
            lines += [f"## {step}", ""] if step else []
            for task in members:
                lines.append(f"- [{'x' if task.done else ' '}] {task.text}")
                facts = {"Due": task.due, "Priority": task.priority, "Tags": ", ".join(task.tags)}
                line = "; ".join(f"{label}: {it}" for label, it in facts.items() if it)
                parts = [task.description]
                parts += [f"Note by {it.author}, {it.at:%Y-%m-%d}: {it.text}" for it in task.notes]
                lines += ["", f"  {line}"] * bool(line)
                lines += _under_an_item("\n\n".join(filter(None, parts)))
            lines += [""] if lines[-1] else []
    return "\n".join(lines)


def _under_an_item(text: str) -> list[str]:
    """A description that would be read as more tasks or steps, or hide some, is set as code."""
    lines = text.split("\n") if text else []
    marked = (CHECKBOX, HEADING, RULE, FENCE)
    if "<!--" in text or any(pattern.match(line) for line in lines for pattern in marked):
        fence = "`" * max(3, 1 + max(map(len, re.findall("`*", text))))
        lines = [fence, *lines, fence]
    return [f"  {line}".rstrip() for line in ["", *lines, ""]] if lines else []
