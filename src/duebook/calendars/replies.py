"""What a calendar's server may answer, and the sentence for each way in which that goes wrong."""

from duebook.common.errors import Code, Refusal
from duebook.network import Reply, host_of

SIZE_LIMIT = 50 * 10**6
EVENT_LIMIT = 50_000


def check_event_count(count: int) -> None:
    if count > EVENT_LIMIT:
        message = f"It has over {EVENT_LIMIT:,} events, which is the limit for one calendar."
        raise Refusal(Code.TOO_MANY, message, limit=EVENT_LIMIT)


def is_web_page(reply: Reply) -> bool:
    return reply.body.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))


def concerns_all(reply: Reply) -> bool:
    """Whether any other request would fail too."""
    return reply.status in (401, 429, 502, 503, 504)


def failure(reply: Reply) -> Refusal:
    """The refusal for a reply that is not what was asked for. It quotes nothing of it."""
    host, status = host_of(reply.url), reply.status
    if status == 401:
        return Refusal(
            Code.WRONG_PASSWORD,
            f"{host} refused the user name or the password (401). Give them with `duebook "
            "calendars add NAME URL --user USER`. Most providers want an app password.",
        )
    if status == 429 or (status >= 500 and status != 501):
        return Refusal(Code.NO_REPLY, f"{host} is busy or failing ({status}). Try again later.")
    if status in (403, 404, 410):
        what = "denies access" if status == 403 else "has no calendar at that address"
        what += f" ({status})"
    elif status < 300 and is_web_page(reply):
        what = "sent a web page, such as a login page, in place of a calendar"
    elif status < 300:
        what = "sent something that is not a whole calendar"
    else:
        what = f"gave no calendar ({status})"
    return Refusal(
        Code.NOT_A_CALENDAR,
        f"{host} {what}. Check that this is still its private .ics address, or its CalDAV one.",
    )
