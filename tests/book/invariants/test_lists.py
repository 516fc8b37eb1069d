from duebook.book.tasks.changes.mixed_update import UpdateBacklog

REMOVAL = {"op": "list.remove", "list": "Blog"}


def codes(book, *ops):
    return [outcome.code for outcome in book.call(UpdateBacklog, ops=ops).outcomes]


def test_a_list_that_gained_a_task_in_the_same_batch_stays(book):
    book.add("a")
    book.update_lists([{"op": "list.create", "name": "Blog"}])
    assert codes(book, {"op": "move", "task": "t1", "list": "Blog"}, REMOVAL) == [
        None,
        "LIST_NOT_EMPTY",
    ]
    assert [task.list_name for task in book.tasks()] == ["Blog"]


def test_a_list_that_was_emptied_in_the_same_batch_goes(book):
    book.add(["a", "b"], list="Blog", create_list=True)
    emptying = [{"op": "move", "task": "t1", "list": "Other"}, {"op": "remove", "task": "t2"}]
    assert codes(book, *emptying, REMOVAL) == [None, None, None]
    assert [(each.name, each.open, each.archived) for each in book.lists()] == [
        ("In progress", 0, 1),
        ("Personal", 0, 0),
        ("Other", 1, 0),
    ]
