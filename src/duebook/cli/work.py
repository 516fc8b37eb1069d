"""`duebook work`: agents do a list's tasks, and what passes the check is merged into one branch."""

import gc
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
from msgspec import structs

from duebook.book.sharing.shares import GetShare
from duebook.book.tasks.queries.report import GetReport
from duebook.cli.choices import complete_lists
from duebook.cli.common import (
    book,
    caller,
    named_project,
    now,
    project_option,
    settings,
)
from duebook.clients.headless import HEADLESS
from duebook.common.caller import Caller
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, paragraphs, plural, quote
from duebook.work.choices import TASK_LIMIT, TRIES, Choices, folder_for, remembered

if TYPE_CHECKING:
    from duebook.work.plan import Plan
    from duebook.work.run import Run

INTERRUPTED = 130


@click.command()
@click.option(
    "--list", "list_name", metavar="NAME", shell_complete=complete_lists, help="The plan."
)
@click.option("--with", "client", type=click.Choice(list(HEADLESS)), help="The agents' client.")
@click.option("--command", metavar="CMD", help="Or any program. It reads the brief as its input.")
@click.option("--model", metavar="NAME", help="The model, if not the client's own choice.")
@click.option("--check", metavar="CMD", help="Work is accepted only if this passes. '' for none.")
@click.option("--setup", metavar="CMD", help="Run once in each new worktree, such as 'npm ci'.")
@click.option(
    "--allow", metavar="CMD", multiple=True, help="A command for Gemini or opencode. Repeat it."
)
@click.option(
    "--without",
    metavar="ID",
    multiple=True,
    help="Run what waited for this task, though its commits are not here. Repeat it.",
)
@click.option("--agents", type=click.IntRange(1, 32), metavar="N", help="At once. At first 1.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, 1440, min_open=True),
    metavar="N",
    help="For a task's agents in all, and for each check. At first 30.",
)
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=TASK_LIMIT,
    metavar="N",
    help=f"Start at most this many tasks. By default {TASK_LIMIT}.",
)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@project_option
def work(list_name: str | None, limit: int, yes: bool, project: str | None, **given: Any) -> None:
    """Have agents do a list's tasks, and collect what passes the check on one branch.

    Each task gets a fresh agent in a git worktree of its own. Your checkout is never touched. All
    but --limit and --yes are remembered for this repository.
    """
    from duebook.background.scheduler import running
    from duebook.work.plan import Plan
    from duebook.work.run import Run

    person = caller()
    person = structs.replace(person, project=project or named_project() or person.project)
    if person.task:
        raise Refusal(Code.SCOPE_DENIED, "An agent of duebook work cannot start another run.")
    if person.repository is None:
        raise Refusal(Code.NO_REPOSITORY, "This is not a git repository. Run it inside one.")
    folder = folder_for(settings().home, person.repository)
    choices = _chosen(remembered(folder), **given)
    _sync_first(person)
    plan = Plan(book(), settings(), person, person.repository, folder, choices, list_name)
    with plan.programs.alone():
        plan.forget_old_logs()
        found = plan.read()
        ready = (task for task in found.tasks if task.state == "ready" and plan.agent_for(task))
        if not (found.closed or any(not plan.is_held_up(found, task) for task in ready)):
            _print(f"Nothing in {quote(found.name)} is ready for an agent.", *_leftover_lines(plan))
            return _print(*_merge_lines(plan))
        for agent in plan.agents.values():
            agent.check_ready()
        _print(*_proposal(plan, limit))
        _confirm(yes)
        since, run = now().isoformat(timespec="milliseconds"), Run(plan, limit)
        gc.freeze()
        gc.enable()  # a run lasts for hours
        with running(book(), settings()):
            run.run()
    _report(run, since)
    sys.exit(INTERRUPTED if plan.is_stopping else int(run.has_failed))


def _chosen(choices: Choices, model: str | None, **given: Any) -> Choices:
    if given["client"] and given["command"]:
        raise click.UsageError("Give --with or --command, not both.")
    if given["client"] or given["command"]:
        choices.client = choices.command = ""
    for name in ("allow", "without"):
        given[name] = [each for each in given[name] if each.strip()] if given[name] else None
    choices = structs.replace(choices, **{name: v for name, v in given.items() if v is not None})
    if not (choices.client in HEADLESS or choices.command.strip()):
        raise click.UsageError(f"Say who does the work: --with {'|'.join(HEADLESS)}, or --command.")
    if not (choices.minutes > 0 and choices.agents > 0):  # also where it is not a number
        raise click.UsageError("--minutes and --agents take a number above 0.")
    if model is not None:
        choices.models[choices.client] = model
    return choices


