"""Reading iCalendar (RFC 5545): events for the agenda, and VTODOs as tasks."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import vDuration
from msgspec import structs

from duebook.book.agenda.timing import WINTER_ZONES
from duebook.book.tasks.fields import ALARM_LIMIT, Priority
from duebook.book.transfer.event_import import ImportCalendar
from duebook.book.transfer.imported_event import ImportedEvent
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.reasons import Reason
from duebook.common.dates import Moment, day_of
from duebook.common.errors import Refusal
from duebook.common.recurrence import WORDS, as_rule, read_rule, tidy, with_month
from duebook.common.text import LONG_TEXT_LIMIT, one_line, quote, shorten
from duebook.formats.field_values import is_web_address
from duebook.formats.ical_components import Component, Property, read_calendars, read_time
from duebook.formats.ical_todo_dates import EXACT_START, counted_from, task_start
from duebook.formats.ical_zones import guess_zone, named_zone

NOT_KEPT = ("ATTENDEE", "ORGANIZER", "ATTACH", "GEO", "CONFERENCE", "COMMENT", "CONTACT", "EXRULE")
ONWARD = "THISANDFUTURE"
UNREADABLE = (ValueError, OverflowError, Refusal)
PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys("1234", "high"),
    "5": "medium",
    **dict.fromkeys("6789", "low"),
}


def read(text: str) -> ImportCalendar:
    command = ImportCalendar()
    for calendar in read_calendars(text):
        Reader(calendar, command).read()
    return command


def read_events(text: str) -> list[ImportedEvent]:
    """The events of a server's calendar. Those that cannot be read are there too, and marked."""
    events: list[ImportedEvent] = []
    for calendar in read_calendars(text, is_lenient=True):
        reader = Reader(calendar)
        for component in (each for each in calendar.children if each.kind == "VEVENT"):
            try:
                event = reader.event(component)
            except UNREADABLE:
                uid, fields = one_line(component.text("UID")), {"title": _title(component)}
                event = ImportedEvent(uid, "", fields | {"start": ""}, is_unreadable=True)
                event.replaces = date.min if component.all("RECURRENCE-ID") else None
            event.where = shorten(one_line(component.text("DTSTART")), 16) or "no start"
            is_long = len(event.fields.get("description", "")) > LONG_TEXT_LIMIT
            if is_long:
                event.fields["description"] = event.fields["description"][:LONG_TEXT_LIMIT]
            # A write would drop the line that could not be read, which may be an attendee's.
            if is_long or component.is_damaged:
                event.read_only = event.read_only or "server"
            events.append(event)
    return events


