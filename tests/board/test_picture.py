"""A list as a picture."""

import random

from playwright.sync_api import expect

PLAN = [
    {"text": "Sketch", "group": "Design"},
    {"text": "<b>Name</b> it", "group": "Design"},
    {"text": "Schema", "group": "Build", "after": ["#1"]},
    {"text": "Form", "group": "Build", "after": ["#3"]},
    {"text": "Fields", "parent": "#4"},
    {"text": "Icons", "group": "Build", "after": ["#2"]},
]
OVERLAPS = """(cards) => {
  const boxes = cards.map((card) => card.getBoundingClientRect());
  const meet = (a) => (b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes.filter((box, index) => boxes.slice(0, index).some(meet(box))).length;
}"""


def open_picture(board, tasks):
    board.open_plan(tasks)
    board.button("Picture").click()
    expect(board.page.locator(".node").first).to_be_visible()


def arrows(board, kind=""):
    ends = "paths => paths.map(({dataset}) => `${dataset.source} ${dataset.target}`).sort()"
    return lambda: board.page.locator(f".arrow{kind}").evaluate_all(ends)


def test_it_draws_steps_links_and_the_longest_chain_and_follows_the_work(board):
    open_picture(board, PLAN)
    expect(board.page.locator(".band h2")).to_have_text(["Design", "Build"])
    assert arrows(board)() == ["t1 t3", "t2 t6", "t3 t5", "t5 t4"]
    assert arrows(board, ".subtask")() == ["t5 t4"]
    assert arrows(board, ".in-chain")() == ["t1 t3", "t3 t5", "t5 t4"]
    lefts = [board.row(text).bounding_box()["x"] for text in ("Sketch", "Schema", "Fields", "Form")]
    assert lefts == sorted(set(lefts))
    expect(board.row("Fields").get_by_role("img", name="Number 3 of the longest")).to_be_visible()

    board.agent.update(
        [
            {"op": "complete", "task": "t1"},
            {"op": "claim", "task": "t3"},
            {"op": "ask", "task": "t2", "text": "Which?"},
            {"op": "edit", "task": "t6", "start": "someday"},
        ]
    )
    states = {"Sketch": "Done", "Schema": "Claimed", "Icons": "Later", "Form": "Waiting"}
    for text, name in {**states, "<b>Name</b> it": "Question"}.items():
        expect(board.row(text).locator(".state-name")).to_have_text(name)
    expect(board.page.locator(".legend")).to_contain_text("Longest open chain: 3 tasks")
    board.audit()
    board.row("Schema").locator(".title").click()
    expect(board.panel.get_by_role("textbox", name="Title")).to_have_value("Schema")


def test_the_keys_follow_the_links_and_act_on_a_card(board):
    board.open_plan(PLAN)
    board.press("Shift+V")
    board.row("Sketch").focus()
    board.press("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    expect(board.row("Fields")).to_be_focused()
    board.press("Enter")
    expect(board.panel.get_by_role("textbox", name="Title")).to_have_value("Fields")
    board.press("Escape", "ArrowLeft", "ArrowLeft", "Space")
    board.eventually(board.stored("text", state="done"), ["Sketch"])
    expect(board.row("Sketch")).to_be_focused()
    board.page.reload()
    expect(board.row("Sketch").locator(".state-name")).to_have_text("Done")


def test_a_tangled_plan_past_the_limit_keeps_its_scroll_and_says_what_is_left_out(board):
    chance = random.Random(3)
    for start in (0, 160):
        tasks = [
            {"text": f"Task {n + 1}", "group": f"Step {n // 40}"} for n in range(start, start + 160)
        ]
        key = board.book.add(tasks, list="Plan", create_list=True).list_key
    order = chance.sample(range(1, 321), 320)  # links also lead back to earlier steps
    links = [
        {"op": "edit", "task": f"t{order[n]}", "after": [f"t{chance.choice(order[:n])}"]}
        for n in range(120, 320)
    ]
    board.book.update(links)
    board.book.update([{"op": "complete", "task": f"t{n}"} for n in order[:5]])
    board.open(f"list/{key}/picture")
    cards = board.page.locator(".node")
    expect(cards).to_have_count(300)
    assert cards.evaluate_all(OVERLAPS) == 0
    expect(cards.first).to_be_in_viewport()
    expect(board.page.locator(".left-out")).to_have_text(
        "Too many to draw. Left out: 5 completed tasks, the last 15 open tasks."
    )
    scroller = board.page.locator(".picture")
    scroller.evaluate("(element) => element.scrollTo(900, 700)")
    shown = min(order[5:])
    board.agent.update([{"op": "edit", "task": f"t{shown}", "text": "Renamed", "after": []}])
    expect(board.row("Renamed")).to_be_attached()
    assert scroller.evaluate("(element) => [element.scrollLeft, element.scrollTop]") == [900, 700]
    board.button("Zoom out").click()
    board.eventually(lambda: round(cards.first.bounding_box()["width"]), round(216 * 0.8))


def test_linked_tasks_read_downwards_in_the_lists_order(board):
    parts = ["One", "Two", "Three"]
    board.open_plan(["Parent", *({"text": text, "parent": "#1"} for text in parts)])
    board.press("Shift+V")
    expect(board.page.locator(".node .title")).to_have_text([*parts, "Parent"])