def _sync_first(person: Caller) -> None:
    """An answer, an approval or a claim may be waiting on the shared branch."""
    from duebook.jobs import turn
    from duebook.sync.job import jobs

    shared = book().run(GetShare(), person).shared
    for job in jobs(book(), settings()):
        if shared and job.key == shared.share.job_key:
            try:
                with turn(book(), job.key):
                    job.run()
            except Refusal as refusal:
                _print(f"The sync failed, so this may lack what others have done. {refusal}")


def _print(*lines: str) -> None:
    for line in lines:
        click.echo(paragraphs(line[:40_000], "line"))


def _proposal(plan: "Plan", limit: int) -> Iterator[str]:
    choices, shown = plan.choices, plan.shown
    yield f"From {quote(shown.name)}, each task once it is ready:"
    for task in shown.tasks:
        facts = [] if task.state == "ready" else [task.state]
        if task.assignee:
            facts = [
                f"{'with' if plan.agent_for(task) else 'not run: for'} {task.assignee}",
                *facts,
            ]
        if lacking := plan.lacks(shown, task):
            how = "not run: it needs" if plan.is_held_up(shown, task) else "without"
            facts.append(f"{how} the work of {join_limited(lacking, 5)}, done elsewhere")
        yield f"  {task.id}  {task.text}" + (f"  ({', '.join(facts)})" if facts else "")
        if task.description:
            yield f"      {quote(task.description, 200)}"
    for task in plan.approved:
        yield f"  {task.id}  {task.text}  (approved: to be merged)"
    yield ""
    rows = [("Agent", agent.permissions()) for agent in plan.agents.values()]
    rows += [("Set-up", choices.setup)] if choices.setup else []
    check = f"{choices.check}\nIt runs the agents' code with all your rights."
    rows += [
        ("Check", check if choices.check else "None, so any change is accepted. Give --check."),
        (
            "Limits",
            f"{plural(choices.agents, 'agent')} at once and {plural(limit, 'task')} in all. "
            f"A task has {TRIES} tries and {choices.minutes:g} minutes.",
        ),
        (
            "Branch",
            f"{plan.branch}, {plan.start.in_words}.\nWhat you have not committed is not in it.",
        ),
    ]
    rows += [("Review", "Work is merged once you have approved it.")] if shown.review else []
    yield from (f"{name:8}{text}".replace("\n", f"\n{'':8}") for name, text in rows)
    yield ""


def _confirm(yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Refusal(Code.NO_TERMINAL, "There is no terminal to ask on. To start, add --yes.")
    if not click.confirm("Start?", err=True):
        raise Refusal(Code.CANCELLED, "Nothing was started.")


def _report(run: "Run", since: str) -> None:
    from duebook.reports import make_report

    plan = run.plan
    if run.started:
        _print("", *make_report(book(), GetReport(since), plan.person).markdown.split("\n"))
    _print("", *_leftover_lines(plan))
    if plan.is_stopping or run.is_halted:
        _print("The run was stopped. Run `duebook work` again to go on from here.")
    elif run.started >= run.limit and plan.read().tasks:
        _print(f"The limit of {plural(run.limit, 'task')} was reached.")
    _print(*_merge_lines(plan))


def _leftover_lines(plan: "Plan") -> Iterator[str]:
    found = plan.read()
    by_reason: dict[str, list[str]] = {}
    for task in found.tasks:
        reason = {
            "review": "To approve or reject, and then run this again",
            "question": "To answer, and then run this again",
            "claimed": "Held by others",
            "later": "Put off",
            "waiting": "Waiting for other tasks",
        }.get(task.state, "Still to do" if plan.agent_for(task) else "Assigned to others")
        if task.state == "ready" and plan.agent_for(task) and plan.is_held_up(found, task):
            reason = _how_to_get(plan, plan.lacks(found, task))
        if task.id in found.unshown:
            reason = "Not run, since they came or changed after the start"
        by_reason.setdefault(reason, []).append(task.id)
    yield from (f"{reason}: {join_limited(ids, 20)}." for reason, ids in by_reason.items())


def _how_to_get(plan: "Plan", lacking: list[str]) -> str:
    """A run starts from HEAD only once the plan's branch is merged too."""
    also = f" and {plan.branch}" if _merge_lines(plan) else ""
    return (
        f"The work of {join_limited(lacking, 5)} was done on another machine or list. Merge it"
        f"{also} into your HEAD, or add --without {lacking[0]}. Not run until then"
    )


def _merge_lines(plan: "Plan") -> list[str]:
    if not plan.clone.count(f"refs/heads/{plan.branch}", f"^{plan.clone.head}"):
        return []
    return ["To take the finished work:", f"  git merge {plan.branch}"]
