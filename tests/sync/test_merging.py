"""What two books make of each other's changes."""

import json
from contextlib import suppress

import pytest

from duebook.book.sharing.rounds import GetOutgoing, MergeBranch, NoteSending, RecordSent
from duebook.book.sharing.shares import EndShare, ListShares, StartShare
from duebook.book.tasks.changes.project_changes import MergeProjects, RenameProject
from duebook.book.tasks.queries.inbox import GetInbox, TakeNewInboxItems
from duebook.book.transfer.backup import GetWholeBook
from duebook.common.errors import Code, Refusal
from duebook.notifications.job import unsent
from tests.support.databases import on_sqlite


@pytest.fixture
def pair(shared):
    ada, ben = shared.clone("Ada"), shared.clone("Ben")
    ben.book.add(["Cart", "Pay", "Ship"], list="Plan", create_list=True)
    ben.sync()
    ada.sync()
    return ada, ben


class Interrupted:
    """A book or a branch, with something that happens just before one of its steps."""

    def __init__(self, real, step, action):
        self._real, self._step, self._action = real, step, action

    def __getattr__(self, name):
        return getattr(self._real, name)

    def run(self, command, caller):
        self._before(type(command))
        return self._real.run(command, caller)

    def push(self, commit):
        self._before("push")
        return self._real.push(commit)

    def _before(self, step):
        if step == self._step:
            self._step = None
            self._action()


def interrupted_sync(clone, step, action):
    book, branch = (Interrupted(each, step, action) for each in (clone.book, clone.branch))
    return clone.sync(book=book, branch=branch)


def kill():
    raise KeyboardInterrupt


def whole_book(clone):
    return str(clone.book.call(GetWholeBook).rows)


def test_changes_to_different_fields_merge_and_sets_are_joined(shared, pair):
    ada, ben = pair
    ada.do("edit", "Ship", tags=["a", "b"])
    shared.settle()
    ada.do("edit", "Ship", priority="high", tags=["a"], after=[ada.task("Cart")["uid"]])
    ben.do("edit", "Ship", description="By van", tags=["a", "b", "c"], after=["t2"])
    ada.do("note", "Ship", text="From Ada")
    ben.do("note", "Ship", text="From Ben")
    ben.sync()
    assert ada.sync().conflicts == []
    shared.settle()
    ship = ben.task("Ship")
    assert (ship["priority"], ship["description"], ship["tags"]) == ("high", "By van", ["a", "c"])
    assert len(ship["after"]) == 2
    assert sorted(ben.notes("Ship")) == ["From Ada", "From Ben"]


@on_sqlite
def test_in_a_conflict_ours_stays_and_theirs_is_noted_and_named(shared, pair):
    ada, ben = pair
    ben.do("edit", "Pay", text="Pay by card")
    ada.do("edit", "Pay", text="Pay in cash")
    ben.sync()
    (conflict,) = ada.sync().conflicts
    assert '"Pay in cash" (text; there: "Pay by card")' in conflict
    shared.settle()
    assert ben.notes("Pay in cash")[0].endswith("Pay by card")


@on_sqlite
def test_a_conflict_is_named_though_the_push_then_fails(pair):
    ada, ben = pair
    ben.do("edit", "Pay", priority="low")
    ada.do("edit", "Pay", priority="high")
    ben.sync()

    def refuse():
        raise Refusal(Code.GIT_FAILED, "No permission.")

    with pytest.raises(Refusal, match=r"^No permission\.$") as refusal:
        interrupted_sync(ada, "push", refuse)
    assert 'priority; there: "low"' in refusal.value.details["merged"][0]


@on_sqlite
@pytest.mark.parametrize("step", [MergeBranch, GetOutgoing, NoteSending, "push", RecordSent])
def test_a_kill_at_any_step_loses_nothing_and_makes_no_conflict(shared, pair, step):
    ada, ben = pair
    ben.do("edit", "Ship", priority="low")
    ben.sync()
    ada.do("complete", "Cart")
    ada.do("edit", "Pay", text="Pay soon")
    ada.book.add("Wrap")
    with suppress(KeyboardInterrupt):
        interrupted_sync(ada, step, kill)
    assert ada.shared.has_unsent
    ben.sync()
    ada.do("reopen", "Cart")  # as the base had it
    ada.do("edit", "Pay soon", text="Pay now")
    assert ada.sync().conflicts == []
    shared.settle()
    assert sorted(ben.texts()) == ["Cart", "Pay now", "Ship", "Wrap"]
    assert (ben.task("Cart")["done"], ada.task("Ship")["priority"]) == (False, "low")


