"""Reading a time that lies in the past, as `--since` takes it."""

import re
from datetime import UTC, datetime, time, timedelta

from duebook.common.dates import Moment, read_moment
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, search_key

A_DAY_AGO = "24h"
EXAMPLES = "Write it as yesterday, monday, 3 days ago, 2h or 2027-05-04T16:00."
CLOCK_SKEW = timedelta(minutes=5)
"""Another machine's "now" may be this far ahead."""
_SECONDS_IN = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds seconde secondes 秒",
        60: "m min mins minute minutes 分钟",
        3600: "h hr hrs hour hours heure heures 小时",
        86_400: "d day days j jour jours 天",
        7 * 86_400: "w week weeks semaine semaines 周 星期",
        30 * 86_400: "mo month months mois 月",
        365 * 86_400: "y year years an ans 年",
    }.items()
    for name in names.split()
}
_SPAN = (
    r"(?:-|il y a |(?:the )?(?:last|past) )?(?P<count>\d+(?:\.\d+)?|an? |one |une? |(?<= ))"
    r" ?个?(?P<unit>[^\W\d]+?)(?: ago|前)?"
)
_PERIODS = [timedelta(days=days) for days in (1, 7, 366)]
"""After how long a time of day, a weekday and a day of a month come round again."""


def read_since(text: str, now: datetime) -> datetime:
    """The instant that `text` names. A day counts from its start, and `monday` is the last one."""
    words = " ".join(search_key(text[:100]).split()).removeprefix("since ")
    try:
        since = _span_ago(words, now) or _latest(words, now)
    except (Refusal, OverflowError):
        message = f"{quote(text)} could not be read as a past time. {EXAMPLES}"
        raise Refusal(Code.BAD_DATE, message) from None
    if since > now + CLOCK_SKEW:
        raise Refusal(Code.BAD_DATE, f"{quote(text)} is in the future. {EXAMPLES}")
    return since


def _span_ago(words: str, now: datetime) -> datetime | None:
    span = re.fullmatch(_SPAN, words)
    if not span or span["unit"] not in _SECONDS_IN:
        return None
    count = float(span["count"]) if span["count"][:1].isdecimal() else 1
    # In UTC, so that two hours are two hours when the clocks change.
    earlier = now.astimezone(UTC) - timedelta(seconds=count * _SECONDS_IN[span["unit"]])
    return earlier.astimezone(now.tzinfo)


def _latest(words: str, now: datetime) -> datetime:
    """`read_moment` gives the next Monday or 9:00. This steps back to the one before."""
    if words.startswith("last "):  # on a Monday, `last monday` is a week ago
        words, now = words.removeprefix("last "), now - timedelta(days=1)

    def read_at(then: datetime) -> datetime:
        return _start_of(read_moment(words, then), now)

    coming = read_at(now)
    if coming <= now or read_at(coming) != coming:  # `tomorrow` never comes round
        return coming
    earlier = (read_at(coming - period) for period in _PERIODS)
    return next((each for each in earlier if each <= now), coming)


def _start_of(moment: Moment, now: datetime) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time(), now.tzinfo)
