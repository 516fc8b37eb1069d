"""The phone, against a stand-in for ntfy. `./dev ntfy` checks the same against the real server."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from duebook import Refusal
from duebook.book.agenda.reminders import Dismiss, Ring, Snooze
from duebook.notifications.job import unsent
from duebook.notifications.ntfy import send_unsent
from tests.support.server import Server
from tests.support.waiting import eventually
from tests.support.web_servers import Site

SECRET = "s3cret-topic-name"


class Ntfy(Site):
    def __init__(self):
        super().__init__(self._answer)
        self.topic = f"{self.url}/{SECRET}"
        self.shown, self.pending, self.status = [], {}, 200
        self.loses_replies = False

    def _answer(self, request):
        if self.status == 200 and request["REQUEST_METHOD"] == "DELETE":
            self.pending.pop(request["PATH_INFO"].removeprefix(f"/{SECRET}/"), None)
        elif self.status == 200:
            text = request["wsgi.input"].read(int(request["CONTENT_LENGTH"])).decode()
            self.pending.pop(request.get("HTTP_X_SEQUENCE_ID"), None)
            if delay := request.get("HTTP_DELAY"):
                self.pending[request["HTTP_X_SEQUENCE_ID"]] = (int(delay), text.partition("\n")[0])
            else:
                self.shown.append(text)
        return 502 if self.loses_replies else self.status, {}, b"{}"

    def scheduled(self):
        return sorted(self.pending.values())


@pytest.fixture
def ntfy():
    with Ntfy() as site:
        yield site


@pytest.fixture
def person(machine):
    machine.clock.now = datetime.now(UTC).replace(microsecond=0)
    return machine.open()


def send(book, ntfy):
    """Gives the number of requests that it took."""
    before = len(ntfy.requests)
    send_unsent(book, ntfy.topic, unsent(book, ntfy.topic))
    return len(ntfy.requests) - before


def event(machine, title, hours, lead=10, **more):
    start = (machine.clock.now + timedelta(hours=hours)).isoformat()
    return {"title": title, "start": start, "alarm_minutes_before": lead, **more}


def rings(machine, hours):
    return int(machine.clock.now.timestamp()) + hours * 3600 - 600


def test_a_reminder_is_scheduled_once_then_replaced_and_cancelled(machine, person, ntfy):
    person.add_events([event(machine, "Review\r\nX-Evil: 1", 5), event(machine, "Far", 100)])
    assert [send(person, ntfy), send(person, ntfy)] == [1, 0]
    assert ntfy.scheduled() == [(rings(machine, 5), "Review X-Evil: 1")]
    person.update_events([{"id": "e1", **event(machine, "Revue 评审", 7)}])
    send(person, ntfy)
    assert ntfy.scheduled() == [(rings(machine, 7), "Revue 评审")]
    person.remove_events(["e1"])
    assert [send(person, ntfy), send(person, ntfy), ntfy.scheduled()] == [1, 0, []]
    person.undo()
    machine.clock.advance(hours=48)
    send(person, ntfy)
    assert (ntfy.scheduled(), ntfy.shown) == ([(rings(machine, 52), "Far")], [])


def test_what_ntfy_has_rung_is_not_sent_again(machine, person, ntfy):
    person.add_events(event(machine, "Review", 1, lead=30))
    send(person, ntfy)
    machine.clock.advance(minutes=35)
    person.call(Ring, after_gap=False)
    person.update_events([{"id": "e1", "title": "Release review"}])
    assert send(person, ntfy) == 0
    machine.clock.advance(hours=2)
    assert send(person, ntfy) == 0


def test_each_occurrence_and_a_due_task_is_scheduled_up_to_a_limit(machine, person, ntfy):
    person.add_events(event(machine, "Stand-up", 1, recurrence="daily", timezone="UTC"))
    due = event(machine, "", 2)["start"]
    person.add([{"text": "Renew", "due": due, "alarm_minutes_before": 10}])
    send(person, ntfy)
    assert [at for at, _ in ntfy.scheduled()] == [rings(machine, each) for each in (1, 2, 25, 49)]
    person.update([{"op": "complete", "task": "t1"}])
    send(person, ntfy)
    assert {title for _, title in ntfy.scheduled()} == {"Stand-up"}
    person.add_events(event(machine, "Stretch", 1, recurrence="FREQ=HOURLY"))
    send(person, ntfy)
    assert len(ntfy.scheduled()) == 50


def test_one_that_is_due_goes_at_once_and_follows_a_snooze(machine, person, ntfy):
    person.add_events([event(machine, "Soon", 1, lead=90), event(machine, "Past", -5)])
    send(person, ntfy)
    assert [text.partition("\n")[0] for text in ntfy.shown] == ["Soon"]
    rung = {each.title: each.key for each in person.call(Ring, after_gap=False).reminders}
    person.call(Snooze, key=rung["Soon"], minutes=50)
    send(person, ntfy)
    assert ntfy.scheduled() == [(rings(machine, 1), "Soon")]
    person.call(Dismiss, key=rung["Soon"])
    send(person, ntfy)
    assert (ntfy.scheduled(), len(ntfy.shown)) == ([], 1)


def test_one_whose_reply_was_lost_can_still_be_cancelled(machine, person, ntfy):
    person.add_events(event(machine, "Review", 5))
    ntfy.loses_replies = True
    with pytest.raises(Refusal, match="status 502"):
        send(person, ntfy)
    ntfy.loses_replies = False
    assert len(ntfy.scheduled()) == 1
    person.remove_events(["e1"])
    send(person, ntfy)
    assert ntfy.scheduled() == []


def test_questions_and_reviews_go_once_and_many_share_a_message(machine, person, ntfy):
    agent = machine.open("a")
    agent.add(["Pick", "Draft", *"ABCD"], review=True)
    agent.update([{"op": "ask", "task": "t1", "text": "gzip?"}, {"op": "complete", "task": "t2"}])
    assert [send(person, ntfy), send(person, ntfy)] == [2, 0]
    agent.update([{"op": "ask", "task": f"t{each}", "text": "Why?"} for each in range(3, 7)])
    assert [send(person, ntfy), send(person, ntfy)] == [1, 0]
    assert ntfy.shown == [
        "t1 Pick: gzip?\nA question waits for your answer.",
        "t2 Draft\nThis work waits for your review.",
        "A, B, C…\n4 more tasks need you.",
    ]


def test_of_several_servers_one_sends_and_a_short_lived_agents_question_arrives(laptop, ntfy):
    laptop.env["DUEBOOK_NOTIFY_URL"] = ntfy.topic
    laptop.open().add(["Pick", "Choose"])
    servers = [Server(laptop), Server(laptop)]
    laptop.agent().call("backlog_update", ops=[{"op": "ask", "task": "t1", "text": "gzip?"}])
    eventually(lambda: ntfy.shown)
    for server in servers:
        server.stop()
    laptop.agent().call("backlog_update", ops=[{"op": "ask", "task": "t2", "text": "zstd?"}])
    laptop.close()
    eventually(lambda: [text[:2] for text in ntfy.shown], ["t1", "t2"])


def test_a_running_server_follows_the_address_in_the_config_file(laptop, ntfy):
    Server(laptop)
    (laptop.home / "duebook" / "config.toml").write_text(f'notify_url = "{ntfy.topic}"')
    person = laptop.open(real_time=True)
    person.update_many(person.add(["Pick"]).ids, {"op": "ask", "text": "gzip?"})
    eventually(lambda: ntfy.shown)


def test_a_command_schedules_with_no_server_and_doctor_names_a_failure(laptop, ntfy):
    laptop.env["DUEBOOK_NOTIFY_URL"] = ntfy.topic
    ntfy.status = 429
    laptop.run("agenda", "add", "Review", "+1d", "--remind", 5)
    book = laptop.open(real_time=True)
    eventually(lambda: (status := unsent(book, ntfy.topic).status) and status.error)
    said = laptop.run("doctor", status=1)
    assert "too many messages" in said
    ntfy.status = 200
    laptop.run("add", "Anything")
    ((at, title),) = eventually(ntfy.scheduled)
    assert (title, at > time.time()) == ("Review", True)
    said += laptop.run("doctor", "--send-test") + laptop.run("export") + laptop.run("log")
    assert ("This is a test" in ntfy.shown[0], SECRET in said) == (True, False)


@pytest.mark.parametrize(
    ("address", "cause"),
    [(f"http://ntfy.example.com/{SECRET}", "Plain http"), ("https://ntfy.example.com", "a topic")],
)
def test_an_unsafe_or_partial_address_is_refused_without_being_shown(laptop, address, cause):
    said = laptop.run("doctor", env={"DUEBOOK_NOTIFY_URL": address}, status=1)
    assert (cause in said, SECRET in said) == (True, False)
