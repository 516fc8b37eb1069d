"""The import and export commands."""

import sys
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from duebook.book.core.command import Command
from duebook.book.core.tables import ROWS_PER_WRITE
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.project_file import ProjectExport
from duebook.book.transfer.task_import import Import
from duebook.cli.common import (
    book,
    caller,
    json_option,
    named_project,
    project_option,
    settings,
    show,
    show_json,
)
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line
from duebook.formats import registry
from duebook.formats.opening import direct, read_path, unreadable
from duebook.formats.reading import read_limited
from duebook.identity import identity_of

MARKS = {"open": "[ ]", "done": "[x]", "archived": "[-]"}


def _read(path: str, format_name: str | None) -> Import:
    if path != "-":
        return read_path(Path(path), format_name)
    try:
        data = read_limited(sys.stdin.buffer)
    except OSError as error:
        raise unreadable(path, error) from None
    return registry.read_file("", data, format_name)


def _preview(result: Imported) -> list[str]:
    lines: list[str] = []
    for (name, step), tasks in groupby(result.preview, lambda task: (task.list_name, task.group)):
        lines += [f"{name} / {step}" if step else name]
        lines += [
            f"{'    ' if task.is_subtask else '  '}{MARKS[task.state]} {task.text}"
            for task in tasks
        ]
    rest = result.tasks - len(result.preview)
    if lines and rest:
        lines.append(f"  and {rest:,} more")
    return lines


@click.command("import")
@click.argument("path", type=click.Path(allow_dash=True))
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(registry.READERS), case_sensitive=False),
    help="By default it is recognised.",
)
@click.option(
    "--list", "list_name", metavar="NAME", help="Put new tasks in this list, new or existing."
)
@click.option(
    "--source",
    metavar="NAME",
    help="Name the source yourself, to say which imports are the same one and which are not.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and write nothing.")
@click.option("--yes", "-y", is_flag=True, help="Go on even if it removes much of a calendar.")
@project_option
@json_option
def import_file(
    path: str,
    format_name: str | None,
    list_name: str | None,
    source: str | None,
    dry_run: bool,
    yes: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Import a plan, another tracker's tasks or a duebook export. PATH may be - for stdin.

    Importing the same source again brings its changes, and keeps those that were made here.
    """
    try:
        command = _read(path, format_name)
        direct(command, list_name, project or named_project())
        command.source, command.dry_run = source or command.source, dry_run
        command.may_remove_many = yes
        command.name_people(lambda: identity_of(settings()).name)
        count = len(command.entries)
        quiet = count <= ROWS_PER_WRITE or not sys.stderr.isatty()
        with click.progressbar(
            length=count, label="Importing", file=sys.stderr, hidden=quiet
        ) as bar:
            command.progress = bar.update
            result = book().run(command, caller())
    except Refusal as refusal:
        if refusal.code == Code.OUTCOME_UNKNOWN or "path" in refusal.details:
            raise
        message = f"{one_line(path)} was not imported. {refusal}"
        if refusal.code == Code.REMOVES_MANY:
            message += " Add --dry-run to see which, or --yes if that is right."
        raise Refusal(refusal.code, message) from None
    if as_json:
        show_json(result)
        return
    closing = [f"To reverse it: duebook undo {result.revision}"] if result.revision else []
    show([*_preview(result), *result.sentences(), *closing])


@click.command()
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(registry.WRITERS), case_sensitive=False),
    help="By default json, or what the extension of --output says.",
)
@click.option("--project", metavar="NAME", help="This project alone, by its name or folder.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE")
def export(format_name: str | None, project: str | None, output: Path | None) -> None:
    """Export the whole book, or one project. JSON of the whole book is a full backup."""
    person = caller()
    extension = output.suffix.lower() if output else ""
    format_name = format_name or registry.ENDINGS.get(extension, "json")

    def run(command: Command[Any]) -> Any:
        found = book().run(command, person)
        if isinstance(found, ProjectExport):
            # Not a default name, with which the same tasks would give each person another file.
            found.exported_by = settings().get("name") or ""
        return found

    data = registry.write_file(run, format_name, project or named_project()).encode()
    if output is None:
        click.echo(data, nl=False)
        return
    from duebook.backups import save_file  # an import needs none of this
    from duebook.cli.backup import backups

    backups().refuse_own_file(output)
    try:
        save_file(output, data)
    except OSError as error:
        raise Refusal(Code.BAD_FILE, f"{output} cannot be written: {error.strerror}.") from None
