"""The pictures of plans in a report."""

import re

import pytest


def plan(book, tasks):
    book.add(tasks, list="Plan", create_list=True)


def chart_of(markdown):
    (chart,) = re.findall(r"^```mermaid\n(.*?)\n```$", markdown, re.DOTALL | re.MULTILINE)
    return [line.strip() for line in chart.splitlines()]


def test_the_report_carries_the_picture_only_when_asked(laptop):
    book = laptop.open()
    assert "No open list has steps or links" in laptop.run("report", "--picture")
    steps = [{"text": "Sketch", "group": "Design"}, {"text": "Code", "group": "Build"}]
    plan(book, [*steps, {"text": "Ship", "group": "Build", "after": ["#2"]}])
    assert "mermaid" not in laptop.run("report")
    report = laptop.run("report", "--picture")
    assert chart_of(report)[:9] == [
        "flowchart LR",
        'subgraph step1["1 · Design"]',
        't1["t1 Sketch<br>ready"]',
        "end",
        'subgraph step2["2 · Build"]',
        't2["t2 Code<br>ready"]',
        't3["t3 Ship<br>waiting"]',
        "end",
        "t2 ==> t3",
    ]
    assert "The longest open chain, drawn thick, has 2 tasks." in report
    assert chart_of(book.report(picture=True).markdown) == chart_of(report)


@pytest.mark.parametrize(
    "title",
    [
        '"] --> x["',
        "<img src=x> &amp; #quot; %% ```",
        "**a** _b_ $$x$$ fa:fa-user \\n",
        "direction TB",
        "Été 计划 🎉",
    ],
)
def test_a_title_in_mermaid_is_only_text(laptop, title):
    book = laptop.open()
    plan(book, [{"text": title, "group": title}])
    _, step, node, *_ = chart_of(book.report(picture=True).markdown)
    for line, form in (
        (step, r'subgraph step1\["1 · (.*)"\]'),
        (node, r't1\["t1 (.*)<br>ready"\]'),
    ):
        label = re.fullmatch(form, line)[1]
        assert re.fullmatch(r"(?:#\d+;|[^\W_]|[ -])*", label)
        assert "direction " not in label
        assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == title


def test_a_large_chart_stays_within_what_mermaid_takes_and_says_so(laptop):
    book = laptop.open()
    tasks = [
        {
            "text": "<" * 200,
            "group": f"{n} {'>' * 70}",
            "after": [f"#{m + 1}" for m in range(n)][-9:],
        }
        for n in range(120)
    ]
    plan(book, tasks)
    book.update_lists([{"op": "list.edit", "list": "Plan", "steps_in_order": True}])
    report = book.report(picture=True).markdown
    chart = report.partition("```mermaid")[2]
    assert len(chart) < 50_000
    assert len(re.findall(r"[-=]>", chart)) < 500
    assert report.endswith("Left out are open tasks: 20; links: 555.")
