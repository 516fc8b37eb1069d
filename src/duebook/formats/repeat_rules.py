"""Other tools' periods as duebook's recurrences."""

WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
FREQUENCIES = {"h": "HOURLY", "d": "DAILY", "w": "WEEKLY", "m": "MONTHLY", "y": "YEARLY"}


def every(count: int, unit: str) -> str:
    """`unit` is a key of `FREQUENCIES`."""
    frequency = FREQUENCIES[unit]
    if count != 1:
        return f"FREQ={frequency};INTERVAL={count}"
    return f"FREQ={frequency}" if unit == "h" else frequency.lower()
