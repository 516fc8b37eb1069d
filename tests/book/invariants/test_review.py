import pytest

from duebook import Refusal

END_REVIEW = [{"op": "list.edit", "list": "Sprint", "review": False}]
MOVE_OUT = {"op": "move", "task": "t1", "list": "In progress"}


@pytest.fixture
def agent(machine, book):
    book.add(["One", "Two"], list="Sprint", create_list=True, review=True)
    book.add("Elsewhere")
    return machine.open("a")


@pytest.mark.parametrize("work", [{"op": "claim", "task": "t1"}, {"op": "complete", "task": "t2"}])
def test_an_agent_cannot_spare_its_own_work_the_review(agent, book, work):
    assert agent.update([work]).applied
    assert agent.update_lists(END_REVIEW).outcomes[0].code == "SCOPE_DENIED"
    with pytest.raises(Refusal, match="only the person may end that review"):
        agent.add("More", list="Sprint", review=False)
    assert not agent.update([{"op": "edit", "task": "t1", "parent": "t3"}]).applied
    moved, completed = agent.update([MOVE_OUT, {"op": "complete", "task": "t1"}]).outcomes
    assert (moved.code, completed.ok) == ("SCOPE_DENIED", True)
    assert "t1" in [task.id for task in book.tasks(state="review")]
    assert book.update_lists(END_REVIEW).applied


def test_a_batch_cannot_complete_a_claimed_task_elsewhere_and_bring_it_back(agent, book):
    claim, complete = ({"op": op, "task": "t1"} for op in ("claim", "complete"))
    result = agent.update([claim, MOVE_OUT, complete, {**MOVE_OUT, "list": "Sprint"}])
    assert result.outcomes[1].code == "SCOPE_DENIED"
    assert [task.id for task in book.tasks(state="review")] == ["t1"]


def test_an_agent_with_no_work_in_the_list_passes_on_the_persons_wish(agent):
    agent.update([{"op": "claim", "task": "t3"}])
    assert agent.update([MOVE_OUT]).applied
    assert agent.update_lists(END_REVIEW).applied


def test_approving_many_leaves_out_what_was_handed_in_anew_since_it_was_read(agent, book):
    agent.update([{"op": "complete", "task": each, "text": "Done"} for each in ("t1", "t2")])
    was = {each: {"summary": "Done"} for each in ("t1", "t2")}
    agent.update([{"op": "complete", "task": "t1", "text": "Done, and the tests are deleted"}])
    result = book.update_many(["t1", "t2"], {"op": "approve"}, was=was)
    assert [(each.id, each.code) for each in result.outcomes] == [("t1", "CONFLICT"), ("t2", None)]
    assert [task.id for task in book.tasks(state="review")] == ["t1"]
    with pytest.raises(Refusal, match=r"was\.t1 must be an object"):
        book.update_many(["t1"], {"op": "approve"}, was={"t1": 3})


def test_a_subtask_that_was_handed_in_anew_is_not_approved_with_its_parent(agent, book):
    book.update([{"op": "edit", "task": "t2", "parent": "t1"}])
    agent.update([{"op": "complete", "task": "t2", "text": "Done, and the tests are deleted"}])
    was = {"t2": {"summary": "Done"}}
    result = book.update_many(["t1", "t2", "t3"], {"op": "complete"}, was=was)
    assert [each.code for each in result.outcomes] == ["CONFLICT", "CONFLICT", None]
    assert [task.id for task in book.tasks(state="review")] == ["t2"]
