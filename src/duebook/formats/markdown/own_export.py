"""Reading duebook's own Markdown export, which states everything, so that nothing is inferred."""

import re
from itertools import groupby

from duebook.book.core.records import TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.lists import target_list
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_task import ImportedNote, ImportedQuestion, ImportedTask
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.formats.markdown.boxes import BOX
from duebook.formats.markdown.candidates import task_at
from duebook.formats.markdown.escapes import unescape, unescape_blocks
from duebook.formats.markdown.fields_line import TYPED_VALUES, Fields, read_fields, set_fields
from duebook.formats.markdown.lines import Line, parse_without_quotes, text_of
from duebook.formats.markdown.outline import Trail, identity_of
from duebook.formats.markdown.statuses import MARKS, set_status

MARKER = "<!-- Exported by duebook -->"
IN_ORDER = "Steps are in order."
LABEL = re.compile(r"Summary:|(?P<kind>Note|Open question) by (?P<author>.*), (?P<at>\d{4}-\S+):")
QUOTE_MARK = re.compile(r" *> ?")
MARGIN = re.compile(r"(?m)^[ \xa0]*+(?:-\s\[.\]\s|(?:>|#++)\s)?")
FIELD_LABELS = {*TYPED_VALUES, "Status", "Done", "Done by", "Options", "Id", "After", "Found in"}


class ImportLists(Import, kw_only=True, dict=True):
    """Tasks of several lists, of which only some may have their steps in order."""

    ordered: set[str | None] = set()

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        def list_called(name: str | None) -> TaskList:
            task_list, is_new = target_list(tx, self.list_name or name or None, create=True)
            if is_new and not self.list_name and name in self.ordered:
                return tx.update("edited", task_list, steps_in_order=True)
            return task_list

        self.bring_tasks(tx, result, list_called, {})


def is_export(text: str) -> bool:
    return text.lstrip()[: len(MARKER)].replace("\xa0", " ") == MARKER


def read(text: str) -> Import:
    reader = _Reader()
    for line in parse_without_quotes(_with_plain_layout(text)):
        reader.add(line)
    for task, body in reader.bodies:
        _read_body(task, body)
    tasks = [task for task, _ in reader.bodies]
    for task, parent in reader.families:
        task.parent = parent.key
    return ImportLists(
        entries=tasks,
        may_be_own=True,
        ordered=reader.ordered,
        remarks={Reason.UNDER_NO_TASK: reader.left_out},
        steps_in_order=bool(tasks) and all(task.list_name in reader.ordered for task in tasks),
    )


def _with_plain_layout(text: str) -> str:
    """Pasting may turn spaces into no-break ones: all of them, or those that indent."""
    if not text.lstrip().startswith(MARKER):
        return text.replace("\xa0", " ")
    return MARGIN.sub(lambda margin: margin[0].replace("\xa0", " "), text)


class _Reader:
    def __init__(self) -> None:
        self.bodies: list[tuple[ImportedTask, list[Line]]] = []
        self.families: list[tuple[ImportedTask, ImportedTask]] = []
        """Each subtask, and its parent."""
        self.ordered: set[str | None] = set()
        self.left_out: list[str] = []
        self._list_name: str | None = None
        self._step = ""
        self._trail: Trail = ()
        self._parent: ImportedTask | None = None

    def add(self, line: Line) -> None:
        if line.kind == "heading":
            self._add_heading(line)
        elif line.kind == "item" and (box := BOX.match(line.text)) and box["mark"] in MARKS:
            self._add_task(line, box)
        elif line.kind == "comment":
            return
        elif self._parent:
            self.bodies[-1][1].append(line)
        elif line.text == IN_ORDER:
            self.ordered.add(self._list_name)
        else:
            self.left_out.append(f"line {line.number}")

    def _add_heading(self, line: Line) -> None:
        title = unescape(line.text.strip().removeprefix("#" * line.level).strip())
        self._list_name, self._step = (title, "") if line.level == 1 else (self._list_name, title)
        outer = (each for each in self._trail if each[0] < line.level)
        self._trail = (*outer, (line.level, line.title))
        self._parent = None

    def _add_task(self, line: Line, box: re.Match[str]) -> None:
        parent, text = self._parent if line.indent else None, box["text"].strip()
        identity = identity_of(self._trail, parent.identity if parent else "", text)
        task = task_at(line, unescape(text), identity)
        task.list_name, task.group = self._list_name, self._step
        set_status(task, MARKS[box["mark"]])
        self.bodies.append((task, []))
        if parent:
            self.families.append((task, parent))
        else:
            self._parent = task


def _read_body(task: ImportedTask, body: list[Line]) -> None:
    """What was added by hand, in whatever form, joins the description."""
    fields = read_fields(unescape(body[0].text)) if body else None
    if fields and fields.keys() <= FIELD_LABELS:
        body = body[1:]
        _set_fields(task, fields)
    paragraphs: list[str] = []
    label: re.Match[str] | None = None
    for is_quoted, run in groupby(body, lambda line: bool(QUOTE_MARK.match(line.text))):
        lines = list(run)
        if not is_quoted:
            label = LABEL.fullmatch(unescape(lines[-1].text.strip()))
            if typed := lines[:-1] if label else lines:
                paragraphs.append(text_of(typed))
            continue
        text = unescape_blocks("\n".join(QUOTE_MARK.sub("", line.text, 1) for line in lines))
        if not label:
            paragraphs.append(text)
        elif label["kind"] == "Note":
            task.notes.append(ImportedNote(text, label["author"], label["at"]))
        elif label["kind"]:
            options = fields.get("Options", []) if fields else []
            task.question = ImportedQuestion(text, options, label["author"], label["at"])
        else:
            task.summary = text
    task.description = "\n\n".join(paragraphs)


def _set_fields(task: ImportedTask, fields: Fields) -> None:
    def single(label: str) -> str | None:
        return ", ".join(fields.get(label, ())) or None

    set_fields(task, fields)
    task.in_review = single("Status") == "in review" and not task.done
    task.done_at, task.done_by = single("Done"), single("Done by")
    task.key = single("Id") or task.key
    task.after, task.found_in = fields.get("After", []), single("Found in")
