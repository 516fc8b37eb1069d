"""What a repeating task remembers besides its rule and its dates: the column `series`."""

from typing import Self
from zoneinfo import ZoneInfo

from msgspec import DecodeError, Struct, json

from duebook.book.core.records import Task
from duebook.book.tasks.recurring.wall_clock import Clock, shifted
from duebook.common.dates import FIRST_YEAR, LAST_YEAR, Moment, from_iso, read_zone
from duebook.common.errors import Refusal


class Series(Struct, frozen=True, omit_defaults=True):
    zone: str | None = None
    """Whose wall clock its times keep. None where it has only days."""
    due: str | None = None
    start: str | None = None
    """Both as planned, on that clock. Putting off a task that has a due date changes neither."""
    snoozed_due: str | None = None
    """The stored due date that a snooze gave it. While it has that one, it counts from `due`."""
    next: str | None = None
    """The uid of the task that completing this one filed."""

    @classmethod
    def from_text(cls, text: str | None) -> Self | None:
        """None too for text that cannot be read, which an edited export may bring."""
        if not text:
            return None
        try:
            series = json.decode(text, type=cls)
            years = [from_iso(wall).year for wall in (series.due, series.start) if wall]
            if series.zone and read_zone(series.zone).key != series.zone:
                return None
        except (DecodeError, ValueError, Refusal):
            return None
        return series if all(FIRST_YEAR <= year <= LAST_YEAR for year in years) else None

    def text(self) -> str:
        return json.encode(self).decode()

    def anchor(self) -> Moment | None:
        """The date that it counts from."""
        return _wall(self.due or self.start)

    def own_turn(self, clock: Clock, value: str, typed: Moment | None = None) -> Moment:
        """The wall that a task with this stored date counts from."""
        anchor = self.anchor()
        if anchor and value == self.snoozed_due:
            return anchor
        return clock.wall(value, anchor, typed)

    def planned_start(self) -> Moment | None:
        return _wall(self.start)

    def start_for(self, due: Moment) -> Moment | None:
        """The start that is as far ahead of another due date as was planned."""
        start, planned_due = _wall(self.start), _wall(self.due)
        return shifted(start, planned_due, due) if start and planned_due else None

    def clock(self, default: ZoneInfo) -> Clock:
        return Clock(ZoneInfo(self.zone) if self.zone else default)


def _wall(text: str | None) -> Moment | None:
    return from_iso(text[:19]) if text else None


def series_of(task: Task) -> Series | None:
    return Series.from_text(task.series)
