import pytest


@pytest.fixture
def ann(team):
    """She has a task, and has not synced yet."""
    member = team.member("ann")
    member.book.add(["Build"])
    return member
