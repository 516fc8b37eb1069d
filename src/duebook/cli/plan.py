"""`duebook plan`: tasks from a conversation, reviewed in the terminal."""

import os
import signal
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import click

from duebook.book.core.command import BATCH_LIMIT, Batch
from duebook.book.tasks.changes.project_changes import ListProjects
from duebook.book.tasks.changes.update import UpdateTasks
from duebook.book.tasks.filing.add import AddTasks, Filed
from duebook.cli.common import (
    book,
    call,
    caller,
    in_terminal,
    json_option,
    named_project,
    project_option,
    settings,
    show,
    show_json,
)
from duebook.cli.options import list_option
from duebook.cli.review import Review
from duebook.clients.headless import installed_clients
from duebook.common.errors import Code, Refusal
from duebook.common.files import write_private
from duebook.common.repository import host_name
from duebook.common.text import one_line, plural, quote
from duebook.drafting.conversation import Conversation
from duebook.drafting.draft import NOTHING_FOUND, Draft, draft_tasks
from duebook.drafting.drafters import (
    DRAFTERS,
    RULES,
    available_drafters,
    chosen_drafter,
    model_for,
    remember_drafter,
)
from duebook.drafting.reading import choose, read_bytes, read_path
from duebook.drafting.recent import recent_conversations
from duebook.drafting.retries import Retries
from duebook.formats.reading import FILE_LIMIT

KEPT_TEXT = "pasted-conversation.txt"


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
@click.option(
    "--with",
    "drafter",
    type=click.Choice(DRAFTERS),
    help="Who drafts, this once: a client of yours, the model that is set, or the offline rules.",
)
@click.option("--rules", is_flag=True, help="The same as --with rules.")
@click.option("--choose", "chooses", is_flag=True, help="Choose anew who drafts from now on.")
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
    drafter: str | None,
    rules: bool,
    chooses: bool,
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
    pasted = sys.stdin.buffer.read(FILE_LIMIT + 1) if file == "-" else None
    conversation = _read(file, choice) if pasted is None else read_bytes(pasted, choice)
    is_interactive = not (yes or as_json) and _has_terminal(reopen=pasted is not None)
    retries = Retries(conversation, settings().home, lambda find: book().run(find, caller()))
    try:
        if chooses or not (drafter or rules):
            drafter = _choose(conversation, is_interactive, anew=chooses)
        draft = _draft(conversation, RULES if rules else drafter, retries)
    except Refusal as refusal:
        advice = f"--rules drafts without a model.{_keep(pasted)}"
        raise Refusal(refusal.code, f"Nothing was drafted: {refusal}\n{advice}") from None
    except (KeyboardInterrupt, click.Abort):
        click.echo(_keep(pasted), err=True)
        raise
    review = Review(draft, list_name, create_list)
    if not as_json:
        _show_draft(conversation, review)
    _warn(draft, pasted)
    filed = None
    if as_json and (dry_run or not yes):
        show_json(review.items)
    elif as_json:
        filed = _create_unreviewed(review)
        show_json(filed or {"ids": []})
    elif review.items and not dry_run:
        if pasted and not (yes or is_interactive):
            raise Refusal(
                Code.NO_TERMINAL, "Nothing was created: a review needs a terminal. Add --yes."
            )
        filed = _create_unreviewed(review) if yes else review.run(_create)
        show([_created(filed)])
    if draft.is_whole and (filed or (yes and not dry_run)):
        retries.forget()
        _erase_kept(file, pasted)
    if draft.unfinished:
        sys.exit(1)


def _choose(conversation: Conversation, is_interactive: bool, *, anew: bool) -> str | None:
    """Ask who drafts, if the person has not said and there is a choice."""
    if anew and not is_interactive:
        raise Refusal(Code.NO_TERMINAL, "--choose needs a terminal. Use --with.")
    if not is_interactive or not (anew or (conversation.turns and not chosen_drafter(settings()))):
        return None
    drafters = available_drafters(settings(), conversation.source)
    if len(drafters) == 1 and not anew:
        return None
    click.echo("Who drafts the tasks? A model is sent the conversation, and nothing of your book.")
    for number, each in enumerate(drafters, 1):
        click.echo(f"{number:3}  {one_line(each.title)}: {one_line(each.destination())}")
    key = drafters[click.prompt("Number", 1, type=click.IntRange(1, len(drafters))) - 1].key
    remember_drafter(settings(), key)
    if chosen_drafter(settings()) == key:
        click.echo("Remembered. To change it: duebook plan --choose")
    else:
        click.echo("Remembered, but DUEBOOK_DRAFTER or DUEBOOK_MODEL_URL overrides it while set.")
    return key