@on_sqlite
@pytest.mark.parametrize("step", [MergeBranch, GetOutgoing, NoteSending, "push", RecordSent])
def test_a_write_during_a_sync_goes_with_that_one_or_the_next(shared, pair, step):
    ada, ben = pair
    ada.do("edit", "Pay", text="Pay soon")
    interrupted_sync(ada, step, lambda: ada.do("edit", "Pay soon", text="Pay now"))
    ben.sync()
    assert ada.shared.has_unsent == ("Pay now" not in ben.texts())
    shared.settle()
    assert ben.notes("Pay now") == []


@on_sqlite
@pytest.mark.parametrize("step", [NoteSending, "push", RecordSent])
def test_a_permanent_delete_during_a_sync_leaves_no_words(shared, pair, step):
    ada, _ = pair
    ada.book.add("The password is swordfish")
    erase = {"op": "remove", "task": ada.task("The password is swordfish")["uid"]}
    interrupted_sync(ada, step, lambda: ada.book.update([erase | {"permanent": True}]))
    assert "swordfish" not in whole_book(ada)
    shared.settle()
    assert b"swordfish" not in b"".join(shared.files().values())


@on_sqlite
def test_a_lost_race_is_merged_again(shared, pair):
    ada, ben = pair
    ada.do("edit", "Pay", tags=["a"])
    ben.do("edit", "Pay", tags=["b"])
    result = interrupted_sync(ada, "push", ben.sync)
    assert (result.received, result.sent, result.conflicts) == (1, 1, [])
    assert ada.task("Pay")["tags"] == ["a", "b"]


def test_a_permanent_delete_travels_without_its_words(shared, pair):
    ada, ben = pair
    ben.do("edit", "Pay", text="Use swordfish", description="swordfish", tags=["swordfish"])
    ben.do("note", "Use swordfish", text="swordfish")
    ben.do("edit", "Ship", after=["t2"])
    shared.settle()
    reply = ben.do("remove", "Use swordfish", permanent=True).outcomes[0].message
    assert "git's history still has its words" in reply
    for clone in (ben, ada):
        assert "git's history still has its words" in clone.sync().remarks[0]
        assert "swordfish" not in whole_book(clone)
    shared.settle()
    assert ada.texts() == ["Cart", "Ship"]
    assert b"swordfish" not in b"".join(shared.files().values())


def test_what_was_edited_here_and_deleted_there_stays(shared, pair):
    ada, ben = pair
    ben.do("remove", "Pay", permanent=True)
    ada.do("note", "Pay", text="Half done")
    ben.sync()
    assert '"Pay" was removed elsewhere, but stays' in ada.sync().conflicts[0]
    (conflict,) = ben.sync().conflicts
    assert "t2 had left the project here, but is back as a copy, t4" in conflict
    shared.settle()
    assert ben.notes("Pay") == ["Half done"]


@on_sqlite
def test_a_task_moved_out_while_it_is_edited_elsewhere_stays_out_and_its_copy_is_named(
    shared, pair
):
    ada, ben = pair
    ada.do("move", "Pay", list="Personal")
    ada.book.update([{"op": "note", "task": "t2", "text": "Private"}])
    ben.do("note", "Pay", text="Half done")
    ben.sync()
    result = ada.sync()
    assert "t2 had left the project here, but is back as a copy, t4" in result.conflicts[0]
    assert result.remarks == ["Numbered anew here: t4 (t2 elsewhere)."]
    shared.settle()
    assert ada.notes("Pay") == ["Half done"]


@on_sqlite
def test_a_task_that_keeps_leaving_and_returning_never_takes_a_copys_file(shared, pair):
    ada, ben = pair
    for turn in range(3):
        ada.book.update([{"op": "move", "task": "t2", "list": "Personal"}])
        ben.do("edit", "Pay", text=f"Pay {turn}")
        ben.sync()
        ada.sync()
        ada.book.update([{"op": "move", "task": "t2", "list": "Plan"}])
        shared.settle()
    assert sorted(ben.texts()) == ["Cart", "Pay", "Pay 0", "Pay 1", "Pay 2", "Ship"]


