"""A person types and clicks while an agent writes, and replies are late or lost."""

import random
import re
from collections import Counter
from contextlib import suppress

from playwright.sync_api import TimeoutError as NotInTime
from playwright.sync_api import expect

from duebook.common.errors import Refusal
from tests.support.seeds import seeded

MOVES = 14
AIM_MS = 3000
"""How long the person looks for something that the agent may have taken away."""
KEYS = {"Space": "done", "p": "pinned", "Delete": "archived"}
"""Shortcuts, and the field that each changes."""
WATCHED = {*KEYS.values(), "text", "description", "tags", "holder", "priority", "due", "list_id"}
PHRASE = re.compile(r"cap xe \d+ spun")
"""As shortcuts, each phrase would claim, pin, complete and select."""


class Agent:
    def __init__(self, board, chance):
        self.board = board
        self.chance = chance
        self.filings = {}

    def file(self):
        first = [task.id for task in self.board.book.tasks(list="Plan")[:1]]
        before = self.chance.choice([None, *first])
        added = self.board.agent.add(f"Filed {len(self.filings)}", list="Plan", before=before)
        self.filings[added.ids[0]] = added.revision

    def interfere(self, task):
        """Perhaps write, most often to the task that the person is busy with."""
        if self.chance.random() < 0.4:
            return
        if not task or self.chance.random() < 0.3:
            task = self.chance.choice(list(self.filings))
        ops = [
            {"op": "complete"},
            {"op": "remove"},
            {"op": "claim"},
            {"op": "move", "list": "Other"},
            {"op": "move", "group": "Later"},
            {"op": "edit", "text": f"Retitled {self.chance.randrange(1000)}"},
            None,
            None,
        ]
        with suppress(Refusal):
            if op := self.chance.choice(ops):
                self.board.agent.update([{**op, "task": task}])
            elif task in self.filings:
                self.board.book.undo(self.filings[task])
        self.file()
        self.board.page.wait_for_timeout(self.chance.choice([0, 50, 300]))


class Person:
    """Each move starts with a click, which says what the person means to act on."""

    def __init__(self, board, agent, chance):
        self.board = board
        self.page = board.page
        self.agent = agent
        self.chance = chance
        self.meant = Counter()
        self.phrases = []

    def move(self):
        moves = [self.add, self.note, self.retitle, self.describe, self.tick, self.reload]
        with suppress(NotInTime):
            self.chance.choice([*moves, self.add, self.note, self.press, self.press])()

    def choose_row(self):
        self.page.locator(".row").first.wait_for(timeout=AIM_MS)
        ids = self.page.locator(".row").evaluate_all("rows => rows.map(row => row.dataset.task)")
        task = self.chance.choice(ids or ["none"])
        return task, self.page.locator(f'[data-task="{task}"]')

    def open_task(self):
        task, row = self.choose_row()
        row.locator(".id").click(timeout=AIM_MS)
        return task

    def type_into(self, box, task, endings):
        box.click(timeout=AIM_MS)
        if not self.page.evaluate("document.activeElement.matches('textarea')"):
            return
        phrase = f"cap xe {len(self.phrases)} spun"
        self.phrases.append(phrase)
        cut = self.chance.randrange(len(phrase))
        self.board.press("Control+End")
        self.page.keyboard.type(f" {phrase[:cut]}")
        self.agent.interfere(task)
        self.page.keyboard.type(phrase[cut:])
        self.board.press(*self.chance.choice(endings))

    def add(self):
        self.type_into(self.board.capture, None, [["Enter"], ["Enter", "Enter"], []])

    def note(self):
        task = self.open_task()
        self.type_into(self.board.panel.get_by_label("Add a note"), task, [["Enter"], []])

    def retitle(self):
        task = self.open_task()
        self.meant[task, "text"] += 1
        box = self.board.panel.get_by_role("textbox", name="Title")
        if self.chance.random() < 0.5:
            self.board.press("e")
            box = self.page.locator(f'[data-task="{task}"] textarea')
        self.type_into(box, task, [["Enter"], []])

    def describe(self):
        task = self.open_task()
        self.meant[task, "description"] += 1
        description = self.board.panel.locator(".description")
        description.click(timeout=AIM_MS, position={"x": 5, "y": 8})
        self.type_into(description.get_by_role("textbox"), task, [["Control+Enter"], []])

    def press(self):
        task = self.open_task()
        if self.chance.random() < 0.6:
            self.board.press("Escape")
        self.agent.interfere(task)
        key = self.chance.choice(list(KEYS))
        self.meant[task, KEYS[key]] += 1
        self.board.press(key)

    def tick(self):
        task, row = self.choose_row()
        self.agent.interfere(task)
        self.meant[task, "done"] += 1
        row.get_by_role("checkbox").click(timeout=AIM_MS)

    def reload(self):
        self.page.reload()
        self.board.capture.wait_for()


def unsaved_texts(board):
    """What the palette's "Unsaved texts" lists, which is offered only if there are any."""
    board.press("Control+k")
    options = board.dialog.get_by_role("option")
    options.first.wait_for()
    if "Unsaved texts" not in options.locator(".label").all_inner_texts():
        board.press("Escape")
        return []
    options.filter(has_text="Unsaved texts").click()
    expect(board.dialog).to_have_accessible_name("Unsaved texts")
    options.first.wait_for()
    texts = options.locator(".label").all_inner_texts()
    board.press("Escape")
    return texts


def send_again(board):
    """Press each Send again of the list and of its tasks, and wait until all are answered."""
    for row in [None, *board.page.locator(".row:has(.metadata .unsaved)").element_handles()]:
        if row:
            row.query_selector(".id").click()
            board.panel.get_by_label("Add a note").wait_for()
        place = board.panel if row else board.page.locator("main")
        buttons = place.get_by_role("button", name="Send again")
        for _ in range(buttons.count()):
            with board.page.expect_response(re.compile("api/(add|update-many)")):
                buttons.first.click()


def changes_by_the_person(board):
    revisions = board.book.log(limit=1000, changes=1000)
    return [change for each in revisions if each.client == "board" for change in each.changes]


def fields_changed(change):
    """Completing or archiving a task also ends its claim."""
    fields = WATCHED & set(change.new)
    return fields - {"holder"} if fields & {"done", "archived"} else fields


@seeded(1, 2)
def test_nothing_unmeant_is_changed_lost_or_doubled(board, network, seed):
    chance = random.Random(seed)
    agent = Agent(board, chance)
    person = Person(board, agent, chance)
    board.open_plan(["Bystander"])
    for _ in range(6):
        agent.file()
    network.set_weather(
        {"seed": seed, "longestDelayMs": 600, "lossRate": chance.choice([0.1, 0.4])}
    )
    for _ in range(MOVES):
        person.move()
    network.set_weather(None)
    person.reload()
    board.page.locator(".list-footer").wait_for()
    kept = unsaved_texts(board)
    send_again(board)

    changes = changes_by_the_person(board)
    edits = [change for change in changes if change.kind == "task" and change.old]
    made = Counter((change.id, field) for change in edits for field in fields_changed(change))
    assert made - person.meant == Counter()
    written = PHRASE.findall(str([change.new for change in changes]))
    assert set(person.phrases) - {*written, *PHRASE.findall(str(kept))} == set()
    added = Counter(PHRASE.findall(str([change.new for change in changes if not change.old])))
    assert [phrase for phrase, count in added.items() if count > 1] == []
