"""A limit on the work that one call spends on repeating events, so that it cannot starve others.

Work is counted in steps, not timed. One step is about what it costs to try one day against a rule.
"""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct

from duebook.common.errors import Code, Refusal

STEP_LIMIT = 60_000


class Effort(Struct):
    steps: int = 0


_current: ContextVar[Effort | None] = ContextVar("effort", default=None)


@contextmanager
def limited_effort() -> Generator[Effort]:
    """Count the steps that are spent inside, and refuse those over the limit."""
    effort = Effort()
    token = _current.set(effort)
    try:
        yield effort
    finally:
        _current.reset(token)


def spend(steps: int) -> None:
    if effort := _current.get():
        effort.steps += steps
        if effort.steps > STEP_LIMIT:
            raise Refusal(
                Code.TOO_MANY,
                f"One call may take {STEP_LIMIT:,} steps through repeat rules and their "
                "exceptions, and this one needs more. Send fewer events at once, or end a long "
                "series with UNTIL in place of COUNT.",
            )


def steps_left() -> int:
    effort = _current.get()
    return STEP_LIMIT - (effort.steps if effort else 0)