@on_sqlite
@pytest.mark.parametrize("first", [0, 1])
def test_a_question_on_work_that_was_submitted_elsewhere_stays_as_a_note(shared, pair, first):
    ada, ben = pair
    ada.book.update_lists([{"op": "list.edit", "list": "Plan", "review": True}])
    ada.machine.open("one", project="shop").update([{"op": "complete", "task": "t2"}])
    ben.do("ask", "Pay", text="Which card?")
    pair[first].sync()
    pair[1 - first].sync()
    shared.settle()
    assert (ben.task("Pay")["in_review"], ben.notes("Pay")) == (True, ["Which card?"])


@pytest.mark.parametrize("end", ["delete", "restore"])
def test_an_untold_conflict_keeps_no_words_that_have_to_go(pair, end):
    ada, ben = pair
    backup = ada.book.backup().path
    for clone in (ben, ada):
        clone.do("edit", "Pay", text=f"Use swordfish, {clone.identity.name}")
        clone.sync()
    assert "swordfish" in ada.shared.share.conflicts[0]
    if end == "restore":
        ada.book.restore(backup)
    else:
        ada.book.update([{"op": "remove", "task": "t2", "permanent": True}])
    assert ada.shared.share.conflicts == []


@on_sqlite
def test_a_subtask_filed_here_outlives_its_parent(shared, pair):
    ada, ben = pair
    ben.do("remove", "Pay", permanent=True)
    ada.book.add([{"text": "Refunds", "parent": ada.task("Pay")["uid"]}])
    ben.sync()
    shared.settle()
    assert sorted(ben.texts()) == ["Cart", "Refunds", "Ship"]


def test_removed_lists_and_forgotten_decisions_travel(shared, pair):
    ada, ben = pair
    ben.do("remember", text="Prices are in cents")
    ben.book.update_lists([{"op": "list.create", "name": name} for name in ("Empty", "Wanted")])
    shared.settle()
    ben.do("forget", text="d1")
    ben.book.update_lists([{"op": "list.remove", "list": name} for name in ("Empty", "Wanted")])
    ada.book.add("Wrap", list="Wanted")
    ben.sync()
    assert '"Wanted" was removed elsewhere, but stays' in ada.sync().conflicts[0]
    shared.settle()
    lists, decisions = ada.contents()
    assert (lists.keys(), decisions) == ({"wip", "Plan", "Wanted"}, [])


def test_what_two_books_made_alike_is_one_and_their_plans_do_not_interleave(shared):
    ada, ben = shared.clone("Ada"), shared.clone("Ben")
    for clone, letter in ((ada, "A"), (ben, "B")):
        plan = [f"{letter}{n}" for n in range(3)]
        clone.book.add(plan, list="Plan", create_list=True, decisions=["Use cents"])
    shared.settle()
    lists, decisions = ben.contents()
    assert (lists.keys(), decisions) == ({"wip", "Plan"}, ["Use cents"])
    assert ben.texts() == ["A0", "A1", "A2", "B0", "B1", "B2"]


@on_sqlite
def test_two_lists_that_were_given_one_name_are_told_apart(shared, pair):
    ada, ben = pair
    ben.book.update_lists([{"op": "list.create", "name": "Bugs"}])
    shared.settle()
    ada.book.update_lists([{"op": "list.edit", "list": "Plan", "name": "Now"}])
    ben.book.update_lists([{"op": "list.edit", "list": "Bugs", "name": "Now"}])
    shared.settle()
    assert ada.contents()[0].keys() == {"wip", "Now", "Now (2)"}


@on_sqlite
def test_one_plan_imported_in_two_books_is_one_plan(shared, tmp_path):
    (plan := tmp_path / "plan.md").write_text("- [ ] Cart\n- [ ] Pay\n")
    ada, ben = shared.clone("Ada"), shared.clone("Ben")
    for clone, text in ((ada, "Cart"), (ben, "Pay")):
        clone.book.import_file(plan)
        clone.do("complete", text)
    shared.settle()
    assert [(task["text"], task["done"], task["notes"]) for task in ben.all_tasks()] == [
        ("Cart", True, []),
        ("Pay", True, []),
    ]


