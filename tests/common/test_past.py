from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from duebook.common.errors import Refusal
from duebook.common.past import read_since

MONDAY = datetime(2027, 3, 29, 10, 30, tzinfo=ZoneInfo("Europe/Paris"))
"""The clocks went forward the day before."""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2h", "03-29 08:30"),
        ("90m", "03-29 09:00"),
        ("1.5 hours ago", "03-29 09:00"),
        ("an hour ago", "03-29 09:30"),
        ("a day ago", "03-28 10:30"),
        ("48h", "03-27 09:30"),
        ("3 Days ago", "03-26 09:30"),
        ("-1w", "03-22 09:30"),
        ("last week", "03-22 09:30"),
        ("the last 2 hours", "03-29 08:30"),
        ("il y a 2 heures", "03-29 08:30"),
        ("2小时前", "03-29 08:30"),
        ("today", "03-29 00:00"),
        ("since yesterday", "03-28 00:00"),
        ("hier 14h", "03-28 14:00"),
        ("monday", "03-29 00:00"),
        ("monday 15:00", "03-22 15:00"),
        ("last monday", "03-22 00:00"),
        ("friday", "03-26 00:00"),
        ("last friday 9am", "03-26 09:00"),
        ("9:00", "03-29 09:00"),
        ("17:00", "03-28 17:00"),
        ("5 jan", "01-05 00:00"),
        ("2027-03-01", "03-01 00:00"),
        ("2027-03-29T10:31:00+02:00", "03-29 10:31"),
    ],
)
def test_a_past_time_is_read(text, expected):
    assert f"{read_since(text, MONDAY):%Y-%m-%d %H:%M}" == f"2027-{expected}"


@pytest.mark.parametrize("text", ["tomorrow", "next monday", "+3d", "in 2 hours", "2028-01-01"])
def test_a_time_to_come_is_refused(text):
    with pytest.raises(Refusal, match="is in the future"):
        read_since(text, MONDAY)


@pytest.mark.parametrize("text", ["", "soon", "3", "3 parsecs ago", "9" * 90 + "d", "3000y"])
def test_what_cannot_be_read_is_refused_with_examples(text):
    with pytest.raises(Refusal, match=r"could not be read as a past time.*3 days ago"):
        read_since(text, MONDAY)
