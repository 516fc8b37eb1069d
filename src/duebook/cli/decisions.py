"""`duebook decisions`."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from duebook.book.tasks.changes.update import SaveTasks
from duebook.book.tasks.decisions import DecisionInfo, ListDecisions
from duebook.cli.common import (
    call,
    json_option,
    now,
    painter,
    project_option,
    report,
    show,
    show_json,
)
from duebook.cli.options import change_options, words
from duebook.cli.rendering import in_words


def decision_lines(found: Sequence[DecisionInfo], here: str | None) -> Iterator[str]:
    paint, today = painter(), now().date()
    width = max((len(each.id) for each in found), default=0)
    for each in found:
        facts = [each.project] if each.project and each.project != here else []
        facts.append(f"{each.author}, {in_words(each.at, today)}")
        about = paint(f"({'; '.join(facts)})", dim=True)
        yield f"{paint(each.id.ljust(width), dim=True)}  {each.text}  {about}"


@click.group(invoke_without_command=True)
@project_option
@json_option
@click.pass_context
def decisions(context: click.Context, project: str | None, as_json: bool) -> None:
    """Show the decisions that every task must respect."""
    if context.invoked_subcommand:
        return None
    found = call(ListDecisions, project=project)
    if as_json:
        return show_json(found.decisions)
    lines = list(decision_lines(found.decisions, found.project))
    return show(lines or ['No decisions. Try: duebook decisions add "Dates are stored in UTC"'])


def _change(ops: list[dict[str, str]], as_json: bool, **options: Any) -> None:
    report(call(SaveTasks, ops=ops, **options), as_json)


@decisions.command("add")
@words
@change_options
def add_decision(words: tuple[str, ...], **options: Any) -> None:
    """Store a decision. Agents are given it when they start, and with a claim."""
    _change([{"op": "remember", "text": " ".join(words)}], **options)


@decisions.command("edit")
@click.argument("decision_id", metavar="ID")
@words
@change_options
def edit_decision(decision_id: str, words: tuple[str, ...], **options: Any) -> None:
    """Reword a decision."""
    _change([{"op": "decision.edit", "id": decision_id, "text": " ".join(words)}], **options)


@decisions.command("remove")
@click.argument("ids", nargs=-1, required=True)
@change_options
def remove_decisions(ids: tuple[str, ...], **options: Any) -> None:
    """Remove decisions. `duebook undo` brings them back."""
    _change([{"op": "forget", "text": each} for each in ids], **options)
