"""Dates as trackers and spreadsheets write them, with one order of day and month for a column."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from duebook.common.dates import MONTHS

Order = Literal["day first", "month first"]
Orders = frozenset[Order]

EXCEL_EPOCH = date(1899, 12, 30)
_NUMERIC = re.compile(r"(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)(?!\d)\.?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)(.*)")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY_MONTH = re.compile(_WEEKDAY + r"(\d\d?)[-/ ]([a-z]{3,9})\.?[-/ ](\d{4}|\d\d)(?![\d:])(.*)")
_MONTH_DAY = re.compile(_WEEKDAY + r"([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(.*)")
_CLOCK = re.compile(
    r"(?:,? (?:at )?|t)(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d)?(?:\.\d+)? ?"
    r"(?P<half>[ap]m)? ?\(?(?P<zone>z|utc|gmt)? ?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?\)?(?: \(.*\))?"
)


def _tidy(cell: str) -> str:
    return " ".join(cell[:100].lower().split())


def orders_shown(cells: Iterable[str]) -> Orders:
    """The orders that some of these cells can only be in, as `25.12.2027` is day first."""
    orders: set[Order] = set()
    for cell in set(cells):
        if found := _NUMERIC.fullmatch(_tidy(cell)):
            first, second = int(found[1]), int(found[2])
            if 0 < second <= 12 < first <= 31:
                orders.add("day first")
            elif 0 < first <= 12 < second <= 31:
                orders.add("month first")
    return frozenset(orders)


@lru_cache(4096)
def read_date(cell: str, orders: Orders = frozenset()) -> str | None:
    """In ISO 8601, or as it is where the form is not known. None if it reads two ways."""
    text = _tidy(cell)
    if re.fullmatch(r"[3-6][0-9]{4}(\.0+)?", text):  # a spreadsheet's count of days
        return (EXCEL_EPOCH + timedelta(int(text[:5]))).isoformat()
    if found := _NUMERIC.fullmatch(text):
        first, second, year, rest = found.groups()
        own = orders_shown([text]) or orders
        if int(first) != int(second) and len(own) != 1:
            return None if max(int(first), int(second)) <= 12 else cell
        day, month = (second, first) if "month first" in own else (first, second)
    elif found := _YEAR_FIRST.fullmatch(text):
        year, month, day, rest = found.groups()
    elif found := _DAY_MONTH.fullmatch(text):
        day, month, year, rest = found.groups()
    elif found := _MONTH_DAY.fullmatch(text):
        month, day, year, rest = found.groups()
    else:
        return cell
    try:
        full_year = int(year) + (2000 if len(year) == 2 else 0)
        return date(full_year, _month_number(month), int(day)).isoformat() + _time(rest)
    except ValueError:
        return cell


def _month_number(month: str) -> int:
    if month.isdecimal():
        return int(month)
    return [name[: len(month)] for name in MONTHS].index(month) + 1


def _time(text: str) -> str:
    """What follows the day in ISO 8601. Trackers write a day alone as its midnight."""
    if not text:
        return ""
    clock = _CLOCK.fullmatch(text)
    if not clock:
        raise ValueError
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    time = f"T{hour:02}:{clock['minute']}{clock['second'] or ':00'}"
    is_iso_instant = text.startswith("t") and (clock["zone"] or clock["sign"])
    if time == "T00:00:00" and not is_iso_instant:
        return ""
    if clock["sign"]:
        return f"{time}{clock['sign']}{int(clock['hours']):02}:{clock['minutes'] or '00'}"
    return f"{time}Z" if clock["zone"] else time
