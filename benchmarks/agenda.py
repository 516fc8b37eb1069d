"""A month's window over a large agenda, and rules that could keep a reader busy."""

from contextlib import suppress
from datetime import datetime, timedelta

from benchmarks.harness import median_ms, print_table, scratch_machine
from duebook import Refusal

ZONES = ["Europe/Paris", "America/New_York", "Asia/Tokyo"]
MIXED = ["daily", "weekly", "monthly", "yearly"]
MIXED += ["FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH", "FREQ=MONTHLY;BYDAY=-1FR;COUNT=200"]
AWKWARD = [
    "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
    "FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30;COUNT=5",
    "FREQ=SECONDLY",
    "FREQ=MINUTELY",
]
MONTH = ("2027-03-01", "2027-03-31")


def fill_agenda(book, rules):
    """1,000 series begun ten years ago, and 9,000 single events over two years."""
    events = []
    for n in range(10_000):
        is_series = n < 1000
        start = datetime(2016 if is_series else 2026, 1, 1, 8 + n % 10)
        start += timedelta(n % (365 if is_series else 730))
        event = {"title": f"Meeting {n}", "start": start, "end": start + timedelta(hours=1)}
        rule = rules[n % len(rules)] if is_series else None
        events.append({**event, "timezone": ZONES[n // 7 % 3], "recurrence": rule})
    for first in range(0, len(events), 200):
        book.add_events(events[first : first + 200])


def window_row(name, rules):
    with scratch_machine() as machine:
        book = machine.open()
        fill_agenda(book, rules)
        command = ("agenda", "--from", MONTH[0], "--to", MONTH[1], "--json")
        return [
            name,
            len(book.agenda(*MONTH)),
            median_ms(lambda _: book.agenda(*MONTH), 15),
            median_ms(lambda _: book.events(*MONTH, limit=100), 15),
            median_ms(lambda _: machine.run(*command), 3),
        ]


def rule_row(rule):
    with scratch_machine() as machine:
        book = machine.open()
        found = "refused"

        def add_and_read(_):
            nonlocal found
            with suppress(Refusal):
                book.add_events({"title": "Tick", "start": "2017-01-02T09:00", "recurrence": rule})
                found = len(book.agenda(*MONTH))

        took = median_ms(add_and_read, 1)
        return [f"`{rule}`", found, took]


if __name__ == "__main__":
    print_table(
        ["Series", "Occurrences", "Each occurrence, ms", "Each series once, ms", "Command, ms"],
        [
            window_row("Six kinds of rule", MIXED),
            window_row("All weekly", ["weekly"]),
            window_row("All daily", ["daily"]),
        ],
    )
    print_table(["Rule", "Occurrences", "Add, then read a month, ms"], map(rule_row, AWKWARD))
