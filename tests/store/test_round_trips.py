"""On PostgreSQL, statements travel together. That must save trips, and change no outcome."""

from contextlib import closing

import pytest

from duebook import Refusal
from duebook.common.errors import UnknownOutcome
from duebook.store.connect import store_at
from duebook.store.postgres_pipeline import MOST_PREPARED
from tests.support.machine import Machine
from tests.support.round_trips import counted_book
from tests.support.server import Server

COUNTER = "SELECT value FROM counters WHERE name = ?"


@pytest.fixture
def db(postgres):
    with closing(store_at(postgres.new_book())) as store:
        yield store


def test_a_tokens_claim_and_completion_hold_the_lock_for_six_round_trips(tmp_path, postgres):
    with counted_book(postgres) as (address, holds), Machine(tmp_path, address) as machine:
        machine.open(project="shop").add(["One", "Two"], decisions=["Use tabs"])
        token = machine.json("tokens", "add", "agents", "--project", "shop")["token"]
        agent = Server(machine).agent(token)
        trips = []
        for task in ("t1", "t2"):
            assert f"[{task}]" in agent.call("backlog_next", claim=True, session="a")
            trips.append(holds[-1])
            agent.call("backlog_update", ops=[{"op": "complete", "task": task}], session="a")
            trips.append(holds[-1])
        assert trips[1:] == [6, 6, 6]  # the first call also begins the session


def test_a_large_plan_is_analysed_at_once_and_again_only_when_it_has_doubled(tmp_path, postgres):
    with (
        Machine(tmp_path, postgres.new_book()) as machine,
        closing(store_at(machine.address)) as db,
    ):
        book = machine.open()
        for count in (200, 20):
            book.add(["Task"] * count)
            with db.transaction(write=False):
                assert (
                    db.value("SELECT reltuples FROM pg_class WHERE oid = 'tasks'::regclass") == 200
                )


def test_rows_that_were_read_ahead_are_not_given_after_a_write(db):
    def read():
        return db.value(COUNTER, "lists")

    with db.transaction(write=True, first_reads=[read]):
        db.run("SAVEPOINT start")
        db.run("UPDATE counters SET value = 7")
        assert read() == 7
        db.read_ahead(read)
        db.run("ROLLBACK TO SAVEPOINT start")
        assert read() == 3
        db.read_ahead(lambda: db.run("DELETE FROM counters"), lambda: db.value(COUNTER, "new"))
        db.insert_rows("counters", ("name", "value"), [("new", 1)])
        assert (read(), db.value(COUNTER, "new")) == (3, 1)


@pytest.mark.parametrize(
    "failing",
    [
        "INSERT INTO counters VALUES ('lists', 1)",
        "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(5)",
    ],
)
def test_a_statement_that_fails_beside_the_commit_is_known_to_have_saved_nothing(db, failing):
    with pytest.raises(Refusal) as refused, db.transaction(write=True):
        db.run("UPDATE counters SET value = 7")
        db.run(failing)
        db.commit()
    assert not isinstance(refused.value, UnknownOutcome)
    with db.transaction(write=False):
        assert db.value(COUNTER, "lists") == 3


def test_writes_that_were_never_sent_do_not_join_the_next_transaction(db):
    with db.transaction(write=True):
        db.run("UPDATE counters SET value = 7")
    with db.transaction(write=True):
        assert db.value(COUNTER, "lists") == 3


def test_a_connection_keeps_only_so_many_prepared_statements(db):
    with db.transaction(write=False):
        for number in range(2 * MOST_PREPARED):
            db.run(f"SELECT {number}")
        assert db.value("SELECT count(*) FROM pg_prepared_statements") <= MOST_PREPARED


def test_a_trip_may_be_larger_in_both_directions_than_the_sockets_buffers(db):
    text = "x" * 1_000_000
    with db.transaction(write=False):
        db.run_many("SELECT ?", [(text,)] * 20)
        assert db.value("SELECT ?", text) == text
