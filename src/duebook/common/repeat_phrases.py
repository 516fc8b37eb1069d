"""Reading a recurrence that is typed in words: `every monday`, `tous les 2 jours`, `每月1日`."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from duebook.common.dates import FIRST_YEAR, FRENCH_WEEKDAYS, WEEKDAYS, Moment, read_moment
from duebook.common.errors import Refusal
from duebook.common.recurrence import DAY_CODES, WORDS
from duebook.common.rule_edits import with_interval
from duebook.common.text import search_key

LONGEST = 100
EVERY = re.compile(r"(?:every|each|chaque|tous les|toutes les) |每")
"""How a phrase begins."""
NO_DAY = date(FIRST_YEAR, 1, 1)
"""Stands in for the day, to tell a time that is given alone."""
_FROM = re.compile(r"^(from|starting( on)?|due|on|a partir d[eu]|des( le)?|le) |^从|(开始|起)$")

_MEANINGS = {
    "minutely": "minute minutes min mins 分钟",
    "hourly": "hour hours heure heures 小时",
    "daily": "day days jour jours 天 日 号",
    "weekly": "week weeks semaine semaines 周 星期",
    "monthly": "month months mois 月",
    "yearly": "year years an ans annee annees 年",
    "2 weekly": "fortnight",
    "3 monthly": "quarter trimestre trimestres 季度",
    "MO TU WE TH FR": "weekday weekdays workday workdays 工作日",
    "SA SU": "weekend weekends week-end week-ends 周末",
    "2": "other two deux 两 二",
    "3": "three trois 三",
    "4": "four quatre 四",
    "6": "six 六",
    "#1": "first premier 第一",
    "#2": "second deuxieme 第二",
    "#3": "third troisieme 第三",
    "#4": "fourth quatrieme 第四",
    "#-1": "last dernier 最后一",
    "": "on the of and le de du et 的 个 和",
}
_TOKENS = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split()} | {
    name: code
    for code, english, french in zip(DAY_CODES, WEEKDAYS, FRENCH_WEEKDAYS, strict=True)
    for name in (english, f"{english}s", english[:3], french, f"{french}s", code)
}
_CHINESE_DAYS = dict(zip("一二三四五六日天", (*DAY_CODES, "SU"), strict=True))
_WORD = re.compile(
    r"\d+(?:st|nd|rd|th|er)?|[A-Za-z-]+|分钟|小时|星期|季度|工作日|周末|第.|最后一|\S"
)
_DAY = f"(?:{'|'.join(DAY_CODES)})"
_INTERVAL = r"(?:(?P<interval>[1-9]\d{0,3}) )?"


def read_phrase(text: str, start: date) -> str | None:
    """The recurrence that a phrase means for a series from `start`. None if it is no phrase."""
    meaning = _translated(text)
    if not meaning:
        return None
    if found := re.fullmatch(f"{_INTERVAL}(?P<unit>[a-z]+)", meaning):
        rule = found["unit"] if found["unit"] in WORDS else f"FREQ={found['unit'].upper()}"
    elif found := re.fullmatch(f"{_INTERVAL}(?:weekly )?(?P<days>{_DAY}(?: {_DAY})*)", meaning):
        days = sorted(set(found["days"].split()), key=DAY_CODES.index)
        rule = f"FREQ=WEEKLY;BYDAY={','.join(days)}"
    elif found := re.fullmatch(f"{_INTERVAL}monthly (?P<day>.+)", _month_first(meaning)):
        rule = _monthly_on(found["day"])
    else:
        return None
    interval = int(found["interval"] or 1)
    return with_interval(rule, start, interval) if rule and interval > 1 else rule


class Repeat(NamedTuple):
    phrase: str
    first: Moment | None = None
    """The date that follows the phrase. A time alone is on `NO_DAY`."""


def read_repeat(text: str, now: datetime) -> Repeat | None:
    """A phrase, alone or with a time or a first date: `every monday 9:30`."""
    text = search_key(text[: 2 * LONGEST])
    if not EVERY.match(text):
        return None
    # Chinese puts no space before the time.
    cuts = [cut for cut, letter in enumerate(text) if letter == " " or text[0] == "每"]
    for cut in [len(text), *reversed(cuts)]:
        phrase, rest = text[:cut], text[cut:].strip(" ,")
        if read_phrase(phrase, now):
            with suppress(Refusal):
                first = read_moment(_FROM.sub("", rest), now, NO_DAY) if rest else None
                return Repeat(phrase, first)
    return None


def _translated(text: str) -> str | None:
    """The words after `every`, in one vocabulary, such as `2 weekly MO FR`."""
    text = " ".join(search_key(text[: LONGEST + 1]).split())
    opening = EVERY.match(text)
    if not opening or len(text) > LONGEST:
        return None
    text = re.sub("jours? (?:de semaine|ouvres?)", "weekday", text[opening.end() :])
    text = re.sub("(?:周|星期)([一二三四五六日天]+)", _chinese_days, text)
    meanings: list[str] = []
    for word in _WORD.findall(re.sub("[,、]", " ", text)):
        if number := re.fullmatch(r"([0-9]+)(\D*)", word):
            meanings.append(f"#{number[1]}" if number[2] else number[1])
        elif word in _TOKENS:
            meanings.append(_TOKENS[word])
        else:
            return None
    return " ".join(filter(None, meanings))


def _chinese_days(found: re.Match[str]) -> str:
    return f" {' '.join(_CHINESE_DAYS[day] for day in found[1])} "


def _month_first(meaning: str) -> str:
    """`every last friday of the month`, `every last friday` and `every 15th`, in the usual order.

    `every second friday` is left unread, since it may mean every other one.
    """
    found = re.fullmatch(r"(#\S+(?: \S+)?) monthly|(#-?1 \S+|#\d+)", meaning)
    return f"monthly {found[1] or found[2]}" if found else meaning


def _monthly_on(day: str) -> str | None:
    if ranked := re.fullmatch(f"#(-1|[1-4]) ({_DAY})", day):
        return f"FREQ=MONTHLY;BYDAY={ranked[1]}{ranked[2]}"
    numbered = re.fullmatch(r"(?:daily )?#?(-1|[1-9]|[12]\d|3[01])(?: daily)?", day)
    if not numbered:
        return None
    number = int(numbered[1])
    if number > 28:  # as `monthly` does, it falls on the last day of a shorter month
        return with_interval("monthly", date(2001, 1, number), 1)
    return f"FREQ=MONTHLY;BYMONTHDAY={number}"
