"""What `duebook doctor` says of the phone and the desktop."""

from duebook.book.book import Book
from duebook.common.errors import Code, Refusal
from duebook.notifications import desktop
from duebook.notifications.job import unsent
from duebook.notifications.wording import TEST, Message


def check_phone(book: Book, address: str | None, *, send_test: bool) -> str:
    if not address:
        return "not set up. Set DUEBOOK_NOTIFY_URL to an ntfy topic's address."
    from duebook.notifications.ntfy import Topic

    with Topic(address) as topic:
        if send_test:
            topic.publish(Message("duebook", TEST[book.language]))
            return f"a test was sent through {topic.host}."
    found = unsent(book, address)
    if found.has_work and found.status and found.status.error:
        raise Refusal(Code.NO_REPLY, f"notifications wait to be sent. {found.status.error}")
    return f"notifications go through {topic.host}. `duebook doctor --send-test` sends one."


def check_desktop(language: str) -> str:
    if not desktop.has_desktop():
        return "none here, so reminders show on the board and the phone."
    try:
        desktop.notify([Message("duebook", TEST[language])])
    except Exception as error:  # each system's library has errors of its own
        raise Refusal(Code.NO_REPLY, f"no notification was shown: {error!r}.") from error
    return "a test was shown."
