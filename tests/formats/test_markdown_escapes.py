"""A Markdown export shows a task's words as words."""

import random

from markdown_it import MarkdownIt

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
    book.update([{"op": "note", "task": filed.ids[0], "text": f"See\n# Fenced\n{TAG}"}])
    blocks = MarkdownIt().enable("table").parse(export(book, "markdown"))
    kinds = {part.type for block in blocks for part in (block, *(block.children or ()))}
    assert {"fence", "code_inline"} <= kinds
    assert not kinds & {"html_block", "html_inline"}


def test_code_is_left_as_it_is(laptop):
    book = laptop.open()
    book.add("Return `Vec<T>` (`Box<T>` too) if a < b")
    assert "Return `Vec<T>` (`Box<T>` too) if a < b" in export(book, "markdown")
