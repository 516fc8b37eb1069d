"""The one error that callers see."""

from typing import Any


class Refusal(Exception):
    """A request that was not carried out, with a sentence that names the cause and the way out.

    `code` and `details` are for programs; `str(refusal)` is for people and models.
    """

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


class UnknownOutcome(Refusal):
    """The database went away during a commit, so the write may or may not have been saved."""
