"""Work with the network that is done again and again, by one process at a time."""

import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import NamedTuple

from duebook.book.book import Book
from duebook.book.core.jobs import EndTurn, RenewTurn, TakeTurn
from duebook.common.caller import SERVER
from duebook.common.errors import Code, Refusal

WAIT_SECONDS = 120
RENEWAL_SECONDS = 20
MOST_RENEWALS = 45
"""After these, a process that is stuck loses its turn."""


class Job(NamedTuple):
    key: str
    every: float
    """Seconds between two runs when there is no work here."""
    has_work: bool
    """Something waits to go out."""
    run: Callable[[], object]


@contextmanager
def turn(book: Book, key: str) -> Generator[None]:
    """Wait until no other process runs this job, and record how it goes."""
    deadline = time.monotonic() + WAIT_SECONDS
    while not book.run(TakeTurn(key), SERVER).granted:
        if time.monotonic() > deadline:
            raise Refusal(
                Code.HELD, "Another duebook process has been at this for two minutes. Try again."
            )
        time.sleep(0.1)
    error, is_partial, ended = "It was interrupted.", False, Event()
    Thread(target=_keep_turn, args=[book, key, ended], daemon=True).start()
    try:
        yield
        error = None
    except Refusal as refusal:
        error, is_partial = str(refusal), "is_partial" in refusal.details
        raise
    except Exception as fault:  # its own words might hold a private address
        error = f"duebook had an internal error ({type(fault).__name__})."
        raise
    finally:
        ended.set()
        book.run(EndTurn(key, error, is_partial), SERVER)


def _keep_turn(book: Book, key: str, ended: Event) -> None:
    for _ in range(MOST_RENEWALS):
        if ended.wait(RENEWAL_SECONDS):
            return
        with suppress(Refusal):  # the next renewal tries again
            book.run(RenewTurn(key), SERVER)
