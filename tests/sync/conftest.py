import pytest

from tests.support.team import Team


@pytest.fixture
def team(tmp_path):
    with Team(tmp_path) as made:
        yield made


@pytest.fixture
def ann(team):
    """She has a task, and has not synced yet."""
    member = team.member("ann")
    member.book.add(["Build"])
    return member
