"""Recurrences that are typed in words."""

from datetime import date

import pytest

from duebook.common.repeat_phrases import read_phrase
from duebook.common.rule_words import rule_in_words

START = date(2027, 1, 4)
PHRASES = {
    "daily": ["every day", "Each  day", "tous les jours", "每天", "每日"],
    "weekly": ["every week", "chaque semaine", "每周", "每星期"],
    "monthly": ["every month", "tous les mois", "每月", "每个月"],
    "yearly": ["every year", "chaque année", "tous les ans", "每年"],
    "FREQ=HOURLY": ["every hour", "toutes les heures", "每小时"],
    "FREQ=DAILY;INTERVAL=3": ["every 3 days", "tous les trois jours", "每3天", "每三天"],
    "FREQ=WEEKLY;INTERVAL=2": ["every other week", "every fortnight", "每两周"],
    "FREQ=MONTHLY;INTERVAL=3": ["every quarter", "tous les 3 mois", "每3个月"],
    "FREQ=WEEKLY;BYDAY=MO": ["every Monday", "every mon", "tous les lundis", "每周一", "每星期一"],
    "FREQ=WEEKLY;BYDAY=SU": ["chaque dimanche", "每周日", "每星期天"],
    "FREQ=WEEKLY;BYDAY=MO,WE,FR": ["every fri, mon and wed", "每周一三五", "每周一、周三和周五"],
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR": ["every weekday", "chaque jour ouvré", "每个工作日"],
    "FREQ=WEEKLY;BYDAY=SA,SU": ["every weekend", "chaque week-end", "每周末"],
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR": ["every other friday", "toutes les 2 semaines le vendredi"],
    "FREQ=MONTHLY;BYMONTHDAY=15": ["every 15th", "every month on the 15th", "每月15号"],
    "FREQ=MONTHLY;BYMONTHDAY=1": ["every 1st of the month", "tous les mois le 1er", "每月1日"],
    "FREQ=MONTHLY;BYMONTHDAY=-1": ["every last day of the month", "every 31st", "每月最后一天"],
    "FREQ=MONTHLY;BYDAY=2FR": ["every second friday of the month", "每月第二个周五"],
    "FREQ=MONTHLY;BYDAY=-1FR": ["every last friday", "chaque dernier vendredi du mois"],
}


@pytest.mark.parametrize("rule", PHRASES)
def test_a_phrase_is_read_in_each_language(rule):
    assert {phrase: read_phrase(phrase, START) for phrase in PHRASES[rule]} == dict.fromkeys(
        PHRASES[rule], rule
    )


@pytest.mark.parametrize("language", ["en", "fr", "zh"])
@pytest.mark.parametrize("rule", [each for each in PHRASES if "BY" in each and "TU" not in each])
def test_the_words_for_a_rule_read_back_as_it(rule, language):
    assert read_phrase(rule_in_words(rule, START, language), START) == rule


def test_months_from_a_months_end_fall_on_the_last_day():
    assert (
        read_phrase("every 2 months", date(2027, 1, 31)) == "FREQ=MONTHLY;INTERVAL=2;BYMONTHDAY=-1"
    )


@pytest.mark.parametrize(
    "text",
    [
        *("", "every", "monday", "every page", "every 0 days", "every second friday", "every 32nd"),
        *("every day week", "every ٣ days", "every 2", "每", "every " + "monday " * 50),
    ],
)
def test_other_text_is_no_phrase(text):
    assert read_phrase(text, START) is None