@on_sqlite
def test_loops_that_two_books_close_together_are_opened_and_named(shared, pair):
    ada, ben = pair
    uids = {text: ada.task(text)["uid"] for text in ada.texts()}
    ada.do("edit", "Cart", after=[uids["Pay"]])
    ben.do("edit", "Pay", after=[uids["Cart"]])
    ben.sync()
    assert "closed a loop" in ada.sync().conflicts[0]
    shared.settle()
    ada.do("edit", "Ship", parent=uids["Pay"])
    ben.do("edit", "Pay", parent=uids["Ship"])
    ben.sync()
    assert "parent" in ada.sync().conflicts[0]
    shared.settle()
    assert [task["parent"] for task in ben.all_tasks()].count(None) == 2


@pytest.mark.parametrize("days_apart", [0, 3])
def test_a_repeat_completed_in_two_books_has_one_next_turn(shared, pair, days_apart):
    ada, ben = pair
    ben.do("edit", "Pay", due="2027-01-02", recurrence="daily")
    shared.settle()
    ada.machine.clock.advance(days=days_apart)
    for clone in (ben, ada):
        clone.do("complete", "Pay")
        clone.sync()
    shared.settle()
    assert [task["done"] for task in ada.all_tasks() if task["text"] == "Pay"] == [True, False]


def test_a_task_moved_out_of_the_project_leaves_the_branch_and_can_come_back(shared, pair):
    ada, ben = pair
    uid = ada.task("Pay")["uid"]
    ada.do("move", "Pay", list="Personal")
    ada.book.update([{"op": "note", "task": uid, "text": "Private"}])
    shared.settle()
    assert ben.texts() == ["Cart", "Ship"]
    assert b"Private" not in b"".join(shared.files().values())
    ada.book.update([{"op": "move", "task": uid, "list": "Plan"}])
    shared.settle()
    assert ben.book.tasks(ids=["t2"])[0].text == "Pay"


@on_sqlite
def test_a_bare_undo_passes_over_a_sync_and_the_undo_travels(shared, pair):
    ada, ben = pair
    ada.book.add("A slip")
    ben.do("complete", "Cart")
    shared.settle()
    ada.book.undo()
    shared.settle()
    assert ben.texts() == ["Cart", "Pay", "Ship"]
    assert ben.task("Cart")["done"]


def test_undoing_a_sync_reverses_its_edits_and_removes_nobodys_work(shared, pair):
    ada, ben = pair
    ben.do("edit", "Pay", text="Pay twice")
    ben.do("note", "Ship", text="By van")
    ben.book.add("Wrap", list="New", create_list=True, decisions=["Use cents"])
    ben.sync()
    ada.book.undo(ada.sync().revision)
    assert ada.texts() == ["Cart", "Pay", "Ship"]
    shared.settle()
    assert sorted(ben.texts()) == ["Cart", "Pay", "Ship", "Wrap"]
    assert (ben.notes("Ship"), ben.contents()[1]) == (["By van"], ["Use cents"])


@pytest.mark.parametrize("permanent", [False, True])
def test_a_mass_removal_waits_for_a_yes(shared, pair, permanent):
    ada, ben = pair
    ids = ben.book.add([f"Task {n}" for n in range(12)]).ids
    shared.settle()
    ben.book.update([{"op": "remove", "task": each, "permanent": permanent} for each in ids])
    if permanent:
        tip = shared.branch().fetch()
        with pytest.raises(Refusal, match=r"remove 12 of the 16 .* other books .* --yes"):
            ben.sync()
        assert "from the branch: t4, t5" in " ".join(ben.sync(dry_run=True).sentences())
        assert shared.branch().fetch() == tip
    ben.sync(confirmed=permanent)
    before = whole_book(ada)
    with pytest.raises(Refusal, match=r"remove 12 of the 16 .* --yes") as refusal:
        ada.sync()
    assert refusal.value.code == Code.REMOVES_MANY
    assert "elsewhere: t4" in " ".join(ada.sync(dry_run=True).sentences())
    assert whole_book(ada) == before
    ada.sync(confirmed=True)
    assert len(ada.book.tasks()) == 3


