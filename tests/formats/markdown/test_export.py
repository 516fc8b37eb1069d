"""A Markdown export shows a task's words as words."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from duebook.formats.markdown.own_export import MARKER
from tests.formats.markdown.helpers import read, ready
from tests.support.books import export, take

TAG = "<img src=x onerror=alert(1)>"
PIECES = [TAG, "</p>", "`", " `", "``", "\\", " ", "[a](", ")", "&lt;", "&amp;", "|", "a", "<1"]
PIECES += [" (`"]


def test_no_field_becomes_html_and_each_reads_back(laptop):
    book, copy = laptop.open(project="first"), laptop.open(project="second")
    choices = random.Random(1).choices
    texts = [TAG, *("a" + "".join(choices(PIECES, k=6)) + "z" for _ in range(199))]
    tasks = [{"text": text, "group": TAG, "description": text, "tags": ["<b>"]} for text in texts]
    filed = book.add(tasks, list=TAG, create_list=True)
    exported = export(book, "markdown", "first")
    take(copy, "out.md", exported)
    originals, copies = (
        [(task.text, task.group, task.description, task.tags) for task in each.tasks()]
        for each in (book, copy)
    )
    assert copies == originals
    book.update([{"op": "note", "task": filed.ids[0], "text": f"See\n```\n{TAG}\n```\n{TAG}"}])
    blocks = MarkdownIt().enable("table").parse(export(book, "markdown").removeprefix(MARKER))
    kinds = {part.type for block in blocks for part in (block, *(block.children or ()))}
    assert {"fence", "code_inline"} <= kinds
    assert not kinds & {"html_block", "html_inline"}


def test_code_is_left_as_it_is(laptop):
    book = laptop.open()
    book.add("Return `Vec<T>` (`Box<T>` too) if a < b")
    assert "Return `Vec<T>` (`Box<T>` too) if a < b" in export(book, "markdown")


def test_every_field_comes_back_and_titles_imply_nothing(laptop):
    book, copy = laptop.open(project="first"), laptop.open(project="second")
    description = "- [ ] A box\n# A heading\n\n    if a <b:\n\n```\n<!--\n\tnever closed"
    fields = {
        "priority": "low",
        "tags": ["a, b", "c; Due: d", '"e"'],
        "url": "https://a.example/b;c,d",
    }
    fields |= {"start": "2027-05-01", "due": "2027-05-03T09:00", "assignee": "me"}
    tasks = [
        {"text": "Task 1: Pot (deferred)", "group": "Phase 1 #", "description": description},
        {"text": "1. Soak", "parent": "#1", "recurrence": "FREQ=WEEKLY;BYDAY=MO,TU", **fields},
        {"text": "2. [x] Drain", "parent": "#1", "description": "Due: 2027-01-01"},
        {"text": "~~Ask~~", "group": "[x] Phase 2", "after": ["#1"], "start": "someday"},
        "Choose",
        "Check",
        "Finish",
    ]
    book.add(tasks, list="Garden", create_list=True)
    book.update([{"op": "complete", "task": "t7", "text": "Did it\n- [ ] well"}])
    book.update_lists([{"op": "list.edit", "list": "Garden", "review": True}])
    agent = laptop.open("chat", project="first")
    ask = {"op": "ask", "task": "t5", "text": "Which?", "options": ["Red, dark", "Blue"]}
    note = {"op": "note", "task": "t1", "text": "First\n\n> quoted <b>"}
    assert agent.update([ask, note, {"op": "complete", "task": "t6", "text": "Look"}]).applied == 3
    exported = export(book, "markdown", "first")
    take(copy, "out.md", exported)

    def seen(each):
        tasks = each.tasks(include_done=True)
        texts = {task.id: task.text for task in tasks}
        names = ("text", "list_name", "group", "description", "recurrence", "state", "summary")
        return [
            [getattr(task, name) for name in (*names, *fields, "done_by")]
            + [texts.get(task.parent), [texts[other] for other in task.after]]
            + [task.question and (task.question.text, task.question.options)]
            + [(note.author, note.text) for note in task.notes]
            for task in tasks
        ]

    assert seen(copy) == seen(book)
    again = take(book, "again.md", exported)
    assert (again.tasks, again.updated, again.conflicts, again.notes, again.known) == (
        0,
        0,
        0,
        0,
        7,
    )
    assert {"question", "review", "later", "done"} <= {
        task.state for task in copy.tasks(include_done=True)
    }


def test_code_in_a_description_shows_as_it_was_written(laptop):
    book = laptop.open()
    description = "Use <b>\n\n    Vec<T>\n\nand\n\n\tBox<T>\n\n```\nRc<T>\n```"
    book.add(
        [
            {"text": "a", "description": description},
            {"text": "b", "parent": "#1", "description": description},
        ]
    )
    blocks = MarkdownIt().parse(export(book, "markdown"))
    code = [block.content for block in blocks if block.type in ("code_block", "fence")]
    assert code == ["Vec<T>\n", "Box<T>\n", "Rc<T>\n"] * 2


def test_no_mix_of_blocks_becomes_html_or_changes(laptop):
    book, copy = laptop.open(project="first"), laptop.open(project="second")
    pieces = [
        TAG,
        "\n",
        "\n",
        "\n\n",
        "    ",
        "\t",
        "```",
        "~~~",
        "- ",
        "1. ",
        "> ",
        "`",
        "&lt;",
        "a",
    ]
    pieces += ["[a]: ", "a|b\n-|-\n", "# ", "- [ ] ", "===", "\n    ", "\n```\n"]
    choices = random.Random(2).choices
    book.add([{"text": "a", "description": "".join(choices(pieces, k=14))} for _ in range(200)])
    exported = export(book, "markdown", "first")
    for parser in (MarkdownIt(), MarkdownIt().enable("table")):
        parts = [
            part for block in parser.parse(exported) for part in (block, *(block.children or ()))
        ]
        assert [part.content for part in parts if part.type.startswith("html")] == [f"{MARKER}\n"]
    take(copy, "out.md", exported)
    assert [task.description for task in copy.tasks()] == [
        task.description for task in book.tasks()
    ]


def test_an_export_may_be_edited_by_hand(laptop):
    book = laptop.open()
    book.add("Shop")
    edited = (
        export(book, "markdown").replace("[ ]", "[x]") + "- [ ] Bake\n  Use rye\n  - [ ] Knead\n"
    )
    shop, bake, knead = read(edited).entries
    assert (shop.done, bake.description, knead.parent) == (True, "Use rye", bake.key)


@pytest.mark.parametrize("project", [None, "shop"])
def test_an_export_that_comes_back_brings_its_edits_and_no_copies(laptop, project):
    book = laptop.open(project="shop")
    book.add(["Shop", "Bake", "Bake", {"text": "Knead", "parent": "#3"}, "Wash"])
    edited = export(book, "markdown", project).replace("[ ] Shop", "[x] Shop") + "- [ ] Eat\n"
    book.update([{"op": "complete", "task": "t5"}])
    assert take(book, "out.md", edited).tasks == 1
    assert [task.text for task in book.tasks()] == ["Bake", "Bake", "Knead", "Eat"]
    assert take(book, "out.md", edited).revision is None
    assert take(book, "copy.md", edited, list_name="Copy").tasks == 6


def test_an_export_that_comes_back_revives_nothing_that_was_archived_since(laptop):
    book = laptop.open()
    book.add(["Shop", "Shop", "Bake", {"text": "Knead", "parent": "#3"}])
    book.update([{"op": "remove", "task": "t1"}])
    edited = export(book, "markdown").replace("[ ] Shop", "[x] Shop")
    book.update([{"op": "remove", "task": "t3"}])
    assert take(book, "out.md", edited).tasks == 0
    assert [(task.id, task.done) for task in book.tasks(include_done=True)] == [("t2", True)]


def test_each_list_keeps_whether_its_steps_are_in_order(laptop):
    book, copy = laptop.open(project="first"), laptop.open(project="second")
    for name, in_order in (("Strict", True), ("Loose", False)):
        tasks = [{"text": f"{name} {step}", "group": step} for step in "ab"]
        book.add(tasks, list=name, create_list=True, steps_in_order=in_order)
    take(copy, "out.md", export(book, "markdown", "first"))
    assert sorted(ready(copy)) == ["Loose a", "Loose b", "Strict a"]
    copy.undo()
    assert not copy.tasks()


@pytest.mark.parametrize("spaces", [" ", "(?m)^ +", "(?<=[:;,]) "])
def test_no_break_spaces_in_the_layout_change_nothing(laptop, spaces):
    book = laptop.open()
    fields = {"due": "2027-05-03", "tags": ["a", "b"], "description": "In clay"}
    book.add(["Pot it", {"text": "Soak it", "parent": "#1", **fields}])
    exported = export(book, "markdown")
    pasted = re.sub(spaces, lambda found: "\xa0" * len(found[0]), exported)
    assert pasted != exported
    assert read(pasted).entries == read(exported).entries
