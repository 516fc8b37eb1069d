"""Rewriting a recurrence rule: for another end, or for an occurrence that has moved."""

from calendar import monthrange
from datetime import date, datetime

from duebook.common.recurrence import DAY_CODES, WORDS, as_rule, read_rule

Parts = dict[str, str]


def parts_of(rule: str) -> Parts:
    return {name: value for name, _, value in (part.partition("=") for part in rule.split(";"))}


def joined(parts: Parts) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def with_end(
    recurrence: str, start: date, count: int | None = None, until: date | None = None
) -> str:
    """The rule, ending after a count, on a day or at a wall-clock time. With neither, never."""
    if recurrence in WORDS and not (count or until):
        return recurrence
    parts = parts_of(as_rule(recurrence, start))
    parts = {name: value for name, value in parts.items() if name not in ("COUNT", "UNTIL")}
    if count:
        parts["COUNT"] = str(count)
    elif until:
        parts["UNTIL"] = until.isoformat().replace("-", "").replace(":", "")
    return joined(parts)


def with_interval(recurrence: str, start: date, interval: int) -> str:
    parts = parts_of(as_rule(recurrence, start))
    parts.pop("INTERVAL", None)
    every = {"INTERVAL": str(interval)} if interval != 1 else {}
    return joined({"FREQ": parts["FREQ"]} | every | parts)


def ending_at(recurrence: str, start: date, last: datetime) -> str:
    """The rule with `last` as its last time. UNTIL is a bare day wherever that is exact."""
    is_once_a_day = read_rule(recurrence, start).is_once_a_day
    return with_end(recurrence, start, until=last.date() if is_once_a_day else last)


def restarted(recurrence: str, start: date, new_start: date) -> str:
    """The same recurrence for a series that starts at another of its times.

    `monthly` from 31 January would mean something else from 28 February, so it is spelled out.
    """
    rule = as_rule(recurrence, start)
    return recurrence if rule == as_rule(recurrence, new_start) else rule


def rank_in_month(day: date) -> int:
    """Which of the month's Fridays, say, a day is. A fifth one is the last, -1."""
    return (day.day + 6) // 7 if day.day <= 28 else -1


def days_left_in_month(day: date) -> int:
    return monthrange(day.year, day.month)[1] - day.day


def day_or_last(parts: Parts) -> int | None:
    """The day of a rule that falls on a shorter month's last day instead, as `monthly` does."""
    days = parts.get("BYMONTHDAY")
    if parts.get("BYSETPOS") == "-1" and days in ("28,29", "28,29,30") and "BYDAY" not in parts:
        return int(days[-2:])
    return None


def moved(recurrence: str, old: datetime, new: datetime, in_lists: bool = False) -> str:
    """The rule, with each part that describes the time `old` changed to describe `new`.

    With `in_lists`, so is one value among several, such as the WE of BYDAY=MO,WE.
    """
    if recurrence in WORDS:
        return recurrence
    parts = parts_of(recurrence)
    if day_or_last(parts) and old.date() != new.date():
        del parts["BYMONTHDAY"], parts["BYSETPOS"]
        on_new_day = {"BYMONTHDAY": str(new.day)} | parts_of(as_rule("monthly", new))
        return joined(parts | on_new_day | {"FREQ": parts["FREQ"]})
    for name, replacements in _replacements(parts, old, new).items():
        values = parts[name].split(",")
        if in_lists or len(values) == 1:
            parts[name] = ",".join(dict.fromkeys(replacements.get(each, each) for each in values))
    return joined(parts)


def _replacements(parts: Parts, old: datetime, new: datetime) -> dict[str, dict[str, str]]:
    """For each part that a rule has, the values that describe `old`, and those for `new`."""
    table = {
        "BYHOUR": {str(old.hour): str(new.hour)},
        "BYMINUTE": {str(old.minute): str(new.minute)},
    }
    if old.date() != new.date():
        was, becomes = DAY_CODES[old.weekday()], DAY_CODES[new.weekday()]
        ranks = {str((old.day + 6) // 7): str(rank_in_month(new))}
        if days_left_in_month(old) < 7:
            ranks["-1"] = "-1" if days_left_in_month(new) < 7 else str(rank_in_month(new))
        table["BYDAY"] = {rank + was: new_rank + becomes for rank, new_rank in ranks.items()}
        table["BYMONTHDAY"] = {str(old.day): str(new.day)}
        if days_left_in_month(new) and not days_left_in_month(old):
            table["BYMONTHDAY"]["-1"] = str(new.day)
        if parts["FREQ"] in ("DAILY", "WEEKLY"):
            table["BYDAY"] = {was: becomes}
        elif parts.get("BYDAY") == was and "BYSETPOS" in parts:  # as Outlook writes "second Friday"
            table |= {"BYDAY": {was: becomes}, "BYSETPOS": ranks}
        if parts["FREQ"] == "YEARLY":
            table["BYMONTH"] = {str(old.month): str(new.month)}
    return {name: values for name, values in table.items() if name in parts}
