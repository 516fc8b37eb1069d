from duebook.book.history.log import TICKS_COUNTED, ListRevisions
from tests.support.effort import database_steps


def item(number, status="pending", content="Lint"):
    return {"id": number, "content": content, "priority": "low", "status": status}


def tick(agent, times):
    for turn in range(times):
        agent.todo_write([{"id": 1, "status": ("in_progress", "pending")[turn % 2]}], merge=True)


def test_ticks_fold_away_and_are_counted_but_other_checklist_changes_stay(machine):
    agent, person = machine.open("a", project="shop"), machine.open(project="shop")
    agent.todo_write([item(1), item(2)])
    tick(agent, 2)
    person.add("One")
    tick(agent, 4)
    agent.todo_write([item(1, "in_progress", "Another plan"), item(2)])
    log = person.call(ListRevisions)
    assert ([each.revision for each in log.revisions], log.folded) == ([9, 4, 1], 6)
    assert person.call(ListRevisions, limit=2).folded == 4
    assert person.call(ListRevisions, before=4).folded == 2
    assert machine.open(project="blog").call(ListRevisions).folded == 0
    assert len(person.log()) == len(machine.json("log")) == 9
    assert machine.run("log").endswith("6 checklist ticks not shown: duebook log --checklists\n")
    assert machine.run("log", "--checklists").count("reopened checklist item") == 3


def test_a_page_costs_the_same_however_many_ticks_lie_between_its_rows(laptop):
    agent, person = laptop.open("a"), laptop.open()
    agent.todo_write([item(1)])

    def read():
        log = person.call(ListRevisions)
        assert (len(log.revisions), log.folded, log.more_folded) == (1, TICKS_COUNTED, True)

    tick(agent, TICKS_COUNTED + 2)
    few = database_steps(person, read)
    tick(agent, 600)
    assert 0 < database_steps(person, read) < few * 1.05
