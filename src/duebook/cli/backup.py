"""The backup commands."""

from pathlib import Path

import click

from duebook.backups import Backups
from duebook.cli.common import book, caller, json_option, settings, show, show_json
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line


def backups() -> Backups:
    return Backups(book(), caller(), settings().home)


@click.group(invoke_without_command=True)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write it here, where it does not age out. A name in .json gets the JSON export.",
)
@json_option
@click.pass_context
def backup(context: click.Context, output: Path | None, as_json: bool) -> None:
    """Back up the whole book now, or list or restore its backups."""
    if context.invoked_subcommand:
        if output or as_json:
            raise click.UsageError(f"Put options after `{context.invoked_subcommand}`.")
        return
    made = backups().make(output)
    if as_json:
        show_json(made)
    else:
        show([f"Backed up to {one_line(made.path)}"])


@backup.command("list")
@json_option
def list_backups(as_json: bool) -> None:
    """List the backups, newest first."""
    found = backups().all()
    if as_json:
        show_json(found)
        return
    lines = [f"{each.at:%Y-%m-%d %H:%M}  {each.reason:14}  {each.path}" for each in found]
    show(lines or ["No backup yet. Make one with `duebook backup`."])


@backup.command("restore")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--db", metavar="FILE|URL", help="The book to replace, as for `duebook --db`.")
@json_option
@click.pass_context
def restore_backup(
    context: click.Context, file: Path, yes: bool, db: str | None, as_json: bool
) -> None:
    """Replace the whole book with a snapshot or a JSON export, after saving it.

    Agents and the server may go on running.
    """
    if db:
        context.find_root().params["db"] = db
    restored = backups().restore(file, confirm=None if yes else lambda: _ask(file))
    if as_json:
        show_json(restored)
    else:
        show(restored.sentences())


def _ask(file: Path) -> None:
    question = f"Replace the whole book with {one_line(str(file))}? What it holds is saved first."
    try:
        is_confirmed = click.confirm(question, err=True)
    except click.Abort:
        is_confirmed = False
    if not is_confirmed:
        raise Refusal(Code.CANCELLED, "Answer yes, or add --yes.")
