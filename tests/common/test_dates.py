from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from duebook import Refusal
from duebook.common.dates import read_moment

SATURDAY_NOON = datetime(2027, 1, 2, 12, tzinfo=ZoneInfo("Europe/Paris"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    {
        "2027-05-04": "2027-05-04",
        " 2027/5/4 ": "2027-05-04",
        "20270504": "2027-05-04",
        "2027年5月4日": "2027-05-04",
        "25.12.2027": "2027-12-25",
        "12/25/2027": "2027-12-25",
        "4 May 2027": "2027-05-04",
        "Jan 1st": "2028-01-01",
        "Friday": "2027-01-08",
        "sat": "2027-01-02",
        "next saturday": "2027-01-09",
        "vendredi": "2027-01-08",
        "明天": "2027-01-03",
        "明天9:30": "2027-01-03T09:30:00+01:00",
        "周五 下午3点半": "2027-01-08T15:30:00+01:00",
        "3月1日15点": "2027-03-01T15:00:00+01:00",
        "2027年5月4日 16:00:00": "2027-05-04T16:00:00+02:00",
        "1er août": "2027-08-01",
        "Aujourd\N{RIGHT SINGLE QUOTATION MARK}hui à 18h": "2027-01-02T18:00:00+01:00",
        "+3d": "2027-01-05",
        "in 2 weeks": "2027-01-16",
        "Next week": "2027-01-04",
        "next week 9:00": "2027-01-04T09:00:00+01:00",
        "la semaine prochaine": "2027-01-04",
        "下周": "2027-01-04",
        "next month": "2027-02-01",
        "+1m": "2027-02-02",
        "in 11 months": "2027-12-02",
        "dans un an": "2028-01-02",
        "3个月后": "2027-04-02",
        "in 2 hours": "2027-01-02T14:00:00+01:00",
        "in an hour": "2027-01-02T13:00:00+01:00",
        "+2h": "2027-01-02T14:00:00+01:00",
        "+90min": "2027-01-02T13:30:00+01:00",
        "dans 2 heures": "2027-01-02T14:00:00+01:00",
        "2小时后": "2027-01-02T14:00:00+01:00",
        "tomorrow 9:30": "2027-01-03T09:30:00+01:00",
        "friday at 12am": "2027-01-08T00:00:00+01:00",
        "demain 16h": "2027-01-03T16:00:00+01:00",
        "2027-05-04 04:30 pm": "2027-05-04T16:30:00+02:00",
        "2027-05-04T16:00": "2027-05-04T16:00:00+02:00",
        "2027-05-04t16:00:00z": "2027-05-04T16:00:00+00:00",
        "2027-05-04 16:00:00.000 +02:00": "2027-05-04T16:00:00+02:00",
        "2027-05-04T09:00-10:00": "2027-05-04T09:00:00-10:00",
        "2027-05-04 16:00-05:00": "2027-05-04T16:00:00-05:00",
        "2027-05-04 16h30": "2027-05-04T16:30:00+02:00",
        "2027-05-04T9:30": "2027-05-04T09:30:00+02:00",
        "this friday 16:00:00": "2027-01-08T16:00:00+01:00",
        "Fri 2027-05-07 16:00": "2027-05-07T16:00:00+02:00",
        "Friday, May 7, 2027 4:00 PM": "2027-05-07T16:00:00+02:00",
        "1809439200000": "2027-05-04T16:00:00+02:00",
    }.items(),
)
def test_dates_as_people_type_them(typed, meant):
    assert read_moment(typed, SATURDAY_NOON).isoformat() == meant


@pytest.mark.parametrize(
    "typed", ["", "soon", "2027-02-30", "12", "1809439200", "13pm", "+99999999999d", "9999-12-31"]
)
def test_an_unreadable_date_is_refused_with_examples(typed):
    with pytest.raises(Refusal, match="Write it as 2027-05-04"):
        read_moment(typed, SATURDAY_NOON)


def test_a_date_that_reads_two_ways_is_refused_with_both():
    with pytest.raises(Refusal, match=r"is ambiguous\. Write 2027-03-04 or 2027-04-03"):
        read_moment("03/04/2027", SATURDAY_NOON)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2027-05-04 09:00-10:00", "looks like two times"),
        ("2027-05-04T16:00-17:00", "looks like two times"),
        ("2027-05-04 16.30", "could not be read"),
        ("20270504160000", "could not be read"),
        ("Thu 2027-05-07 16:00", "wrong weekday: that is Fri 2027-05-07"),
    ],
)
def test_what_would_be_read_as_another_time_is_refused(typed, cause):
    with pytest.raises(Refusal, match=cause):
        read_moment(typed, SATURDAY_NOON)
