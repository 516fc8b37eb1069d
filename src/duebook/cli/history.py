"""Commands for the history."""

from collections.abc import Iterator

import click

from duebook.book.core.projects import NO_PROJECT
from duebook.book.history.log import ListRevisions, RevisionInfo
from duebook.book.history.undo import Undo
from duebook.cli.common import call, json_option, now, painter, project_option, show, show_json
from duebook.cli.completion import complete_tasks
from duebook.cli.rendering import in_words
from duebook.common.text import quote

CHANGES_SHOWN = 20


def _changes(revision: RevisionInfo, whole: bool = True) -> Iterator[str]:
    for change in revision.changes:
        if change.title:
            by_kind = {"task": change.id, "event": change.id, "note": f"note on {change.id}"}
            name = by_kind.get(change.kind, change.kind)
            yield f"    {change.action} {name} {quote(change.title, 300)} {change.detail}".rstrip()
    if whole and revision.size > len(revision.changes):
        yield f"    and {revision.size - len(revision.changes):,} more"


def _heading(revision: RevisionInfo) -> str:
    paint = painter()
    who = revision.author if revision.agent else f"{revision.author}, {revision.client}"
    who += f" [{revision.session}]" if revision.session else ""
    undone = f" (undone by {revision.undone_by})" if revision.undone_by else ""
    when = paint(in_words(revision.at, now().date()), dim=True)
    number = paint(str(revision.revision), fg="yellow")
    return f"{number}  {when}  {paint(who, bold=True)}: {revision.summary}{undone}"


@click.command()
@click.argument("task", required=False, metavar="[ID]", shell_complete=complete_tasks())
@click.option(
    "--limit", type=click.IntRange(1), default=20, metavar="N", help="How many revisions."
)
@click.option("--full", is_flag=True, help=f"Every change of each, not the first {CHANGES_SHOWN}.")
@click.option("--all-projects", is_flag=True, help="The whole book.")
@project_option
@json_option
def log(
    task: str | None, limit: int, full: bool, all_projects: bool, project: str | None, as_json: bool
) -> None:
    """Show who changed what, newest first, for everything or for one task."""
    revisions = call(
        ListRevisions,
        task=task,
        limit=limit,
        changes=10**9 if full else CHANGES_SHOWN,
        project=NO_PROJECT if all_projects else project,
    ).revisions
    if as_json:
        return show_json(revisions)
    lines = [line for each in revisions for line in (_heading(each), *_changes(each, not task))]
    return show(lines or ["Nothing has been written yet."])


@click.command()
@click.argument("revision", type=click.IntRange(1), required=False)
@project_option
@json_option
def undo(revision: int | None, project: str | None, as_json: bool) -> None:
    """Reverse a revision: by default, your own latest change here.

    It is refused where it would destroy later work. To redo, undo the undo by its number.
    """
    result = call(Undo, revision=revision, project=project)
    if as_json:
        return show_json(result)
    undone = result.undone
    return show(
        [
            f"Undid revision {undone.revision}, in which {undone.author} {undone.summary}:",
            *_changes(undone),
            *(f"Left as it is: {reason}." for reason in result.kept),
            f"To redo: duebook undo {result.revision}",
        ]
    )
