import pytest

from tests.support.machine import SAMPLES, Machine
from tests.support.postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def address(request, tmp_path):
    """A book that does not exist yet, on each database in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "books" / "duebook.db")
    return request.getfixturevalue("postgres").new_book()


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
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the folder of outside sample files is absent")
    return SAMPLES
