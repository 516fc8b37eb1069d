"""Matching the turns of a repeating task that was completed both here and in its source."""

from duebook.book.core.records import Task
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.identities import Found
from duebook.book.transfer.task_index import TaskIndex


def _turn(task: Task) -> tuple[str, str]:
    """The day alone, since not every tracker keeps a time on the wall clock."""
    return task.text, (task.due or task.start or "")[:10]


def match_turns(index: TaskIndex, found: dict[int, Found], drafts: dict[int, Draft]) -> None:
    """Each side has filed the next turn by itself. The two are one task, known by text and date."""
    if not any(drafts[place].task.recurrence for place in found):
        return
    repeating = index.repeating()
    ids = {task.id for task in repeating}
    by_turn = {_turn(task): task for task in repeating}
    moving = {
        place: turn
        for place, each in found.items()
        if (turn := by_turn.get(_turn(drafts[place].task)))
        and (each.is_new or (each.task and each.task.done and each.task.id in ids))
    }
    taken = {each.task.id for place, each in found.items() if each.task and place not in moving}
    # Those that have their own turn already keep it.
    for place in sorted(moving, key=lambda place: found[place].task != moving[place]):
        if (turn := moving[place]).id not in taken:
            found[place].task = turn
        if task := found[place].task:
            taken.add(task.id)
