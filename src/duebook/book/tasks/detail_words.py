"""What a task in full says of its ties to other tasks and places, in every door."""

from collections.abc import Iterator
from typing import NamedTuple

from duebook.book.tasks.info import TaskInfo
from duebook.common.text import join_limited


class Detail(NamedTuple):
    words: str
    """With no full stop."""
    address: str = ""
    """What the words introduce. It may be copied, so nothing must follow it."""


def details_of(task: TaskInfo, most_found: int) -> Iterator[Detail]:
    yield from map(Detail, task.family_lines())
    if waits_for := task.blockers():
        yield Detail(f"Waits for {waits_for}")
    if finished := [other for other in task.after if other not in task.waiting_on]:
        yield Detail(f"Follows {join_limited(finished, 10)} (closed)")
    if task.branch:
        yield Detail("Git branch", task.branch)
    if task.url:
        yield Detail("Link", task.url)
    if task.found_in:
        yield Detail(f"Found during {task.found_in}")
    if task.found:
        yield Detail(f"Found during it: {join_limited(task.found, most_found)}")
