"""A list as a picture: its steps, the links between its tasks, and its longest open chain."""

from collections import defaultdict

from msgspec import Struct

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import OPEN, Task, TaskList
from duebook.book.core.steps import START_OF_STEP, progress_of, steps_starting_at
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.queries.chain import longest_chain
from duebook.book.tasks.state import Sql
from duebook.book.tasks.work.next_task import work_lists
from duebook.common.caller import TODO_READ


class Link(Struct):
    """`target` waits for `source`."""

    source: str
    target: str
    is_subtask: bool = False
    """`source` is a subtask of `target`."""


class LeftOut(Struct):
    """What is past the limits. Completed tasks go first, all together, then the last open ones."""

    done: int
    open: int
    links: int


class DrawnStep(Struct):
    name: str
    tasks: list[TaskInfo]
    done: int
    total: int
    """Both count the step's tasks whether they are drawn or not."""


class Picture(Result):
    sections: list[DrawnStep]
    links: list[Link]
    chain: list[str]
    """The longest open chain of the whole list, whatever is drawn of it."""
    left_out: LeftOut
    steps_in_order: bool


def picture_of(
    tx: Transaction, task_list: TaskList, only: Sql, limit: int, link_limit: int
) -> Picture:
    """Of the tasks that meet the condition `only`."""
    matching = Sql(f"list_id = ? AND {only.text}", (task_list.id, *only.values))
    done, still_open = (_count(tx, matching, each) for each in ("done AND NOT archived", OPEN))
    draws_done = done + still_open <= limit or not still_open
    rows = tx.db.rows(
        f"SELECT id, {START_OF_STEP} AS step_start FROM tasks WHERE {matching.text} "
        f"AND {'NOT archived' if draws_done else OPEN} ORDER BY position LIMIT ?",
        *(*matching.values, limit),
    )
    step_starts: dict[int, str] = dict(rows)
    stored = sorted(tx.among(Task, step_starts), key=lambda task: task.position)
    tasks = describe_tasks(tx, stored, full=False)
    steps = _empty_steps(tx, task_list, set(step_starts.values()))
    for task, info in zip(stored, tasks, strict=True):
        steps[step_starts[task.id]].tasks.append(info)
    links = _links(tasks)
    done_drawn = sum(task.done for task in tasks)
    return Picture(
        sections=list(steps.values()),
        links=links[:link_limit],
        chain=[f"{Task.prefix}{task_id}" for task_id in longest_chain(tx, task_list)],
        left_out=LeftOut(
            done=done - done_drawn,
            open=still_open - (len(tasks) - done_drawn),
            links=len(links[link_limit:]),
        ),
        steps_in_order=task_list.steps_in_order,
    )


def _empty_steps(tx: Transaction, task_list: TaskList, starts: set[str]) -> dict[str, DrawnStep]:
    steps = steps_starting_at(tx, task_list.id, starts)
    return {
        step.start: DrawnStep(step.name, [], done, done + still_open)
        for step, (done, still_open) in zip(steps, progress_of(tx, task_list, steps), strict=True)
    }


def _count(tx: Transaction, matching: Sql, status: str) -> int:
    query = f"SELECT count(*) FROM tasks WHERE {matching.text} AND {status}"
    return tx.db.value(query, *matching.values)


def _links(tasks: list[TaskInfo]) -> list[Link]:
    """Those among these tasks, in the order that the work goes.

    What a parent waits for holds back its subtasks, so it leads to the first of those.
    """
    drawn = {task.id for task in tasks}
    subtasks: defaultdict[str | None, list[TaskInfo]] = defaultdict(list)
    for task in tasks:
        subtasks[task.parent].append(task)
    links: dict[tuple[str, str], Link] = {}
    for task in tasks:
        own = subtasks[task.id]
        own_ids = {subtask.id for subtask in own}
        first = [subtask for subtask in own if own_ids.isdisjoint(subtask.after)]
        for source in filter(drawn.__contains__, task.after):
            for target in first or [task]:
                links[source, target.id] = Link(source, target.id)
        if task.parent and task.parent in drawn:
            links[task.id, task.parent] = Link(task.id, task.parent, is_subtask=True)
    return list(links.values())


class Plan(Struct):
    project: str | None
    name: str
    picture: Picture


class Plans(Result):
    plans: list[Plan]


class ListPlans(Command[Plans]):
    """The pictures of the project's lists that have open tasks, and steps or links to draw."""

    access = needs(TODO_READ)

    limit: int
    link_limit: int

    def apply(self, tx: Transaction) -> Plans:
        plans: list[Plan] = []
        for each in work_lists(tx):
            if not each.open_count:
                continue
            picture = picture_of(tx, each, Sql("TRUE"), self.limit, self.link_limit)
            if picture.links or any(section.name for section in picture.sections):
                project = tx.visible.project_name(each.project_id)
                plans.append(Plan(project, tx.visible.label(each), picture))
        return Plans(plans)
