"""What `gh issue list --json` prints."""

import json

import pytest

from duebook.common.errors import Refusal
from duebook.formats.registry import read_file
from tests.support.books import take
from tests.support.databases import on_sqlite

REPOSITORY = "https://example.com/acme/shop"


def issue(number, title, state="OPEN", repository=REPOSITORY, **more):
    url = f"{repository}/issues/{number}"
    return {"number": number, "title": title, "state": state, "url": url, **more}


def nodes(*issues):
    return {"nodes": issues, "totalCount": len(issues)}


def by_text(book):
    tasks = book.tasks(include_done=True) + book.tasks(archived=True)
    return {task.text: task for task in tasks}


@on_sqlite
def test_the_fewest_fields(book):
    issues = [
        {"number": 7, "title": "Footer", "state": "OPEN", "labels": [{"name": "bug"}]},
        {"number": 5, "title": "Sitemap", "state": "CLOSED", "body": ""},
    ]
    take(book, "-", json.dumps(issues))
    assert {text: (task.state, task.tags) for text, task in by_text(book).items()} == {
        "Sitemap": ("done", []),
        "Footer": ("ready", ["bug"]),
    }


@on_sqlite
def test_an_issues_fields(book):
    comments = [
        {"author": {"login": "kim"}, "body": "Seen too", "createdAt": "2026-12-01T10:00:00Z"},
        {"author": {"login": "bot"}, "body": "Buy now", "isMinimized": True},
    ]
    fields = {
        "body": "On narrow screens.",
        "assignees": [{"login": "sam", "name": "Sam"}, {"login": "kim"}],
        "labels": [{"name": "priority: high"}, {"name": "testing"}],
        "milestone": {"title": "Launch", "dueOn": None},
        "issueType": None,
        "comments": comments,
    }
    take(book, "issues.json", json.dumps([issue(7, "Footer", **fields)]))
    (task,) = book.tasks()
    assert (task.url, task.assignee) == (f"{REPOSITORY}/issues/7", "sam")
    assert (task.state, task.priority) == ("ready", "high")
    assert [(note.author, note.text) for note in task.notes] == [("kim", "Seen too")]
    assert task.description.split("\n\n") == [
        *("On narrow screens.", "Milestone: Launch", "Other assignees: kim", "Old id: #7")
    ]


@on_sqlite
def test_sub_issues_blockers_and_reasons(book):
    epic, part, other = issue(1, "Epic"), issue(2, "Part"), issue(3, "Other part")
    elsewhere = issue(2, "Upstream", repository="https://example.com/acme/lib")
    issues = [
        issue(9, "Parked", labels=[{"name": "on hold"}]),
        issue(8, "Twin", "CLOSED", stateReason="DUPLICATE"),
        issue(7, "Dropped", "CLOSED", stateReason="NOT_PLANNED"),
        issue(6, "Freed", stateReason="REOPENED", blockedBy=nodes(issue(99, "Old", "CLOSED"))),
        issue(5, "Outside", blockedBy=nodes(elsewhere)),
        issue(4, "Next", blockedBy=nodes(part), labels=[{"name": "blocked"}]),
        other | {"parent": epic},
        part,
        epic | {"subIssues": nodes(part)},
    ]
    assert not take(book, "-", json.dumps(issues)).remarks
    tasks = by_text(book)
    assert {text: task.state for text, task in tasks.items()} == {
        **dict.fromkeys(["Part", "Other part", "Freed"], "ready"),
        **dict.fromkeys(["Epic", "Next"], "waiting"),
        **dict.fromkeys(["Outside", "Parked"], "later"),
        **dict.fromkeys(["Dropped", "Twin"], "archived"),
    }
    assert tasks["Part"].parent == tasks["Other part"].parent == tasks["Epic"].id
    assert tasks["Dropped"].archive_reason == "Closed as not planned"
    assert elsewhere["url"] in tasks["Outside"].description


def test_the_pipe_keeps_a_list_in_step(laptop):
    def pipe(*issues):
        return laptop.run("import", "-", "--list", "GitHub", stdin=json.dumps(issues))

    footer, sitemap = issue(1, "Footer"), issue(2, "Sitemap")
    pipe(sitemap, footer)
    laptop.run("edit", "t2", "--priority", "high")
    comment = {"author": {"login": "kim"}, "body": "And robots.txt"}
    reworded = sitemap | {"title": "XML sitemap", "comments": [comment]}
    changed = [issue(3, "Logo", blockedBy=nodes(sitemap)), reworded, footer | {"state": "CLOSED"}]
    pipe(*changed)
    book = laptop.open()
    assert [(t.id, t.text, t.state, t.priority) for t in by_text(book).values()] == [
        ("t1", "Footer", "done", None),
        ("t2", "XML sitemap", "ready", "high"),
        ("t3", "Logo", "waiting", None),
    ]
    assert [note.text for note in by_text(book)["XML sitemap"].notes] == ["And robots.txt"]
    assert "undo" not in pipe(*changed)
    pipe(footer)
    pipe()
    pipe(issue(1, "Another repository's", repository="https://example.com/acme/lib"))
    assert [task.text for task in book.tasks()] == [
        *("Footer", "XML sitemap", "Logo", "Another repository's")
    ]


@on_sqlite
def test_two_repositories_piped_without_urls_do_not_mix(book):
    for title in ("Footer", "Parser"):
        take(book, "-", json.dumps([{"number": 1, "title": title, "state": "OPEN"}]))
    assert list(by_text(book)) == ["Footer", "Parser"]


@on_sqlite
def test_a_body_over_the_limit_is_cut_and_a_full_page_is_named(book):
    issues = [issue(number, f"Issue {number}") for number in range(30)]
    issues[0] |= {"body": "x" * 65_536, "comments": [{"body": "y" * 65_536}]}
    said = " ".join(take(book, "-", json.dumps(issues)).sentences())
    assert 'over the limit: "Issue 0"' in said
    assert "--limit" in said


def test_the_rest_apis_shape():
    rest = {"url": "https://api.example.com/1", "user": {"login": "sam"}, "comments": 3}
    rows = [
        rest | {"number": 1, "title": "A", "state": "closed", "state_reason": "not_planned"},
        rest | {"number": 2, "title": "B", "state": "open", "pull_request": {}},
    ]
    rows[0]["html_url"] = f"{REPOSITORY}/issues/1"
    (entry,) = read_file("-", json.dumps(rows).encode()).entries
    assert (entry.archived, entry.url) == (True, f"{REPOSITORY}/issues/1")


def test_a_listing_without_titles_is_refused_with_its_line():
    with pytest.raises(Refusal, match=r"At line 2, .*`title`"):
        read_file("-", b'[\n{"number": 1, "state": "OPEN"}]')


@pytest.mark.parametrize("count", [1, 2])
def test_pretty_printed_objects(count):
    issues = [issue(7, "Footer", labels=[{"name": "bug"}]), issue(8, "Menu")][:count]
    text = "".join(json.dumps(each, indent=2) + "\n" for each in issues)
    found = [(entry.text, entry.where) for entry in read_file("-", text.encode()).entries]
    assert found == [("Footer", "line 1"), ("Menu", "line 12")][:count]
    with pytest.raises(Refusal, match="truncated"):
        read_file("-", text[:-3].encode())
