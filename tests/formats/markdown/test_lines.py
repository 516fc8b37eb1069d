"""Code, comments and nesting, as sloppy as plans have them."""

import random

import pytest

from duebook.common.errors import Refusal
from duebook.formats.markdown import lines
from tests.formats.markdown.helpers import read, remark, shape

MIXED = """\
Title
=====
- [ ] a
  ```sh
- [ ] code that is not indented
  ```
<!-- one
- [ ] comment

two -->
| Task | Status |
|---|---|
| Do this | Done |
| Do that | Open |
| And more | Open |

1. [ ] b
  - [ ] under an ordered item
            - [ ] far in
> - [ ] quoted
"""


def test_code_ends_at_its_fence_however_it_is_indented():
    plan = read("- [ ] a\n  ```sh\n- [ ] code\n  ```\n- [ ] b")
    assert [entry.text for entry in plan.entries] == ["a", "b"]
    assert remark(plan, "Not taken") == ['"[ ] code" (line 3)']


@pytest.mark.parametrize("inner", ["```sh\nls\n```", "Run:\n```\nls\n```", "```sh\nls"])
def test_an_example_of_markdown_may_hold_code(inner):
    plan = f"### Task 1: a\n```markdown\n### Task 9: example\n{inner}\n```\n\n### Task 2: b\n"
    assert [entry.text for entry in read(plan).entries] == ["Task 1: a", "Task 2: b"]


def test_boxes_count_in_html_in_quotes_and_at_any_indent():
    plan = (
        "<details>\n- [ ] a\n</details>\n\nThen\n2. [ ] b\n            - [ ] c\n\n## Q\n> - [ ] d"
    )
    assert shape(plan) == [("a", None, []), ("b", None, []), ("c", "b", []), ("d", None, [])]


@pytest.mark.parametrize("window", [3, 4, 5, 7])
def test_the_size_of_the_window_changes_nothing(monkeypatch, window):
    whole = lines.parse_lines(MIXED * 3)
    assert {"heading", "item", "code", "comment", "table", "row"} <= {line.kind for line in whole}
    monkeypatch.setattr(lines, "WINDOW", window)
    assert lines.parse_lines(MIXED * 3) == whole


def test_nesting_has_a_limit_and_nothing_is_dropped_below_it():
    def nested(depth):
        return "".join(f"{'  ' * level}- [ ] Level {level}\n" for level in range(depth))

    assert len(read(nested(50) + "- [ ] Last").entries) == 51
    with pytest.raises(Refusal, match="line 51, lists are nested more than 50 deep"):
        read(nested(200))


def test_a_box_is_found_after_any_mix_of_blocks():
    pieces = [
        "",
        "---",
        "===",
        "-",
        "1.",
        ">",
        "\u3000",
        "\x0c",
        "- \xa0",
        "a",
        "#",
        "- # h",
        "> ***",
    ]
    pieces += ["|", "|-|-|", "| a | b |", "```\n```", "<!-- a -->", "<div>", "[a]: b", "      - a"]
    choices = random.Random(1).choices
    for _ in range(500):
        plan = "\n".join([*choices(pieces, k=6), "- [ ] Bake"])
        assert [entry.text for entry in read(plan).entries] == ["Bake"], plan
