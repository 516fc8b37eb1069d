import re

from tests.support.databases import on_sqlite


@on_sqlite
def test_an_agent_files_reads_moves_and_removes_a_series(machine):
    agent = machine.agent()
    retro = {"title": "Retro", "start": "2047-05-03T16:00", "end": "2047-05-03T17:00"}
    retro |= {"recurrence": "FREQ=WEEKLY;INTERVAL=2", "alarm_minutes_before": "10"}
    reply = agent.call("mnemosyne_agenda_add", events=[retro])
    assert reply.startswith("Filed 1 appointment into the calendar.")
    assert "[e1] Retro (Fri 2047-05-03 16:00-17:00 Europe/Paris; repeats FREQ" in reply
    change = {"event_id": "e1", "occurrence": "2047-05-17", "start": "2047-05-16T09:00"}
    reply = agent.call("agenda_update", changes=[change, {"event_id": "e7", "title": "x"}])
    assert reply.startswith("1 of 2 change(s) applied.") and "Thu 2047-05-16 09:00-10:00" in reply
    agent.call("agenda_remove", event_ids="e1", occurrence="2047-05-31")
    agent.call("backlog_add", tasks=[{"text": "Pay", "due": "2047-06-01"}])
    reply = agent.call("agenda_list", **{"from": "2047-05-10"})
    series, task = re.findall(r"(?m)^\[.*", reply)
    assert "next Thu 2047-05-16 09:00" in series and "skips 2047-05-31" in series
    assert task == "[t1] Pay (task, due Sat 2047-06-01)"
    reply = agent.call("agenda_remove", event_ids=["e1"])
    assert 'removed the series e1 "Retro" (Fri 2047-05-03 16:00' in reply
    machine.run(*reply.rpartition("duebook ")[2].split())
    assert series in agent.call("agenda_list", **{"from": "2047-05-10"})


def test_bad_input_is_refused_with_a_good_example(laptop):
    agent = laptop.agent()
    for fields, words in [
        ({"start": "soon"}, "2027-05-04T16:00"),
        ({"start": "03/04/2027"}, "ambiguous"),
        ({"end": "2047-05-03T15:00"}, "A good pair"),
        ({"timezone": "../../etc/passwd"}, "Europe/Paris"),
        ({"recurrence": "biweekly"}, "FREQ=WEEKLY;INTERVAL=2"),
        ({"titel": "x"}, 'Did you mean "title"'),
    ]:
        events = [{"title": "Retro", "start": "2047-05-03T16:00", **fields}]
        reply = agent.refused("agenda_add", events=events)
        assert words in reply and reply.endswith("Nothing was written.")
    assert agent.call("agenda_list") == "No appointments in the window."


def test_a_long_agenda_comes_in_small_pages_that_hold_each_event_once(laptop):
    agent = laptop.agent()
    events = [{"title": "长" * 300, "start": "2047-05-03T16:00"}] * 200
    assert len(agent.call("agenda_add", events=events).encode()) < 10240
    ids = []
    while len(ids) < 200:
        page = agent.call("agenda_list", offset=len(ids))
        assert len(page.encode()) < 10240
        ids += re.findall(r"(?m)^\[e(\d+)\]", page)
    assert ids == [str(n) for n in range(1, 201)]
    removed = agent.call("agenda_remove", event_ids=[f"e{n}" for n in ids])
    assert removed.startswith("200 of 200") and len(removed.encode()) < 10240


@on_sqlite
def test_an_all_day_event_is_on_the_same_day_for_agents_in_any_zone(machine):
    zones = ("America/Los_Angeles", "Pacific/Auckland")
    agents = [machine.agent(env={"TZ": zone}) for zone in zones]
    for agent in agents:
        reply = agent.call("agenda_add", events=[{"title": "Fair", "start": "2047-06-09"}])
        assert "(Sun 2047-06-09, all day)" in reply
    for agent in agents:
        for day, count in [("2047-06-08", 0), ("2047-06-09", 2), ("2047-06-10", 0)]:
            reply = agent.call("agenda_list", to=day, **{"from": day})
            assert reply.count("Fair") == reply.count("Fair (Sun 2047-06-09, all day)") == count


def test_an_agent_reads_back_what_one_occurrence_has_of_its_own(laptop):
    agent = laptop.agent()
    retro = {"title": "Retro", "start": "2047-05-03T16:00", "recurrence": "weekly"}
    agent.call("agenda_add", events=[{**retro, "location": "Lyon"}])
    own = {"event_id": "e1", "occurrence": "2047-05-10", "recurrence": "weekly", "title": "Demo"}
    agent.call(
        "agenda_update", changes=[{**own, "start": "Thu 2047-05-09 09:00", "location": None}]
    )
    changed = 'changed 2047-05-10 (start Thu 2047-05-09 09:00, title "Demo", no location)'
    assert changed in agent.call("agenda_list")
    assert "changed" not in agent.call("agenda_list", **{"from": "2047-05-11"})
