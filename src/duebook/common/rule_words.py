"""A recurrence in words, in English, French or Chinese."""

from collections.abc import Iterable
from datetime import date, time, tzinfo

from msgspec import Struct

from duebook.common.dates import FRENCH_MONTHS, FRENCH_WEEKDAYS, MONTHS, WEEKDAYS
from duebook.common.recurrence import WORKING_DAYS, Rule, as_rule, read_rule
from duebook.common.rule_edits import Parts, day_or_last, parts_of

MOST_LISTED = 7
_ANY_START = date(2001, 1, 1)
_FREQUENCIES = ("MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")


class _Language(Struct, frozen=True, kw_only=True):
    """`every`, `every_n` and `custom` have one phrase for each of `_FREQUENCIES`."""

    every: tuple[str, ...]
    every_n: tuple[str, ...]
    custom: tuple[str, ...]
    weekdays: tuple[str, ...]
    months: tuple[str, ...]
    ranks: dict[int, str]
    commas: tuple[str, str]
    """Between the items of a list, and before its last."""
    working_days: str
    working_day: str
    day: str
    counted_weekday: str = "{day}"
    first_day: str = "1"
    weekly_on: str
    on_weekdays: str
    on_month_days: str
    on_ranked: str
    on_date: str
    of_month: str
    until: str
    once: str
    times: str

    def listed(self, items: Iterable[str]) -> str:
        *others, last = items
        return self.commas[0].join(others) + self.commas[1] + last if others else last

    def number(self, day: int) -> str:
        return self.first_day if day == 1 else str(day)