def test_a_dry_run_counts_and_writes_nothing(shared, pair):
    ada, ben = pair
    ben.do("complete", "Cart")
    tip = ben.sync().commit
    ada.book.add(["Wrap", "Label"])
    before = whole_book(ada), ada.shared.share
    assert ada.sync(dry_run=True).sentences() == ["Would receive 1 change and send 2 changes."]
    assert (whole_book(ada), ada.shared.share, shared.branch().fetch()) == (*before, tip)


def test_a_restored_backup_catches_up_and_takes_nothing_back(shared, pair):
    ada, ben = pair
    ada.do("edit", "Pay", text="Pay soon")
    ada.sync()
    ada.do("edit", "Ship", priority="high")
    backup = ada.book.backup().path
    ada.do("edit", "Pay soon", text="Pay now")
    ada.book.add("Wrap")
    ben.do("complete", "Cart")
    shared.settle()
    ada.book.restore(backup)
    assert ada.sync().conflicts == []
    shared.settle()
    assert sorted(ben.texts()) == ["Cart", "Pay now", "Ship", "Wrap"]
    assert (ada.task("Cart")["done"], ben.task("Ship")["priority"]) == (True, "high")


def test_a_restore_does_not_turn_a_sync_back_on(pair):
    ada, _ = pair
    backup = ada.book.backup().path
    ada.book.call(EndShare)
    ada.book.restore(backup)
    assert ada.book.call(ListShares).shares == []


def test_a_renamed_project_goes_on_and_a_merged_one_waits_for_a_yes(shared, pair):
    ada, ben = pair
    ada.book.call(RenameProject, name="shop", new_name="store")
    ada.book = ada.machine.open(project="store")
    ada.do("complete", "Cart")
    assert ada.sync().sent == 1
    share, other = ada.shared.share, ada.machine.open(project="secret")
    other.add("Unshared", list="Own", create_list=True)
    other.call(MergeProjects, name="store", into="secret")
    assert other.call(ListShares).shares == []
    with pytest.raises(Refusal, match="not shared any more"):
        other.run(GetOutgoing(share, ada.identity), other.caller)
    ben.do("edit", "Pay", priority="low")
    ben.sync()
    ada.book = other
    other.call(StartShare, remote="origin", address="the remote")
    assert ada.sync().conflicts == []
    shared.settle()
    assert sorted(ben.texts()) == ["Cart", "Pay", "Ship", "Unshared"]


@on_sqlite
def test_a_project_merged_into_a_shared_one_brings_its_lists(shared, pair):
    ada, ben = pair
    ada.machine.open(project="blog").add("Write", list="Posts", create_list=True)
    shared.settle()
    with pytest.raises(Refusal, match='to the readers of the git remote of "shop"') as raised:
        ada.book.call(MergeProjects, name="blog", into="shop")
    ada.book.call(MergeProjects, name="blog", into="shop", widen=raised.value.details["grants"])
    shared.settle()
    assert "Write" in ben.texts()


def test_nothing_else_of_the_book_is_on_the_branch(shared):
    ada = shared.clone("Ada")
    folder = ada.machine.repository("hidden-folder")
    own = ada.machine.open().add("Hidden errand", list="Personal").ids[0]
    other = ada.machine.open(project="hidden-project")
    other.add("Hidden task", decisions=["Hidden decision"])
    ada.book.add([{"text": "Pay", "after": [own], "description": "Hidden draft"}, "Ship"])
    ada.do("edit", "Pay", description="Final")
    agent = ada.machine.open("one", cwd=folder, project="shop")
    agent.update([{"op": "claim", "task": ada.task("Ship")["uid"]}])
    agent.todo_write(
        [{"id": "1", "priority": "low", "content": "Hidden step", "status": "pending"}]
    )
    ada.sync()
    files = shared.files()
    assert b"hidden" not in b"".join(files.values()).lower()
    assert "after" not in json.loads(files[shared.path_of("Pay")])
    ben = shared.clone("Ben")
    ben.sync()
    ben.do("edit", "Pay", after=[ben.task("Ship")["uid"]])
    shared.settle()
    assert len(ada.book.tasks(ids=[ada.task("Pay")["uid"]])[0].after) == 2


