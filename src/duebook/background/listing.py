"""The jobs that can run on this machine."""

from collections.abc import Callable
from contextlib import suppress

from duebook.book.book import Book
from duebook.calendars import job as calendar_job
from duebook.common.errors import Refusal
from duebook.jobs import Job
from duebook.notifications import job as phone_job
from duebook.settings import Settings
from duebook.sync import job as sync_job

KINDS: list[Callable[[Book, Settings], list[Job]]] = [
    sync_job.jobs,
    #
    calendar_job.jobs,
    #
    phone_job.jobs,
]


def all_jobs(book: Book, settings: Settings) -> list[Job]:
    found: list[Job] = []
    for jobs in KINDS:
        with suppress(Refusal):  # one kind's wrong setting must not stop the others
            found += jobs(book, settings)
    return found
