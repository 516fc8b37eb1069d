from duebook.book.board.markdown import Element
from duebook.book.board.task_panel import GetTaskPanel
from duebook.book.tasks.boxes import count_unticked

DESCRIPTION = """\
```
- [ ] in a fence
```

    - [ ] indented code

- `[ ] in a span`
- \\[ ] escaped
- # [ ] a heading
- [ ] one, with [ ] a second pair
  - [X] **two**

> 1. [ ] three
>    goes on
"""


def inputs(nodes):
    for node in nodes:
        if isinstance(node, Element):
            yield from [node] if node.tag == "input" else inputs(node.children)


def boxes(book):
    panel = book.call(GetTaskPanel, task="t1")
    return [(each.box, each.checked, each.label) for each in inputs(panel.description)]


def tick(book, box, **fields):
    return book.update([{"op": "tick", "task": "t1", "box": box, **fields}]).outcomes[0]


def test_only_real_boxes_are_drawn_counted_and_ticked(book):
    book.add({"text": "Ship", "description": DESCRIPTION})
    one, two, three = "one, with [ ] a second pair", "**two**", "three"
    assert boxes(book) == [(0, False, one), (1, True, two), (2, False, three)]
    assert count_unticked(DESCRIPTION) == 2
    assert all([tick(book, 0).ok, tick(book, 1, done=False).ok, tick(book, 2, was=three).ok])
    expected = DESCRIPTION.replace("[ ] one", "[x] one").replace("[X]", "[ ]")
    assert book.tasks()[0].description == expected.replace("[ ] three", "[x] three").rstrip()
    assert tick(book, 2).code == "NO_CHANGE"
    assert tick(book, 3).message.endswith("They go from 0 to 2.")
    book.undo()
    assert boxes(book)[2] == (2, False, three)


def test_a_box_is_followed_when_it_moves_and_refused_when_it_is_reworded(book):
    book.add({"text": "Ship", "description": "- [ ] new\n- [ ] test\n- [ ] tidy"})
    assert tick(book, 0, was="test").ok
    assert tick(book, 1, was="release").code == "CONFLICT"
    assert [checked for _, checked, _ in boxes(book)] == [False, True, False]