class Reader:
    def __init__(self, calendar: Component, command: ImportCalendar | None = None) -> None:
        self.calendar = calendar
        self.command = command or ImportCalendar()
        self.default_zone = named_zone(calendar.text("X-WR-TIMEZONE"))
        self.definitions = {
            child.text("TZID"): child for child in calendar.children if child.kind == "VTIMEZONE"
        }
        self.zones: dict[tuple[str, int], tzinfo | None] = {}

    def read(self) -> None:
        parents = {
            child: component.text("UID")
            for component in self.calendar.children
            for child in _related(component, "CHILD")
        }
        for component in self.calendar.children:
            try:
                if component.kind == "VEVENT":
                    self.command.events.append(self.event(component))
                elif component.kind == "VTODO" and not component.all("RECURRENCE-ID"):
                    task = self._task(component)
                    task.parent = task.parent or parents.get(task.key)
                    self.command.entries.append(task)
                elif component.kind != "VTIMEZONE":
                    reason = Reason.NOT_AN_EVENT.format(one_line(component.kind))
                    self._remark(reason, component)
            except UNREADABLE:
                self._remark(Reason.BAD_TIME, component)

    def _remark(self, reason: str, component: Component) -> None:
        name = f"{quote(component.text('SUMMARY') or component.kind, 40)} (line {component.line})"
        self.command.remarks.setdefault(reason, []).append(name)

    def _not_kept(self, what: str, component: Component) -> None:
        self._remark(Reason.NOT_KEPT.format(what), component)

    def _report_losses(self, component: Component, *also_lost: str) -> None:
        """Remark on the properties that the book cannot store."""
        lost = [name for name in (*NOT_KEPT, *also_lost) if component.all(name)]
        for what in (*lost, *_lost_times(component)):
            self._not_kept(what, component)

    def _zone(self, name: str, year: int) -> tzinfo | None:
        if (name, year) not in self.zones:
            self.zones[name, year] = self._find_zone(name, year)
        return self.zones[name, year]

    def _find_zone(self, name: str, year: int) -> tzinfo | None:
        # A name such as EST has no summer time, unless the file's own definition gives it one.
        is_redefined = name in WINTER_ZONES and name in self.definitions
        if not is_redefined and (zone := named_zone(name)):
            return zone
        zone = guess_zone(name, self.definitions.get(name), year)
        guess = f"{quote(name)} as {zone or self.default_zone or 'your own'}"
        guesses = self.command.remarks.setdefault(Reason.UNKNOWN_ZONE, [])
        if guess not in guesses:
            guesses.append(guess)
        return zone

    def _read_times(self, times: Property) -> list[Moment]:
        """Read a property's dates and times. A floating time stays without a zone."""
        found: list[Moment] = []
        for text in filter(str.strip, times.value.split(",")):
            moment = read_time(text.partition("/")[0])
            name = times.parameters.get("TZID")
            if times.parameters.get("VALUE", "").upper() == "DATE" and "T000000" in text:
                moment = day_of(moment)
            if isinstance(moment, datetime) and name and not moment.tzinfo:
                moment = moment.replace(tzinfo=self._zone(name, moment.year))
            found.append(moment)
        return found

    def _times(self, component: Component, name: str) -> list[Moment]:
        return [moment for times in component.all(name) for moment in self._read_times(times)]

    def moment(self, component: Component, name: str) -> Moment | None:
        return next(iter(self._times(component, name)), None)

    def _end(self, component: Component, name: str) -> Moment | None:
        """The time in property `name`, or else DTSTART plus DURATION."""
        start, duration = self.moment(component, "DTSTART"), component.text("DURATION")
        if component.all(name) or not start or not duration:
            return self.moment(component, name)
        # Across a clock change, days keep the local time, while hours are elapsed time.
        length = _duration(duration)
        days = timedelta(length.days if re.search("[DW]", duration) else 0)
        end = start + days
        if isinstance(end, datetime) and end.tzinfo:
            end = end.astimezone(UTC)
        return end + (length - days)

    def _event_zone(self, start: datetime, repeats: bool) -> ZoneInfo | None:
        """The start's named zone, or else the calendar's, or else UTC for a series given in UTC."""
        if isinstance(start.tzinfo, ZoneInfo):
            return start.tzinfo
        if self.default_zone:
            return self.default_zone
        return ZoneInfo("UTC") if start.tzinfo and repeats else None

    def event(self, component: Component) -> ImportedEvent:
        replaces = self.moment(component, "RECURRENCE-ID")
        start, end = self.moment(component, "DTSTART") or replaces, self._end(component, "DTEND")
        if start is None:
            raise ValueError("the event has no start")
        is_all_day = component.text("X-MICROSOFT-CDO-ALLDAYEVENT").strip().upper() == "TRUE"
        if is_all_day and isinstance(start, datetime) and start.time() == time.min:
            start = start.date()
        rule, zone = _simplify_rule(component.text("RRULE"), start), None
        if isinstance(start, datetime):
            zone = self._event_zone(start, repeats=bool(rule))
        elif end:
            end = max(start, day_of(end) - timedelta(1))  # DTEND is the day after the last
        fields: dict[str, Any] = {
            "title": _title(component),
            "start": _iso_text(start, zone),
            "end": end and _iso_text(end, zone),
            "all_day": not isinstance(start, datetime),
            "timezone": str(zone) if zone else None,
            "location": component.text("LOCATION"),
            "description": "\n\n".join(filter(None, map(component.text, ("DESCRIPTION", "URL")))),
            "recurrence": self._with_month(component, rule, start),
            "alarm_minutes_before": self._alarm(component, start, "START"),
        }
        self._report_losses(component, "CATEGORIES")
        version = component.text("SEQUENCE").strip()
        return ImportedEvent(
            one_line(component.text("UID")),
            f"line {component.line}",
            fields,
            extra=self._times(component, "RDATE"),
            skipped=self._times(component, "EXDATE"),
            replaces=replaces,
            is_onward=_range(component) == ONWARD,
            cancelled="CANCELLED" in component.text("STATUS").upper()
            or "CANCEL" in self.calendar.text("METHOD").upper(),
            version=int(version) if version.isdecimal() else 0,
            free=component.text("TRANSP").strip().upper() == "TRANSPARENT",
            read_only=_why_read_only(component),
        )

    def reminders(self, event: Component) -> list[Component]:
        """An event's alarms that ring beforehand."""
        start = self.moment(event, "DTSTART") or self.moment(event, "RECURRENCE-ID")
        alone = ((each, structs.replace(event, children=[each])) for each in event.children)
        return [each for each, its in alone if self._alarm(its, start, "START") is not None]

    def _alarm(self, component: Component, moment: Moment | None, related: str) -> int | None:
        """The minutes before `moment` of the first usable alarm, since the book keeps only one."""
        minutes = [
            self._minutes_before(component, trigger, moment, related)
            for alarm in component.children
            if alarm.kind == "VALARM" and alarm.text("ACTION") != "NONE"
            for trigger in alarm.all("TRIGGER")
        ]
        usable = [value for value in minutes if value is not None and 0 <= value <= ALARM_LIMIT]
        kept = usable[0] if usable else None
        if any(value is None or value != kept for value in minutes):
            self._not_kept("a second alarm, or one that does not ring beforehand", component)
        return kept

    def _minutes_before(
        self, component: Component, trigger: Property, moment: Moment | None, related: str
    ) -> int | None:
        """How long before `moment` a trigger rings. `related` is START or END: what `moment` is."""
        try:
            if "P" not in trigger.value:  # a time, not a duration
                rings: Any = self._read_times(trigger)[0]
                return (moment - rings) // timedelta(minutes=1)
            # Some programs count from a to-do's due date without saying so, when it has no start.
            default = "START" if component.all("DTSTART") else related
            counted_from = trigger.parameters.get("RELATED", default).upper()
            if counted_from == related:
                return -_duration(trigger.value) // timedelta(minutes=1)
            if counted_from == "START":
                start: Any = self.moment(component, "DTSTART")
                return (moment - start - _duration(trigger.value)) // timedelta(minutes=1)
        except (ValueError, TypeError, IndexError):
            pass  # unreadable, or a time that cannot be compared with the start
        return None

    def _task(self, component: Component) -> ImportedTask:
        due, status = self._end(component, "DUE"), component.text("STATUS").strip().upper()
        created, completed = self.moment(component, "CREATED"), self.moment(component, "COMPLETED")
        self._report_losses(component, "RDATE", "EXDATE")
        start, link = self.moment(component, "DTSTART"), component.text("URL").strip()
        url = link if is_web_address(link) else None
        return ImportedTask(
            component.text("SUMMARY"),
            where=f"line {component.line}",
            key=component.text("UID"),
            uid=component.text("UID"),
            description=component.text("DESCRIPTION"),
            priority=PRIORITIES.get(component.text("PRIORITY").strip()),
            tags=[category.value for category in component.all("CATEGORIES")],
            due=due and due.isoformat(),
            alarm_minutes_before=self._alarm(component, due, "END"),
            done=status == "COMPLETED" or bool(completed),
            archived=status == "CANCELLED",
            created_at=created and created.isoformat(),
            done_at=completed and completed.isoformat(),
            parent=next(iter(_related(component, "PARENT")), None),
            after=_related(component, "DEPENDS-ON"),
            start=task_start(start, due, component.text(EXACT_START).strip()),
            recurrence=self._task_rule(component, start, due),
            url=url,
            extra={"location": component.text("LOCATION"), "link": None if url else link},
        )

    def _task_rule(
        self, component: Component, start: Moment | None, due: Moment | None
    ) -> str | None:
        """A to-do's rule counts from its start, and a task's from its due date if it has one."""
        anchor, text = due or start, component.text("RRULE")
        if not text:
            return None
        if not anchor:
            self._not_kept("a rule with no date to count from", component)
            return None
        start = start or anchor
        rule = self._with_month(component, as_rule(_simplify_rule(text, start), start), start)
        try:
            read_rule(rule, start)
            from_due = counted_from(rule, start, anchor)
        except Refusal:
            self._not_kept("a rule that cannot be read", component)
            return None
        if not from_due:
            self._not_kept("that a rule counts from the start, not the due date", component)
        return _simplify_rule(from_due or rule, anchor)

    def _with_month(self, component: Component, rule: str, start: Moment) -> str:
        """RFC 5545 can be read both ways on FREQ=YEARLY with BYMONTHDAY and no BYMONTH."""
        try:
            explicit = with_month(rule, start)
        except Refusal:  # the book names what is wrong with it
            return rule
        if explicit != rule:
            self._remark(Reason.ONCE_A_YEAR, component)
        return explicit


