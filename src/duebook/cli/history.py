"""Commands for the history."""

import sys
from collections.abc import Iterator

import click

from duebook.book.core.projects import NO_PROJECT
from duebook.book.history.log import ListRevisions, Log, RevisionInfo
from duebook.book.history.undo import Undo, Undone
from duebook.calendars.accounts import forget_accounts
from duebook.cli.choices import complete_tasks
from duebook.cli.common import (
    call,
    in_terminal,
    json_option,
    now,
    painter,
    project_option,
    settings,
    show,
    show_json,
)
from duebook.cli.rendering import in_words
from duebook.common.errors import Code, Refusal
from duebook.common.text import plural, quote

CHANGES_SHOWN = 20


def _changes(revision: RevisionInfo, whole: bool = True) -> Iterator[str]:
    for change in revision.changes:
        if change.title:
            by_kind = {"task": change.id, "event": change.id, "decision": change.id}
            by_kind["note"] = f"note on {change.id}"
            name = by_kind.get(change.kind, change.kind)
            yield f"    {change.action} {name} {quote(change.title, 300)} {change.detail}".rstrip()
    if whole and 0 < len(revision.changes) < revision.size:
        yield f"    and {revision.size - len(revision.changes):,} more"


def _heading(revision: RevisionInfo) -> str:
    paint = painter()
    who = revision.author if revision.agent else f"{revision.author}, {revision.client}"
    who += f" [{revision.session}]" if revision.session else ""
    undone = f" (undone by {revision.undone_by})" if revision.undone_by else ""
    when = paint(in_words(revision.at, now().date()), dim=True)
    number = paint(str(revision.revision), fg="yellow")
    return f"{number}  {when}  {paint(who, bold=True)}: {revision.summary}{undone}"


def _lines(revisions: list[RevisionInfo], whole: bool = True) -> list[str]:
    return [line for each in revisions for line in (_heading(each), *_changes(each, whole))]


@click.command()
@click.argument("task", required=False, metavar="[ID]", shell_complete=complete_tasks())
@click.option(
    "--limit", type=click.IntRange(1), default=20, metavar="N", help="How many revisions."
)
@click.option("--full", is_flag=True, help=f"Every change of each, not the first {CHANGES_SHOWN}.")
@click.option("--checklists", is_flag=True, help="Each checklist tick too, as --json gives them.")
@click.option("--all-projects", is_flag=True, help="The whole book.")
@project_option
@json_option
def log(
    task: str | None,
    limit: int,
    full: bool,
    checklists: bool,
    all_projects: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Show who changed what, newest first, for everything or for one task."""
    found = call(
        ListRevisions,
        task=task,
        limit=limit,
        changes=10**9 if full else CHANGES_SHOWN,
        checklists=checklists or as_json,
        project=NO_PROJECT if all_projects else project,
    )
    if as_json:
        return show_json(found.revisions)
    lines = [*_lines(found.revisions, whole=not task), *_folded(found)]
    return show(lines or ["Nothing has been written yet."])


def _folded(found: Log) -> list[str]:
    if not found.folded:
        return []
    count = f"{'Over ' if found.more_folded else ''}{plural(found.folded, 'checklist tick')}"
    return [painter()(f"{count} not shown: duebook log --checklists", dim=True)]


def _ask_to_take_along(number: int, later: list[RevisionInfo], reason: str) -> None:
    """Name the revisions in the way, and go on only if the person at a terminal says so."""
    lines = _lines(later)
    if not (in_terminal() and sys.stdin.isatty()):
        way_out = f"To undo them all: duebook undo {number} --with-later"
        click.echo("\n".join([reason, *lines]), err=True)
        raise Refusal(Code.UNDO_CONFLICT, f"Nothing was undone. {way_out}")
    click.echo("\n".join([reason, *lines]))
    if not click.confirm("Undo them too?"):
        raise Refusal(Code.UNDO_CONFLICT, "Nothing was undone.")


def _undo(revision: int | None, project: str | None, with_later: bool) -> tuple[Undone, list[str]]:
    """Also gives the lines for the later revisions that went with it unasked."""
    later: list[RevisionInfo] = []
    while True:  # others may add to what is in the way while the person thinks
        try:
            numbers = [each.revision for each in later]
            result = call(Undo, revision=revision, with_later=numbers, project=project)
        except Refusal as refusal:
            if not (later := refusal.details.get("later", [])):
                raise
            revision = int(refusal.details["revision"])
            if not with_later:
                _ask_to_take_along(revision, later, str(refusal))
        else:
            forget_accounts(settings(), result.calendars_removed)
            return result, _lines(later) if with_later and result.later else []


@click.command()
@click.argument("revision", type=click.IntRange(1), required=False)
@click.option("--with-later", is_flag=True, help="Undo the later revisions in its way too.")
@project_option
@json_option
def undo(revision: int | None, with_later: bool, project: str | None, as_json: bool) -> None:
    """Reverse a revision: by default, your own latest change here.

    Where later work is in the way, it names that work and offers to undo it too. To redo, undo the
    undo by its number.
    """
    result, later_lines = _undo(revision, project, with_later)
    if as_json:
        return show_json(result)
    undone = result.undone
    lines = [f"Undid revision {undone.revision}, in which {undone.author} {undone.summary}:"]
    lines += _changes(undone)
    if result.later:
        count = plural(len(result.later), "later revision")
        lines += [f"Undid {count} with it{':' if later_lines else '.'}", *later_lines]
    lines += [f"Left as it is: {reason}." for reason in result.kept]
    return show([*lines, f"To redo: duebook undo {result.revision}"])
