import random
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from duebook.common.rule_words import rule_in_words
from tests.common.test_recurrence import random_rule

FRIDAY = date(2027, 1, 8)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("daily", "every day | chaque jour | 每天"),
        ("weekly", "every Friday | chaque vendredi | 每周五"),
        ("monthly", "every month on day 8 | chaque mois le 8 | 每月的8日"),
        ("yearly", "every year on 8 January | chaque année le 8 janvier | 每年的1月8日"),
        ("FREQ=HOURLY;INTERVAL=5", "every 5 hours | toutes les 5 heures | 每5小时"),
        ("FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR", "every weekday | du lundi au vendredi | 每个工作日"),
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR,MO;COUNT=10",
            "every 2 weeks on Monday and Friday, 10 times"
            " | toutes les 2 semaines le lundi et vendredi, 10 fois | 每2周的周一、周五，共10次",
        ),
        (
            "FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20270731T220000Z",
            "every month on the last Friday, until 1 August 2027"
            " | chaque mois le dernier vendredi, "
            "jusqu\N{RIGHT SINGLE QUOTATION MARK}au 1er août 2027"
            " | 每月的最后一个周五，直到2027年8月1日",
        ),
        (
            "FREQ=YEARLY;BYMONTH=11;BYDAY=TH;BYSETPOS=4",
            "every year on the fourth Thursday of November"
            " | chaque année le quatrième jeudi en novembre | 每年11月的第四个周四",
        ),
        (
            "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13;COUNT=1",
            "by a custom monthly rule, once | selon une règle mensuelle personnalisée, une fois"
            " | 自定义规则（按月），共1次",
        ),
    ],
)
def test_a_rule_in_each_language(rule, expected):
    paris = ZoneInfo("Europe/Paris")
    words = [rule_in_words(rule, FRIDAY, language, paris) for language in ("en", "fr", "zh")]
    assert " | ".join(words) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("MONTHLY;BYMONTHDAY=1,15", "every month on day 1 and 15"),
        ("MONTHLY;INTERVAL=3;BYMONTHDAY=-1", "every 3 months on the last day"),
        ("MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1", "every month on day 30"),
        ("MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "every month on the last weekday"),
        ("MONTHLY;BYDAY=1MO,3MO", "by a custom monthly rule"),
        ("MONTHLY;BYMONTHDAY=-2", "by a custom monthly rule"),
        ("WEEKLY;BYMONTH=6", "by a custom weekly rule"),
        ("DAILY;BYHOUR=9,17", "by a custom daily rule"),
        ("DAILY;INTERVAL=2;BYDAY=MO", "by a custom daily rule"),
        ("HOURLY;BYDAY=MO", "by a custom hourly rule"),
        ("YEARLY;BYDAY=2MO", "by a custom yearly rule"),
    ],
)
def test_words_never_leave_out_a_part_that_matters(rule, expected):
    assert rule_in_words(f"FREQ={rule}", FRIDAY, "en") == expected


def test_without_a_start_no_day_is_made_up():
    rules = ["weekly", "FREQ=WEEKLY;BYHOUR=9", "FREQ=MONTHLY;BYHOUR=9", "FREQ=YEARLY;BYMONTH=3"]
    assert [rule_in_words(rule, None, "en") for rule in rules] == [
        "every week",
        "every week",
        "every month",
        "by a custom yearly rule",
    ]


def test_any_rule_has_words():
    pick = random.Random(3)
    for _ in range(500):
        rule, start = random_rule(pick), pick.choice([FRIDAY, None])
        assert rule_in_words(rule, start, "en").startswith(("every ", "by a custom ")), rule


def test_the_command_line_follows_the_language_setting(laptop):
    french = {"DUEBOOK_LANGUAGE": "fr"}
    rule = ("--repeat", "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR")
    added = laptop.run("agenda", "add", "Retro", "2031-05-02 16:00", *rule, env=french)
    listed = laptop.run("agenda", "--from", "2031-05-02", env=french)
    for said in (added, listed):
        assert "toutes les 2 semaines le vendredi" in said
        assert "FREQ" not in said
