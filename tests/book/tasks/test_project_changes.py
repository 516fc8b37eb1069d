"""A merge, or its redo, shows no token or app more than the owner has agreed to."""

import os
import pty
import subprocess

import pytest

from duebook import Refusal
from duebook.book.auth.apps import AllowApp
from duebook.book.auth.tokens import AddToken, RevokeToken
from duebook.book.tasks.changes.project_changes import ListProjects, MergeProjects
from duebook.book.tasks.changes.whole_lists import UpdateListsAndSteps
from duebook.common.caller import Grant
from tests.support.machine import DUEBOOK


def with_projects(machine, *names):
    for name in names:
        machine.open(project=name).add(name)
    return machine.open()


def projects(book):
    return [project.name for project in book.call(ListProjects).projects]


@pytest.mark.parametrize(("name", "into"), [("shop", "blog"), ("blog", "shop")])
def test_a_merge_names_the_grants_that_it_would_widen(machine, name, into):
    book = with_projects(machine, "shop", "blog", "docs", "old")
    book.call(AddToken, name="early", only="old")
    book.call(AddToken, name="elsewhere", only="docs")
    book.call(AddToken, name="everywhere")
    book.call(MergeProjects, name="old", into="shop", widen=['the token "early"'])
    book.call(AllowApp, id="notes", scopes=["todo:read"], only="blog")
    book.call(AllowApp, id="diary", scopes=["agenda:read"], only="blog")
    grants = ['the token "early"', 'the app "notes"']
    for agreed in ([], grants[:1]):
        with pytest.raises(Refusal, match=", ".join(grants)) as refused:
            book.call(MergeProjects, name=name, into=into, widen=agreed)
        assert (refused.value.code, refused.value.details) == ("WIDENS_GRANT", {"grants": grants})
    assert projects(book) == ["shop", "blog", "docs"]
    book.call(MergeProjects, name=name, into=into, widen=grants)
    assert sorted(projects(book)) == sorted([into, "docs"])


@pytest.mark.parametrize(("name", "into"), [("shop", "blog"), ("blog", "shop")])
def test_undoing_a_merge_narrows_a_token_again_and_redoing_it_is_refused(machine, name, into):
    book = with_projects(machine, "shop", "blog")
    book.add("In its own list", list="Posts", create_list=True, project="blog")
    book.call(MergeProjects, name=name, into=into)
    undone = book.undo()
    book.call(AddToken, name="team", only="shop")
    with pytest.raises(Refusal, match=r'the token "team".*projects merge'):
        book.undo(undone.revision)
    told = repr(machine.open(who="team", grant=Grant(["todo:read"], 1)).log())
    assert ("shop" in told, "blog" in told, "Posts" in told) == (True, False, False)
    book.call(RevokeToken, name="team")
    book.undo(undone.revision)
    assert projects(book) == [into]


def test_a_repeated_request_names_no_list_that_an_undone_merge_took_away(machine):
    book = with_projects(machine, "shop", "blog")
    key = book.add("A post", list="SECRET", create_list=True, project="blog").list_key
    merged = book.call(MergeProjects, name="blog", into="shop")
    holder = machine.open(who="team", grant=Grant(["todo:read", "todo:write"], 1))

    def answers():
        create = [{"op": "list.create", "name": "New"}]
        changed = holder.call(UpdateListsAndSteps, ops=create, request_id="1")
        return repr([changed, holder.add("One", list=key, request_id="2")])

    assert answers().count("SECRET") == 2
    book.undo(merged.revision)
    assert "SECRET" not in answers()


def test_redoing_a_merge_cannot_merge_two_projects_into_each_other(machine, book):
    for name in ("shop", "blog"):
        book.call(AddToken, name=name, only=name)
        book.call(RevokeToken, name=name)
    book.call(MergeProjects, name="shop", into="blog")
    undone = book.undo()
    book.call(MergeProjects, name="blog", into="shop")
    with pytest.raises(Refusal, match="merged into another since"):
        book.undo(undone.revision)


def test_without_a_terminal_a_widening_merge_needs_yes(laptop):
    book = with_projects(laptop, "shop", "blog")
    book.call(AddToken, name="team", only="shop")
    refused = laptop.run("projects", "merge", "shop", "blog", stdin="y\n", status=1)
    assert ('the token "team"' in refused, "--yes" in refused) == (True, True)
    assert projects(book) == ["shop", "blog"]
    assert 'the token "team"' in laptop.run("projects", "merge", "shop", "blog", "--yes")
    assert projects(book) == ["blog"]


@pytest.mark.parametrize(("typed", "left"), [(b"y\n", ["blog"]), (b"\n", ["shop", "blog"])])
def test_in_a_terminal_a_widening_merge_asks(laptop, typed, left):
    book = with_projects(laptop, "shop", "blog")
    book.call(AddToken, name="team", only="shop")
    keyboard, terminal = pty.openpty()
    for descriptor in (keyboard, terminal):
        laptop.callback(os.close, descriptor)
    os.write(keyboard, typed)
    command = (DUEBOOK, "projects", "merge", "shop", "blog")
    process = laptop.spawn(*command, stdin=terminal, stderr=subprocess.PIPE, text=True)
    assert 'the token "team".\nMerge them? [y/N]' in process.communicate()[1]
    assert projects(book) == left


def test_a_merged_list_keeps_its_review_and_its_repeats(machine, book):
    old, new = (machine.open(cwd=machine.repository(name)) for name in ("old", "new"))
    old.add({"text": "Report", "recurrence": "every monday"}, review=True)
    new.add("Plain")
    book.call(MergeProjects, name="old", into="new")
    machine.open("a").update([{"op": "complete", "task": "t1"}])
    assert [task.state for task in new.tasks()] == ["ready", "review"]
    book.update([{"op": "approve", "task": "t1"}])
    assert [task.state for task in new.tasks()] == ["ready", "later"]
