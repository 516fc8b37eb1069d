"""`duebook show`: tasks in full, with the commits, files and diff of the work on them."""

from collections.abc import Iterator

import click
from msgspec import to_builtins

from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.search import ListTasks
from duebook.book.tasks.work.spans import GetNotedWork
from duebook.cli.choices import complete_tasks
from duebook.cli.common import (
    call,
    caller,
    json_option,
    painter,
    project_option,
    settings,
    show,
    show_json,
)
from duebook.cli.details import in_full
from duebook.common.caller import OWNER
from duebook.evidence import NOTHING_CLAIMED, Evidence, FileChange, look_up
from duebook.work.choices import located

DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def _file_line(file: FileChange) -> str:
    counts = "binary" if file.added is None else f"+{file.added} -{file.removed}"
    name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
    return f"{name}  ({counts})"


def _evidence_lines(task: TaskInfo, evidence: Evidence, *, wants_diff: bool) -> Iterator[str]:
    """A task that the person simply ticked off gets no line, unless its diff was asked for."""
    paint = painter()
    if evidence.commits:
        yield paint("    Commits", bold=True)
    for commit in evidence.commits:
        yield f"      {paint(commit.id[:7], fg='yellow')} {commit.subject}"
    if evidence.files:
        yield paint("    Files", bold=True)
    yield from (f"      {_file_line(file)}" for file in evidence.files)
    yield from (paint(f"    {remark.text}", dim=True) for remark in evidence.remarks)
    is_ticked_off = task.done_by in (OWNER, None) and evidence.unavailable_code in NOTHING_CLAIMED
    if evidence.unavailable and (wants_diff or not is_ticked_off):
        yield paint(f"    Commits unavailable: {evidence.unavailable}", dim=True)
    elif not (evidence.commits or evidence.unavailable) and (wants_diff or task.done_at):
        when = "were made while it was claimed" if task.done_at else "so far"
        yield paint(f"    No commits {when}.", dim=True)
    if evidence.diff:
        yield ""
        for line in evidence.diff.removesuffix("\n").split("\n"):
            yield paint(line, fg=DIFF_COLORS.get(line[:1]))


def _as_json(task: TaskInfo, evidence: Evidence) -> dict[str, object]:
    found = to_builtins(evidence)
    beside = {name: found[name] for name in ("commits", "files", "diff", "unavailable", "remarks")}
    return to_builtins(task) | beside


@click.command("show")
@click.argument("ids", nargs=-1, required=True, shell_complete=complete_tasks(include_done=True))
@click.option("--diff", is_flag=True, help="Add the changes of their commits.")
@project_option
@json_option
def show_tasks(ids: tuple[str, ...], diff: bool, project: str | None, as_json: bool) -> None:
    """Show tasks in full, with their notes and commits."""
    tasks = call(ListTasks, ids=ids, project=project).tasks
    noted = call(GetNotedWork, tasks=[task.id for task in tasks], project=project)
    pairs = list(zip(tasks, look_up(noted, caller(), files=True, diff=diff), strict=True))
    for task, evidence in pairs:
        task.branch = evidence.branch
        for note in task.notes:
            note.text = located(note.text, settings().home)
    if as_json:
        return show_json([_as_json(*pair) for pair in pairs])
    blocks = (
        "\n".join([*in_full(task), *_evidence_lines(task, evidence, wants_diff=diff)])
        for task, evidence in pairs
    )
    return show(["\n\n".join(blocks)])
