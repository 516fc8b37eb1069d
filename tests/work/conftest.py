import pytest

from tests.support.workshop import Workshop


@pytest.fixture
def shop(laptop):
    return Workshop(laptop)
