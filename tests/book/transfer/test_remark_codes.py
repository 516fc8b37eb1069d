"""The codes by which the board words an import's remarks."""

import json

from duebook.book.transfer.reasons import GUESS_CODES
from tests.support.books import export, take
from tests.support.machine import Machine


def codes(result):
    result.add_remark_codes()
    return [result.remark_codes[reason].code for reason in result.remarks]


def test_the_remarks_on_a_beads_file_have_codes(laptop):
    rows = [
        {"id": "a-1", "title": "Bake", "issue_type": "task", "updated_at": f"2027-01-0{day}"}
        for day in (1, 2)
    ]
    text = "\n".join(map(json.dumps, [*rows, {"_type": "memory"}]))
    assert codes(take(laptop.open(), "issues.jsonl", text)) == ["NOT_A_TASK", "OUTDATED"]


def test_the_remarks_on_other_trackers_files_have_codes(laptop):
    book = laptop.open()
    sheet = "Task,Status,Due,Owner\nRéviser le devis,Mulling,04/05/2027,Sam\n".encode("cp1252")
    expected = ["AMBIGUOUS_DATE", "STATUS_OPEN", "ASSIGNED", "ENCODING"]
    assert codes(take(book, "tasks.csv", sheet)) == expected
    tasks = {"tasks": [{"id": 1, "title": "Bake", "status": "mulling"}]}
    assert codes(take(book, "tasks.json", json.dumps(tasks))) == ["STATUS_HELD"]
    issues = [{"number": number, "title": "Shop"} for number in range(30)]
    issues[0]["body"] = "x" * 60_000
    assert codes(take(book, "-", json.dumps(issues))) == ["CUT_SHORT", "MORE_ISSUES"]


def test_a_second_heading_has_a_code(laptop):
    book = laptop.open()
    take(book, "plan.md", "## a\n- [ ] a1\n## b\n- [ ] b1\n")
    assert codes(take(book, "plan.md", "## b\n- [ ] b2\n## a\n- [ ] a2\n")) == ["SECOND_HEADING"]


def test_each_reason_to_merge_a_book_has_a_code(laptop, tmp_path):
    book = laptop.open()
    book.add("Bake")
    text = export(book)
    (folder := tmp_path / "other").mkdir()
    with Machine(folder, str(folder / "duebook.db")) as machine:
        other = machine.open()
        other.add("Shop")
        results = [
            take(other, "book.json", text, dry_run=True),
            take(other, "book.json", text.replace("Bake", "Boil"), dry_run=True),
            take(other, "book.json", text, dry_run=True, list_name="Personal"),
        ]
    assert len({reason for result in results for reason in result.remarks}) == 3
    assert [codes(result) for result in results] == [["NO_HISTORY"]] * 3


def test_each_guess_has_a_code(laptop):
    files = {
        "HEADINGS": ("a.md", "## Changes\n### Paint\nRed.\n### Dry\nSlowly."),
        "LIST_ITEMS": ("b.md", "- Paint"),
        "TABLE_ROWS": ("c.md", "| Feature | Status |\n|-|-|\n| Dark theme | Planned |"),
        "CHECKS": ("d.md", "## Acceptance criteria\n- [ ] It works"),
        "TITLE_COLUMN": ("e.csv", "Name,Email\nSam,sam@example.com"),
    }
    assert files.keys() == set(GUESS_CODES.values())
    for code, (name, text) in files.items():
        result = take(laptop.open(), name, text, dry_run=True)
        result.add_remark_codes()
        assert result.guessed_code == code
