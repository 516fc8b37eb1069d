import random
from itertools import groupby
from zoneinfo import ZoneInfo

import pytest
from msgspec import to_builtins

from duebook.book.board.markdown import elements
from duebook.book.board.overview import GetOverview
from duebook.book.board.pages import ListColumns, ListSteps
from duebook.book.board.today import GetToday
from duebook.book.tasks.filing.capture import ParseCapture


@pytest.mark.parametrize(
    ("line", "text", "due", "tags", "priority"),
    [
        ("Pay rent tomorrow", "Pay rent", "2027-01-03", [], None),
        (
            "Call by friday 9:30 #a #b !HIGH",
            "Call",
            "2027-01-08T09:30:00+01:00",
            ["a", "b"],
            "high",
        ),
        ("- [ ] Ship #ops in 2 weeks", "Ship", "2027-01-16", ["ops"], None),
        ("Arroser demain 14h", "Arroser", "2027-01-03T14:00:00+01:00", [], None),
        ("给花浇水 周五", "给花浇水", "2027-01-08", [], None),
        ("交报告 明天 \uff03工作 \uff01low", "交报告", "2027-01-03", ["工作"], "low"),
        ("Payer le 5 mars", "Payer", "2027-03-05", [], None),
        ("Move friday to monday", "Move friday to", "2027-01-04", [], None),
    ],
)
def test_the_end_of_a_line_gives_its_date_tags_and_priority(
    laptop, line, text, due, tags, priority
):
    (task,) = laptop.open().call(ParseCapture, text=f"\n{line}\r\n").tasks
    assert (task.text, task.due, task.tags, task.priority) == (text, due, tags, priority)


def test_what_only_looks_like_a_date_or_a_tag_stays_in_the_title(laptop):
    lines = ["tomorrow", "Fix #123", "Cache for 2h", "Follow the sun", "Port 20270101", "#a !b"]
    tasks = laptop.open().call(ParseCapture, text="\n".join(lines)).tasks
    assert [task.text for task in tasks] == lines


def test_pages_of_steps_agree_with_the_plain_list(book):
    chance = random.Random(4)
    ids = book.add([{"text": "Task", "group": chance.choice("AAAB")} for _ in range(40)]).ids
    book.update(
        [
            {"op": chance.choice(["complete", "remove"]), "task": task_id}
            for task_id in chance.sample(ids, 20)
        ]
    )
    runs = [list(run) for _, run in groupby(book.tasks(include_done=True), lambda task: task.group)]
    wanted = [
        (
            run[0].group,
            sum(task.done for task in run),
            len(run),
            following[0].id if following else None,
        )
        for run, following in zip(runs, [*runs[1:], None], strict=True)
        if not all(task.done for task in run)
    ]
    still_open = [task.id for task in book.tasks()]
    for limit in range(1, 22):
        page = book.call(ListSteps, list="wip", limit=limit)
        assert [task.id for step in page.sections for task in step.tasks] == still_open[:limit]
        steps = [(step.name, step.done, step.total, step.followed_by) for step in page.sections]
        assert (steps, page.more) == (wanted[: len(steps)], limit < len(still_open))
    folded = book.call(ListSteps, list="wip", folded=["A"]).sections
    assert [(step.name, bool(step.tasks)) for step in folded] == [
        (step[0], step[0] == "B") for step in wanted
    ]


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles", "UTC"])
def test_today_runs_from_midnight_to_midnight_in_the_readers_zone(machine, zone):
    book = machine.open(zone=zone)
    dues = ["yesterday", "yesterday 23:59", "today", "today 0:00", "today 23:59"]
    book.add([{"text": due, "due": due} for due in (*dues, "tomorrow", "tomorrow 0:00")])
    found = {
        section.name: {task.text for task in section.tasks}
        for section in book.call(GetToday).sections
    }
    is_midnight = machine.clock.now.astimezone(ZoneInfo(zone)).hour == 0
    overdue = {*dues[:2]} if is_midnight else {*dues[:2], "today 0:00"}
    assert found == {"overdue": overdue, "due": set(dues) - overdue}
    assert book.call(GetOverview).today_count == 5


def test_markdown_gives_only_harmless_elements_however_it_is_mixed():
    def walk(parts):
        for part in parts:
            if not isinstance(part, str):
                yield part
                yield from walk(part["children"])

    harmless = "p h1 h2 ul ol li blockquote em strong s code pre a br hr table thead tbody tr th td"
    pieces = [*"*`>[]()!\n\n ", "- ", "# x\n", "~~", "<script>", "|a|\n|-|\n", "x", "](data:x)"]
    pieces += ["![a](https://example.com)", "<javascript:x>", "](//example.com)"]
    chance = random.Random(1)
    texts = ["".join(chance.choices(pieces, k=30)) for _ in range(200)]
    for text in (
        *texts,
        "> " * 20_000,
        "*" * 20_000 + "a" + "*" * 20_000,
        "*a " * 5000 + "a* " * 5000,
    ):
        for element in walk(to_builtins(elements(text))):
            assert element["tag"] in harmless.split()
            assert element.get("href", "https://").startswith("https://")


def test_markdown_shows_the_boxes_of_a_checklist():
    (items,) = elements("- [ ] Open\n- [X] Done\n- `[x] code`")
    assert [item.children[0] for item in items.children[:2]] == ["☐ Open", "☑ Done"]
    assert items.children[2].children[0].children == ["[x] code"]


@pytest.mark.parametrize("in_order", [False, True])
def test_each_column_has_its_own_first_tasks_and_its_whole_count(book, in_order):
    chance = random.Random(7)
    plan = [{"text": "Task", "group": "AB"[n > 19], "after": ["#9"] * (n < 8)} for n in range(30)]
    ids = book.add(plan, list="Plan", create_list=True, steps_in_order=in_order).ids
    ops = ["complete", "remove", "claim"] * 3
    book.update(
        [
            {"op": op, "task": task_id}
            for op, task_id in zip(ops, chance.sample(ids[9:], 9), strict=True)
        ]
    )
    free = [task for task in book.tasks(list="Plan") if not task.claimed_by]
    page = book.call(ListColumns, list="Plan", limit=4)
    waiting, ready, claimed, done = page.sections
    for column, is_blocked in [(waiting, True), (ready, False)]:
        wanted = [task.id for task in free if bool(task.blockers()) == is_blocked]
        assert ([task.id for task in column.tasks], column.total) == (wanted[:4], len(wanted))
    assert (claimed.total, done.total, page.more) == (3, 3, True)