def _title(event: Component) -> str:
    return one_line(event.text("SUMMARY")) or "(no title)"


def _lost_times(component: Component) -> list[str]:
    lost = ["a second RRULE"] if len(component.all("RRULE")) > 1 else []
    if any("/" in dates.value for dates in component.all("RDATE")):
        lost.append("the length of an RDATE")
    if _range(component) not in ("", ONWARD):
        lost.append("a change to earlier occurrences (RANGE)")
    return lost


def _range(event: Component) -> str:
    return "".join(e.parameters.get("RANGE", "") for e in event.all("RECURRENCE-ID")).upper()


def _why_read_only(event: Component) -> str:
    """Writing attendees sends them mail, and times that the book lacks would be lost."""
    if event.all("ATTENDEE"):
        return "attendees"
    return "server" if event.all("EXRULE") or _range(event) or _lost_times(event) else ""


def _related(component: Component, kind: str) -> list[str]:
    return [
        relation.value.strip()
        for relation in component.all("RELATED-TO")
        if relation.parameters.get("RELTYPE", "PARENT").upper() == kind
    ]


def _simplify_rule(text: str, start: Moment) -> str:
    """An RRULE without the parts that have no effect, or a word such as `weekly` that equals it."""
    ignored = r"X-.*|\w+=|RSCALE=GREGORIAN|SKIP=OMIT|COUNT=-1|"
    if not isinstance(start, datetime):  # RFC 5545 has readers ignore these in all-day events
        ignored += "|BY(HOUR|MINUTE|SECOND)=.*"
    clauses = [clause for clause in tidy(text).split(";") if not re.fullmatch(ignored, clause)]
    for word in WORDS:
        if set(as_rule(word, start).split(";")) == set(clauses):
            return word
    return ";".join(clauses)


def _duration(text: str) -> timedelta:
    return vDuration.from_ical(text.strip())  # pyright: ignore[reportUnknownMemberType]


def _iso_text(moment: Moment, zone: object) -> str:
    """Format as ISO, with no offset in the event's own zone: a clock change may skip that hour."""
    if isinstance(moment, datetime) and zone and moment.tzinfo is zone:
        moment = moment.replace(tzinfo=None)
    return moment.isoformat()
