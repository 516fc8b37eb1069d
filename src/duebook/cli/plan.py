"""`duebook plan`: tasks from a conversation, reviewed in the terminal."""

import os
import sys
from pathlib import Path

import click

from duebook.book.core.command import BATCH_LIMIT
from duebook.book.tasks.changes.project_changes import ListProjects
from duebook.book.tasks.filing.add import AddTasks, Filed
from duebook.cli.common import call, json_option, project_option, settings, show, show_json
from duebook.cli.options import list_option
from duebook.cli.review import Review
from duebook.common.errors import Code, Refusal
from duebook.common.repository import host_name
from duebook.common.text import one_line, plural, quote
from duebook.drafting.conversation import Conversation
from duebook.drafting.draft import NOTHING_FOUND, Draft, draft_tasks
from duebook.drafting.reading import choose, read_bytes, read_path
from duebook.drafting.recent import recent_conversations
from duebook.formats.reading import FILE_LIMIT


@click.command()
@click.argument("file", required=False, type=click.Path(allow_dash=True, readable=False))
@list_option
@click.option("--create-list", is_flag=True, help="Create that list if there is none.")
@click.option("--yes", "-y", is_flag=True, help="Create the tasks without a review.")
@click.option("--dry-run", is_flag=True, help="Show the draft and create nothing.")
@click.option("--recent", is_flag=True, help="List this project's recent conversations.")
@click.option(
    "--conversation",
    "choice",
    metavar="NUMBER|TITLE",
    help="Which of the recent ones, or of those in an export.",
)
@click.option("--rules", is_flag=True, help="Draft by rules even if a model is set.")
@project_option
@json_option
def plan(
    file: str | None,
    list_name: str | None,
    create_list: bool,
    yes: bool,
    dry_run: bool,
    recent: bool,
    choice: str | None,
    rules: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Draft tasks from a conversation, review them, then create them.

    FILE is an agent's transcript, a ChatGPT or Claude export, or text; - is standard input.
    Without it, takes this project's latest Claude Code, Codex or Gemini CLI conversation.
    """
    if recent:
        _list_recent(as_json)
        return
    pasted = None
    if file == "-":
        pasted = sys.stdin.buffer.read(FILE_LIMIT + 1)
        conversation = read_bytes(pasted, choice)
    else:
        conversation = _read(file, choice)
    draft = _draft(conversation, pasted, by_rules=rules)
    if as_json and (dry_run or not yes):
        show_json(draft.tasks)
        return
    drafter = draft.model or "rules, on this machine"
    review = Review(draft.tasks, list_name, create_list)
    if not as_json:
        show([f"From {quote(conversation.title)} ({conversation.source}), drafted by {drafter}."])
        show(review.lines() if draft.tasks else [NOTHING_FOUND])
    if dry_run or not (draft.tasks or as_json):
        return
    if yes:
        _warn_of_unquoted(draft)
        filed = _create(review)
    else:
        if pasted and not sys.stdin.isatty():
            _reopen_terminal()
        filed = review.run(_create)
    if as_json:
        show_json(filed or {"ids": []})
    else:
        show([_created(filed)])


def _draft(conversation: Conversation, pasted: bytes | None, *, by_rules: bool) -> Draft:
    """Draft the tasks. If the model fails, pasted text is saved so that it is not lost."""
    try:
        draft = draft_tasks(conversation, None if by_rules else settings(), _progress)
    except Refusal as refusal:
        kept = f" Your text is in {_save_pasted(pasted)}." if pasted else ""
        raise Refusal(refusal.code, f"{refusal} --rules drafts without a model.{kept}") from None
    if draft.warning:
        click.echo(draft.warning, err=True)
    return draft


def _warn_of_unquoted(draft: Draft) -> None:
    if unquoted := [task for task in draft.tasks if not task.found]:
        left_out = plural(len(unquoted), "task")
        click.echo(f"Left out {left_out} whose quote is not in the conversation.", err=True)


def _create(review: Review) -> Filed | None:
    tasks = [
        {"text": task.text, "group": task.group, "description": task.description}
        for task in review.ticked()
    ]
    if not tasks:
        return None
    if len(tasks) > BATCH_LIMIT:
        raise Refusal(
            Code.TOO_MANY,
            f"A plan has at most {BATCH_LIMIT} tasks. Remove some in the review, or save it as a "
            "Markdown checklist for: duebook import",
        )
    return call(AddTasks, tasks=tasks, list=review.list_name, create_list=review.create_list)


def _created(filed: Filed | None) -> str:
    if filed is None:
        return "Nothing was created."
    ids = f"{filed.ids[0]}-{filed.ids[-1]}" if len(filed.ids) > 1 else filed.ids[0]
    where = quote(filed.list_name)
    if filed.created:
        where += " (list created)"
    return f"Created {plural(len(filed.ids), 'task')} in {where}: {ids}."


def _read(file: str | None, choice: str | None) -> Conversation:
    if file:
        return read_path(Path(file), choice)
    found = recent_conversations(_folder(), 10 if choice else 1)
    if not found:
        raise Refusal(
            Code.NO_CONVERSATION,
            "No Claude Code, Codex or Gemini CLI conversation was found for this project. "
            "Give a file, or paste the text into: duebook plan -",
        )
    index = choose([recent.title for recent in found], choice)
    return read_path(Path(found[index].path))


def _list_recent(as_json: bool) -> None:
    found = recent_conversations(_folder())
    if as_json:
        show_json(found)
        return
    lines = [
        f"{number:2}  {each.changed.astimezone():%Y-%m-%d %H:%M}  {each.source:11}  {each.title}"
        for number, each in enumerate(found, 1)
    ]
    show(lines or ["No conversation was found for this project."])


def _folder() -> Path:
    """Where the project is checked out: here, unless another one is named."""
    context = click.get_current_context()
    named = context.params["project"] or context.find_root().params["project"]
    if not named:
        return Path.cwd()
    for project in call(ListProjects).projects:
        if project.current and project.folder:
            return Path(project.folder.removeprefix(f"{host_name()}:"))
    return Path(named) if Path(named).is_dir() else Path.cwd()


def _progress(part: int, parts: int) -> None:
    if parts > 1 or sys.stderr.isatty():
        click.echo(f"Asking the model: part {part} of {parts}", err=True)


def _save_pasted(pasted: bytes) -> str:
    path = settings().home / "pasted-conversation.txt"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_bytes(pasted)
    return one_line(str(path))


def _reopen_terminal() -> None:
    """Read the review's answers from the terminal, as the conversation used up standard input."""
    if not sys.stdout.isatty():
        raise Refusal(
            Code.NO_TERMINAL, "Nothing was created: a review needs a terminal. Add --yes."
        )
    sys.stdin = Path("CON" if os.name == "nt" else "/dev/tty").open(encoding="utf-8")  # noqa: SIM115
