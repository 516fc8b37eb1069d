"""The store's tests make each book by its migrations, and keep it on a real disk."""

import tempfile
from pathlib import Path

import pytest

from tests.support.machine import Machine
from tests.support.watchdog import folder_on_disk


@pytest.fixture(autouse=True)
def no_blank_books(monkeypatch):
    monkeypatch.setattr(Machine, "copies_blank_book", False)


@pytest.fixture
def postgres_book(postgres):
    return postgres.new_book()


@pytest.fixture
def tmp_path():
    """A disk gives a deleted file's number to the next, which memory does not."""
    with tempfile.TemporaryDirectory(dir=folder_on_disk()) as folder:
        yield Path(folder).resolve()
