"""When the scheduler starts a job, on a clock that the test moves."""

from math import inf
from types import SimpleNamespace

from duebook.background import scheduler
from duebook.book.agenda.reminders import Ring
from duebook.jobs import Job
from duebook.notifications import ringing
from duebook.settings import Settings


def test_a_job_that_dies_without_a_word_is_started_ever_less_often(laptop, monkeypatch):
    book, started = laptop.open(), []

    def start_job(*_):
        started.append(second)
        return SimpleNamespace(poll=lambda: 1)

    monkeypatch.setattr(scheduler, "all_jobs", lambda *_: [Job("job", inf, True, print)])
    monkeypatch.setattr(scheduler, "start_job", start_job)
    loop = scheduler.Scheduler(book, Settings(home=laptop.env["DUEBOOK_HOME"]))
    for second in range(100):
        if second == 70:
            book.add(["New work"])
        loop._start_due_jobs()
        laptop.clock.advance(seconds=1)
    assert started == [0, 4, 12, 28, 60, 70, 74, 82, 98]


def test_a_server_with_no_desktop_lets_another_ring_first(laptop, monkeypatch):
    book, rung_by_another = laptop.open(), []
    book.add_events({"title": "Review", "start": "2027-01-02T12:30", "alarm_minutes_before": 60})

    def meanwhile(_):
        rung_by_another.extend(book.call(Ring, after_gap=False).reminders)

    monkeypatch.setattr(ringing, "has_desktop", lambda: False)
    monkeypatch.setattr(ringing, "time", SimpleNamespace(time=lambda: 0, sleep=meanwhile))
    ringing.Ringer(book).check()
    assert [each.title for each in rung_by_another] == ["Review"]