@on_sqlite
def test_work_in_two_books_gives_the_evidence_of_both(shared, pair):
    for number, clone in enumerate(pair):
        folder = clone.machine.repository("hidden-folder")
        agent = clone.machine.open("one", cwd=folder, project="shop")
        clone.machine.git(folder, "commit", "--allow-empty", "-m", "Begin")
        clone.machine.clock.advance(minutes=number)
        agent.update([{"op": "claim", "task": "t1"}])
        clone.machine.git(folder, "commit", "--allow-empty", "-m", f"Work {number}")
        agent.update([{"op": "complete", "task": "t1"}])
    shared.settle()
    file = shared.files()[shared.path_of("Cart")]
    assert len(json.loads(file)["evidence"]["spans"]) == 2
    assert b"hidden" not in file


@on_sqlite
def test_dates_that_fit_in_one_zone_arrive_whole_in_another(shared, pair):
    ada, ben = pair
    ben.book = ben.machine.open(project="shop", zone="America/New_York")
    dates = {"start": "2027-02-10", "due": "2027-02-10 00:30"}
    ada.do("edit", "Pay", **dates)
    ada.book.add([{"text": "Wrap", **dates}])
    shared.settle()
    assert {ben.task(text)["due"] for text in ("Pay", "Wrap")} == {"2027-02-09T23:30:00Z"}


@pytest.fixture
def in_review(shared, pair):
    ada, _ = pair
    ada.book.update_lists([{"op": "list.edit", "list": "Plan", "review": True}])
    agent = ada.machine.open("one", project="shop")
    agent.update([{"op": "complete", "task": "t2", "text": "Cards work"}])
    shared.settle(1)


@on_sqlite
@pytest.mark.parametrize("is_approved_last", [True, False])
@pytest.mark.usefixtures("in_review")
def test_of_an_approval_and_a_rejection_one_stays_whole_and_the_other_is_named(
    shared, pair, is_approved_last
):
    ada, ben = pair
    ada.do("approve", "Pay")
    ben.do("reject", "Pay", text="No tests")
    first, last = (ben, ada) if is_approved_last else (ada, ben)
    first.sync()
    (conflict,) = last.sync().conflicts
    assert f'(verdict; there: "{"sent back" if is_approved_last else "approved"}")' in conflict
    shared.settle()
    state = [ben.task("Pay")[name] for name in ("done", "returned", "summary")]
    assert state == ([True, False, "Cards work"] if is_approved_last else [False, True, ""])
    assert "No tests" in ada.notes("Pay")


@pytest.mark.usefixtures("in_review")
def test_an_agents_question_or_work_rings_for_its_own_person_and_for_the_assignee(shared, pair):
    ada, ben = pair
    adas_other = shared.clone("Mini")
    adas_other.identity = ada.identity

    def rung():
        shared.settle(2)
        phones = [unsent(each.book, "a topic").inbox.tasks for each in (ada, adas_other, ben)]
        return [sorted(task.text for task in tasks) for tasks in phones]

    def ask(clone, task):
        agent = clone.machine.open("one", project="shop")
        assert agent.update([{"op": "ask", "task": task, "text": "Which?"}]).applied

    ask(ada, "t1")
    assert rung() == [["Cart", "Pay"], ["Cart", "Pay"], []]
    assert (ben.book.call(GetInbox).total, ben.book.call(TakeNewInboxItems, limit=3).total) == (
        2,
        0,
    )
    ben.do("answer", "Cart", text="That one")
    ask(ben, "t1")
    assert rung() == [["Pay"], ["Pay"], ["Cart"]]
    ada.do("edit", "Pay", assignee="Ben")
    assert rung()[2] == ["Cart", "Pay"]


@on_sqlite
def test_a_branch_from_before_the_review_is_no_rejection(shared, pair, request):
    ada, _ = pair
    earlier = shared.branch().fetch()
    request.getfixturevalue("in_review")
    ada.do("approve", "Pay")
    shared.set_tip(earlier)
    assert ada.sync().conflicts == []
    assert ada.task("Pay")["done"]
