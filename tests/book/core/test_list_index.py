import random

import pytest

from duebook.book.core.command import Result, Write
from duebook.book.core.records import TaskList
from duebook.book.core.tables import table_of
from duebook.book.core.visibility import Visibility

NAMES = ("Blog", "blog ", "Sprint", "In progress")
OWNERS = (None, 1, 2)


def all_that_is_known(visible):
    return (
        list(visible.lists.items()),
        [visible.address(each) for each in visible.lists.values()],
        [visible.lists_called(name, owner) for name in NAMES for owner in OWNERS],
        [visible.split_owner(name) for name in ("shop/a", "site/a", "me/a", "a/b")],
        visible.default_list(visible.project_id),
    )


class StirLists(Write[Result]):
    def apply(self, tx):
        chance, table = random.Random(0), table_of(TaskList)
        all_that_is_known(tx.visible)
        for _ in range(100):
            list_id = chance.randrange(10, 20)
            old = tx.get(TaskList, list_id)
            new = TaskList(list_id, chance.choice(OWNERS), chance.choice(NAMES), "#000000")
            if old and chance.random() < 0.3:
                new = None
            table.delete(tx.db, [old] if old else [])
            table.insert(tx.db, [new] if new else [])
            tx.visible.note_lists([(old, new)])
            fresh = Visibility(tx, tx.caller, self.project, now=tx.now, language="en", writes=False)
            assert all_that_is_known(tx.visible) == all_that_is_known(fresh)
        return Result()


@pytest.mark.parametrize("project", [None, "site"])
def test_lists_that_are_kept_in_step_equal_lists_that_are_read_again(laptop, project):
    for name in ("shop", "site"):
        laptop.open(project=name).add(name)
    book = laptop.open()
    book.run(StirLists(project=project), book.caller)
