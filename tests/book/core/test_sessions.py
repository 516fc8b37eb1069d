"""When claims lapse: across sleep, silence and a wrong clock."""

import os
import random
import signal
import sys
from datetime import UTC, datetime

import pytest

from duebook import Refusal
from duebook.book.auth.servers import Announce, ListLocalServers
from duebook.book.auth.tokens import GetToken, MakeCode
from duebook.book.core.processes import process_name
from duebook.book.core.sessions import KeepAlive

HERE = process_name(os.getpid())
ELSEWHERE = "another-machine:1"
LEASE_MINUTES = 20


def holder_of_a_task(machine, process):
    holder = machine.open("one", lease=LEASE_MINUTES * 60, process=process)
    holder.add("a")
    holder.next(claim=True)
    return holder


def is_held(other):
    """The task's state, and the check on a change to it, must agree."""
    (task,) = other.tasks()
    (outcome,) = other.update([{"op": "release", "task": "t1"}]).outcomes
    if outcome.ok:
        other.undo(other.log()[0].revision)
    assert (task.state == "claimed") == (outcome.code == "HELD")
    return task.state == "claimed"


def stay_awake(machine, holder, minutes):
    for _ in range(minutes // 10):
        machine.clock.advance(minutes=10)
        holder.call(KeepAlive)


@pytest.mark.parametrize("process", [HERE, ELSEWHERE], ids=["here", "elsewhere"])
def test_a_claim_outlasts_any_sleep_but_not_two_waking_hours_of_silence(machine, process):
    holder, other = holder_of_a_task(machine, process), machine.open("two")
    for days in (1, 400):
        stay_awake(machine, holder, 60)
        machine.clock.advance(days=days)
        assert is_held(other) == (process == HERE)
        holder.call(KeepAlive)
        assert is_held(other)
    stay_awake(machine, holder, 10)
    assert not is_held(other)
    machine.clock.advance(days=1)
    assert not is_held(other)
    holder.call(KeepAlive)
    assert not is_held(other)
    holder.tasks()
    assert is_held(other)


@pytest.mark.parametrize("process", [HERE, ELSEWHERE, None], ids=["reused", "elsewhere", "none"])
def test_a_clock_that_was_ahead_keeps_no_dead_agents_claim(machine, process):
    machine.clock.advance(days=365)
    holder_of_a_task(machine, process)
    machine.clock.advance(days=-365)
    other = machine.open("two")
    assert not is_held(other)
    machine.clock.advance(days=30)
    assert other.next(claim=True).id == "t1"


@pytest.mark.parametrize("sign_of_life", ["heartbeat", "read"])
def test_a_live_agent_keeps_its_claim_when_the_clock_is_put_right(machine, sign_of_life):
    machine.clock.advance(days=365)
    holder, other = holder_of_a_task(machine, ELSEWHERE), machine.open("two")
    machine.clock.advance(days=-365)
    if sign_of_life == "read":
        holder.tasks()
    else:
        holder.call(KeepAlive)
    assert is_held(other)
    stay_awake(machine, holder, 130)
    assert not is_held(other)


def test_a_suspended_process_keeps_its_claim_for_two_hours(laptop):
    process = laptop.spawn(sys.executable, "-c", "import time; time.sleep(100)")
    laptop.clock.now = datetime.now(UTC)
    holder_of_a_task(laptop, process_name(process.pid))
    other = laptop.open("two")
    laptop.clock.advance(hours=3)
    assert is_held(other)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    assert not is_held(other)
    laptop.clock.advance(minutes=-61)
    assert is_held(other)


@pytest.mark.parametrize("process", [HERE, ELSEWHERE], ids=["here", "elsewhere"])
def test_state_and_claims_agree_whatever_the_clock_does(laptop, process):
    holder, other = holder_of_a_task(laptop, process), laptop.open("two")
    chance, seen = random.Random(0), set()
    for _ in range(100):
        laptop.clock.advance(minutes=chance.choice([-500, -21, -20, -1, 1, 19, 20, 21, 500]))
        seen.add(is_held(other))
        if chance.random() < 0.5:
            holder.call(KeepAlive)
        if chance.random() < 0.05:
            holder.tasks()
    assert seen == {True, False}


def test_a_clock_that_was_ahead_keeps_no_server_and_no_sign_in_code(machine, book):
    machine.clock.advance(days=365)
    book.call(Announce, url="http://127.0.0.1:1")
    code = GetToken(book.call(MakeCode).token, ("code", "code"))
    assert book.call(ListLocalServers).urls
    assert book.run(code, book.caller).token.kind == "code"
    machine.clock.advance(days=-365)
    assert not book.call(ListLocalServers).urls
    with pytest.raises(Refusal, match="used up or revoked"):
        book.run(code, book.caller)
