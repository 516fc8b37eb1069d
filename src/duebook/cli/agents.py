"""The commands that show who is at work, and on what."""

import click

from duebook.book.agents.cards import AgentInfo, ListAgents
from duebook.book.agents.checklists import ListChecklists
from duebook.book.core.projects import NO_PROJECT
from duebook.cli.common import call, json_option, now, painter, project_option, show, show_json
from duebook.cli.rendering import checklist_lines, in_words
from duebook.common.caller import on_machine
from duebook.common.text import quote


def _card(agent: AgentInfo) -> list[str]:
    paint = painter()
    state = "at work" if agent.at_work else "idle"
    last = "last heard from" if agent.machine else "last call"
    facts = [
        "gone" if agent.lapsed else state,
        agent.project,
        agent.branch and f"branch {agent.branch}",
        f"{last} {in_words(agent.seen_at, now().date())}",
    ]
    name = on_machine(agent.name, agent.machine)
    heading = f"{paint(name, bold=True)}  {paint(', '.join(filter(None, facts)), dim=True)}"
    tasks = [f"  {task.id}  {task.text}" for task in agent.tasks]
    return [heading, *tasks, *checklist_lines(agent.todos)]


@click.command()
@click.option("--all-projects", is_flag=True, help="The whole book.")
@project_option
@json_option
def agents(all_projects: bool, project: str | None, as_json: bool) -> None:
    """Show each agent that holds a task or has an unfinished checklist."""
    found = call(ListAgents, project=NO_PROJECT if all_projects else project).agents
    if as_json:
        return show_json(found)
    lines = [line for agent in found for line in _card(agent)]
    return show(lines or ["No agent holds a task or has an unfinished checklist."])


@click.command()
@project_option
@json_option
def checklists(project: str | None, as_json: bool) -> None:
    """Show the agents' unfinished checklists of the past week."""
    found = call(ListChecklists, project=project).checklists
    if as_json:
        return show_json(found)
    paint, lines = painter(), list[str]()
    for each in found:
        task = f" on {each.task} {quote(each.task_text)}" if each.task else ""
        facts = f"{each.session}, {in_words(each.changed_at, now().date())}"
        if each.departed:
            facts += ", ended"
        lines.append(f"{paint(each.author + task, bold=True)}  {paint(facts, dim=True)}")
        lines += checklist_lines(each.todos)
    return show(lines or ["No agent has an unfinished checklist."])
