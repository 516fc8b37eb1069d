"""The jobs that can run on this machine."""

from contextlib import suppress

from duebook.book.book import Book
from duebook.calendars import job as calendar_job
from duebook.common.errors import Refusal
from duebook.jobs import Job
from duebook.notifications import job as phone_job
from duebook.settings import Settings
from duebook.sync import job as sync_job

KINDS = (sync_job, calendar_job, phone_job)


def all_jobs(book: Book, settings: Settings) -> list[Job]:
    found: list[Job] = []
    for kind in KINDS:
        with suppress(Refusal):  # one kind's wrong setting must not stop the others
            found += kind.jobs(book, settings)
    return found
