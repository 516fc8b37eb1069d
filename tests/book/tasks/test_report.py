import random
from functools import partial

from markdown_it import MarkdownIt

from benchmarks import inbox as benchmark
from benchmarks.harness import fill
from duebook.common.caller import Grant
from tests.support.effort import database_steps
from tests.support.machine import Machine
from tests.support.server import Server


def ids(report):
    sections = (report.done, report.in_progress, report.needs_you, report.filed)
    return [" ".join(task.id for task in tasks) for tasks in sections]


def a_days_work(machine):
    shop = machine.repository("shop")
    person, agent = machine.open(cwd=shop), machine.open("a", cwd=shop, lease=10**6)
    person.add(["Done long ago", "Parse", "Print", "Choose", "Untouched"])
    person.update([{"op": "complete", "task": "t1"}])
    machine.clock.advance(days=2)
    agent.update([{"op": "complete", "task": "t2", "text": "parse() reads\nboth forms"}])
    agent.update([{"op": "ask", "task": "t4", "text": "gzip or zstd?"}])
    agent.update([{"op": "claim", "task": "t3"}])
    agent.add(["Fix the crash", "Filed by mistake"])
    person.update([{"op": "remove", "task": "t7"}])
    person.add("Dentist", list="Personal")
    machine.open(cwd=machine.repository("blog")).add("Draft")
    return person


def test_a_report_has_the_past_day_of_the_project(machine):
    person = a_days_work(machine)
    report = person.report()
    assert ids(report) == ["t2", "t3", "t4", "t6"]
    by = report.done[0].done_by
    assert report.markdown.split("\n\n") == [
        "# shop since Sun 2027-01-03 12:00",
        "## Done",
        f"- **t2** Parse (by {by})\n  - Summary: parse() reads both forms",
        "## In progress",
        f"- **t3** Print (claimed by {by})",
        "## Needs you",
        f"- **t4** Choose (question from {by})\n  - Question: gzip or zstd?",
        "## Newly filed",
        "- **t6** Fix the crash (found during t3)",
    ]
    assert ids(person.report("saturday")) == ["t1 t2", "t3", "t4", "t1 t2 t3 t4 t5 t6"]
    assert person.report("saturday").markdown.count("**t2**") == 1
    everything = person.report(all_projects=True)
    assert ids(everything)[3] == "t6 t8 t9"
    assert "- **t8** Dentist\n- **t9** blog: Draft" in everything.markdown
    person.update([{"op": "reopen", "task": "t2"}])
    assert person.report().done == []


def test_a_token_gets_its_own_project_alone(machine):
    a_days_work(machine)
    mate = machine.open(who="mate", grant=Grant(["todo:read"], 2))
    assert ids(mate.report(all_projects=True)) == ["", "", "", "t9"]


def test_a_long_section_keeps_its_latest_tasks_and_says_so(book):
    assert book.report().markdown.endswith("Nothing to report.")
    book.add([f"Task {n}" for n in range(5)])
    report = book.report(limit=2)
    assert (ids(report)[3], report.totals.filed) == ("t4 t5", 5)
    assert report.markdown.endswith("- And 3 more")


def test_users_text_stays_text(laptop):
    pieces = ["*", "**", "_", "__", "`", "~~", "[a](b)", "![", "<b>", "&amp;", "\\", "#", "a", " "]
    pieces += ["<!--", "1.", "- ", ">", "é", "|", "<http://a.example>"]
    draw, book = random.Random(1), laptop.open()
    texts = ["".join(draw.choices(pieces, k=8)).strip() or "x" for _ in range(200)]
    filed = book.add(texts).ids
    done = zip(filed, texts, strict=True)
    book.update([{"op": "complete", "task": task, "text": text} for task, text in done])
    parser = MarkdownIt("commonmark").enable(["strikethrough", "table"])
    lines = [each.children for each in parser.parse(book.report().markdown) if each.children][2:]
    assert ["".join(part.content for part in line) for line in lines] == [
        line
        for task, text in zip(filed, texts, strict=True)
        for line in (f"{task} {text} (by owner)", f"Summary: {text}")
    ]
    assert {part.type for line in lines for part in line} == {"text", "strong_open", "strong_close"}


def test_the_command_line_and_the_api_give_the_same_report(laptop):
    laptop.run("add", "Parse", "Print")
    laptop.run("done", "t1", "--summary", "Both forms")
    since = "2020-01-01"
    found = laptop.json("report", "--since", "2h")
    assert {name: [task["id"] for task in found[name]] for name in found} == {
        "done": ["t1"],
        "in_progress": [],
        "needs_you": [],
        "filed": ["t1", "t2"],
    }
    served = Server(laptop).call("report", since=since)
    assert served["markdown"] + "\n" == laptop.run("report", "--since", since)
    assert "is in the future" in laptop.run("report", "--since", "tomorrow", status=1)


def test_a_day_costs_the_same_however_large_the_rest_of_the_book_is(tmp_path):
    def steps(size):
        (folder := tmp_path / str(size)).mkdir()
        with Machine(folder, str(folder / "book.db")) as machine:
            project = machine.repository("shop")
            book = machine.open(cwd=project)
            fill(book, size, done=size // 2)
            benchmark.a_days_work(machine, project)
            return [database_steps(book, partial(call, book)) for call in benchmark.CALLS.values()]

    for small, large in zip(steps(100), steps(2000), strict=True):
        assert 0 < large < small * 1.1
