"""The formats that duebook reads and writes, each in a module that is loaded when needed.

A reader is `read(text) -> Import`. A writer is `write(run, project) -> str`, where `run` applies
a command as the caller and `project` is a project's name, or `none` for the whole book.
"""

import re
from collections import Counter
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any

from duebook.book.core.projects import NO_PROJECT
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.formats.exporting import Run
from duebook.formats.item_counts import refuse_too_many
from duebook.formats.prose import refuse_prose
from duebook.formats.reading import check_length, damaged, decode_file, decode_text, is_own_export

READERS = {
    "json": "duebook_json",
    "markdown": "markdown.plan",
    "taskmaster": "taskmaster",
    "beads": "beads",
    "backlog-md": "backlog_md",
    "github": "github_issues",
    "ralph": "ralph",
    "todotxt": "todotxt",
    "taskwarrior": "taskwarrior",
    "todoist": "todoist",
    "csv": "csv_tasks",
    "ics": "ical",
}
"""The module for each format's name."""
WRITERS = {
    "json": "duebook_json",
    "markdown": "markdown.writing",
    "todotxt": "todotxt",
    "csv": "spreadsheet",
    "ics": "ical_writing",
}


def _column(name: str) -> str:
    """A pattern for a header cell called `name`, whatever the separator."""
    return rf'(?<![^\n,;\t|])[" ]{{0,9}}{name}[" ]{{0,9}}[,;\t|\n]'


def _header(*names: str) -> str:
    """A pattern for a line that has all of these cells."""
    return "".join(rf"(?=[^\n]*{_column(f'({name})')})" for name in names)


TITLE_COLUMNS = "text|title|summary|subject|task|(task |card )?name"
OTHER_COLUMNS = "status|state|done|(task |card )?id|due( date)?|priority|description|notes"
ENDINGS = {".md": "markdown", ".txt": "todotxt", ".csv": "csv", ".ics": "ics"}
SIGNATURES = [
    ("ics", r"\.(ics|ical)", ""),
    ("ics", ".*", r"\s*BEGIN:VCALENDAR"),
    ("json", ".*", r'\s*\{.*("duebook"\s*:\s*[^{\s]|"changes"\s*:\s*\[\s*\{\s*"action")'),
    ("beads", ".*", r'\s*\{\s*"(id|_type)"\s*:[^\n]*"issue_type"\s*:'),
    ("ralph", ".*", r'\s*(\[\s*)?\{.*("user_?stories"\s*:\s*\[|"passes"\s*:\s*(true|false))'),
    ("taskmaster", ".*", r'\s*\{.*"tasks"\s*:\s*\['),
    (
        "github",
        ".*",
        r'\s*(\[\s*)?\{(?!.*"(issue_type|uuid)"\s*:)'
        r'.*("number"\s*:\s*"?\d|"authorAssociation"\s*:)',
    ),
    ("beads", ".*", r'\s*(\[\s*)?\{(?=.*"title"\s*:).*"(issue_type|status)"\s*:'),
    (
        "taskwarrior",
        ".*",
        r'\s*(\[\s*)?\{(?=.*"description"\s*:).*"(entry|status)"\s*:|\s*\[\s*\]\s*$',
    ),
    ("backlog-md", r"\.md|", r"\s*---(?=.{0,999}\nid:)(?=.{0,999}\ntitle:).{0,999}\nstatus:"),
    ("markdown", r"\.(md|markdown|mdx)", ""),
    ("todoist", r"\.[ct]sv|\.txt|", rf"(.*\n)?{_header('type', 'content|indent')}"),
    ("csv", r"\.[ct]sv", ""),
    ("csv", "", rf"[^\n]*{_column('text')}"),
    ("csv", r"\.txt|", rf"(sep=.\n)?(?! *\|){_header(TITLE_COLUMNS, OTHER_COLUMNS)}"),
    ("markdown", r"\.txt|", r"(.*\n)?[ \t]*[-*+] \[[ x]\] "),
    ("todotxt", r"\.txt", ""),
    ("markdown", "", r"(.*\n)?[-*+] "),
]
"""A format, with patterns for the file's extension and its start. The first match wins."""
SIGNATURE_LENGTH = 100_000


def read_file(name: str, data: bytes, format_name: str | None = None) -> Import:
    """The command that imports a file. A door may then set its `list_name` and `dry_run`."""
    if is_own_export(data) and format_name in (None, "json"):
        text = decode_text(data, any_length=True)
        refuse_too_many("json", text)
        return _named(_module(READERS, "json").read(text), "json", name)
    if b"BEGIN:VCALENDAR" in data[:SIGNATURE_LENGTH].upper():
        # A calendar may fold a line inside a character (RFC 5545, 3.1): move the fold past it.
        data = re.sub(rb"(\r?\n[ \t])([\x80-\xbf]+)", rb"\2\1", data)
    check_length(len(data))
    text, guessed_encoding = decode_file(data, name)
    if not text.strip():
        return Import()
    is_named = bool(format_name)
    format_name = format_name or _recognise(name, text[:SIGNATURE_LENGTH])
    refuse_too_many(format_name, text)
    command = _named(_module(READERS, format_name).read(text), format_name, name)
    takes_any_line = format_name == "todotxt" or (format_name == "markdown" and command.guessed)
    if takes_any_line and not is_named:
        refuse_prose(text, format_name, len(command.entries))
    if guessed_encoding:
        command.remarks[Reason.ENCODING] = [guessed_encoding]
    return command


def read_folder(folder: Path) -> Import:
    """The command that imports a folder. Only Backlog.md keeps its tasks in one."""
    return _named(_module(READERS, "backlog-md").read_folder(folder), "backlog-md", str(folder))


def _named(command: Import, format_name: str, file_name: str) -> Import:
    command.format_name, command.file_name = format_name, file_name
    if format_name != "json" and (names := _assignees(command)):
        command.remarks[Reason.ASSIGNED] = names
    return command


def _assignees(command: Import) -> list[str]:
    """Each with the number of open tasks that are kept for them."""
    counts = Counter(entry.assignee for entry in command.entries if entry.is_open)
    return [f"{quote(name, 40)} ({count:,})" for name, count in counts.most_common() if name]


def write_file(run: Run, format_name: str, project: str | None = None) -> str:
    """Export the whole book, or one project."""
    return _module(WRITERS, format_name).write(run, project or NO_PROJECT)


def _recognise(name: str, start: str) -> str:
    extension = PurePath(name).suffix.lower()
    for format_name, extensions, signature in SIGNATURES:
        if not re.fullmatch(extensions, extension):
            continue
        if re.match(signature, start, re.DOTALL | re.IGNORECASE):
            return format_name
    if extension in (".json", ".jsonl") and not start.lstrip().startswith(("{", "[")):
        raise damaged(1, "JSON should begin with { or [", "Remove what comes before it.")
    raise Refusal(
        Code.UNKNOWN_FORMAT, f"Its format was not recognised. Name one of: {', '.join(READERS)}."
    )


def _module(modules: dict[str, str], name: str) -> Any:
    if name not in modules:
        raise Refusal(Code.UNKNOWN_FORMAT, f"{quote(name)} is not one of: {', '.join(modules)}.")
    return import_module(f"duebook.formats.{modules[name]}")
