"""The dates of a repeating task as *walls*: days, or wall-clock times in its series' zone."""

from datetime import datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebook.common.dates import Moment, day_of, from_iso, stored


class Clock(NamedTuple):
    """Converts between stored dates and the walls of one series."""

    zone: ZoneInfo

    def wall(self, value: str, *planned: Moment | None) -> Moment:
        """One of `planned` is kept if it gives that instant: it may lie in a skipped hour."""
        for wall in planned:
            if wall and self.stored(wall) == value:
                return wall
        moment = from_iso(value)
        if isinstance(moment, datetime):
            return moment.astimezone(self.zone).replace(tzinfo=None, fold=0)
        return moment

    def stored(self, wall: Moment) -> str:
        return stored(wall.replace(tzinfo=self.zone) if isinstance(wall, datetime) else wall)

    def day_begins(self, due: Moment) -> str:
        """The start of a turn that was given none: a day, or for a time the midnight before."""
        return self.stored(midnight(due) if isinstance(due, datetime) else due)


def without_zone(moment: Moment) -> Moment:
    return (
        moment.replace(tzinfo=None, microsecond=0, fold=0)
        if isinstance(moment, datetime)
        else moment
    )


def midnight(wall: Moment) -> datetime:
    return datetime.combine(day_of(wall), time())


def as_time(wall: Moment) -> datetime:
    return wall if isinstance(wall, datetime) else midnight(wall)


def shifted(wall: Moment, old: Moment, new: Moment) -> Moment:
    """Moved as `old` has moved to `new`. Where one of them is a day, by whole days."""
    if isinstance(wall, datetime) and isinstance(old, datetime) and isinstance(new, datetime):
        return wall + (new - old)
    return wall + (day_of(new) - day_of(old))
