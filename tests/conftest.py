import gc
import signal
import sys
from contextlib import closing

import pytest

from tests.support.blank_books import BlankSchema
from tests.support.forking import Forks
from tests.support.machine import SAMPLES, Machine
from tests.support.postgres import Postgres
from tests.support.shared_books import SharedProject
from tests.support.team import Team


def pytest_configure():
    sys.dont_write_bytecode = False  # or every run would compile every test again
    Machine.copies_blank_book = True
    # Under nohup or in a script's background, what tests start would ignore these signals too.
    for number in signal.Signals:
        if number.name in ("SIGHUP", "SIGINT") and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage would walk every test and library


@pytest.fixture(scope="session", autouse=True)
def forks():
    with Forks() as forking:
        yield forking


@pytest.fixture
def cold_start(forks, monkeypatch):
    """`duebook` starts as it does for a person, and not by a fork."""
    monkeypatch.setattr(forks, "is_on", False)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session")
def blank_schema(postgres):
    with closing(BlankSchema(postgres)) as schema:
        yield schema


@pytest.fixture
def postgres_book(blank_schema):
    """The address of a PostgreSQL book with nothing in it."""
    return blank_schema.take()


@pytest.fixture(params=["sqlite", "postgres"])
def address(request, tmp_path):
    """A book with nothing in it, on each database in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "books" / "duebook.db")
    return request.getfixturevalue("postgres_book")


@pytest.fixture
def machine(tmp_path, address):
    with Machine(tmp_path, address) as scratch:
        yield scratch


@pytest.fixture
def laptop(tmp_path):
    """A machine with SQLite alone, for tests in which the database makes no difference."""
    with Machine(tmp_path, str(tmp_path / "books" / "duebook.db")) as scratch:
        yield scratch


@pytest.fixture
def book(machine):
    """The person's own book, outside any project."""
    return machine.open()


@pytest.fixture
def team(tmp_path):
    """People with a clone each, who sync through git."""
    with Team(tmp_path) as made:
        yield made


@pytest.fixture
def shared(tmp_path, address):
    """Books that share a project through memory. The first is on each database in turn."""
    with SharedProject(tmp_path, real_git=False, first_address=address) as project:
        yield project


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the folder of outside sample files is absent")
    return SAMPLES
