"""Small files whose reading could take time or memory by the square of their size."""

import json

import pytest

from duebook.common.errors import Refusal
from duebook.formats.registry import read_file


@pytest.mark.parametrize("heading", ["## {}\n", "{}\n---\n", "**Phase 1 {}**\n"])
def test_a_line_too_long_for_a_heading_is_text(heading):
    text = heading.format("word " * 500) + "- [ ] Dig\n"
    plan = read_file("plan.md", text.encode())
    assert [(entry.text, entry.group) for entry in plan.entries] == [("Dig", "")]
    assert plan.remarks == {"Text left out, as it is under no task": ["line 1"]}


def test_short_rows_below_a_very_wide_header_are_refused():
    text = "Title,Status" + "," * 20_000 + "\n" + "Dig\n" * 1000
    with pytest.raises(Refusal, match="far shorter than the header's 20,002 columns"):
        read_file("wide.csv", text.encode())


def test_many_issues_that_wait_for_many_children_are_refused_while_read():
    issues = (
        {"id": f"{kind}{n}", "title": "Dig", "dependencies": [{"depends_on_id": "a", "type": kind}]}
        for kind in ("parent-child", "waits-for")
        for n in range(700)
    )
    with pytest.raises(Refusal, match="over 400,000 dependencies"):
        read_file("issues.jsonl", "\n".join(map(json.dumps, issues)).encode(), "beads")
