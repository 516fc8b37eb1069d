"""Keeping the phone's ntfy topic up to date, as a background job."""

from functools import partial
from math import inf

from duebook.book.book import Book
from duebook.book.phone import GetUnsent, Unsent, digest_of, phone_job_key
from duebook.common.caller import SERVER
from duebook.jobs import Job
from duebook.notifications.wording import MOST_SEPARATE
from duebook.settings import Settings


def jobs(book: Book, settings: Settings) -> list[Job]:
    if not (address := settings.notify_url):
        return []
    run = partial(_run, book, address)
    return [Job(phone_job_key(digest_of(address)), inf, unsent(book, address).has_work, run)]


def unsent(book: Book, address: str) -> Unsent:
    return book.run(GetUnsent(digest_of(address), MOST_SEPARATE), SERVER)


def _run(book: Book, address: str) -> None:
    from duebook.notifications.ntfy import send_unsent

    send_unsent(book, address, unsent(book, address))
