"""The sentence for running out of memory, which is the same in every door."""

from collections.abc import Generator
from contextlib import contextmanager

from duebook.common.errors import Code, Refusal, UnknownOutcome


def out_of_memory(error: MemoryError) -> Refusal:
    """Memory may also run out after the commit, so the outcome is unknown."""
    error.__traceback__ = None  # its frames hold what filled the memory
    return UnknownOutcome(
        Code.OUTCOME_UNKNOWN,
        "duebook ran out of memory. Give it more, or ask for less at a time. "
        "If this was a change, read the book to see whether it was saved.",
    )


@contextmanager
def reporting_out_of_memory() -> Generator[None]:
    try:
        yield
    except MemoryError as error:
        raise out_of_memory(error) from None