_LANGUAGES = {
    "en": _Language(
        every=tuple(f"every {unit}" for unit in ("minute", "hour", "day", "week", "month", "year")),
        every_n=tuple(
            f"every {{n}} {unit}s" for unit in ("minute", "hour", "day", "week", "month", "year")
        ),
        custom=tuple(f"by a custom {each.lower()} rule" for each in _FREQUENCIES),
        weekdays=tuple(name.title() for name in WEEKDAYS),
        months=tuple(name.title() for name in MONTHS),
        ranks={1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"},
        commas=(", ", " and "),
        working_days="every weekday",
        working_day="weekday",
        day="day",
        weekly_on="every {days}",
        on_weekdays="{every} on {days}",
        on_month_days="{every} on day {days}",
        on_ranked="{every} on the {rank} {day}{of_month}",
        on_date="{every} on {day} {month}",
        of_month=" of {month}",
        until=", until {day} {month} {year}",
        once=", once",
        times=", {n} times",
    ),
    "fr": _Language(
        every=tuple(
            f"chaque {unit}" for unit in ("minute", "heure", "jour", "semaine", "mois", "année")
        ),
        every_n=(
            "toutes les {n} minutes",
            "toutes les {n} heures",
            "tous les {n} jours",
            "toutes les {n} semaines",
            "tous les {n} mois",
            "tous les {n} ans",
        ),
        custom=tuple(
            f"selon une règle {kind} personnalisée"
            for kind in (
                "à la minute",
                "horaire",
                "quotidienne",
                "hebdomadaire",
                "mensuelle",
                "annuelle",
            )
        ),
        weekdays=FRENCH_WEEKDAYS,
        months=FRENCH_MONTHS,
        ranks={
            1: "premier",
            2: "deuxième",
            3: "troisième",
            4: "quatrième",
            5: "cinquième",
            -1: "dernier",
        },
        commas=(", ", " et "),
        working_days="du lundi au vendredi",
        working_day="jour de semaine",
        day="jour",
        first_day="1er",
        weekly_on="chaque {days}",
        on_weekdays="{every} le {days}",
        on_month_days="{every} le {days}",
        on_ranked="{every} le {rank} {day}{of_month}",
        on_date="{every} le {day} {month}",
        of_month=" en {month}",
        until=", jusqu\N{RIGHT SINGLE QUOTATION MARK}au {day} {month} {year}",
        once=", une fois",
        times=", {n} fois",
    ),
    "zh": _Language(
        every=tuple(f"每{unit}" for unit in ("分钟", "小时", "天", "周", "月", "年")),
        every_n=tuple(f"每{{n}}{unit}" for unit in ("分钟", "小时", "天", "周", "个月", "年")),
        custom=tuple(
            f"自定义规则（按{unit}）" for unit in ("分钟", "小时", "天", "周", "月", "年")
        ),
        weekdays=tuple(f"周{day}" for day in "一二三四五六日"),
        months=tuple(f"{month}月" for month in range(1, 13)),
        ranks={1: "第一", 2: "第二", 3: "第三", 4: "第四", 5: "第五", -1: "最后一"},
        commas=("、", "、"),
        working_days="每个工作日",
        working_day="个工作日",
        day="天",
        counted_weekday="个{day}",
        weekly_on="每{days}",
        on_weekdays="{every}的{days}",
        on_month_days="{every}的{days}日",
        on_ranked="{every}{of_month}的{rank}{day}",
        on_date="{every}的{month}{day}日",
        of_month="{month}",
        until="，直到{year}年{month}{day}日",
        once="，共1次",
        times="，共{n}次",
    ),
}


def rule_in_words(
    recurrence: str,
    start: date | None,
    language: str,
    zone: tzinfo | None = None,
    time_of_day: time = time.min,
) -> str:
    """Such as "every 2 weeks on Friday, 10 times". A rule with no plain wording is called custom.

    Without a `start`, the days that the rule takes from it are left unsaid.
    `zone` and `time_of_day` are the event's, and decide on which day an UNTIL ends it.
    """
    words = _LANGUAGES.get(language, _LANGUAGES["en"])
    parts = parts_of(as_rule(recurrence, start or _ANY_START))
    rule = read_rule(recurrence, start or _ANY_START)
    frequency = _FREQUENCIES.index(parts["FREQ"])
    every = (words.every if rule.interval == 1 else words.every_n)[frequency].format(
        n=rule.interval
    )
    filters = {name for name in parts if name.startswith("BY")}
    if rule.is_once_a_day:
        filters -= {"BYHOUR", "BYMINUTE", "BYSECOND"}  # they only restate the start
    if not filters and (not start or rule.days.period == "DAILY"):
        text = every
    elif not start and filters.isdisjoint(["BYDAY", "BYMONTHDAY"]):
        text = None
    else:
        text = _with_days(every, rule, parts, words)
    return (text or words.custom[frequency]) + _ending(
        rule, words, rule.last_day(zone, time_of_day)
    )


def _with_days(every: str, rule: Rule, parts: Parts, words: _Language) -> str | None:
    days = rule.days
    if not rule.is_once_a_day or days.weeks or days.year_days:
        return None
    if len(days.months) != (1 if days.period == "YEARLY" else 0):
        return None
    if days.period in ("DAILY", "WEEKLY"):
        return None if days.month_days or rule.positions else _on_weekdays(every, rule, words)
    month = words.months[days.months[0] - 1] if days.months else ""
    if ranked := _ranked_day(rule, words):
        of_month = words.of_month.format(month=month) if month else ""
        rank, day = words.ranks[ranked[0]], ranked[1]
        return words.on_ranked.format(every=every, rank=rank, day=day, of_month=of_month)
    numbers = (last,) if (last := day_or_last(parts)) else days.month_days
    if (
        days.weekdays
        or (rule.positions and not last)
        or numbers[0] < 0
        or len(numbers) > MOST_LISTED
    ):
        return None
    listed = words.listed(map(words.number, numbers))
    if month:
        return words.on_date.format(every=every, day=listed, month=month)
    return words.on_month_days.format(every=every, days=listed)


def _on_weekdays(every: str, rule: Rule, words: _Language) -> str | None:
    weekdays = rule.days.weekdays
    if not weekdays:
        return every
    listed = words.listed(words.weekdays[weekday] for weekday, _ in sorted(weekdays))
    if rule.interval == 1:
        return (
            words.working_days if weekdays == WORKING_DAYS else words.weekly_on.format(days=listed)
        )
    return (
        words.on_weekdays.format(every=every, days=listed) if rule.days.period == "WEEKLY" else None
    )


def _ranked_day(rule: Rule, words: _Language) -> tuple[int, str] | None:
    """The rank and the kind of day, for a rule such as "the second Friday" or "the last day"."""
    days = rule.days
    if days.month_days:
        is_last_day = days.month_days == (-1,) and not days.weekdays and not rule.positions
        return (-1, words.day) if is_last_day else None
    (weekday, rank), *others = days.weekdays
    ranks = [each for each in (rank, *rule.positions) if each]
    if len(ranks) != 1 or ranks[0] not in words.ranks:
        return None
    if others:
        return (ranks[0], words.working_day) if days.weekdays == WORKING_DAYS else None
    return ranks[0], words.counted_weekday.format(day=words.weekdays[weekday])


def _ending(rule: Rule, words: _Language, last: date | None) -> str:
    if rule.count:
        return words.once if rule.count == 1 else words.times.format(n=rule.count)
    if not last:
        return ""
    month = words.months[last.month - 1]
    return words.until.format(day=words.number(last.day), month=month, year=last.year)
