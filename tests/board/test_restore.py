"""A restore under four writing agents and an open board."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

from playwright.sync_api import expect


def test_writes_after_a_restore_are_kept_and_the_board_follows(board_on_each_database):
    board, machine = board_on_each_database, board_on_each_database.machine
    board.open_plan(["Kept", "Archived later"])
    backup = machine.json("backup")["path"]
    board.agent.update([{"op": "remove", "task": "t2"}])
    board.agent.add("Filed later", list="Plan")
    board.shows("Kept", "Filed later")
    board.page.evaluate("window.isSamePage = true")
    stop, acknowledged = Event(), [[] for _ in range(4)]

    def write(agent, own):
        for number in count():
            text = f"Written {id(own)} {number}"
            agent.call("backlog_add", tasks=[text], list="Other")
            own.append(text)
            if stop.wait(0.01):
                return

    def each_writes(more):
        wanted = [len(own) + more for own in acknowledged]
        board.eventually(lambda: all(map(int.__ge__, map(len, acknowledged), wanted)), True)

    agents = [machine.agent() for _ in acknowledged]
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, *pair) for pair in zip(agents, acknowledged, strict=True)]
        try:
            each_writes(3)
            replaced = machine.json("backup", "restore", backup, "--yes")["replaced"]
            each_writes(3)
        finally:
            stop.set()
    for writer in writers:
        writer.result()

    board.shows("Kept", "Archived later")
    after = board.book.tasks(list="Other")
    expect(board.sidebar.get_by_role("link", name=f"Other {len(after)}")).to_be_visible()
    # With no other write to prompt it, the board follows a restore too.
    board.book.restore(replaced)
    board.shows("Kept", "Filed later")
    assert board.page.evaluate("window.isSamePage")
    # Each acknowledged write is in the restored book or in what was saved, with an id of its own.
    before = board.book.tasks(list="Other")
    assert min(len(before), len(after)) >= 8
    assert max(int(task.id[1:]) for task in before) < min(int(task.id[1:]) for task in after)
    everything = sorted(text for own in acknowledged for text in own)
    assert sorted(task.text for task in before + after) == everything
