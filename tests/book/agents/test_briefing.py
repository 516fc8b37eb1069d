from duebook.book.agents.briefing import GetBriefing


def test_a_briefing_has_own_work_work_left_behind_ready_tasks_and_the_day(machine, book):
    book.add(["Mine", "Theirs", "Free"])
    machine.open("gone").update([{"op": "claim", "task": "t2"}])
    machine.clock.advance(hours=2)
    agent = machine.open("a")
    agent.update([{"op": "claim", "task": "t1"}])
    briefing = agent.call(GetBriefing)
    assert [task.id for task in briefing.own.claims] == ["t1"]
    assert [(left.session, left.claims[0].id) for left in briefing.left_behind] == [("gone", "t2")]
    assert "t3" in [task.id for task in briefing.ready]
    assert (briefing.open, briefing.today, briefing.overdue) == (3, [], [])

    book.add([{"text": "Older", "due": "2026-12-01"}, {"text": "Late", "due": "yesterday"}])
    book.add_events({"title": "Retro", "start": "16:00"})
    briefing = agent.call(GetBriefing)
    assert [entry.title for entry in briefing.today] == ["Retro"]
    assert [entry.title for entry in briefing.overdue] == ["Late", "Older"]
