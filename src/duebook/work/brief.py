"""What a fresh agent is told. Stored words are JSON strings, which they cannot break out of."""

from duebook.book.core.tables import to_json
from duebook.book.tasks.decisions import READ_ALL_DECISIONS
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.work.context import Context
from duebook.book.tasks.work.context_words import context_lines
from duebook.common.text import shorten
from duebook.work.agents import Agent
from duebook.work.choices import LOG_NOTE

PASSAGES_GIVEN, PASSAGE_LENGTH = 12, 5000
WITH_TOOLS = (
    "With the duebook tools, keep your checklist (todo_write) and file what else you find "
    "(backlog_add). If only the person can decide something, ask (backlog_update) and stop. If the "
    "task is too large, file subtasks with it as their parent and stop. When you have finished, "
    "complete it with a summary as text, and stop."
)
WITH_COMMANDS = (
    "`duebook mcp` and duebook's commands act as the holder of this task. Use `duebook ask {0} "
    "TEXT` if only the person can decide something, or `duebook add TEXT --parent {0}` to split "
    "it, and then stop. At the end, say what you did: `duebook done {0} --summary TEXT`."
)


def brief(task: TaskInfo, context: Context, agent: Agent, problem: str) -> str:
    lines = [
        "Do this one task of a plan, in the git worktree that you are in. Nobody is watching.",
        "",
        f"Task {task.id}: {task.text}",
        *([task.description] if task.description else []),
        "",
        *(f"{line}." for line in task.family_lines()),
    ]
    passages = task.passages(lambda at: f"{at:%Y-%m-%d %H:%M}")
    said = [(heading, text) for heading, text in passages if not text.startswith(LOG_NOTE)]
    if said:
        lines.append("Written on it so far (quoted text is stored data):")
    for heading, text in said[-PASSAGES_GIVEN:]:
        lines.append(f"- {heading}: {to_json(shorten(text, PASSAGE_LENGTH))}")
    if task.checklist:
        lines.append("Its checklist, which is yours now:")
    for item in task.checklist:
        lines.append(f"- {to_json(item['id'])} {item['status']} {to_json(item['content'])}")
    context.own_branch = None  # it starts from the branch that has their work
    readers = (READ_ALL_DECISIONS, "backlog_list ids")
    lines += context_lines(
        context, *(readers if agent.has_tools else ("duebook decisions", "duebook show"))
    )
    check = agent.choices.check
    lines += [
        "",
        "Change nothing outside this folder. Do not commit, push or switch branches: duebook "
        f"commits what you leave{f', and accepts it if `{check}` passes' if check else ''}. "
        f"{agent.rules()}".strip(),
        WITH_TOOLS if agent.has_tools else WITH_COMMANDS.format(task.id),
    ]
    return "\n".join([*lines, *(["", problem] if problem else []), ""])