def _draft(conversation: Conversation, drafter: str | None, retries: Retries) -> Draft:
    model = model_for(drafter, settings())
    # As with Ctrl+C, the client must end too, and its copy of the text go. `nohup` is respected.
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)

    @cache  # each part is announced once
    def progress(part: int, parts: int) -> None:
        if model and (parts > 1 or sys.stderr.isatty()):
            click.echo(f"Asking {model.label}: part {part} of {parts}", err=True)

    return draft_tasks(conversation, model, progress, retries=retries)


def _show_draft(conversation: Conversation, review: Review) -> None:
    by = review.draft.model or "rules, on this machine"
    show([f"From {quote(conversation.title)} ({conversation.source}), drafted by {by}."])
    show([NOTHING_FOUND] if review.draft.is_whole and not review.items else review.lines())


def _warn(draft: Draft, pasted: bytes | None) -> None:
    if draft.warning:
        click.echo(draft.warning, err=True)
    if draft.needs_model:
        clients = "|".join(installed_clients()) or "CLIENT"
        click.echo(
            "A model is needed: the rules cannot read speech, long prose or this language, apart "
            f"from a to-do list in it. Use --with {clients}, or set DUEBOOK_MODEL_URL."
            f"{_keep(pasted)}",
            err=True,
        )
    if stop := draft.unfinished:
        click.echo(
            f"Only {stop.done} of {stop.parts} parts were drafted: {stop.message}\n"
            f"Another try goes on from part {stop.done + 1}.{_keep(pasted)}",
            err=True,
        )


def _create_unreviewed(review: Review) -> Filed | Batch | None:
    if unquoted := [item for item in review.items if not item.found]:
        noun = "item" if any(item.is_decision for item in unquoted) else "task"
        left_out = plural(len(unquoted), noun)
        click.echo(f"Left out {left_out} whose quote is not in the conversation.", err=True)
    return _create(review)


def _create(review: Review) -> Filed | Batch | None:
    plan = review.draft.plan_of(review.ticked())
    if len(plan["tasks"]) > BATCH_LIMIT:
        raise Refusal(
            Code.TOO_MANY,
            f"A plan has at most {BATCH_LIMIT} tasks. Remove some in the review, or save it as a "
            "Markdown checklist for: duebook import",
        )
    if plan["tasks"]:
        return call(AddTasks, **plan, list=review.list_name, create_list=review.create_list)
    ops = [{"op": "remember", "text": text} for text in plan["decisions"]]
    return call(UpdateTasks, ops=ops) if ops else None


def _created(filed: Filed | Batch | None) -> str:
    if filed is None:
        return "Nothing was created."
    if isinstance(filed, Batch):
        return "\n".join(each.message[0].upper() + each.message[1:] for each in filed.outcomes)
    ids = f"{filed.ids[0]}-{filed.ids[-1]}" if len(filed.ids) > 1 else filed.ids[0]
    where = quote(filed.list_name)
    if filed.created:
        where += " (list created)"
    created = f"Created {plural(len(filed.ids), 'task')} in {where}: {ids}."
    return "\n".join([created, *filed.remarks()])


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
    named = named_project()
    if not named:
        return Path.cwd()
    for project in call(ListProjects).projects:
        if project.current and project.folder:
            return Path(project.folder.removeprefix(f"{host_name()}:"))
    return Path(named) if Path(named).is_dir() else Path.cwd()


def _keep(pasted: bytes | None) -> str:
    """Save pasted text, so that another try needs no other paste, and say where."""
    if not pasted:
        return ""
    path = settings().home / KEPT_TEXT
    try:
        write_private(path, pasted)
    except OSError as error:
        return f" Your text could not be kept in {one_line(str(path))}: {error.strerror}."
    return f" Your text is in {one_line(str(path))}."


def _erase_kept(file: str | None, pasted: bytes | None) -> None:
    """Erase the saved text, if it is what has now been filed."""
    path = settings().home / KEPT_TEXT
    with suppress(OSError):
        if file and (path.read_bytes() == pasted if file == "-" else path.samefile(file)):
            path.unlink()


def _has_terminal(*, reopen: bool) -> bool:
    """With `reopen`, answers come from the terminal, as the conversation used up standard input."""
    if reopen and in_terminal() and not sys.stdin.isatty():
        with suppress(OSError):
            sys.stdin = Path("CON" if os.name == "nt" else "/dev/tty").open(encoding="utf-8")  # noqa: SIM115
    return in_terminal() and sys.stdin.isatty()
