"""Reading iCalendar (RFC 5545): events for the agenda, and VTODOs as tasks."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import vDuration

from duebook.book.agenda.timing import WINTER_ZONES
from duebook.book.tasks.fields import ALARM_LIMIT, Priority
from duebook.book.transfer.event_import import ImportCalendar, ImportedEvent
from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.dates import Moment, day_of
from duebook.common.errors import Refusal
from duebook.common.recurrence import WORDS, as_rule, tidy
from duebook.common.text import one_line, quote
from duebook.formats.ical_parts import Line, Part, likely_zone, named_zone, read_parts, read_time

NOT_KEPT = ("ATTENDEE", "ORGANIZER", "ATTACH", "GEO", "CONFERENCE", "COMMENT", "CONTACT", "EXRULE")
PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys("1234", "high"),
    "5": "medium",
    **dict.fromkeys("6789", "low"),
}


def read(text: str) -> ImportCalendar:
    command = ImportCalendar()
    for calendar in read_parts(text):
        _Reader(calendar, command).read()
    return command


class _Reader:
    def __init__(self, calendar: Part, command: ImportCalendar) -> None:
        self.calendar = calendar
        self.command = command
        self.home = named_zone(calendar.text("X-WR-TIMEZONE"))
        self.definitions = {it.text("TZID"): it for it in calendar.parts if it.kind == "VTIMEZONE"}
        self.zones: dict[tuple[str, int], tzinfo | None] = {}

    def read(self) -> None:
        for part in self.calendar.parts:
            try:
                if part.kind == "VEVENT":
                    self.command.events.append(self._event(part))
                elif part.kind == "VTODO" and not part.all("RECURRENCE-ID"):
                    self.command.entries.append(self._task(part))
                elif part.kind != "VTIMEZONE":
                    self._remark(f"Left out, as the book has no such {one_line(part.kind)}", part)
            except (ValueError, OverflowError, Refusal):
                self._remark("Left out, for a missing or unreadable time (as in 20270504)", part)

    def _remark(self, reason: str, part: Part) -> None:
        name = f"{quote(part.text('SUMMARY') or part.kind, 40)} (line {part.line})"
        self.command.remarks.setdefault(reason, []).append(name)

    def _name_losses(self, part: Part, also: str) -> None:
        lost = [name for name in (*NOT_KEPT, also) if part.all(name)]
        lost += ["a second RRULE"] * (len(part.all("RRULE")) > 1)
        lost += ["the length of an RDATE"] * any("/" in it.value for it in part.all("RDATE"))
        if any("RANGE" in it.parameters for it in part.all("RECURRENCE-ID")):
            lost.append("a change to later occurrences (RANGE)")
        for what in lost:
            self._remark(f"Not kept: {what}", part)

    def _zone(self, name: str, year: int) -> tzinfo | None:
        if (name, year) not in self.zones:
            is_defined_apart = name in WINTER_ZONES and name in self.definitions
            zone = None if is_defined_apart else named_zone(name)
            if not zone:
                zone = likely_zone(name, self.definitions.get(name), year)
                said = f"{quote(name)} as {zone or self.home or 'your own'}"
                guesses = self.command.remarks.setdefault("Read a time zone of no known name", [])
                guesses += [said] * (said not in guesses)
            self.zones[name, year] = zone
        return self.zones[name, year]

    def _moments(self, line: Line) -> list[Moment]:
        """A time with no zone is left without one, to be read on the event's or reader's clock."""
        found: list[Moment] = []
        for text in filter(str.strip, line.value.split(",")):
            moment = read_time(text.partition("/")[0])
            name = line.parameters.get("TZID")
            if line.parameters.get("VALUE", "").upper() == "DATE" and "T000000" in text:
                moment = day_of(moment)
            if isinstance(moment, datetime) and name and not moment.tzinfo:
                moment = moment.replace(tzinfo=self._zone(name, moment.year))
            found.append(moment)
        return found

    def _all(self, part: Part, name: str) -> list[Moment]:
        return [moment for line in part.all(name) for moment in self._moments(line)]

    def _one(self, part: Part, name: str) -> Moment | None:
        return next(iter(self._all(part, name)), None)

    def _end(self, part: Part, name: str) -> Moment | None:
        start, duration = self._one(part, "DTSTART"), part.text("DURATION")
        if part.all(name) or not start or not duration:
            return self._one(part, name)
        # Days go by the wall clock, and hours by the time that passes.
        length = _duration(duration)
        days = timedelta(length.days if re.search("[DW]", duration) else 0)
        end = start + days
        if isinstance(end, datetime) and end.tzinfo:
            end = end.astimezone(UTC)
        return end + (length - days)

    def _event(self, part: Part) -> ImportedEvent:
        replaces = self._one(part, "RECURRENCE-ID")
        start, end = self._one(part, "DTSTART") or replaces, self._end(part, "DTEND")
        if start is None:
            raise ValueError
        is_day = part.text("X-MICROSOFT-CDO-ALLDAYEVENT").strip().upper() == "TRUE"
        if is_day and isinstance(start, datetime) and start.time() == time.min:
            start = start.date()
        rule, zone = _rule(part.text("RRULE"), start), None
        if isinstance(start, datetime):
            zone = start.tzinfo if isinstance(start.tzinfo, ZoneInfo) else self.home
            # Without a zone of the calendar's, a series given in UTC stays on that clock.
            zone = zone or (start.tzinfo and rule and ZoneInfo("UTC"))
        elif end:
            end = max(start, day_of(end) - timedelta(1))  # a calendar's end is the day after
        fields: dict[str, Any] = {
            "title": one_line(part.text("SUMMARY")) or "(no title)",
            "start": _text(start, zone),
            "end": end and _text(end, zone),
            "all_day": not isinstance(start, datetime),
            "timezone": str(zone) if zone else None,
            "location": part.text("LOCATION"),
            "description": "\n\n".join(filter(None, map(part.text, ("DESCRIPTION", "URL")))),
            "recurrence": rule,
            "alarm_minutes_before": self._alarm(part, start, "START"),
        }
        self._name_losses(part, "CATEGORIES")
        version = part.text("SEQUENCE").strip()
        return ImportedEvent(
            one_line(part.text("UID")),
            f"line {part.line}",
            fields,
            extra=self._all(part, "RDATE"),
            skipped=self._all(part, "EXDATE"),
            replaces=replaces,
            cancelled="CANCELLED" in part.text("STATUS").upper()
            or "CANCEL" in self.calendar.text("METHOD").upper(),
            version=int(version) if version.isdecimal() else 0,
        )

    def _alarm(self, part: Part, moment: Moment | None, related: str) -> int | None:
        """The book keeps one reminder, which rings before `moment`."""
        alarms = [it for it in part.parts if it.kind == "VALARM" and it.text("ACTION") != "NONE"]
        triggers = (line for it in alarms for line in it.all("TRIGGER"))
        leads = [self._lead(part, line, moment, related) for line in triggers]
        kept = next((it for it in leads if it is not None and 0 <= it <= ALARM_LIMIT), None)
        if set(leads) - {kept} or (leads and kept is None):
            self._remark("Not kept: an alarm that is a second one, or not set ahead of it", part)
        return kept

    def _lead(self, part: Part, trigger: Line, moment: Moment | None, related: str) -> int | None:
        try:
            if "P" not in trigger.value:
                rings: Any = self._moments(trigger)[0]
                return (moment - rings) // timedelta(minutes=1)
            # Some programs count from a to-do's due date without saying so, when it has no start.
            usual = "START" if part.all("DTSTART") else related
            counted_from = trigger.parameters.get("RELATED", usual).upper()
            if counted_from == related:
                return -_duration(trigger.value) // timedelta(minutes=1)
            if counted_from == "START":
                start: Any = self._one(part, "DTSTART")
                return (moment - start - _duration(trigger.value)) // timedelta(minutes=1)
        except (ValueError, TypeError, IndexError):
            pass  # unreadable, or a time that cannot be compared with the start
        return None

    def _task(self, part: Part) -> ImportedTask:
        due, status = self._end(part, "DUE"), part.text("STATUS").strip().upper()
        created, completed = self._one(part, "CREATED"), self._one(part, "COMPLETED")
        self._name_losses(part, "RRULE")
        start = self._one(part, "DTSTART")
        parents = [
            it.value
            for it in part.all("RELATED-TO")
            if it.parameters.get("RELTYPE", "PARENT") == "PARENT"
        ]
        return ImportedTask(
            part.text("SUMMARY"),
            where=f"line {part.line}",
            key=part.text("UID"),
            uid=part.text("UID"),
            description=part.text("DESCRIPTION"),
            priority=PRIORITIES.get(part.text("PRIORITY").strip()),
            tags=[line.value for line in part.all("CATEGORIES")],
            due=due and due.isoformat(),
            alarm_minutes_before=self._alarm(part, due, "END"),
            done=status == "COMPLETED" or bool(completed),
            archived=status == "CANCELLED",
            created_at=created and created.isoformat(),
            done_at=completed and completed.isoformat(),
            parent=next(iter(parents), None),
            extra={"start": start, "location": part.text("LOCATION"), "link": part.text("URL")},
        )


def _rule(text: str, start: Moment) -> str:
    """Less the parts that say nothing, and as a word where one means the same."""
    idle = r"X-.*|\w+=|RSCALE=GREGORIAN|SKIP=OMIT|COUNT=-1|"
    if not isinstance(start, datetime):  # RFC 5545 has readers ignore these
        idle += "|BY(HOUR|MINUTE|SECOND)=.*"
    parts = [it for it in tidy(text).split(";") if not re.fullmatch(idle, it)]
    words = (word for word in WORDS if {*as_rule(word, start).split(";")} == {*parts})
    return next(words, ";".join(parts))


def _duration(text: str) -> timedelta:
    return vDuration.from_ical(text.strip())  # pyright: ignore[reportUnknownMemberType]


def _text(moment: Moment, zone: object) -> str:
    """With no offset on the event's own clock, where the hour may be one that is skipped."""
    if isinstance(moment, datetime) and zone and moment.tzinfo is zone:
        moment = moment.replace(tzinfo=None)
    return moment.isoformat()
